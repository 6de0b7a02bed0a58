"""Learns from the written notices and broadcasts which of them need the user: `python -m training.notice_gist`."""

from subconscious.models.reader.notice_gist import GIST_PATH, gist_features
from training import linear
from training.data import corpus

BUCKETS, DECAY = 2**16, 2e-5


def main() -> None:
    examples = [
        (gist_features(each.lines), "needs" if {"request", "deadline"} & {t.kind for t in each.tags} else "nothing")
        for case in corpus.written_cases("train", "**/*.txt")
        for each in case
        if each.audience in ("notice", "broadcast") and not each.repeated
    ]
    linear.fit(examples, BUCKETS, DECAY).save(GIST_PATH)


if __name__ == "__main__":
    main()
