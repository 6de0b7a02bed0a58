"""Scores the packaged spotter on single sentences. Run it as `python -m training.score DATA`."""

import argparse
from pathlib import Path

from subconscious.models.spotter import Spotter
from training import corpus
from training.metrics import report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/parakweet and labelled/bc3")
    parser.add_argument("more", type=Path, nargs="*", help="other files of a label, a tab and a sentence")
    parser.add_argument("--dev", action="store_true", help="score the parts that are meant for tuning")
    arguments = parser.parse_args()

    parakweet = corpus.parakweet(arguments.data)
    if arguments.dev:
        sets = {"Parakweet dev": parakweet["dev"], "Own dev": corpus.own_examples()["dev"]}
    else:
        sets = {"Parakweet held-out": parakweet["held-out"], "BC3": corpus.bc3(arguments.data)}
    sets |= {path.name: corpus.read_tsv(path) for path in arguments.more}

    # On a busy machine, several threads spend their time waiting for each other.
    spotter = Spotter(threads=1)
    for name, examples in sets.items():
        report(name, examples, [spot.label for spot in spotter.spot([row.text for row in examples])])


if __name__ == "__main__":
    main()
