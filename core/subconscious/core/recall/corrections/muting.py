"""Works out what a mute covers, and what can be muted from a message. `service.py` calls it."""

import re

from subconscious.core.domain.identity import address_key
from subconscious.core.domain.message import Message
from subconscious.core.domain.reports.change import MuteChoice
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.mutes import MuteStore
from subconscious.core.text.domains import firm_of
from subconscious.core.text.words import caseless

_ADDRESS = re.compile(r"(?:.*<)?(?:mailto:)?([^\s<>@*]+@[^\s<>@]+)>?", re.IGNORECASE)
_DOMAIN = re.compile(r"\*?@?((?:[\w-]+\.)+[^\W\d]{2,})")


def name_key(name: str) -> str:
    """Return a key that is equal for the ways in which a name, a channel or a phone number may be typed."""
    return caseless(address_key(name)).lstrip("#@")


def pattern_of(context: Context, who: str) -> str:
    """Turn what was typed into an address, an @domain, or a name as the messages spell it."""
    if address := _ADDRESS.fullmatch(who):
        return address[1].lower()
    known = [name for name in MuteStore(context.store.db).known_names() if name_key(name) == name_key(who)]
    # A chat's member may be called "dana.reyes".
    if (domain := _DOMAIN.fullmatch(who)) and (not known or "@" in who):
        return f"@{domain[1].lower()}"
    return who if who in known else next(iter(known), who)


def choices_for(context: Context, message: Message) -> list[MuteChoice]:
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
