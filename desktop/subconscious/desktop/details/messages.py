"""Builds rows, details and quotes for messages. The Search page and the other `details` modules call it."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from urllib.parse import urlsplit

from subconscious.core.app import App, UserError, one_line, printable
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Action, Block, Detail, Ref, Row, facts, section
from subconscious.desktop.details.teaching import this_too_action
from subconscious.desktop.formatting import capital, event_time, joined, moment, stamp

CHARACTERS_BEFORE = 400
CHARACTERS_AFTER = 700
LINES_BEFORE = 4
MAX_SHOWN_CHARACTERS = 100_000
MAX_LISTED = 12
PREVIEW_CHARACTERS = 200
CHECK_SENDER = "Check the sender"


def sender_name(message: Message) -> str:
    return "You" if message.from_me else one_line(message.writer, 60)


def warning_blocks(warning: str | None) -> list[Block]:
    return [Block("fact", warning, "Warning", "bad")] if warning else []


def message_row(message: Message, now: datetime) -> Row:
    row = Row(
        one_line(message.subject or message.place or message.source, PREVIEW_CHARACTERS),
        Ref("message", message.id),
        message.traits.icon,
        note=joined(CHECK_SENDER if message.warning else "", sender_name(message)),
        tone="bad" if message.warning else "muted",
        detail=one_line(message.body[: 2 * PREVIEW_CHARACTERS], PREVIEW_CHARACTERS),
        side=stamp(message.timestamp, now),
    )
    if message.traits.calendar:
        # Its timestamp is when it was last edited, which would be taken for the event's date.
        facts = joined(*(line.partition(": ")[2] for line in message.body.partition("\n\n")[0].splitlines()))
        return replace(row, note="", detail=one_line(facts, PREVIEW_CHARACTERS), side="")
    return row


def message_detail(app: App, ref: Ref) -> Detail:
    message, now = app.memory.message(ref.id), app.now()
    if message is None:
        raise UserError("This message has been erased.")
    top = [
        Block("text", joined(message.traits.label, message.source), tone="muted"),
        Block("title", one_line(message.subject or message.place or "Message", PREVIEW_CHARACTERS)),
    ]
    events = [
        Block("fact", joined(event_time(each, now), "cancelled" * (each.status == "cancelled")), "Event", link=link)
        for each in app.event_history.of_message(message.id)[:MAX_LISTED]
        for link in [Ref("event", name=each.id)]
    ]
    if message.traits.calendar:
        place = facts(("Calendar", one_line(message.place)))
        return Detail(
            [*top, *events, *place, *_body(message, "")], [track_action(message.id), *open_original_action(message)]
        )
    sender = message.sender
    name = sender_name(message)
    address = f" <{sender.address}>" if sender.name and sender.address not in name else ""
    only_me = message.to_me and len(message.recipients) == 1 and not message.traits.mail
    readers = "You" if only_me else ", ".join(party.label for party in message.recipients)
    blocks = [
        *top,
        *([Block("fact", one_line(name + address), "From", link=person_link(message))] if name else []),
        *warning_blocks(message.warning),
        *facts(
            ("To", one_line(readers, PREVIEW_CHARACTERS)),
            ("Date", capital(moment(message.timestamp, now))),
            ("In", one_line(message.place)),
        ),
        *events,
        *_body(message, ref.quote),
    ]
    around = app.memory.messages(Filter(conversation=message.conversation, until=message.timestamp), 4)
    earlier = [preview(each, now) for each in around if message.conversation and each.id != message.id]
    actions = [track_action(message.id), *this_too_action(app, message.id), *open_original_action(message)]
    return Detail([*blocks, *section("Before it", earlier)], actions)


def track_action(message_id: int, words: str = "") -> Action:
    """Without selected words, the message's likeliest sentence becomes the item."""
    return Command.TRACK.does(
        lambda window: window.correct(lambda app: app.corrections.track(message_id, words)),
        "Track Selection" if words else "",
    )


