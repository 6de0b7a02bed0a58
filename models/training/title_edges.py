"""Learns where a title can start and stop. Run it as `python -m training.title_edges DATA WORK`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from subconscious.models.reader.encoding import tidy, title_words
from subconscious.models.reader.titles.cuts import DROP, VERBS
from subconscious.models.reader.titles.edges import EDGES_PATH, OPENINGS, gap_features
from training import linear
from training.data import corpus
from training.data.title_targets import TitleTarget, title_targets

BUCKETS, DECAY = 2**15, 3e-6
# By whether the words before and after the gap are kept.
_EDGES = {(False, False): "outside", (True, True): "inside", (True, False): "ends", (False, True): "resumes"}


def examples(target: TitleTarget) -> Iterator[tuple[list[str], str]]:
    kept = [False, *(tag != DROP for tag in target.tags), False]
    if not any(kept):
        return
    opening = OPENINGS[{0: 0, VERBS.index("Answer"): 2}.get(-1 if target.verb is None else target.verb, 1)]
    words = [word for word in title_words(target.quote) if word.text == 0]
    for number, features in enumerate(gap_features(tidy(target.quote.text), words)):
        yield features, opening if number + 1 == kept.index(True) else _EDGES[kept[number], kept[number + 1]]


def main(data: Path, work: Path) -> None:
    cases = corpus.real_cases(data, work, "train") + corpus.written_cases("train", "**/*.txt")
    gaps = [gap for case in cases for target in title_targets(case) for gap in examples(target)]
    linear.fit(gaps, BUCKETS, DECAY).save(EDGES_PATH)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
