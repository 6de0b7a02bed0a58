"""Checks what the user changed on an approval card, and returns the fields to store. `gate` calls it."""

from typing import Any

from subconscious.core.base.errors import UserError
from subconscious.core.domain.approval import WAY_LABELS, Approval, Way
from subconscious.core.tasks.evaluate.writes import MAX_SUBJECT_CHARACTERS
from subconscious.core.tasks.send.delivery import checked_destination

MAX_EDITED_CHARACTERS = 1_000_000


def chosen_way(card: Approval, way: Way | None) -> dict[str, Any]:
    """Only a reply offers a choice. It becomes the default, so a draft that fails to save is not sent on a retry."""
    if card.reply is None:
        return {}
    way = way or card.reply.ways[0]
    if way not in card.reply.ways or way not in ("send", "draft"):
        offered = ", ".join(f"{WAY_LABELS[each]} (--as {each})" for each in card.reply.ways)
        raise UserError(
            f"No connected account can {'save' if way == 'draft' else 'send'} card {card.id}.", f"It offers {offered}."
        )
    action = card.action if card.action == "slack.post" else "mail.draft" if way == "draft" else "mail.send"
    ways = tuple(dict.fromkeys((way, *card.reply.ways)))
    return {"action": action, "reply": card.reply._replace(ways=ways)._asdict()}


def checked_edits(card: Approval, subject: str | None, text: str | None, to: str | None) -> dict[str, Any]:
    is_mail = card.action.startswith("mail.")
    if subject and not is_mail:
        raise UserError(
            f"A {'Slack post' if card.action == 'slack.post' else 'chat message'} has no subject.",
            "Edit its text instead.",
        )
    readdressed = to is not None and to != card.destination
    if readdressed and not (card.reply and is_mail):
        raise UserError("Only a mail from Reply or Nudge can be given another recipient.")
    if text is not None and not 0 < len(text.strip()) <= MAX_EDITED_CHARACTERS:
        raise UserError(
            f"The text must have 1 to {MAX_EDITED_CHARACTERS:,} characters.", "To send nothing, skip the card."
        )
    if subject and subject != card.subject and not (len(subject) <= MAX_SUBJECT_CHARACTERS and subject.isprintable()):
        raise UserError(f"A subject is one line of at most {MAX_SUBJECT_CHARACTERS} characters.", "Shorten it.")
    return {
        "destination": checked_destination(to or "") if readdressed else card.destination,
        "subject": card.subject if subject is None else subject,
        "text": card.text if text is None else text,
    }
