"""Settles whether a message is a notice, whose it is, and what the reader is shown of it. `steps` calls it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from subconscious.core.domain.message import Message, Party
from subconscious.core.domain.who import Who, other
from subconscious.core.index.mentions import is_organisation
from subconscious.core.index.reader_input import MAX_CHARACTERS, Sentence, is_answer
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.known_senders import KnownSenders
from subconscious.core.store.memory.strangers import is_honest, is_regular_firm
from subconscious.core.text.calendar_words import MONTH, WEEKDAY
from subconscious.core.text.subjects import marks_auto_reply
from subconscious.models.reader.schema import NOTICE_LINES, Audience

# The most that a table's label, and its value, can hold.
CELL_WORDS, CELL_CHARACTERS = 5, 50

_SERVICE = re.compile(r"\s+(?:via \S.*|\(.+\))$")
_DATE_ROW = re.compile(r"^[ \t]*(Date:[ \t]*\S.{0,80})$", re.MULTILINE)


def settled_audience(context: Context, message: Message, audience: Audience) -> Audience:
    """Correct the reader where the headers, or the user's own mail, say otherwise."""
    tool = message.metadata.get("tool", {})
    if tool.get("certain") and audience != "pitch":
        return "notice"
    if audience != "notice" or message.bulk:
        return audience
    if message.traits.document or message.forwarded_parts or is_answer(message):
        return "personal"
    if message.group:
        return "broadcast"
    sender = message.sender
    if not message.traits.mail:
        return "notice" if message.traits.phone_numbers and not sender.name else "personal"
    known = KnownSenders(context.store.db).was_written_to(sender.address)
    return "personal" if known and not is_organisation(sender.name, sender.address) else "notice"


def may_be_notice(message: Message) -> bool:
    """Spam, bounces, automatic replies, forgeries and what is posted to a group make nothing, however they read."""
    metadata = message.metadata
    if any(map(metadata.get, ("spam", "machine_answer", "failed_checks"))) or marks_auto_reply(message.subject):
        return False
    return not (message.from_me or message.traits.document) and (message.to_me or not message.group)


def is_followed(message: Message) -> bool:
    """Whether a message that has been read may act on its firm's items. A machine's receipt may sound personal."""
    honest = may_be_notice(message) and not (message.own_output or message.doubt == "failed_checks")
    return honest and message.automated and message.audience in ("notice", "personal")


def speaks_for_its_users(context: Context, message: Message) -> bool:
    """Whether it is from a work tool that is trusted to put a colleague's name on its own address."""
    tool = message.metadata.get("tool")
    if tool is None or not is_honest(message.metadata):
        return False
    hosted = tool.get("hosted") or context.identity.has_domain_of(message.sender.address)
    return bool(hosted) or is_regular_firm(context.store.db, message)


def asker_of(context: Context, message: Message) -> Who:
    """Return the firm or, for a trusted tool's "Dana Reyes via Linework", the person."""
    if not message.doubt and speaks_for_its_users(context, message):
        return other(actor_name(message), message.sender.address)
    return message.writer


def actor_name(message: Message) -> str:
    return _SERVICE.sub("", message.sender.name[:200])


def as_addressed(message: Message) -> Message:
    """A tool may put the project in To and the user in Cc, though each copy goes to one person."""
    if message.metadata.get("tool", {}).get("certain"):
        return replace(message, to_me=True, recipients=(Party(),), copied=())
    return message


def with_table_rows(message: Message, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Join a label to the figure below it, and keep a "Date:" row, which in a person's mail is a pasted header."""
    body, position, covered, rows = message.body[:MAX_CHARACTERS], 0, 0, list[Sentence]()
    for sentence in sentences[:NOTICE_LINES]:
        start = -1 if sentence.is_subject else body.find(sentence.text, position)
        if start < 0:
            rows.append(sentence)
            continue
        rows += [replace(sentence, text=row) for row in _DATE_ROW.findall(body, max(position, covered), start)]
        position = start + len(sentence.text)
        if start < covered:
            continue
        below = re.match(r"[ \t]*\n\s*(.*\S)", body[position : position + 200])
        if below and _is_label(sentence.text) and _is_figure(below[1]):
            covered = position + below.end()
        rows.append(replace(sentence, text=body[start : max(position, covered)]))
    if rows:
        rows += [replace(rows[-1], text=row, is_subject=False) for row in _DATE_ROW.findall(body, position)[:1]]
    return rows[:NOTICE_LINES]


def _is_label(text: str) -> bool:
    return len(text.split()) <= CELL_WORDS and not re.search(r"\d|[.!?,]$", text)


def _is_figure(line: str) -> bool:
    """A sum, date or time has digits and at most a weekday and a month, and no label of its own."""
    words = re.findall(r"[^\W\d]{3,}", line)
    is_date = all(re.fullmatch(f"{WEEKDAY}|{MONTH}|[a-z]{{3}}", word.lower()) for word in words)
    return bool(re.search(r"\d", line)) and len(line) <= CELL_CHARACTERS and is_date and ": " not in line
