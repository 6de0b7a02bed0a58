"""Makes the items that the user types or picks out of a message. It is part of `service.Corrector`."""

import re
from dataclasses import replace
from datetime import date
from uuid import uuid4

from subconscious.core.base.errors import UserError
from subconscious.core.domain.concept import Concept, Draft
from subconscious.core.domain.message import Message, typed_note
from subconscious.core.domain.reports.change import (
    Change,
    Typed,
)
from subconscious.core.domain.search import Filter
from subconscious.core.domain.source import TYPED_KIND, Source
from subconscious.core.domain.who import ME, Who
from subconscious.core.index.reader_input import read_sentences
from subconscious.core.index.replies.match_keys import match_keys_of
from subconscious.core.recall.corrections import typed
from subconscious.core.recall.corrections.editing import Editing
from subconscious.core.recall.corrections.steps import Step, acting
from subconscious.core.recall.corrections.typed import MAX_TITLE_CHARACTERS
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.edits import EditStore, tracking
from subconscious.core.store.memory.replies import Reading, ReplyStore
from subconscious.core.text.dates import find_due
from subconscious.core.text.words import one_line, printable_lines, storable
from subconscious.models.reader.language_id import language_of

SOURCE_NAME = "my items"
# A shorter sentence is a greeting or a name.
MIN_WORDS = 4


class Adding(Editing):
    def read_typed(self, text: str) -> Typed:
        return typed.read_typed(self._context, text)

    def add(self, text: str, *, due: str | date | None = None, owner: str | None = None) -> Change:
        """Add the user's own item. Unless `due` is given, a date in the text becomes its due date."""
        line = typed.checked_line(text, "item")
        title, day = self.read_typed(line) if due is None else (line, typed.read_due(self._context, due))
        with acting(self._context, "add") as step:
            concept_id = _add_typed(self._context, step, line, title, day)
            self._edit(step, self._items([concept_id])[0], None, None, owner)
            return step.result(f"Added “{title}”{f', due {self._when(day)}' if day else ''}.", [concept_id])

    def track(
        self,
        message_id: int,
        sentence: str = "",
        *,
        body: str | None = None,
        due: str | date | None = None,
        owner: str | None = None,
    ) -> Change:
        """Make an item of a message, or of one sentence of it. Replies then follow it like any other."""
        with acting(self._context, "track") as step:
            concept_id = _track(self._context, step, self._message(message_id), sentence)
            self._edit(step, self._items([concept_id])[0], body, due, owner)
            return step.result("Now tracking it.", [concept_id])

    def add_for_message(
        self, message_id: int, text: str, *, due: str | date | None = None, owner: str | None = None
    ) -> Change:
        """Track a message. `text` is a sentence of it, or else the user's own title for its item."""
        line = typed.checked_line(text, "item")
        if line in " ".join(self._message(message_id).text.split()):
            return self.track(message_id, line, due=due, owner=owner)
        title, day = self.read_typed(line) if due is None else (line, due)
        return self.track(message_id, body=title, due=day, owner=owner)

    def is_item(self, text: str) -> bool:
        """Whether text that was typed as a standing task is rather a job for the user to do."""
        from subconscious.models.typed_text import is_item

        return is_item(text)


def _add_typed(context: Context, step: Step, line: str, title: str, due: date | None) -> int:
    """Store the typed line as a note that the reader never sees, and the item that quotes it."""
    store, note = context.store, typed_note(f"typed:{uuid4().hex}", context.now(), line)
    store.messages.add(_source(context).id, note, from_me=True, to_me=False, history=False)
    message = store.messages.by_remote_id(note.source_type, note.remote_id)
    assert message
    draft = Draft(kind="action_item", quote=line, owner=ME, due=due, metadata={"label": "typed"})
    concept_id = _add(context, step, message, draft)
    step.edit(concept_id, {"body": title})
    return concept_id


