"""Decides whether a mail is by whom it says, and stores any doubt with it. `steps` calls it."""

from dataclasses import replace
from typing import Any

from subconscious.core.agenda.authority import CALENDAR_SERVICES
from subconscious.core.domain.message import Message, Party
from subconscious.core.domain.who import Doubt, in_latin, reads_as_user
from subconscious.core.index.mentions import is_organisation
from subconscious.core.index.notices.audience import speaks_for_its_users
from subconscious.core.index.replies.drafted import is_sent_reply
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.known_senders import KnownSenders
from subconscious.core.store.memory.strangers import is_honest


class Senders:
    """A name in a chat is checked only if it doesn't come from the user's own workspace or contacts."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._known = KnownSenders(context.store.db)

    def before_reading(self, message: Message) -> Message:
        """Settle what the reader's input depends on: whether the mail is the user's, and whether this app sent it."""
        if not message.traits.mail:
            # Slack names the app that a post came through, even if it is the user's own answer.
            is_users = message.own_output and is_sent_reply(self._context, message)
            return self._stored(message, True, {**message.metadata, "own_output": False}) if is_users else message
        identity = self._context.identity
        own_address = identity.has_mail_address and identity.is_me(message.sender)
        from_me = message.from_me or (own_address and self._has_familiar_list(message))
        metadata = dict(message.metadata)
        # Anyone can add this app's header. It is remembered in case the mail turns out to be the user's.
        if any([metadata.pop("own_output", None), metadata.pop("claims_own_output", None)]):
            metadata["own_output" if from_me else "claims_own_output"] = True
        return self._stored(message, from_me, metadata)

    def with_doubt(self, message: Message) -> Message:
        """Call it when the messages before this one have been stored, since they say which names are known."""
        if not (message.traits.mail or message.metadata.get("chosen_name")):
            return message
        metadata = {key: value for key, value in message.metadata.items() if key != "doubt"}
        doubt = None if message.from_me else self._doubt(message)
        if doubt or metadata.get("failed_checks"):
            metadata["doubt"] = doubt
        return self._stored(message, message.from_me, metadata)

    def as_contact(self, party: Party, message: Message, chosen_by_user: bool) -> Party:
        """Drop a name that would make the party pass for the user, or merge them into someone else."""
        if message.doubt == "chosen_name" and party == message.sender:
            return Party()
        borrowed = message.traits.mail and not chosen_by_user and self._borrows_name(party, message)
        return Party("", party.address) if borrowed or reads_as_user(party.name) else party

    def _doubt(self, message: Message) -> Doubt | None:
        identity, metadata, sender = self._context.identity, message.metadata, message.sender
        if metadata.get("chosen_name"):
            return "chosen_name" if identity.is_me(sender) or self._known.has_contacts_name(message) else None
        if identity.is_me(sender):
            # Only the server's checks can have kept it from being the user's.
            return "failed_checks" if identity.has_mail_address or metadata.get("failed_checks") else "new_address"
        on_lists_word = metadata.get("list_sender") and metadata.get("via_list")
        if (metadata.get("failed_checks") or on_lists_word) and not self._has_familiar_list(message):
            return "unfamiliar_list" if metadata.get("via_list") else "failed_checks"
        if self._borrows_name(self._author(message), message) and not speaks_for_its_users(self._context, message):
            return "new_address"
        quotes_user = any(identity.is_me(part.author) for part in message.forwarded_parts)
        return "forwarded_as_user" if quotes_user and not self._known.was_written_to(sender.address) else None

    def _author(self, message: Message) -> Party:
        """A calendar service puts the organiser's name on its own address, so the name must fit the organiser's."""
        sender, organiser = message.sender, Party(*message.metadata.get("organiser", ()))
        vouches = sender.address in CALENDAR_SERVICES and is_honest(message.metadata)
        return Party(sender.name, organiser.address) if vouches and organiser.address else sender

    def _borrows_name(self, party: Party, message: Message) -> bool:
        if not party.address:
            return False
        if self._context.identity.has_full_name(in_latin(party.name), party.name):
            return True
        return not is_organisation(party.name, "") and self._known.has_anothers_name(party, message)

    def _has_familiar_list(self, message: Message) -> bool:
        """Whether it came through a list that is at the user's own domain, or that the user has written to."""
        address, identity = message.metadata.get("via_list"), self._context.identity
        if not address or identity.is_me(Party("", address)):
            return False
        return identity.has_domain_of(address) or self._known.was_written_to(address)

    def _stored(self, message: Message, from_me: bool, metadata: dict[str, Any]) -> Message:
        checked = replace(message, from_me=from_me, metadata=metadata)
        if checked != message:
            with self._context.store.db.transaction():
                if self._context.store.messages.is_unchanged(message):
                    self._known.record(message, from_me, metadata)
        return checked