def person_link(message: Message) -> Ref | None:
    if message.from_me or message.doubt == "failed_checks":
        return None
    return Ref("person", name=message.sender.address or message.sender.name)


def open_original_action(message: Message | None, page: str = "") -> list[Action]:
    """`page` is an address from the message's text, so it may be a web page but never a local file."""
    link = page if page.lower().startswith(("https://", "http://")) else message.link if message else ""
    # Anyone can send a tool's headers, so the button says where an unknown one's link leads.
    tool = message.metadata.get("tool") if message else None
    label = f"Open {urlsplit(link).hostname}" if tool and not tool.get("hosted") else ""
    return [Command.OPEN_ORIGINAL.does(lambda window: window.open_link(link), label)] if link else []


def quoted(message: Message, text: str, now: datetime, label: str = "") -> Block:
    """Builds a quote whose caption links to the message."""
    origin = (sender_name(message), message.source, moment(message.timestamp, now))
    caption = joined(label, *(("In your calendar",) if message.traits.calendar else origin))
    return Block("quote", printable(text), caption, link=Ref("message", message.id), message_id=message.id)


def preview(message: Message, now: datetime, label: str = "") -> Block:
    parts = (one_line(part[: 2 * PREVIEW_CHARACTERS], PREVIEW_CHARACTERS) for part in (message.subject, message.body))
    return quoted(message, "\n".join(filter(None, parts)), now, label)


def in_context(message: Message, quote: str, now: datetime, label: str = "", *, brief: bool = False) -> Block:
    """Builds a block that highlights the quote within its surrounding text."""
    text = message.body if quote in message.body else message.text
    if document := message.document_with(quote):
        # A letter's short lines would push the quote out of sight.
        text, label, brief = document.text, joined(label, one_line(document.name, 60)), True
    start, share = text.find(quote), 4 if brief else 1
    if start < 0:
        return quoted(message, quote, now, label)
    end = start + len(quote)
    before = _excerpt(text[:start], start - CHARACTERS_BEFORE // share, start).lstrip()
    after, quote = _excerpt(text[end:], 0, CHARACTERS_AFTER // share).rstrip(), printable(quote)
    marks = ((len(before), len(before) + len(quote)),)
    return replace(quoted(message, "", now, label), text=before + quote + after, marks=marks)


def evidence(app: App, quotes: Iterable[tuple[int, str, str]]) -> list[Block]:
    """Builds a short quote in context for each (message id, quote, label)."""
    now = app.now()
    return [
        in_context(message, quote, now, label, brief=True)
        for message_id, quote, label in quotes
        if (message := app.memory.message(message_id))
    ]


def _body(message: Message, quote: str) -> list[Block]:
    """Highlights the quote in the body. One that is far down, or is from an attachment, is also shown first."""
    text, quote = _excerpt(message.body, 0, MAX_SHOWN_CHARACTERS), printable(quote)
    start = text.find(quote) if quote else -1
    body = [Block("quote", text or "(No text)", marks=((start, start + len(quote)),) if start >= 0 else ())]
    files = [
        Block("quote", _excerpt(each.text, 0, MAX_SHOWN_CHARACTERS), each.name)
        for each in message.documents
        if each.text
    ]
    unread = [Block("fact", each.notice, "File") for each in message.documents if each.problem]
    body = [*unread, *(body if text or not message.documents else []), *files]
    if quote and not (0 <= start <= CHARACTERS_BEFORE and text.count("\n", 0, start) <= LINES_BEFORE):
        body.insert(0, Block("quote", quote, "The cited words", marks=((0, len(quote)),)))
    return [replace(each, message_id=message.id) for each in body]


def _excerpt(text: str, start: int, end: int) -> str:
    """Slices the text at word boundaries, with an ellipsis where text is left out."""
    part = text[max(start, 0) : end]
    if start > 0:
        part = "… " + (part.partition(" ")[2] or part)
    if end < len(text):
        part = (part.rpartition(" ")[0] or part) + " …"
    return printable(part)
