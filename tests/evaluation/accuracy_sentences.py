"""Labelled sentences, each sent as a message: kinds and due dates."""

import csv
import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from subconscious.core.index.dates import find_due
from subconscious.core.sources.protocol import Item, Party
from tests.evaluation.accuracy_bench import ME, bench

START = datetime(2026, 3, 10, 9, tzinfo=UTC)
CHANNELS = {"mail": "mail", "slack": "slack", "phone": "imessage"}


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def f1(wanted, found):
    """Of two lists of truth values."""
    right = sum(a and b for a, b in zip(wanted, found, strict=True))
    return (
        f"F1 {2 * right / max(1, sum(wanted) + sum(found)):.3f}, precision {right / max(1, sum(found)):.3f}, "
        f"recall {right / max(1, sum(wanted)):.3f} ({sum(wanted)} of {len(wanted)} sentences)"
    )


def concepts_of(worker, texts, channels=None, times=None):
    """Each text comes from a sender of its own, so that none is taken for a repetition of another."""
    items = [
        Item(
            source_type=channels[number] if channels else "mail",
            remote_id=str(number),
            sender=Party(address=f"writer{number}@example.com"),
            recipients=(ME,),
            timestamp=times[number] if times else START + timedelta(minutes=number),
            body=text,
        )
        for number, text in enumerate(texts)
    ]
    with bench(worker) as home:
        home.store(items)
        found = home.index()
    return [[concept for concept in found[item.remote_id] if concept.kind != "person"] for item in items]


def action_items(worker, examples):
    found = concepts_of(worker, [example.text for example in examples])
    wanted = [example.label == "Yes" for example in examples]
    return f1(wanted, [any(concept.kind == "action_item" for concept in each) for each in found])


def action_items_in_mails(worker, examples, path):
    """BC3's sentences put together again, so that the rules about a sentence's surroundings count too."""
    mails = defaultdict(list)
    with path.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            if not row["text"].lstrip().startswith((">", "&gt;")):
                mails[row["thread"], row["id"].partition(".")[0]].append(row["text"])
    labels = {example.text: example.label == "Yes" for example in examples}
    wanted, found = [], []
    for texts, concepts in zip(
        mails.values(), concepts_of(worker, list(map("\n\n".join, mails.values()))), strict=True
    ):
        quotes = [concept.quote for concept in concepts if concept.kind == "action_item"]
        wanted += [labels[text] for text in texts if text in labels]
        found += [any(quote in text for quote in quotes) for text in texts if text in labels]
    return f1(wanted, found)


def decisions_and_concerns(worker, path):
    rows = read_rows(path)
    found = concepts_of(worker, [row["text"] for row in rows], [CHANNELS[row["channel"]] for row in rows])
    return {
        kind: f1([row["label"] == kind for row in rows], [any(c.kind == kind for c in each) for each in found])
        for kind in ("decision", "concern")
    }


def due_dates(worker, path):
    """A dated sentence that makes no concept counts as wrong. The second figure shows how many of those there are."""
    rows = read_rows(path)
    times = [datetime.fromisoformat(row["written"]) for row in rows]
    found = concepts_of(worker, [row["sentence"] for row in rows], times=times)
    stored = [next((concept.due.isoformat() for concept in each if concept.due), "") for each in found]
    dues = [find_due(row["sentence"], written) for row, written in zip(rows, times, strict=True)]
    read = [due.value.isoformat() if due else "" for due in dues]
    stored_right, read_right = (
        sum(value == (row["expected"] or "") for value, row in zip(values, rows, strict=True))
        for values in (stored, read)
    )
    return f"{stored_right} of {len(rows)} right ({stored_right / len(rows):.1%}); the date reader alone, {read_right}"
