"""Trains the models that tell rumination what a line is about: `python -m training.theme_models`, run in `models/`.

It needs no PyTorch, and takes about a minute. In `themes/remarks.txt` a heading gives the matter and the happening of
the model-written lines below it, and the words that name things are in [brackets]. `themes/measures.txt` has figures'
labels, and `themes/newcomers.txt` what someone wrote before the user ever answered. Each model is first scored on a
fifth of its examples that it has not seen.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from subconscious.core.rumination.themes import features
from subconscious.core.text.words import key_words, stem
from subconscious.models.linear import WEIGHTS
from training.data.corpus import single_sentences, written_cases
from training.data.written import CONVERSATIONS
from training.linear import fit
from training.word_vectors import word_vectors

FOLDER = Path(__file__).parent / "themes"
BUCKETS, DECAY = 2**16, 1.5e-4
# The longer a word's vector, the more of the weight goes to what it has in common with its likes.
VECTOR_LENGTH = 2
# A word that the written mails use this often names a thing if its share of subjects is above the second bound, and
# doesn't if it is below the first.
COMMON, SUBJECT_SHARES = 12, (0.012, 0.1)

Example = tuple[list[str], str]


def headed(name: str) -> Iterator[tuple[list[str], str]]:
    for block in re.split(r"(?m)^# ", (FOLDER / name).read_text(encoding="utf-8"))[1:]:
        heading, *lines = block.splitlines()
        yield from ((heading.split(), line) for line in lines)


def subject_words() -> Iterator[Example]:
    """Subjects are made of the words that name things, so the reader's conversations teach this too."""
    subjects, everywhere = Counter[str](), Counter[str]()
    for path in sorted(CONVERSATIONS.glob("*.txt")):
        for case in re.split(r"(?m)^# ", path.read_text(encoding="utf-8")):
            if case.startswith("mail ") and not re.search(r"\((?:broadcast|pitch|notice)\)", case):
                subject, _, rest = case.removeprefix("mail ").partition("\n")
                subjects.update(key_words(subject))
                everywhere.update(key_words(subject + re.sub(r"(?m)^[#>].*|^.*? \| | => .*", " ", f"\n{rest}")))
    for word, count in sorted(everywhere.items()):
        share = subjects[word] / count
        if count >= COMMON and not SUBJECT_SHARES[0] <= share <= SUBJECT_SHARES[1]:
            yield [word], "thing" if share > SUBJECT_SHARES[1] else "other"


def pitches() -> Iterator[Example]:
    """All that a cold caller wrote in each of the reader's conversations."""
    for case in written_cases("train", "pitches*.txt"):
        if sent := [each.message for each in case if each.audience == "pitch"]:
            yield features(" ".join([sent[0].subject, *(each.body for each in sent)])), "cold"


def examples() -> dict[str, list[Example]]:
    found = defaultdict(list)
    for (matter, happening), line in headed("remarks.txt"):
        found["matter"].append((features(line), matter))
        found["happening"].append((features(line), happening))
        for number, part in enumerate(re.split(r"[\[\]]", line)):
            found["naming"] += [([word], "thing" if number % 2 else "other") for word in sorted(key_words(part))]
    # Requests, promises and worries tell of no change, and stand for the bulk of what people write.
    plain = [text for label, text in single_sentences() if label in ("request", "promise", "concern")]
    found["happening"] += [(features(text), "none") for text in plain[::6]]
    found["measure"] = [(features(line), measure) for (measure,), line in headed("measures.txt")]
    found["naming"] += subject_words()
    found["newcomer"] = [*((features(line), sort) for (sort,), line in headed("newcomers.txt")), *pitches()]
    return found


def stem_vectors() -> dict[str, Any]:
    forms = defaultdict(list)
    for word, vector in zip(*word_vectors(), strict=True):
        forms[stem(word)].append(vector)
    return {each: VECTOR_LENGTH * np.mean(vectors, 0) for each, vectors in forms.items()}


def main() -> None:
    vectors = stem_vectors()
    for name, taught in examples().items():
        trial = fit([each for number, each in enumerate(taught) if number % 5], BUCKETS, DECAY, vectors)
        chances = [(trial.probabilities(seen), label) for seen, label in taught[::5]]
        right = sum(max(each, key=each.__getitem__) == label for each, label in chances)
        print(f"{name}: {right} of {len(chances)} unseen examples are right")
        fit(taught, BUCKETS, DECAY, vectors).save(WEIGHTS / f"theme_{name}.linear")


if __name__ == "__main__":
    main()
