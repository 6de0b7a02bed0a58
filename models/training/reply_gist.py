"""Learns which replies close an item. Run it as `python -m training.reply_gist DATA WORK`."""

import sys
from pathlib import Path

from subconscious.models.reader.reply_gist import GIST_PATH, reply_features
from subconscious.models.reader.schema import CLOSING_EFFECTS, EFFECTS
from training import linear
from training.data import corpus
from training.data.pair_targets import pair_targets

BUCKETS, DECAY = 2**16, 2e-5


def main(data: Path, work: Path) -> None:
    examples = [
        (reply_features(each.pair), "closes" if EFFECTS[each.effect] in CLOSING_EFFECTS else "open")
        for case in corpus.real_cases(data, work, "train") + corpus.written_cases("train")
        for each in pair_targets(case)
        if each.effect is not None and not each.pair.closed
    ]
    linear.fit(examples, BUCKETS, DECAY).save(GIST_PATH)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
