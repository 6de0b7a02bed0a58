"""Gathers the labelled cases, split into those that teach and those that set thresholds."""

import pickle
from pathlib import Path

from training.data.cases import Case
from training.data.inboxes import Part, text_key
from training.data.labelled_mail import LABELS, labelled_mail
from training.data.written import CONVERSATIONS, read_conversations

EXAMPLES = Path(__file__).parent.parent / "examples"
# Conversations in languages that no reader is taught. They have no labels.
UNREAD_LANGUAGES = "foreign.txt"


def real_cases(data: Path, work: Path, part: Part) -> list[Case]:
    """Parsing the inboxes takes minutes, so the result is kept in `work`. Delete it there after labelling more."""
    cache = work / f"{part}-mail.pickle"
    if not cache.exists():
        cache.write_bytes(pickle.dumps([case for _, case in labelled_mail(data, part)]))
    return list(pickle.loads(cache.read_bytes()))


def other_languages() -> list[str]:
    """Each has a folder of conversations, named by its two-letter code."""
    return sorted(path.name for path in CONVERSATIONS.iterdir() if path.is_dir())


def written_cases(part: Part, *patterns: str) -> list[Case]:
    """`patterns` name files within `conversations/`, by default the English ones."""
    files = sorted(path for pattern in patterns or ["*.txt"] for path in CONVERSATIONS.glob(pattern))
    paths = [path for path in files if path.stem.startswith("dev") == (part == "dev")]
    return [case for path in paths for case in read_conversations(path)]


def real_sentences(data: Path) -> list[tuple[str, str]]:
    """The label and text of Parakweet's training sentences. Its own labels count courtesies, so these are ours."""
    labels = dict(line.split("\t") for line in (LABELS / "parakweet.tsv").read_text(encoding="utf-8").splitlines())
    rows = (data / "labelled/parakweet/Ask0729-fixed.txt").read_text(encoding="utf-8", errors="replace").splitlines()
    texts = dict.fromkeys(row.partition("\t")[2].strip() for row in rows)
    return [(labels[key], text) for text in texts if (key := text_key(text)) in labels]


def single_sentences() -> list[tuple[str, str]]:
    """The label and text of each example that stands without a message."""
    lines = (line for path in sorted(EXAMPLES.glob("*.tsv")) for line in path.read_text(encoding="utf-8").splitlines())
    return [(label, text) for label, _, text in (line.partition("\t") for line in lines) if text]
