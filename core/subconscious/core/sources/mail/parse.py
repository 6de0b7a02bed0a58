"""Turns one raw mail into an item. The IMAP collector, `mail.files`, the sample week and model training call it."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from email.message import Message
from typing import Any

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.event import EventItem
from subconscious.core.domain.message import ForwardedPart, Item, Party
from subconscious.core.sources.documents.reading import read_attachments
from subconscious.core.sources.mail.limits import MAX_FORWARDED_PASSAGES, MAX_FORWARDED_RECIPIENTS, check_limit
from subconscious.core.sources.mail.parsing import headers
from subconscious.core.sources.mail.parsing.bulk import is_bulk, is_list_post, is_machine_answer
from subconscious.core.sources.mail.parsing.characters import visible
from subconscious.core.sources.mail.parsing.checks import relayed_checks, server_checks
from subconscious.core.sources.mail.parsing.headers import header, readable
from subconscious.core.sources.mail.parsing.list_author import list_author
from subconscious.core.sources.mail.parsing.markup import html_of, json_ld, links_of
from subconscious.core.sources.mail.parsing.mime import Content, attached_files, calendar_parts, content_of, open_mail
from subconscious.core.sources.mail.parsing.parties import parties
from subconscious.core.sources.mail.parsing.schema_org import claims_of
from subconscious.core.sources.mail.parsing.work_tools import tool_link, work_tool
from subconscious.core.sources.mail.text.own_words import Passage, passages
from subconscious.core.sources.mail.text.signatures import without_signature

# Lists and gateways put tags such as [team] or [EXTERNAL] in their copy's subject.
_SUBJECT_TAG = re.compile(r"\[[^\[\]]*\]")


def parse_mail(
    raw: bytes, *, arrived: datetime, place: str = "", restore: Callable[[Message], None] | None = None
) -> Item:
    """Raises `SourceError` for what is not a mail or is past a limit.

    `arrived` dates a mail whose headers don't. `restore` fills in the parts that are stored apart from it.
    """
    try:
        return _item(open_mail(raw, restore), arrived, place)
    except (ValueError, TypeError, LookupError) as error:  # how the email package meets some damage
        raise SourceError("The mail is damaged.", "Read it in your mail program.") from error


def _item(message: Message, arrived: datetime, place: str) -> Item:
    content = content_of(message)
    shown = _sender(message)
    sender, checks = _author(message, shown)
    subject = readable(header(message, "subject"))
    written = headers.written_at(message)
    timestamp = written or headers.received_at(message) or arrived
    invitation = None
    if calendars := calendar_parts(message):
        from subconscious.core.sources.calendar.invitations import read_invitation  # slow to import

        invitation = read_invitation(calendars, subject, timestamp)
        content.text = content.text or invitation.words
    found = list(_passages(message, content, timestamp))
    check_limit(sum(passage.author is not None for passage in found), MAX_FORWARDED_PASSAGES, "forwarded passages")
    body, forwarded_parts = _join_passages(found, sender)
    recipients = parties(message, "to")

    # Hash only fields that no server, list or file format changes. The body is left out: gateways add to it,
    # and a later release may read it differently.
    stable_fields = [sender.address, str(written and written.timestamp()), _SUBJECT_TAG.sub("", subject)]
    if sender != shown:
        checks |= {"list_sender": shown.address, "list_variant": _digest([shown.address, *stable_fields[1:]])}
    own_id = headers.message_id(message)
    others = [body, *(party.address for party in recipients), *content.attachments]
    remote_id = own_id or f"<{_digest(stable_fields + others)}@no-id.invalid>"
    references = [reference for reference in headers.references(message) if reference != own_id]
    own_text = "\n".join(passage.text for passage in found if passage.author is None)
    organisers = [each.organiser for each in invitation.versions if each.request] if invitation else []
    invites = any(each and each.address == sender.address for each in organisers)
    item = Item(
        source_type="mail",
        remote_id=remote_id,
        variant=_digest(stable_fields),
        sender=sender,
        timestamp=timestamp,
        subject=subject,
        body=body,
        recipients=recipients,
        copied=parties(message, "cc"),
        group=is_list_post(message),
        bulk=is_bulk(message, sender, subject, own_text, invites),
        place=visible(place),
        conversation=references[0] if references else remote_id,
        forwarded_parts=forwarded_parts,
        metadata=_metadata(message, checks, references, content.attachments),
    )
    item = _with_automation(item, message, content.text)
    item = replace(item, documents=read_attachments(attached_files(message), spam="spam" in item.metadata))
    if invitation is None or item.metadata.get("spam"):
        return item
    # A calendar service sends from its own address, and excluding the organiser must cover that mail too.
    named = {each.organiser for each in invitation.versions if each.organiser and each.method != "reply"}
    if len(named) == 1 and (organiser := named.pop()).address != sender.address:
        item = replace(item, metadata={**item.metadata, "organiser": [organiser.name, organiser.address]})
    return EventItem(**vars(item), versions=invitation.versions, problems=tuple(invitation.problems))


def _with_automation(item: Item, message: Message, text: str) -> Item:
    """Add what the mail says to programs: its schema.org claims, and a work tool's headers and link."""
    html = html_of(message)
    nodes, tool = json_ld(html), work_tool(message, item.sender, item.bulk)
    answers = is_machine_answer(message, item.sender, item.subject)
    found = {"schema": claims_of(nodes), "tool": tool, "machine_answer": answers}
    item = replace(item, metadata={**item.metadata, **{key: value for key, value in found.items() if value}})
    if tool and not any(map(item.metadata.get, ("spam", "failed_checks", "unconfirmed"))):
        item = replace(item, link=tool_link(item.sender, item.subject, nodes, links_of(html, text)))
    # It has a list's headers, but nobody else reads this copy.
    return replace(item, bulk=True, group=False) if tool and tool["certain"] else item


