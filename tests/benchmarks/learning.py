"""Measures learning on real inboxes, with simulated users who have consistent tastes.

    python -m tests.benchmarks.learning DATA CACHE [--held-out]

Each inbox is indexed once into CACHE. A user goes through its rows in order, dismisses the unwanted ones and marks
every other wanted one as done. The rows after that are scored. Tastes are defined on the raw mail and on the stored
labels, and never on the reader's output.
"""

import argparse
import pickle
import random
from collections import Counter, defaultdict
from datetime import timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from subconscious.core.app import App, Clock, Home
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.job import Run
from subconscious.core.domain.message import Item
from subconscious.core.domain.search import Filter
from subconscious.core.index.backlog import Backlog
from subconscious.core.store.learning import LearningStore
from subconscious.core.text.subjects import marks_forward
from subconscious.core.text.words import key_words
from tests.evaluation.accuracy_bench import Bench, Share
from training.data.inboxes import DEV_INBOXES, read_inboxes, text_key
from training.data.labelled_mail import LABELS, SENTENCE_KEY
from training.data.tags import Tags, parse_tags

HELD_OUT = ("cash-m", "corman-s", "geaccone-t")
CORRECTIONS = 20
# A taste in senders or topics dislikes about this share of the rows, and is drawn this many times for each inbox.
DISLIKED, DRAWS = 0.4, 4
TOPICS = 6
# A user is scored only if this many unwanted rows come after their corrections.
LEAST_LATER = 3


class Row(NamedTuple):
    item: Concept
    mail: Item
    # The stored labels of its mail and its sentence, if it has any.
    audience: str | None
    tags: Tags | None


def mails_of(data, cache, inboxes, part):
    if not (path := cache / f"{part}.pickle").exists():
        path.write_bytes(pickle.dumps([each for each in read_inboxes(data, part) if each.inbox in inboxes]))
    return pickle.loads(path.read_bytes())


def indexed(folder, mails):
    """It can be interrupted and run again."""
    app = App(Home(folder), Clock(max(each.item.timestamp for each in mails) + timedelta(hours=1)))
    if not app.memory.messages():
        app.set_setting("me", list(mails[0].me))
        app.set_setting("inference", False)
        Bench(app).import_mail(each.raw for each in mails)
    Backlog(app.context, Run(manual=True)).read_all(Filter())
    app.learning.reset()
    return app


def rows_of(app, mails, labels):
    """What the lists would show, oldest first."""
    by_id, rows = {each.item.remote_id: each for each in mails}, []
    ids = list(LearningStore(app.context.store.db).open_ids(-1))
    for item in reversed(app.context.store.concepts.by_ids(ids).values()):
        mail = by_id[app.memory.message(item.message_id).remote_id]
        audience, _, *columns = labels.get(mail.key, (None, None))
        tagged = dict(column.partition(" => ")[0].partition(" ")[::2] for column in columns)
        tags = audience and parse_tags(tagged.get(text_key(item.quote, SENTENCE_KEY), ""))
        rows += [] if item.is_unsure else [Row(item, mail.item, audience, tags)]
    return rows


def some_groups(keys, seed, share=DISLIKED):
    """Dislike groups of three rows or more, drawn at random, until they hold that share."""
    sizes, chosen = Counter(keys), set()
    groups = sorted(key for key, size in sizes.items() if 3 <= size <= share * len(keys))
    random.Random(seed).shuffle(groups)
    while groups and sum(sizes[key] for key in chosen) < share * len(keys):
        chosen.add(groups.pop())
    return [key in chosen for key in keys]


def topics(rows, seed):
    """Cluster the whole mails by k-means on their weighted words."""
    texts = {row.mail.remote_id: key_words(f"{row.mail.subject} {row.mail.body}") for row in rows}
    counts = Counter(word for words in texts.values() for word in words)
    shared = sorted(word for word, count in counts.items() if count > 1)

    def unit(vectors):
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)

    rarity = np.log([len(texts) / counts[word] for word in shared])
    vectors = unit(np.array([[word in words for word in shared] for words in texts.values()]) * rarity)
    centres = vectors[np.random.default_rng(seed).choice(len(vectors), TOPICS, replace=False)]
    for _ in range(10):
        nearest = (vectors @ centres.T).argmax(1)
        centres = unit(np.array([vectors[nearest == number].sum(0) for number in range(TOPICS)]))
    topic = dict(zip(texts, nearest.tolist(), strict=True))
    return [topic[row.mail.remote_id] for row in rows]


