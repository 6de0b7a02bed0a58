"""Decides whom a reply goes to, under which message, and through which account. `Replies` calls it.

A recipient comes from the user, or from the From, To and Cc of the thread. An address in a mail's text or in its
Reply-To is never chosen, and the card warns of whatever the user might not expect.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

from subconscious.core.base.errors import NotSentError, UserError
from subconscious.core.domain.approval import Action, Purpose, Way
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.identity import name_words
from subconscious.core.domain.message import ME, Message, Party
from subconscious.core.domain.search import Filter
from subconscious.core.domain.source import Source
from subconscious.core.runtime.context import Context
from subconscious.core.tasks.send.delivery import accounts_for, checked_destination
from subconscious.core.tasks.send.thread import thread_of
from subconscious.core.text.quoting import plain_name

# A request to more people than this is not chased with all of them unless the user says so.
MAX_CHASED = 8
MAX_OTHERS = 20
_GIVE_ADDRESS = "Give the address to write to, with --to."


@dataclass(frozen=True, kw_only=True)
class Route:
    action: Action
    destination: str
    ways: tuple[Way, ...]
    account: Source | None
    # The message that the reply follows.
    parent: Message
    # The name of the one person who is written to, or "".
    name: str
    flags: tuple[str, ...] = ()
    others: tuple[str, ...] = ()


def route_for(context: Context, item: Concept, message: Message, purpose: Purpose, to: str | None) -> Route:
    who = item.owner if purpose == "nudge" else item.counterpart
    name = "" if who in (None, ME) else str(who)
    if message.traits.mail:
        return _mail_route(context, item, message, name, to)
    if to is not None:
        raise UserError("Only a mail can be given another recipient.", "This one is answered where it was said.")
    account = _holder(context, message, accounts_for(context, "slack.post")) if message.source_type == "slack" else None
    party = next(iter(message.recipients), Party()) if message.from_me else message.sender
    return Route(
        action="slack.post" if account else "text.copy",
        destination=message.place or party.label or message.traits.label,
        ways=("send", "copy") if account else ("copy",),
        account=account,
        parent=message,
        name=name or ("" if message.from_me and message.group else party.name),
        flags=(message.warning,) if message.warning else (),
    )


def conversation_link(message: Message) -> str:
    """Return a link that opens the place where a message was said, or "" if there is none."""
    parties = message.recipients if message.from_me else (message.sender,)
    if message.source_type == "imessage" and not message.group and len(parties) == 1 and parties[0].address:
        return f"sms:{quote(parties[0].address, safe='+@')}"
    return message.link


def _mail_route(context: Context, item: Concept, message: Message, name: str, to: str | None) -> Route:
    # Anyone who knows a mail's id can join its thread.
    thread = [each for each in thread_of(context, message) if each.id == message.id or not (each.doubt or each.bulk)]
    known = [party for each in (message, *thread) for party in _others_in(context, each)]
    if to is None:
        chosen = _recipients(context, item, message, known, name)
    else:
        addresses = checked_destination(to).lower().split(", ")
        chosen = [next((party for party in known if party.address == each), Party("", each)) for each in addresses]
    addressed = {party.address for party in chosen}
    parent = next((each for each in reversed(thread) if _is_with(each, addressed)), message)
    reply_to = [each.metadata["reply_to"] for each in (message, parent) if "reply_to" in each.metadata]
    offered = dict.fromkeys([*reply_to, *(party.address for party in known)])
    account, flags = _mail_account(context, message)
    sends = account is not None and "smtp_host" in account.options
    ways: tuple[Way, ...] = ("send", "draft") if sends else ("draft",) if account else ()
    return Route(
        action="mail.send" if sends else "mail.draft",
        destination=checked_destination(to or ",".join(party.address for party in chosen)),
        ways=(*ways, "open", "copy"),
        account=account,
        parent=parent,
        name=chosen[0].name if len(chosen) == 1 and not message.automated else "",
        flags=(*_warnings(context, message, chosen, name), *flags),
        others=tuple(each for each in offered if each not in addressed and _is_sendable(each))[:MAX_OTHERS],
    )


def _recipients(context: Context, item: Concept, message: Message, known: Sequence[Party], name: str) -> list[Party]:
    """The person whom the item names, or else whoever wrote the mail or was asked in it."""
    present = _others_in(context, message)
    usual = [party for party in present if party in (message.recipients if message.from_me else (message.sender,))]
    # An answer goes back to whoever wrote, even if they passed on someone else's request.
    is_answer = item.owner == ME and not message.from_me
    for parties in (usual,) if is_answer else (usual, present, known):
        named = {party.address: party for party in parties if _is_called(party, name)}
        if len(named) == 1:
            return list(named.values())
    if name and "owner" in item.edited and item.owner != ME:
        raise UserError(f"The thread doesn't give one address for {plain_name(name)}.", _GIVE_ADDRESS)
    if not 0 < len(usual) <= MAX_CHASED:
        raise UserError("The mail doesn't show whom to write to.", _GIVE_ADDRESS)
    return usual


def _warnings(context: Context, message: Message, chosen: Sequence[Party], name: str) -> list[str]:
    present = {party.address for party in _others_in(context, message)}
    addressed = {party.address for party in chosen}
    reply_to = "" if message.from_me else message.metadata.get("reply_to", "")
    destination = ", ".join(sorted(addressed))
    warnings = {
        message.warning or "": message.warning,
        f"The mail asks for answers to go to {reply_to}, but this goes to {destination}.": (
            _is_sendable(reply_to) and reply_to not in addressed
        ),
        f"The original didn't go to {', '.join(sorted(addressed - present))}.": addressed - present,
        f"The item names {plain_name(name)}, but this goes to {destination}.": (
            name and not any(_is_called(party, name) for party in chosen) and not message.automated
        ),
        "The original was sent by a machine, so nobody may read an answer.": message.automated,
        "The receiving server marked the original as spam.": message.metadata.get("spam"),
    }
    return [warning for warning, holds in warnings.items() if holds]


def _mail_account(context: Context, message: Message) -> tuple[Source | None, list[str]]:
    """The account that the mail was addressed to, or that holds it. Between several others there is no guessing."""
    accounts = accounts_for(context, "mail.draft")
    parties = {party.address for party in (message.sender, *message.recipients, *message.copied)}
    named = [each for each in accounts if str(each.options.get("user", "")).lower() in parties]
    if found := _holder(context, message, named) or next(iter(named), None) or _holder(context, message, accounts):
        return found, []
    if len(accounts) != 1:
        return None, []
    return accounts[0], [f"The thread is not in {accounts[0].name}, which this would be sent from."]


def _holder(context: Context, message: Message, accounts: Sequence[Source]) -> Source | None:
    count = context.store.messages.count
    return next((each for each in accounts if count(Filter(message=message.id, sources={each.id}))), None)


def _others_in(context: Context, message: Message) -> list[Party]:
    parties, identity = (
        (*(() if message.from_me else (message.sender,)), *message.recipients, *message.copied),
        context.identity,
    )
    return [party for party in dict.fromkeys(parties) if not identity.is_me(party) and _is_sendable(party.address)]


def _is_with(message: Message, addresses: set[str]) -> bool:
    """Whether all these people have seen the message, as its writer or its readers."""
    return addresses <= {party.address for party in (message.sender, *message.recipients, *message.copied)}


def _is_called(party: Party, name: str) -> bool:
    words = set(name_words(name))
    written = set(name_words(party.name or party.address.partition("@")[0]))
    return bool(name) and (name.lower() in (party.label.lower(), party.address) or bool(words and words <= written))


def _is_sendable(address: str) -> bool:
    with suppress(NotSentError):
        return "," not in address and bool(checked_destination(address))
    return False