def _author(message: Message, shown: Party) -> tuple[Party, dict[str, Any]]:
    """Return who wrote the mail, which a list may have moved out of From, and the server's checks on them."""
    author = list_author(message, shown)
    if author and (checks := relayed_checks(message, shown)):
        return author, checks
    return shown, server_checks(message, shown)


def _sender(message: Message) -> Party:
    for name in ("from", "sender", "return-path"):
        if found := parties(message, name):
            return next((party for party in found if party.address), found[0])
    return Party()


def _passages(message: Message, content: Content, timestamp: datetime) -> Iterator[Passage]:
    """The mail's own passages, then those of each mail that is attached to it."""
    subject = readable(header(message, "subject"))
    yield from passages(content.text, subject=subject, is_reply="in-reply-to" in message, sent=timestamp)
    for enclosed, enclosed_content in content.enclosed:
        written = headers.written_at(enclosed)
        author, recipients = _sender(enclosed), parties(enclosed, "to")
        for passage in _passages(enclosed, enclosed_content, written or timestamp):
            if passage.author is None:
                yield replace(passage, author=author, timestamp=written, recipients=recipients)
            else:
                yield passage


def _join_passages(found: list[Passage], sender: Party) -> tuple[str, tuple[ForwardedPart, ...]]:
    body = ""
    forwarded_parts = []
    for passage in found:
        if text := without_signature(passage.text, passage.author or sender):
            body += f"\n\n{text}" if body else text
            if passage.author is not None:
                start, recipients = len(body) - len(text), passage.recipients[:MAX_FORWARDED_RECIPIENTS]
                forwarded_parts.append(ForwardedPart(start, len(body), passage.author, passage.timestamp, recipients))
    return body, tuple(forwarded_parts)


def _digest(values: list[str]) -> str:
    unspaced = "\n".join("".join(value.split()) for value in values)
    return hashlib.sha256(unspaced.encode()).hexdigest()[:24]


def _metadata(
    message: Message, checks: dict[str, Any], references: list[str], attachments: list[str]
) -> dict[str, Any]:
    important = (
        header(message, "importance").lower() == "high"
        or header(message, "priority").lower() == "urgent"
        or header(message, "x-priority").startswith(("1", "2"))
    )
    values = {
        "references": references,
        "important": important,
        "own_output": "x-subconscious" in message,
        "attachments": attachments,
        "reply_to": next((party.address for party in parties(message, "reply-to")), ""),
        **checks,
    }
    return {key: value for key, value in values.items() if value}
