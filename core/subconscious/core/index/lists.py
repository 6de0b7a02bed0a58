"""To-do lists in a message. Out of context, "Update the pricing page" could be a heading, so the list decides."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from subconscious.core.index.voices import Sentence
from subconscious.core.index.wording import any_of, is_imperative, plain
from subconscious.models.spotter import Spot

_SUMS_UP = any_of(r"^(?:\w+ ){0,3}(?:all|both|these|everything|the above)")


class Spotted(NamedTuple):
    sentence: Sentence
    spot: Spot
    # What is said of its whole list, where a due date may stand: "Before Friday:", "All by Friday please."
    frame: tuple[str, ...] = ()


def read_lists(spotted: Sequence[tuple[Sentence, Spot]]) -> Iterator[Spotted]:
    """Where any of a list is asked or promised, so is each order in it. Its frame then makes no item."""
    rows = [Spotted(*pair) for pair in spotted]
    frames: set[int] = set()
    for listed, group in groupby(range(len(rows)), key=lambda number: spotted[number][0].listed):
        numbers = list(group)
        orders = [number for number in numbers if is_imperative(plain(rows[number].sentence.text))]
        if not listed or len(orders) < 2 or rows[numbers[0]].sentence.distant:
            continue
        before, after = numbers[0] - 1, numbers[-1] + 1
        frame = [after] if after < len(rows) and _SUMS_UP.search(plain(rows[after].sentence.text)) else []
        frame += [before] if before >= 0 and rows[before].sentence.text.endswith(":") else []
        # The lead-in knows whose list it is ("I'll:", "Could you:"). Without one, orders are the reader's.
        spots = [rows[number].spot for number in (*reversed(frame), *orders)]
        if tasks := [spot for spot in spots if spot.label in ("request", "promise")]:
            label = tasks[0].label if before in frame and tasks[0] is spots[0] else "request"
            spot = Spot(label, max(each.confidence for each in tasks))
            words = tuple(rows[number].sentence.text for number in frame)
            for number in orders:
                rows[number] = Spotted(rows[number].sentence, spot, words)
            frames.update(frame)
    return (row for number, row in enumerate(rows) if number not in frames)
