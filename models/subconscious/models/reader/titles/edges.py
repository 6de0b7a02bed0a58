"""Scores each gap between a sentence's words as a place for a title to start or stop. `wordings` calls it.

The encoder knows which words matter, and often cuts them out in mid-phrase. This small model knows only the words on
either side of a gap, and has learned from the labelled titles where a phrase can be cut.
"""

from collections.abc import Sequence
from functools import cache
from math import log

from subconscious.models.linear import WEIGHTS, LinearModel
from subconscious.models.reader.encoding import Word

# A title opens by itself, after an added verb or as a question. It may pause and resume before it ends.
OPENINGS = ("opens", "opens after a verb", "opens a question")
EDGES_PATH = WEIGHTS / "title_edges.bin"


def gap_features(text: str, words: Sequence[Word]) -> list[list[str]]:
    """For the gap before each word, and the one after the last."""
    spelled = ["^", "^", *(text[word.start : word.end].lower() for word in words), "$", "$"]
    bounds = zip([0, *(word.end for word in words)], [*(word.start for word in words), len(text)], strict=True)
    gaps = []
    for number, (start, end) in enumerate(bounds):
        earlier, left, right, later = spelled[number : number + 4]
        mark = text[start:end].strip()[:2]
        shape = f"{text[end : end + 1].isupper()} {left[0].isdigit()} {right[0].isdigit()}"
        gaps.append(
            [
                *(f"<{left}", f">{right}", f"<<{earlier}", f">>{later}", f"<-{left[-3:]}", f">-{right[-3:]}"),
                *(f"<{earlier} {left}", f"{left}|{right}", f">{right} {later}", f">-{right[-2:]} {later}"),
                *(f"|{mark}", f"<{left}|{mark}", f"{mark}|>{right}", f"{mark}|{shape}"),
            ]
        )
    return gaps


def edge_scores(text: str, words: Sequence[Word]) -> list[dict[str, float]]:
    """For each gap, the log-chance of each opening, and of "outside", "inside", "ends" and "resumes"."""
    chances = map(_model().probabilities, gap_features(text, words))
    return [{edge: log(chance + 1e-6) for edge, chance in each.items()} for each in chances]


@cache
def _model() -> LinearModel:
    return LinearModel.load(EDGES_PATH)
