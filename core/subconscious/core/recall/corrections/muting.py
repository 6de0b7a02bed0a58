"""Mutes senders, domains, channels and chats. It is part of `service.Corrector`."""

import re

from subconscious.core.base.errors import UserError
from subconscious.core.domain.identity import address_key
from subconscious.core.domain.message import Message
from subconscious.core.domain.reports.change import (
    Change,
    Mute,
    MuteChoice,
)
from subconscious.core.recall.corrections import typed
from subconscious.core.recall.corrections.base import Correcting
from subconscious.core.recall.corrections.steps import acting
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.mutes import MuteStore
from subconscious.core.text.domains import firm_of
from subconscious.core.text.words import caseless, counted

_ADDRESS = re.compile(r"(?:.*<)?(?:mailto:)?([^\s<>@*]+@[^\s<>@]+)>?", re.IGNORECASE)
_DOMAIN = re.compile(r"\*?@?((?:[\w-]+\.)+[^\W\d]{2,})")


class Muting(Correcting):
    @property
    def _mutes(self) -> MuteStore:
        return MuteStore(self._store.db)

    def mutes(self) -> list[Mute]:
        return list(self._mutes.by_pattern().values())

    def mute_choices(self, concept_id: int) -> list[MuteChoice]:
        [item] = self._items([concept_id])
        muted = self._mutes.by_pattern()
        choices = _choices_for(self._context, self._message(item.message_id))
        return [each for each in choices if each.who not in muted]

    def mute(self, who: str) -> Change:
        """Hide the items and insights of a sender, domain, channel or chat. Its messages stay searchable."""
        who = typed.checked_line(who, "name")
        pattern = _pattern_of(self._context, who)
        if pattern.casefold() in map(str.casefold, self._context.settings.me):
            raise UserError(f"{who} is you.", "Mute someone else, or dismiss the item.")
        with acting(self._context, "mute", who, {"pattern": pattern}) as step:
            if _name_key(pattern) in map(_name_key, self._mutes.by_pattern()):
                raise UserError(f"{who} is muted already.")
            before = self._count_open()
            self._mutes.add(who, pattern, self._context.now())
            gone = before - self._count_open()
            items = f", with {counted(gone, 'open item')}" if gone else ""
            said = f"Muted {who}{items}. The messages stay searchable."
            unknown = not self._mutes.count_messages(pattern)
            return step.result(said, warning=f"No message so far is from {who}." if unknown else None)

    def unmute(self, who: str) -> Change:
        who = typed.checked_line(who, "name")
        wanted = {_name_key(who), _name_key(_pattern_of(self._context, who))}
        for pattern, mute in self._mutes.by_pattern().items():
            if wanted & {_name_key(pattern), _name_key(mute.who)}:
                with acting(self._context, "unmute", mute.who, mute.json() | {"pattern": pattern}) as step:
                    self._mutes.remove(pattern)
                    return step.result(f"Unmuted {mute.who}.")
        raise UserError(f"{who} is not muted.", "`subconscious mute list` shows what is.")

    def _count_open(self) -> int:
        return sum(map(len, self._open_lists().values()))


def _name_key(name: str) -> str:
    """Return a key that is equal for the ways in which a name, a channel or a phone number may be typed."""
    return caseless(address_key(name)).lstrip("#@")


def _pattern_of(context: Context, who: str) -> str:
    """Turn what was typed into an address, an @domain, or a name as the messages spell it."""
    if address := _ADDRESS.fullmatch(who):
        return address[1].lower()
    known = [name for name in MuteStore(context.store.db).known_names() if _name_key(name) == _name_key(who)]
    # A chat's member may be called "dana.reyes".
    if (domain := _DOMAIN.fullmatch(who)) and (not known or "@" in who):
        return f"@{domain[1].lower()}"
    return who if who in known else next(iter(known), who)


def _choices_for(context: Context, message: Message) -> list[MuteChoice]:
    """The narrowest choice comes first."""
    choices, sender = [], message.sender
    # Muting the address of a forged mail would silence its real owner.
    if not (message.from_me or message.traits.notebook or message.doubt == "failed_checks"):
        if who := sender.address or sender.name:
            choices.append(MuteChoice(who, "sender", f"Mute {message.writer}"))
        firm = firm_of(sender.address)
        own = {firm_of(each) for each in context.settings.me if "@" in each}
        if firm != sender.address and firm not in own:
            choices.append(MuteChoice(f"@{firm}", "domain", f"Mute everyone at {firm}"))
    if message.traits.chat and message.place and message.place not in [each.who for each in choices]:
        if message.place.startswith("#"):
            choices.append(MuteChoice(message.place, "channel", f"Mute {message.place}"))
        else:
            choices.append(MuteChoice(message.place, "chat", f"Mute the chat “{message.place}”"))
    return choices
