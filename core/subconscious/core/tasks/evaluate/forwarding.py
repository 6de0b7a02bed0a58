"""Decides whether a message is what a task should pass on, and its sender trusted. `rules` and `writes` call it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from subconscious.core.domain.identity import address_key
from subconscious.core.domain.message import Message
from subconscious.core.tasks.evaluate.marks import is_read, own_marked
from subconscious.core.tasks.evaluate.situation import Situation, is_called
from subconscious.core.tasks.parse.wording import asks_for
from subconscious.core.text.subjects import marks_reply
from subconscious.core.text.words import key_words, one_line

IN_PASSING = "Only its text has the task's words, not its subject, sender or attachments. It may be something else."
TAKES_BACK = "It takes back an earlier message, and may bring nothing in its place."
PITCH = "It reads like a sales pitch or a scam."
UNREAD = "The reader had not read it, so it may be a retraction or a pitch."
MAX_SENDER_CHARACTERS = 100
FAILED_CHECKS = "The mail from {} failed the mail server's checks, so it may be forged."
UNPROVEN = "The mail server could not confirm that the mail came from {}."
SPAM = "The mail server marked the mail from {} as spam."
UNCONFIRMED = "{} is not a sender that was confirmed for this task. Make sure that it is who you think."

# "scanInvoice_2291.pdf" is four words.
_JOINT = re.compile(r"_|(?<=[a-z])(?=[A-Z\d])")


def quote_to_forward(situation: Situation, message: Message) -> str | None:
    """Return the quote showing that the message matches one of the task's terms, or None."""
    # A forward carries no files, so a word inside one is no reason for it.
    said = situation.mention(replace(message, documents=()), situation.plan.terms)
    if _is_advert(situation, message):
        return None
    # A retraction may offer a replacement, but only a match in another sentence counts as one.
    if (taken_back := _retractions(message)) and said in (None, message.subject, *taken_back):
        return None
    # A reply inherits its subject, so a match there counts only if the reply has an attachment.
    if said == message.subject and marks_reply(said) and not message.metadata.get("attachments"):
        said = None
    return said or (situation.opening(message) if _is_labelled(situation, message) else None)


def forward_warning(situation: Situation, message: Message) -> str | None:
    """Return why the forward needs approval, or None. A task without terms accepts anything from its senders."""
    if not _is_certain(situation, message):
        return IN_PASSING
    if not situation.plan.terms:
        return None
    if not is_read(message):
        return UNREAD
    if message.audience == "pitch":
        return PITCH
    return TAKES_BACK if _retractions(message) else None


def sender_warnings(message: Message, confirmed: Sequence[str] | None) -> list[str]:
    """`confirmed` is None where any sender will do."""
    sender = message.sender
    who = one_line(sender.address or sender.name, MAX_SENDER_CHARACTERS) or "An unnamed sender"
    failed = bool(message.metadata.get("failed_checks"))
    found = [FAILED_CHECKS.format(who)] * failed + [SPAM.format(who)] * bool(message.metadata.get("spam"))
    if message.from_me:
        return found
    if message.doubt != "chosen_name" and any(_is_from(message, each) for each in confirmed or ()):
        # A domain without DMARC can be forged without failing anything.
        return found + [UNPROVEN.format(who)] * bool(message.metadata.get("unconfirmed"))
    if message.warning and not failed:
        found.append(message.warning)
    return found + [UNCONFIRMED.format(who)] * (confirmed is not None)


def _is_from(message: Message, confirmed: str) -> bool:
    sender = message.sender
    if confirmed.startswith("@"):
        return "." in confirmed and is_called(sender, confirmed)
    if message.traits.mail:
        return "@" in confirmed and sender.address == confirmed
    # Some chats give only a name.
    return address_key(sender.address or sender.name) == address_key(confirmed)


def _is_certain(situation: Situation, message: Message) -> bool:
    """A match in the body alone isn't enough to forward on: "please confirm receipt" is not a receipt."""
    plan = situation.plan
    if plan.kind == "open" and not plan.writes.forwards:
        # "Send receipts to" an address, granted as forwarding. The model says yes to the bare word too.
        return any(plan.topic & key_words(label) for label in _labels(message))
    return not plan.terms or plan.any_mention or bool(plan.people) or _is_labelled(situation, message)


def _retractions(message: Message) -> list[str]:
    """Return the sentences that retract something, or none if the message attaches a replacement."""
    return [] if message.metadata.get("attachments") else own_marked(message, "retract")


def _is_labelled(situation: Situation, message: Message) -> bool:
    return any(situation.holds(label, term) for label in _labels(message) for term in situation.plan.terms)


def _labels(message: Message) -> list[str]:
    names = [message.sender.name, message.sender.address, *message.metadata.get("attachments", ())]
    own_subject = [message.subject] * (not marks_reply(message.subject))
    return [*own_subject, *names, *(_JOINT.sub(" ", name) for name in names)]


def _is_advert(situation: Situation, message: Message) -> bool:
    """Real receipts and bills are bulk mail too, but the reader finds them notices."""
    # Spam counts as bulk whatever it says. One that reads as a person's mail gets a card with a warning.
    wanted = ("notice", "personal") if message.metadata.get("spam") else ("notice",)
    is_advert = message.bulk and is_read(message) and message.audience not in wanted
    return is_advert and not asks_for("adverts", situation.task.title)
