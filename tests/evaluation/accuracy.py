"""Measures accuracy through the real pipeline. Run it as `python -m tests.evaluation.accuracy DATA PART…`."""

import argparse
from contextlib import closing
from pathlib import Path

from subconscious.core.base.errors import UserError
from subconscious.models.worker import Worker
from tests.evaluation import accuracy_closing, accuracy_mail, accuracy_sentences
from training.data.labelled_mail import labelled_mail
from training.data.written import CONVERSATIONS

SETS = Path(__file__).parent / "data"
OLD_RULES = SETS / "old_rules"


def titles(worker, data):
    verdicts = {row["key"]: row["stands_alone"] == "yes" for row in accuracy_sentences.read_rows(SETS / "titles.tsv")}
    listed = accuracy_mail.owners_items(worker, labelled_mail(data, "test", "set_aside"))
    share, unjudged = accuracy_mail.titles(listed, verdicts)
    for key, concept in unjudged.items():
        print(f"No verdict yet\t{key}\t{concept.body}")
    return {"that stand alone": share}


# These are for tuning, and their errors may be studied.
TUNING = {
    "dev-mail": lambda worker, data: accuracy_mail.inboxes(worker, labelled_mail(data, "dev")),
    "dev-messages": lambda worker, _: accuracy_mail.written(worker, CONVERSATIONS / "dev-messages.txt"),
    "dev-languages": lambda worker, _: accuracy_mail.written(worker, *sorted(CONVERSATIONS.glob("*/dev.txt"))),
    "dev-notices": lambda worker, _: accuracy_mail.written(worker, CONVERSATIONS / "dev-notices.txt"),
    "dev-replies": lambda worker, _: accuracy_closing.closings(
        worker, accuracy_closing.written(CONVERSATIONS / "dev.txt")
    ),
    "dev-more-replies": lambda worker, _: accuracy_closing.closings(
        worker, accuracy_closing.written(CONVERSATIONS / "dev-replies.txt")
    ),
    "dev-hard-replies": lambda worker, _: accuracy_closing.closings(
        worker, accuracy_closing.written(CONVERSATIONS / "dev_unmarked.txt")
    ),
    "dev-groups": lambda worker, _: accuracy_mail.written(worker, CONVERSATIONS / "dev-groups.txt"),
    "mailex": accuracy_mail.mailex,
    "old-sentences": lambda worker, _: accuracy_sentences.action_items(worker, OLD_RULES / "sentences.tsv"),
    "old-marks": lambda worker, _: accuracy_sentences.marks(worker, OLD_RULES / "marks.tsv"),
    "old-replies": lambda worker, _: accuracy_closing.closings(
        worker, accuracy_closing.from_lines(OLD_RULES / "replies.jsonl")
    ),
    "old-conversations": lambda worker, _: accuracy_closing.closings(
        worker, accuracy_closing.from_toml(OLD_RULES / "conversations.toml")
    ),
}
# These are scored once for a release, and their errors are never shown.
HELD_OUT = {
    "set-aside": lambda worker, data: accuracy_mail.inboxes(worker, labelled_mail(data, "test", "set_aside")),
    "titles": titles,
    "agreement": lambda _, data: accuracy_mail.agreement(data),
    "bc3": accuracy_mail.bc3,
    "fresh-replies": lambda worker, _: accuracy_closing.closings(
        worker, accuracy_closing.written(SETS / "fresh_conversations.txt")
    ),
    "kinds": lambda worker, _: accuracy_sentences.decisions_and_concerns(worker, SETS / "decisions_concerns.tsv"),
    "dates": lambda worker, _: accuracy_sentences.due_dates(worker, SETS / "due_dates.tsv"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes, labelled/mailex and labelled/bc3")
    parser.add_argument("parts", nargs="+", choices=[*TUNING, *HELD_OUT], metavar="PART", help="%(choices)s")
    parser.add_argument("--errors", action="store_true", help="show the cases that went wrong in the tuning sets")
    arguments = parser.parse_args()
    with closing(Worker()) as worker:
        try:
            for part in arguments.parts:
                for name, share in (TUNING | HELD_OUT)[part](worker, arguments.data).items():
                    print(f"{part}: {name}: {share}", flush=True)
                    for case in share.misses if arguments.errors and part in TUNING else ():
                        print(f"    {case}")
        except (UserError, OSError) as error:
            parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