def _track(context: Context, step: Step, message: Message, sentence: str) -> int:
    """Make an item of a sentence. If the reader has made one of it, that one is opened and becomes the user's."""
    known = context.store.concepts.find(Filter(message=message.id, hidden=True))
    known = [each for each in reversed(known) if each.kind != "person"]
    quote = _verbatim(message, sentence) if sentence.strip() else _likeliest(context, message, known)
    owner, counterpart = _parties(message, quote)
    due = find_due(quote, message.timestamp, context.settings.due_order, language_of(message.body))
    draft = Draft(
        kind="action_item",
        quote=quote,
        owner=owner,
        counterpart=counterpart,
        due=due.value if due else None,
        metadata={"label": "promise" if owner == message.writer else "request"},
    )
    same = [each for each in known if quote in each.quote or (each.quote in quote and 2 * len(each.quote) > len(quote))]
    if message.is_checkbox or message.metadata.get("typed"):
        same = known
    concept_id = _take_over(context, step, message, same[0], draft) if same else _add(context, step, message, draft)
    replies = ReplyStore(context.store.db)
    if not (replies.has_reading(message.id) or message.traits.document or message.traits.calendar):
        replies.save(message, Reading((), ()), match_keys_of(message, [draft], context.identity).all)
    replies.follow(message.id)
    return concept_id


def _add(context: Context, step: Step, message: Message, draft: Draft) -> int:
    draft = replace(draft, metadata={**draft.metadata, "confidence": 1.0, "author": message.writer})
    concept_id = context.store.concepts.add(message, draft, one_line(draft.quote))
    step.made(concept_id)
    step.edit(concept_id, {"kind": draft.kind, "tracked": tracking(message, draft)})
    return concept_id


def _take_over(context: Context, step: Step, message: Message, item: Concept, draft: Draft) -> int:
    if kept := EditStore(context.store.db).merged_into(item.id):
        raise UserError(f"That sentence is part of concept {kept} already.")
    if item.kind != "action_item" or (item.owner is None and item.counterpart != ME):
        parties = {"owner": draft.owner, "counterpart": draft.counterpart}
    else:
        parties = {} if ME in (item.owner, item.counterpart) else {"counterpart": ME}
    found = replace(item, metadata={**draft.metadata, **item.metadata})
    step.edit(item.id, {"kind": draft.kind, "tracked": tracking(message, found), **parties})
    step.set_status(item.id, "open")
    return item.id


def _verbatim(message: Message, sentence: str) -> str:
    """Find a selection in the message, though the window may have wrapped its lines differently."""
    if len(sentence) > MAX_TITLE_CHARACTERS:
        raise UserError(f"An item quotes at most {MAX_TITLE_CHARACTERS} characters.", "Select one sentence.")
    words = printable_lines(storable(sentence)).split()
    if words and (found := re.search(r"\s+".join(map(re.escape, words)), message.text)):
        return found[0]
    raise UserError(f"Message {message.id} doesn't say that.", "Copy the sentence from the message.")


def _likeliest(context: Context, message: Message, known: list[Concept]) -> str:
    """Choose the sentence to track: one that the reader noticed, or else one with a date, a question, or the first."""
    if known:
        return max(known, key=lambda each: each.kind == "action_item").quote
    order, sentences = context.settings.due_order, read_sentences(message, context.identity)
    texts = [each.text for each in sentences if not each.is_subject and len(each.text.split()) >= MIN_WORDS]
    texts = texts or [each.text for each in sentences] or message.text.strip().splitlines()[:1]
    if not texts:
        raise UserError(f"Message {message.id} has no text to quote.", "Add the item by typing it.")
    best = max(texts, key=lambda text: (bool(find_due(text, message.timestamp, order)), text.endswith("?")))
    return best[:MAX_TITLE_CHARACTERS]


def _parties(message: Message, quote: str) -> tuple[Who | None, Who | None]:
    """The item is the user's, unless it is a question that they put to someone."""
    if not message.from_me:
        return ME, message.writer or None
    addressed = message.recipients[0].label if message.recipients else None
    return (addressed, ME) if addressed and quote.endswith("?") else (ME, addressed)


def _source(context: Context) -> Source:
    """Return the source of typed items. Like any new source, it is not shared with agents until the user says so."""
    sources, now = context.store.sources, context.now()
    if known := next((source for source in sources.all() if source.kind == TYPED_KIND), None):
        return sources.save(known.name, removed=False, last_success=now)
    name = sources.free_name(SOURCE_NAME)
    return sources.save(name, kind=TYPED_KIND, options={}, added=now, since=now, last_success=now)
