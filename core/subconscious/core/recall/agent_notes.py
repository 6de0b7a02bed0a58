"""Saves the notes that agents leave through the `remember` tool in the app's database, never in the user's files."""

from datetime import timedelta

from subconscious.core.base.errors import UserError
from subconscious.core.domain.message import Item, Party
from subconscious.core.domain.search import Filter
from subconscious.core.domain.source import REMEMBER_KIND, Source
from subconscious.core.index.intake import Intake
from subconscious.core.runtime.context import Context
from subconscious.core.sources.notes.passages import text_key
from subconscious.core.sources.protocol import Batch
from subconscious.core.text.words import printable, storable

SOURCE_NAME = "remembered"
MAX_NOTE_CHARACTERS = 4000
# This stops an agent that is stuck in a loop from flooding the user's memory.
MAX_NOTES_PER_DAY = 200


def remember(context: Context, text: str) -> Source:
    """Save a note, at most once a day. It is searchable at once, and the next index run looks for items in it."""
    if len(text) > MAX_NOTE_CHARACTERS:
        raise UserError(f"A note has at most {MAX_NOTE_CHARACTERS:,} characters.", "Keep what matters most.")
    text = printable(storable(text)).strip()
    if not text:
        raise UserError("The note is empty.", "Say in a sentence or two what is to be remembered.")
    now = context.now()
    if context.echoes.is_echo(text, now):
        raise UserError("The note repeats what Subconscious said, so it was not kept.", "Note only what is new.")
    remote_id = f"remember:{now.date()}:{text_key(text)}"
    note = Item(source_type="note", remote_id=remote_id, sender=Party("agent"), timestamp=now, body=text)
    with context.store.db.transaction():
        source = _source(context)
        last_day = Filter(sources=[source.id], since=now - timedelta(days=1))
        if context.store.messages.count(last_day) >= MAX_NOTES_PER_DAY:
            raise UserError(f"Agents have left {MAX_NOTES_PER_DAY} notes within a day, which is the limit.")
        intake = Intake(context, source)
        intake.store(Batch(items=[note]))
        if not intake.seen:
            raise UserError("The user's settings leave agents' notes out, so it was not kept.")
    return source


def _source(context: Context) -> Source:
    """Return the notes' source. A new one is shared with agents, but sharing that the user turned off stays off."""
    sources, now = context.store.sources, context.now()
    known = next((source for source in sources.all() if source.kind == REMEMBER_KIND), None)
    if known and not known.removed:
        return known
    if known:
        # Removing the source hid its notes from agents, and an agent must not be able to undo that.
        return sources.save(known.name, removed=False, share=False)
    name = sources.free_name(SOURCE_NAME)
    return sources.save(name, kind=REMEMBER_KIND, options={}, added=now, since=now, agent_written=True, share=True)
