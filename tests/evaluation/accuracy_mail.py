"""Scores the items found in whole messages: our labelled inboxes, model-written messages, MailEx and BC3."""

import json
from collections import defaultdict
from datetime import timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from itertools import groupby

from subconscious.core.domain.message import ME
from subconscious.core.text.sentences import sentence_spans
from subconscious.core.text.words import one_line
from tests.evaluation.accuracy_bench import Share, bench, f1
from training.data.inboxes import text_key
from training.data.labelled_mail import labelled_mail
from training.data.written import OWNER, START, read_conversations

TITLES_DRAWN = 100
BC3_MAJORITY = 2


def jobs_of(labelled, kinds=("request", "promise")):
    """The sentences of each labelled item that is the owner's to do or to wait for."""
    jobs = defaultdict(list)
    for number, (sentence, tags) in enumerate(zip(labelled.sentences, labelled.tags, strict=True)):
        if tags.kind in kinds and "others" not in tags.marks:
            jobs[tags.item or -number].append(one_line(sentence.text))
    return list(jobs.values())


def match(jobs, rows, repeats, found, real, where=""):
    """A row is real and distinct if it quotes a job that no earlier row did. `repeats` joined an earlier mail's row."""

    def quotes(row, job):
        return any(sentence in one_line(row) or one_line(row) in sentence for sentence in job)

    left = list(jobs)
    for row in rows:
        job = next((job for job in left if quotes(row, job)), None)
        real.add(job, f"{where}{'again: ' * any(quotes(row, each) for each in jobs)}{one_line(row)}")
        left = [each for each in left if each is not job]
    for job in jobs:
        found.add(job not in left or any(quotes(row, job) for row in repeats), f"{where}{job[0]}")


def indexed(worker, labelled):
    """For each inbox: its labelled mails, and their concepts and stored ids by their remote ids."""
    for _, group in groupby(labelled, lambda each: each[0].inbox):
        mails = list(group)
        with bench(worker, mails[0][0].me) as home:
            home.import_mail(mail.raw for mail, _ in mails)
            concepts = home.index()
            ids = {message.remote_id: message.id for message in home.app.memory.messages(limit=0)}
        yield [case[-1] for _, case in mails], concepts, ids


def inboxes(worker, labelled):
    shares = defaultdict(Share)
    for inbox in indexed(worker, labelled):
        _score(*inbox, shares)
    return shares


def owners_items(worker, labelled):
    """What the owners are to do or wait for, each under a key that changes with its title."""
    found = (each for _, concepts, _ in indexed(worker, labelled) for each in concepts.items())
    return {text_key(f"{name} {c.body}"): c for name, some in found for c in some if ME in (c.owner, c.counterpart)}


def written(worker, *paths):
    """Model-written messages, each conversation in a home of its own."""
    shares = defaultdict(Share)
    with bench(worker) as home:
        for case in (case for path in paths for case in read_conversations(path) if not case[0].repeated):
            # What answers an item is scored in `accuracy_closing`.
            _score(case[:1], home.alone([case[0].message]), {}, shares)
    return shares


def _score(messages, concepts, ids, shares):
    """`ids` are the stored ids of the messages."""
    mine = {name: [c for c in each if ME in (c.owner, c.counterpart)] for name, each in concepts.items()}
    receipts = [receipt for each in mine.values() for concept in each for receipt in concept.receipts]
    for labelled in messages:
        name, where = labelled.message.remote_id, f"[{labelled.message.subject}] "
        rows = [concept.quote for concept in mine.get(name, ())]
        repeats = [each.quote for each in receipts if each.message_id == ids.get(name)]
        match(jobs_of(labelled), rows, repeats, shares["items found"], shares["listed items that are real"], where)
        rows = [concept.quote for concept in mine.get(name, ()) if not concept.is_unsure]
        match(jobs_of(labelled), rows, repeats, shares["found above Maybe"], shares["real above Maybe"], where)
        rows = [concept.quote for concept in concepts[name] if concept.kind != "action_item"]
        others = jobs_of(labelled, ("decision", "deadline", "concern"))
        match(others, rows, (), shares["other concepts found"], shares["other concepts that are real"], where)