def tastes(rows):
    """Yield each taste's name, and whether it dislikes each row."""
    senders = [row.mail.sender.address for row in rows]
    second_hand = [marks_forward(row.mail.subject) or row.audience not in (None, "personal") for row in rows]
    for seed in range(DRAWS):
        yield "sender", some_groups(senders, seed)
        yield "topic", some_groups(topics(rows, seed), seed)
        yield "sender and kind", list(map(max, some_groups(senders, seed, DISLIKED / 2), second_hand))
    yield "kind", [len(row.mail.recipients) + len(row.mail.copied) >= 3 for row in rows]
    yield "kind", second_hand
    yield "kind", [bool(row.tags) and (row.tags.kind == "promise" or "moment" in row.tags.marks) for row in rows]
    yield "real", [bool(row.tags) and (row.tags.kind == "nothing" or "others" in row.tags.marks) for row in rows]


def corrected(rows, unwanted, done_counts):
    """Return the ids to dismiss and to mark done, and how many rows the user has seen by then."""
    dismissed, done = [], []
    for number, (row, is_unwanted) in enumerate(zip(rows, unwanted, strict=True)):
        if len(dismissed) + done_counts * len(done) >= CORRECTIONS:
            # The rest of the last mail is no later row.
            if row.item.message_id != rows[number - 1].item.message_id:
                return dismissed, done, number
        elif is_unwanted or number % 2:
            (dismissed if is_unwanted else done).append(row.item.id)
    return dismissed, done, len(rows)


def replay(app, rows, unwanted, done_counts):
    """Return each later row with whether it is unwanted and whether it was demoted."""
    dismissed, done, seen = corrected(rows, unwanted, done_counts)
    if sum(unwanted[seen:]) < LEAST_LATER:
        return []
    changes = [
        app.corrections.set_status(ids, status) for ids, status in ((done, "done"), (dismissed, "dismissed")) if ids
    ]
    app.learning.follow_index()
    later = app.context.store.concepts.by_ids([row.item.id for row in rows[seen:]])
    for change in reversed(changes):
        app.corrections.undo(change.id)
    return [(row, bad, later[row.item.id].is_unsure) for row, bad in zip(rows[seen:], unwanted[seen:], strict=True)]


def report(title, users):
    print(f"\n{title}\n{'Taste':16}{'Users':>6}{'Days':>6}  {'Unwanted rows demoted':24}Wanted rows demoted")
    for name, replays in {**users, "all": [each for some in users.values() for each in some]}.items():
        shares = {True: Share(), False: Share()}
        for _, is_unwanted, is_demoted in (each for later in replays for each in later):
            shares[is_unwanted].add(is_demoted)
        days = median((later[-1][0].item.timestamp - later[0][0].item.timestamp).days for later in replays)
        print(f"{name:16}{len(replays):6}{days:6.0f}  {shares[True]!s:24}{shares[False]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--held-out", action="store_true")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    inboxes, part = (HELD_OUT, "test") if options.held_out else (sorted(DEV_INBOXES), "dev")
    mails = mails_of(options.data, options.cache, inboxes, part)
    lines = (line.split("\t") for line in (LABELS / "mail.tsv").read_text(encoding="utf-8").splitlines())
    labels = {key: rest for key, *rest in lines}
    results = {False: defaultdict(list), True: defaultdict(list)}
    for inbox in inboxes:
        own = [each for each in mails if each.inbox == inbox]
        app = indexed(options.cache / inbox, own)
        rows = rows_of(app, own, labels)
        print(f"{inbox}: {len(own)} mails, {len(rows)} rows", flush=True)
        for name, unwanted in tastes(rows):
            for done_counts, users in results.items():
                if later := replay(app, rows, unwanted, done_counts):
                    users[name].append(later)
        app.close()
    report(f"After {CORRECTIONS} dismissals", results[False])
    report(f"After {CORRECTIONS} clicks, on Dismiss or Done", results[True])


if __name__ == "__main__":
    main()
