"""Builds rows and details for concepts and people. The Today and Search pages and `lookup` call it."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from subconscious.core.app import App, UserError, one_line, split_subject
from subconscious.core.domain.concept import Concept, Person, closing_receipt
from subconscious.core.domain.message import ME, Message
from subconscious.core.domain.search import Filter
from subconscious.core.domain.source_types import traits_of
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Block, Detail, Ref, Row, facts, section
from subconscious.desktop.details.item_actions import item_actions
from subconscious.desktop.details.messages import (
    CHECK_SENDER,
    MAX_LISTED,
    evidence,
    in_context,
    open_original_action,
    preview,
    track_action,
    warning_blocks,
)
from subconscious.desktop.details.teaching import this_too_action
from subconscious.desktop.formatting import capital, joined, moment, stamp
from subconscious.desktop.theme import Tone

TITLE_CHARACTERS, SUBJECT_CHARACTERS = 240, 60
QUESTION = "Did this get done?"
KINDS = {
    "action_item": "Action item",
    "deadline": "Deadline",
    "decision": "Decision",
    "concern": "Concern",
    "person": "Person",
}
STATUSES = {"open": "Open", "probably_done": "Probably done", "done": "Done", "dismissed": "Dismissed"}
_RECEIPTS = {
    "repeated": "Raised again",
    "accepted": "Accepted",
    "moved": "Date moved",
    "dated": "Due before this",
    "progress": "Update",
    "delivered": "Delivered",
    "cancelled": "Called off",
    "superseded": "Replaced",
}


def concept_row(concept: Concept, now: datetime) -> Row:
    note, tone = _status_label(concept, now)
    why = concept.demoted if concept.is_unsure and concept.status == "open" else None
    amount = "" if _amount(concept) in concept.body else _amount(concept)
    return Row(
        one_line(concept.body, TITLE_CHARACTERS),
        Ref("concept", concept.id),
        "done" if concept.status in ("done", "probably_done") else _icon(concept),
        note=joined(CHECK_SENDER, note) if concept.warning else note,
        tone="bad" if concept.warning else tone,
        detail=one_line(joined(why, amount, _parties(concept), _subject(concept), concept.source)),
        side=stamp(concept.timestamp, now),
        faint=concept.status != "open" or concept.has_lapsed(now),
    )


def question_row(concept: Concept, now: datetime) -> Row:
    """Builds the row for a probably done item, quoting the reply that seems to have closed it."""
    row = replace(concept_row(concept, now), icon=_icon(concept), tone="accent", faint=False)
    if reply := closing_receipt(concept):
        quote = f"“{one_line(reply.quote, TITLE_CHARACTERS)}”"
        note = joined(CHECK_SENDER if concept.warning else "", f"{_RECEIPTS[reply.role]}?")
        return replace(row, note=note, detail=quote, side=stamp(reply.timestamp, now))
    return row


def concept_detail(app: App, ref: Ref) -> Detail:
    concept, now = app.memory.concept(ref.id), app.now()
    if concept.kind == "person" and (person := app.memory.person_of(concept.id)):
        return _person_page(app, person)
    message, (note, tone) = app.memory.message(concept.message_id), _status_label(concept, now)
    blocks = [
        Block("text", joined(KINDS[concept.kind], traits_of(concept.source_type).label), tone="muted"),
        Block("title", one_line(concept.body, TITLE_CHARACTERS)),
        *warning_blocks(concept.warning),
    ]
    if note:
        blocks.append(Block("fact", note, "Status", "plain" if tone == "muted" else tone))
    if concept.due and (concept.status != "open" or _snoozed(concept, now)):
        blocks += facts(("When" if concept.metadata.get("moment") else "Due", capital(moment(concept.due, now))))
    if concept.stated_due:
        blocks.append(Block("fact", capital(moment(concept.stated_due, now)), "Messages say", "warning"))
    for name, who in (("Who acts", concept.owner), ("For", concept.counterpart)):
        if who:
            link = None if who == ME else Ref("person", name=who)
            blocks.append(Block("fact", "You" if who == ME else one_line(who), name, link=link))
    blocks += facts(
        ("Subject", one_line(concept.subject, TITLE_CHARACTERS)),
        ("Amount", _amount(concept)),
        ("In the file", one_line(concept.metadata.get("attachment") or "", TITLE_CHARACTERS)),
    )
    if concept.is_unsure and concept.status == "open":
        blocks += section("Why it is only a maybe", [Block("text", concept.demoted or _doubt(message))])
    reply = closing_receipt(concept)
    blocks += section(QUESTION, evidence(app, [(reply.message_id, reply.quote, "")] if reply else []))
    blocks += section(
        "In their words" if message and not message.from_me else "In your words",
        [in_context(message, concept.quote, now)] if message else [],
    )
    if earlier := concept.metadata.get("about_message"):
        # The title uses words from that earlier message.
        blocks += section("It refers to", evidence(app, [(earlier, concept.metadata["about"], "")]))
    later = [(each.message_id, each.quote, _RECEIPTS[each.role]) for each in concept.receipts if each != reply]
    blocks += section("Since then", evidence(app, later))
    original = open_original_action(message, concept.metadata.get("link") or "")
    # Search lists an item in place of its message, so the message's actions are here too.
    of_message = [*([] if concept.is_own else this_too_action(app, concept.message_id)), *original]
    if concept.kind != "action_item" or ME not in (concept.owner, concept.counterpart):
        of_message.insert(0, replace(track_action(concept.message_id, concept.quote), label=Command.TRACK.label))
    return Detail(blocks, [*item_actions(app, [concept], now), *(replace(each, tucked=True) for each in of_message)])


def concept_blocks(concepts: Iterable[Concept], now: datetime) -> list[Block]:
    """Builds a quote for each item, under its title if it has one, with a caption that links to the item."""
    blocks = []
    for each in concepts:
        title, quote = one_line(each.body, TITLE_CHARACTERS), one_line(each.quote, 2 * TITLE_CHARACTERS)
        text = f"“{quote}”" if each.quote.rstrip(".") in each.body else f"{title}\n“{quote}”"
        status = "Maybe" if each.is_unsure else _status_label(each, now)[0]
        caption = joined(status, _amount(each), one_line(_parties(each)), stamp(each.timestamp, now))
        blocks += [Block("quote", text, caption, link=Ref("concept", each.id)), *warning_blocks(each.warning)]
    return blocks


def person_detail(app: App, ref: Ref) -> Detail:
    people = app.memory.people(ref.name)
    if not people:
        raise UserError(f"Nothing more is known of {one_line(ref.name, 60)}.")
    # Several people may share a first name, so ask rather than show the wrong person.
    exact = [each for each in people if any(ref.name in (alias.name, alias.address) for alias in each.aliases)]
    if len(people) == 1 or exact:
        return _person_page(app, (exact or people)[0])
    links = [Block("text", one_line(each.name), link=Ref("person", name=each.name)) for each in people[:MAX_LISTED]]
    return Detail([Block("title", f"Which {one_line(ref.name, 60)}?"), *links])


def _person_page(app: App, person: Person) -> Detail:
    now, theirs = app.now(), Filter(person=person.id)
    items, messages = app.memory.open_items(theirs), app.memory.messages(theirs, MAX_LISTED)
    names = {name for alias in person.aliases for name in (alias.name, alias.address)}

    def linked(concepts: Iterable[Concept]) -> list[Block]:
        between_us = (each for each in concepts if {each.owner, each.counterpart} & names)
        return [
            Block(
                "quote",
                one_line(each.body, TITLE_CHARACTERS),
                joined(_status_label(each, now)[0], each.source, moment(each.timestamp, now)),
                link=Ref("concept", each.id),
            )
            for each in islice(between_us, MAX_LISTED)
        ]

    blocks = [
        Block("text", "Person", tone="muted"),
        Block("title", one_line(person.name, TITLE_CHARACTERS)),
        *facts(
            ("Also", one_line(", ".join(sorted(names - {person.name, ""})), TITLE_CHARACTERS)),
            ("Lately in", ", ".join(dict.fromkeys(message.source for message in messages))),
        ),
        *section("You owe them", linked(items.owed)),
        *section("You are waiting for", linked(items.waiting)),
        *section(QUESTION, linked(items.probably_done)),
        *section("Older", linked(items.older)),
        *section("Recent messages", [preview(message, now) for message in messages]),
    ]
    return Detail(blocks, [Command.THEIR_MESSAGES.does(lambda window: window.search_person(person))])


def _icon(concept: Concept) -> str:
    return "waiting" if concept.kind == "action_item" and concept.owner != ME else concept.kind


def _amount(concept: Concept) -> str:
    """The sum as the message wrote it."""
    known = concept.metadata
    written = known.get("amount_phrase") or f"{known.get('amount')} {known.get('currency') or ''}"
    return one_line(written, 40) if known.get("amount") else ""


def _doubt(message: Message | None) -> str:
    if message and message.traits.mail and not (message.to_me or message.from_me):
        why = "The mail wasn't addressed to you, so this may be no job of yours."
    else:
        why = "These words may not be a real request or promise."
    return f"{why} A reply, a snooze or an edit makes it an ordinary item."


def _snoozed(concept: Concept, now: datetime) -> datetime | None:
    return concept.snoozed_until if concept.is_snoozed(now) else None


def _status_label(concept: Concept, now: datetime) -> tuple[str, Tone]:
    if concept.status != "open":
        return STATUSES[concept.status], "muted" if concept.status == "dismissed" else "good"
    if concept.due and concept.has_lapsed(now):
        return f"Passed {moment(concept.due, now)}", "muted"
    if until := _snoozed(concept, now):
        return f"Snoozed until {'they reply, or ' * concept.until_reply}{moment(until, now)}", "muted"
    if concept.due is None or (due := concept.due_moment(now.tzinfo or UTC)) is None:
        return "", "muted"
    if due < now:
        return f"Was due {moment(concept.due, now)}", "bad" if concept.kind == "action_item" else "muted"
    return f"Due {moment(concept.due, now)}", "warning"


def _subject(concept: Concept) -> str:
    """A mail's subject, which says what "it" is where the title doesn't."""
    subject = split_subject(concept.subject)[0] if traits_of(concept.source_type).mail else ""
    return "" if subject.casefold() in concept.body.casefold() else one_line(subject, SUBJECT_CHARACTERS)


def _parties(concept: Concept) -> str:
    if concept.kind != "action_item":
        author = concept.metadata.get("author")
        return joined(KINDS[concept.kind], "You" if author == ME else author)
    if concept.owner == ME:
        return f"For {concept.counterpart}" if concept.counterpart not in (None, ME) else "Yours"
    return f"Owed by {concept.owner}" if concept.owner else "Nobody named"
