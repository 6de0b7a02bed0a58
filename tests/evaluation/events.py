"""Scores the events that whole mails speak of, through the real import and index run.

python -m tests.evaluation.events DATA dev|test [--list]

A line of `data/events.tsv` has a mail's key, then for each of its events the kind and the first and last day. A kind
with a question mark counts neither way. The labels are a model's.
"""

import argparse
from collections import defaultdict
from contextlib import closing
from datetime import date
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from subconscious.core.agenda.view import Agenda
from subconscious.core.text.words import one_line
from subconscious.models.worker import Worker
from tests.evaluation.accuracy_bench import Share, bench
from training.data.inboxes import read_inboxes

LABELS = Path(__file__).parent / "data" / "events.tsv"
YEARS = (date(1999, 1, 1), date(2004, 1, 1))
# The mails are dated in this zone, and an evening there is the next day in the bench's.
MAIL_ZONE = ZoneInfo("America/Los_Angeles")


def labels():
    rows = (line.split("\t") for line in LABELS.read_text(encoding="utf-8").splitlines())
    return {key: [tuple(each.split()) for each in events] for key, *events in rows}


def listed(worker, mails):
    """Each event that is not cancelled, with the keys of the mails that speak of it."""
    with bench(worker, mails[0].me) as home:
        home.import_mail(mail.raw for mail in mails)
        home.index()
        keys = {mail.item.remote_id: mail.key for mail in mails}
        by_id = {message.id: keys.get(message.remote_id) for message in home.app.memory.messages(limit=0)}
        events = [each for each in Agenda(home.app.context).agenda(*YEARS) if each.status != "cancelled"]
        return [(each, {by_id[mention.message_id] for mention in each.mentions}) for each in events if each.mentions]


def fits(event, label):
    kind, first, last = label
    days = (event.start, event.last_day) if event.all_day else [event.start.astimezone(MAIL_ZONE).date()] * 2
    return (event.kind, *map(date.isoformat, days)) == (kind.rstrip("?"), first, last)


def score(found, wanted, shares):
    for key, events in wanted.items():
        for label in (each for each in events if not each[0].endswith("?")):
            right = any(key in keys and fits(event, label) for event, keys in found)
            shares[f"{label[0]} found with the right days"].add(right, f"{key} {label}")
    for event, keys in found:
        possible = [label for key in keys for label in wanted.get(key, ()) if label[0].rstrip("?") == event.kind]
        fitting = [label for label in possible if fits(event, label)]
        if not fitting or not all(label[0].endswith("?") for label in fitting):
            shares["listed events that are real, with the right days"].add(fitting, shown(event))
            shares["listed events that are real"].add(possible, shown(event))


def shown(event):
    quotes = " | ".join(one_line(each.quote, 150) for each in event.mentions)
    return f"{event.start.isoformat()[:16]} to {event.end.isoformat()[5:16]} {event.title} [{event.location}]: {quotes}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes")
    parser.add_argument("part", choices=("dev", "test"))
    parser.add_argument("--list", action="store_true", help="read the whole inboxes, and print their events unscored")
    options = parser.parse_args()
    wanted, shares = labels(), defaultdict(Share)
    chosen = (mail for mail in read_inboxes(options.data, options.part) if options.list or mail.key in wanted)
    with closing(Worker()) as worker:
        for inbox, group in groupby(chosen, lambda mail: mail.inbox):
            mails = list(group)
            found = listed(worker, mails)
            if options.list:
                print(inbox, *(shown(event) for event, _ in found), sep="\n  ", flush=True)
            else:
                score(found, {mail.key: wanted[mail.key] for mail in mails}, shares)
    for name, share in shares.items():
        print(f"{name}: {share}", *share.misses, sep="\n  ")


if __name__ == "__main__":
    main()