def agreement(data):
    """The second labelling of 100 set-aside mails, scored against the first as if it were the product."""
    first = {mail.key: case[-1] for mail, case in labelled_mail(data, "test")}
    shares = defaultdict(Share)
    for mail, (*_, second) in labelled_mail(data, "test", "second_labelling"):
        rows = [job[0] for job in jobs_of(second)]
        match(jobs_of(first[mail.key]), rows, (), shares["items found"], shares["listed items that are real"])
        shares["same audience"].add(first[mail.key].audience == second.audience)
    return shares


def titles(listed, verdicts):
    """A seeded draw, judged by stored verdicts. Returns the share, and the drawn titles that have no verdict yet."""
    share, drawn = Share(), sorted(listed)[:TITLES_DRAWN]
    for key in filter(verdicts.__contains__, drawn):
        share.add(verdicts[key], listed[key].body)
    return share, {key: listed[key] for key in drawn if key not in verdicts}


def action_quotes(worker, mails):
    """For each subject and text, the quotes of its action items. Each has a sender of its own, and stands alone."""
    raws = []
    for number, (subject, text) in enumerate(mails):
        mail = EmailMessage()
        mail["From"], mail["To"], mail["Subject"] = f"writer{number}@example.com", OWNER.address, subject
        mail["Message-ID"], mail["Date"] = f"<{number}@example.com>", format_datetime(START + timedelta(minutes=number))
        mail.set_content(text)
        raws.append(mail.as_bytes())
    with bench(worker) as home:
        home.import_mail(raws)
        found = home.index()
    concepts = (found[f"<{number}@example.com>"] for number in range(len(mails)))
    return [[one_line(each.quote) for each in some if each.kind == "action_item"] for some in concepts]


def mailex(worker, data):
    """An item is right if it holds any marked event but a delivery of data or an amendment."""
    lines = (data / "labelled" / "mailex" / "threads.jsonl").read_text(encoding="utf-8").splitlines()
    mails = [mail for line in lines for mail in json.loads(line)["mails"]]
    found, right = Share(), Share()
    for mail, quotes in zip(mails, action_quotes(worker, [("", mail["text"]) for mail in mails]), strict=True):
        text, events = mail["text"], mail["events"]
        spans = [(text.find(quote), text.find(quote) + len(quote)) for quote in quotes if quote in text]
        for offset in {offset for offset, kind in events if kind.startswith("Request")}:
            sentence = next((text[start:end] for start, end in sentence_spans(text) if offset < end), "")
            found.add(any(start <= offset < end for start, end in spans), sentence)
        acts = [offset for offset, kind in events if kind != "Deliver_Data" and not kind.startswith("Amend")]
        for start, end in spans:
            right.add(any(start <= offset < end for offset in acts), text[start:end])
    return {"requests found": found, "precision": right}


def bc3(worker, data):
    """Requests and commitments by majority. Quoted lines, lone votes and proposals count neither way."""
    mails = defaultdict(list)
    for row in map(json.loads, (data / "labelled/bc3/sentences.jsonl").read_text(encoding="utf-8").splitlines()):
        if not row["text"].lstrip().startswith((">", "&gt;")):
            mails[row["thread"], row["id"].partition(".")[0]].append(row)
    texts = [(one_line(rows[0]["subject"]), "\n\n".join(row["text"] for row in rows)) for rows in mails.values()]
    recall, precision = Share(), Share()
    for rows, quotes in zip(mails.values(), action_quotes(worker, texts), strict=True):
        for row in rows:
            votes, text = max(row["votes"].get("req", 0), row["votes"].get("cmt", 0)), one_line(row["text"])
            listed = any(quote in text or (text in quote and len(text.split()) > 2) for quote in quotes)
            if votes >= BC3_MAJORITY:
                recall.add(listed, text)
            if listed and (votes >= BC3_MAJORITY or not (votes or "prop" in row["votes"])):
                precision.add(votes, text)
    return {"F1": f1(recall, precision), "recall": recall, "precision": precision}
