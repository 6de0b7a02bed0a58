"""Drops what the reader finds in an invitation's mail that only asks the user to attend. `steps` calls it.

The invitation has an item of its own. Any other request in its text is kept.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from subconscious.core.domain.concept import Draft
from subconscious.core.domain.event import Version
from subconscious.core.domain.message import Message
from subconscious.core.runtime.context import Context
from subconscious.core.text.dates.event_names import find_event_name


def without_attending(context: Context, message: Message, drafts: Sequence[Draft]) -> list[Draft]:
    events = context.store.events
    if not (drafts and events.has_invitation(message.id)):
        return list(drafts)
    codes, versions = events.codes_of(message.id), events.of_message(message.id)

    def only_attends(draft: Draft) -> bool:
        if draft.quote == message.subject.strip():
            return True
        if (limit := find_event_name(draft.quote)) and not limit.is_purpose:
            # What is due before an event is more than attending it.
            return False
        return (draft.kind == "deadline" or bool(draft.metadata.get("moment"))) and _is_then(draft, versions)

    # An update repeats the description, and this lets the linker see that its requests are not new.
    event = {"event": min(codes)}
    return [replace(draft, metadata={**draft.metadata, **event}) for draft in drafts if not only_attends(draft)]


def _is_then(draft: Draft, versions: Sequence[Version]) -> bool:
    """Whether it names no day but the event's. "Also, call me on Friday" is about something else."""
    if draft.due is None:
        return True
    zone = draft.due.tzinfo if isinstance(draft.due, datetime) else None
    starts = [each.span.start for each in versions if each.span]
    days = {start.toordinal() for start in starts}
    days |= {start.astimezone(zone).toordinal() for start in starts if zone and isinstance(start, datetime)}
    return not starts or draft.due.toordinal() in days
