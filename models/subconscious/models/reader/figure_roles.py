"""Tells what a date, sum or number means from the words around it. `text.dates` and `text.amounts` call it.

It is a linear model with one head for each kind of figure. `training.figure_model` trains it and explains the roles.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from subconscious.models.linear import WEIGHTS, LinearModel

Head = Literal["date", "amount", "hour", "slash", "reference"]
Place = tuple[int, int]

# Only this much of the text on each side is read.
REACH = 120
# Longer words are cut to this, which joins most of a word's forms.
STEM_LETTERS = 5
# A table's label has at most this many words, and only beside such a label does the subject count.
LABEL_WORDS = 3

_OTHER_FIGURE = "§"
_TOKEN = re.compile(r"n't|'\w+|[$€£]?\d[\d.,:/]*(?<![.,:])\w*|[^\W\d]+?(?=n't)|[^\W\d]+|[,;.?!(§%]")


class Roles(NamedTuple):
    chances: Mapping[str, float]

    @property
    def best(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)

    def chance(self, *roles: str) -> float:
        return sum(self.chances[role] for role in roles)

    def among(self, *roles: str) -> bool:
        """Whether these together are likelier than all the others."""
        return self.chance(*roles) > 0.5


def roles_of(head: Head, text: str, places: Sequence[Place], label: str = "", subject: str = "") -> list[Roles]:
    """`places` are the figures' starts and ends, in order. `label` is the heading that a table puts above them."""
    return [Roles(_model(head).probabilities(features(text, places, each, label, subject))) for each in places]


def features(text: str, places: Sequence[Place], place: Place, label: str = "", subject: str = "") -> list[str]:
    start, end = place
    before = _tokens(_masked(text, places, max(0, start - REACH), start))
    if label:
        # The row's earlier cells would stand between the figure and its heading.
        before = _tokens(label) + list(takewhile(str.isalpha, before))
    before.reverse()
    after = _tokens(_masked(text, places, end, end + REACH))
    first, second, third, *_ = [*before, "^", "^", "^"]
    following, later, *_ = [*after, "$", "$"]
    clause, rest = (list(takewhile(_is_in_clause, side)) for side in (before, after))
    is_row = len(before) <= LABEL_WORDS and not after
    # The word before a figure means one thing after "moved" and another after "away".
    paired = [*(f"<{word}" for word in before[1:9]), *(f">{word}" for word in after[:4])]
    return [
        *(f"{copy}<{first}" for copy in "ab"),
        *(f"{copy}<{second} {first}" for copy in "ab"),
        *(f"{copy}>{following}" for copy in "ab"),
        f"<<{second}",
        f"<{third} {second} {first}",
        f">{following} {later}",
        f"<{first}>{following}",
        *(f"{first} with {word[: STEM_LETTERS + 1]}" for word in paired),
        *(f"near {word[:STEM_LETTERS]}" for word in clause[:4]),
        *(f"clause {word}" for word in clause),
        *(f"clause {b} {a}" for a, b in pairwise(clause)),
        *(f"ending {word[-2:]}" for word in clause[:6] if len(word) > 4),
        *(f"before {word[:STEM_LETTERS]}" for word in before),
        *(f"rest {word[:STEM_LETTERS]}" for word in rest[:6]),
        *(f"after {word[:STEM_LETTERS]}" for word in after[:10]),
        *(f"own {word}" for word in _tokens(text[start:end])[:2] if word != "0"),
        # German joins its labels into one word.
        *(f"#{word[at : at + 5]}" for word in clause[:2] for at in range(1, len(word) - 4)),
        *(f"row {' '.join(before)} {copy}" for copy in "ab" if is_row),
        *(f"subject {word[:STEM_LETTERS]}" for word in _tokens(subject[:REACH]) if is_row or len(before) < LABEL_WORDS),
    ]


def _masked(text: str, places: Iterable[Place], start: int, end: int) -> str:
    pieces = []
    for first, last in places:
        if start < last and first < end:
            pieces += [text[start:first], _OTHER_FIGURE]
            start = last
    return " ".join([*pieces, text[start:end]])


def _tokens(text: str) -> list[str]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold().replace("’", "'")))
    return ["0" if re.search(r"\d", token) else token for token in _TOKEN.findall(plain)]


def _is_in_clause(token: str) -> bool:
    return token not in (",", ";", ".", "?", "!", "(", _OTHER_FIGURE)


@cache
def _model(head: Head) -> LinearModel:
    return LinearModel.load(WEIGHTS / f"figure_{head}.linear")
