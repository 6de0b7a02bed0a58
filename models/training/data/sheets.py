"""Prints mails for labelling, and puts the answers under hashes. Run it as `python -m training.data.sheets`."""

import argparse
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from subconscious.core.domain.message import Party
from subconscious.models.reader.encoding import tidy
from subconscious.models.reader.schema import AUDIENCES
from training.data.cases import Labelled
from training.data.inboxes import Mail, text_key
from training.data.labelled_mail import SENTENCE_KEY, mails_of, parts_of
from training.data.tags import parse_tags
from training.data.title_targets import copied_words, find_phrase, folded, split_title

# Of a mail with its subject, and of what it answers.
SHOWN = {"": 21, "q": 11}
NAMES_SHOWN = 6


def sheet(mail: Mail) -> str:
    lines = [f"# {mail.key} | owner: {', '.join(mail.me[:2])}"]
    for prefix, part in parts_of(mail).items():
        message = part.message
        heading = f"from {message.sender.label} | to {_names(message.recipients)} | cc {_names(message.copied)}"
        lines.append(f"{'ANSWERED' if prefix else 'MAIL'} {heading}")
        for number, each in enumerate(part.sentences[: SHOWN[prefix]]):
            note = "(subject) " * each.is_subject + f"(fwd of {each.authorship.speaker}) " * each.authorship.forwarded
            lines.append(f"{prefix}{number} {note}{tidy(each.text)}")
    return "\n".join(lines)


def label_lines(answers: str, mails: Mapping[str, Mail]) -> Iterator[str]:
    """An answer is a line `# KEY AUDIENCE`, then a line `NUMBER TAGS => title` for each sentence that has tags."""
    for answer in re.split(r"(?m)^# ", answers)[1:]:
        heading, *rows = filter(None, map(str.strip, answer.splitlines()))
        key, _, audience = heading.partition(" ")
        if key not in mails or audience not in AUDIENCES:
            raise ValueError(f"{heading!r} is not a mail's key and an audience")
        texts = _shown(parts_of(mails[key]))
        quoted = sum(number.startswith("q") for number in texts)
        yield "\t".join([key, audience, f"{len(texts) - quoted} {quoted}", *(_column(key, row, texts) for row in rows)])


def _names(parties: tuple[Party, ...]) -> str:
    rest = f" and {len(parties) - NAMES_SHOWN} more" * (len(parties) > NAMES_SHOWN)
    return "; ".join(each.label for each in parties[:NAMES_SHOWN]) + rest or "-"


def _shown(parts: Mapping[str, Labelled]) -> dict[str, str]:
    """Each sentence by its number. The mail's own come first, so a title's phrase is looked for there first."""
    return {
        f"{prefix}{number}": tidy(each.text)
        for prefix, part in sorted(parts.items())
        for number, each in enumerate(part.sentences[: SHOWN[prefix]])
    }


def _column(mail: str, row: str, texts: Mapping[str, str]) -> str:
    labels, _, title = row.partition(" => ")
    number, _, tags = labels.partition(" ")
    if number not in texts:
        raise ValueError(f"{mail} has no sentence {number!r}")
    keys = {each: "q" * each.startswith("q") + text_key(text, SENTENCE_KEY) for each, text in texts.items()}
    verb, before, phrase, after = split_title(title)
    pieces = [str(place) if place is not None else "" for place in copied_words(before + after, folded(texts[number]))]
    for each, text in texts.items():
        if (start := find_phrase(phrase, folded(text))) is not None:
            pieces.insert(len(before), f"{{{keys[each]}:{start}-{start + len(phrase) - 1}}}")
            break
    words = " ".join(filter(None, [f"+{verb}" * bool(verb), *pieces]))
    return f"{keys[number]} {parse_tags(tags)}" + f" => {words}" * bool(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes")
    parser.add_argument("part", choices=("train", "dev", "test"))
    parser.add_argument("--answers", type=Path, help="print this file's labels under hashes, instead of the mails")
    arguments = parser.parse_args()
    mails = {mail.key: mail for mail in mails_of(arguments.data, arguments.part)}
    if arguments.answers:
        print(*label_lines(arguments.answers.read_text(encoding="utf-8"), mails), sep="\n")
    else:
        print(*map(sheet, mails.values()), sep="\n\n")


if __name__ == "__main__":
    main()
