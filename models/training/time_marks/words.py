"""Fits the small models of `event_words`, and scores them on sentences that didn't teach."""

import random
import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence

from subconscious.models.linear import LinearModel, text_features
from subconscious.models.reader import event_words
from subconscious.models.reader.encoding import tidy
from subconscious.models.reader.event_words import OUTSIDE, runs_of, token_features, tokens_in, with_next_tag
from training.linear import fit
from training.time_marks.patterns import CASUAL_SHARE, Stretch, Written, drawn
from training.time_marks.samples import EXAMPLES, Sample, file_samples

NAME_DRAWS = 90
# Names, places and topics are mostly new in use, so these shares of words are swapped for nonsense.
TAGGED_SWAPS, OTHER_SWAPS = 0.3, 0.08
# This share of features is hidden, so that no pattern is learned by heart.
DROPOUT = 0.2
OPEN_TAGS = ("event", "place", "company", "person", "topic")


def teach_words(train: Sequence[Sample], dev: Sequence[Sample]) -> None:
    """Only the samples that have an attendance have had their words tagged."""
    dice = random.Random(1)
    dev = [*dev, *file_samples(EXAMPLES / "parts_dev.txt", dice)]
    train, dev = ([each for each in part if each.attendance] for part in (train, dev))
    fit([(text_features(each.line.text), each.attendance) for each in train], 2**14).save(event_words.ATTENDANCE_PATH)
    right = sum(event_words.attendance(each.line.text) == each.attendance for each in dev)
    print(f"attendance: {right} right of {len(dev)}")
    # Real sentences are fewer and harder than written ones, so they count twice.
    for away, path in event_words.PARTS_PATHS.items():
        taught = [each for each in train if _is_absence(each) == away for _ in range(1 + each.real)]
        parts = fit([row for each in taught for row in _part_rows(each, dice)], 2**15, decay=3e-7)
        parts.save(path)
        _score_parts(parts, [each for each in dev if _is_absence(each) == away])
    _teach_names()


def _teach_names() -> None:
    dice = random.Random(1)
    rows = [row for each in drawn(EXAMPLES / "names.txt", NAME_DRAWS) for row in _name_rows(each, dice)]
    fit(rows, 2**13, decay=1e-6).save(event_words.NAMES_PATH)
    unseen = list(drawn(EXAMPLES / "names_dev.txt", 1))
    right = sum([tag for _, tag in event_words.name_tags(it.text)] == _tags(it.text, it.stretches) for it in unseen)
    print(f"names: {right} of {len(unseen)} with every word right")


def _is_absence(sample: Sample) -> bool:
    """The sentences that have no mark name the person whom a later pronoun stands for."""
    return not {"away", "other_away", "nothing"}.isdisjoint(sample.marks)


def _score_parts(model: LinearModel, dev: Sequence[Sample]) -> None:
    wanted, given, right = Counter[str](), Counter[str](), Counter[str]()
    for each in dev:
        text = tidy(each.line.text)
        labelled, found = {(tag, text[start:end]) for tag, start, end in each.stretches}, set(runs_of(model, text))
        for counts, runs in ((wanted, labelled), (given, found), (right, labelled & found)):
            counts.update(tag for tag, _ in runs)
    for tag in sorted(wanted):
        print(f"{tag}: {right[tag]} exactly right, {given[tag]} given, {wanted[tag]} wanted")


def _tags(text: str, stretches: Sequence[Stretch]) -> list[str]:
    return [
        next((tag for tag, start, end in stretches if start <= token.start() < end), OUTSIDE)
        for token in tokens_in(text)
    ]


def _part_rows(sample: Sample, dice: random.Random) -> Iterator[tuple[list[str], str]]:
    text = _disguised(tidy(sample.line.text), sample.stretches, dice, OTHER_SWAPS)
    text = text.lower() if dice.random() < CASUAL_SHARE else text
    tags = _tags(text, sample.stretches)
    for features, tag, following in zip(token_features(tokens_in(text)), tags, [*tags[1:], OUTSIDE], strict=True):
        yield [each for each in with_next_tag(features, following) if dice.random() > DROPOUT], tag


def _name_rows(name: Written, dice: random.Random) -> Iterator[tuple[list[str], str]]:
    text = _disguised(name.text, name.stretches, dice, 0)
    for features, tag in zip(token_features(tokens_in(text), cased=False), _tags(text, name.stretches), strict=True):
        yield [each for each in features if dice.random() > DROPOUT], tag


def _disguised(text: str, stretches: Sequence[Stretch], dice: random.Random, other_share: float) -> str:
    def swapped(word: re.Match[str]) -> str:
        is_open = any(tag in OPEN_TAGS and start <= word.start() < end for tag, start, end in stretches)
        if dice.random() >= (TAGGED_SWAPS if is_open else other_share * word[0].islower()):
            return word[0]
        letters = (string.ascii_uppercase if each.isupper() else string.ascii_lowercase for each in word[0])
        return "".join(map(dice.choice, letters))

    return re.sub(r"(?<!['’])[^\W\d_]{4,}", swapped, text)
