"""Measures accuracy through the real pipeline. Run it as `python -m tests.evaluation.accuracy DATA`."""

import argparse
from contextlib import closing
from pathlib import Path

from subconscious.core.errors import UserError
from subconscious.models.worker import Worker
from tests.evaluation import accuracy_closing, accuracy_draw, accuracy_sentences
from training import corpus

SETS = Path(__file__).parent / "data"
PARTS = ("parakweet", "bc3", "kinds", "dates", "closing", "draw")
NEEDED = {"parakweet": "labelled/parakweet", "bc3": "labelled/bc3", "draw": "mail/enron"}


def measure(part, worker, arguments):
    data = arguments.data
    if part == "parakweet":
        examples = corpus.parakweet(data)["held-out"]
        return {"Action items, Parakweet held-out": accuracy_sentences.action_items(worker, examples)}
    if part == "bc3":
        examples, path = corpus.bc3(data), data / NEEDED[part] / "sentences.jsonl"
        return {
            "Action items, BC3 by sentence": accuracy_sentences.action_items(worker, examples),
            "Action items, BC3 as whole mails": accuracy_sentences.action_items_in_mails(worker, examples, path),
        }
    if part == "kinds":
        figures = accuracy_sentences.decisions_and_concerns(worker, SETS / "decisions_concerns.tsv")
        return {f"{kind.capitalize()}s": figure for kind, figure in figures.items()}
    if part == "dates":
        return {"Due dates": accuracy_sentences.due_dates(worker, SETS / "due_dates.tsv")}
    if part == "closing":
        return accuracy_closing.summary(list(accuracy_closing.outcomes(worker, SETS / "closing.toml")))
    figures, unjudged = accuracy_draw.worth_keeping(worker, data / NEEDED[part], SETS / "verdicts.tsv", arguments.model)
    if arguments.unjudged:
        arguments.unjudged.write_text("".join(f"{line}\n" for line in unjudged), encoding="utf-8")
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder that holds {', '.join(NEEDED.values())}")
    parser.add_argument("--model", help="a model's name or GGUF file, to phrase the drawn mail's items")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="measure only these")
    parser.add_argument("--unjudged", type=Path, metavar="FILE", help="write drawn items that lack a verdict here")
    arguments = parser.parse_args()
    for part in arguments.only:
        if part in NEEDED and not (arguments.data / NEEDED[part]).is_dir():
            parser.error(f"{arguments.data} has no folder {NEEDED[part]}.")
    with closing(Worker()) as worker:
        try:
            for part in arguments.only:
                for name, figure in measure(part, worker, arguments).items():
                    print(f"{name}: {figure}", flush=True)
        except UserError as error:
            parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
