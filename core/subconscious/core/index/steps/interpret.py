"""Turns the reader's labels on a message into its items, events and facts. `Backlog` then has them recorded.

It asks the reader further questions, so it runs outside any transaction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.event import SpokenEvent
from subconscious.core.domain.facts.fact import FactDraft
from subconscious.core.domain.message import Message
from subconscious.core.index.documents.items import audience_with_documents, with_document_items
from subconscious.core.index.duplicates import distinct_items
from subconscious.core.index.events.own_words import without_attending
from subconscious.core.index.extract import Extractor
from subconscious.core.index.facts import stated_facts
from subconscious.core.index.notices.audience import is_followed, settled_audience
from subconscious.core.index.notices.items import notice_reading
from subconscious.core.index.reader_input import Sentence, read_sentences
from subconscious.core.index.replies.linker import Linker
from subconscious.core.index.replies.plan import Plan, plan_for
from subconscious.core.index.senders import Senders
from subconscious.core.index.spoken.bookings import booked_events
from subconscious.core.index.spoken.planner import spoken_events
from subconscious.core.index.steps.prepare import Prepared, bulk_limit, sentences_to_read
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.replies import Reading
from subconscious.core.store.memory.strangers import is_pitch
from subconscious.models.reader.schema import Audience, LineLabel, MessageLabels

Labelled = list[tuple[Sentence, LineLabel]]


@dataclass(frozen=True)
class Findings:
    # As it is stored, without its new audience and marks.
    message: Message
    audience: Audience
    marks: Mapping[str, Sequence[str]]
    # It only copies what this app wrote.
    is_echo: bool = False
    plan: Plan | None = None
    # The sentences in which to look for people. None if a machine sent it.
    naming: Sequence[Sentence] | None = None
    events: Sequence[SpokenEvent] = ()
    facts: list[tuple[FactDraft, bytes]] = field(default_factory=list)


def interpret(context: Context, prepared: Prepared, labels: MessageLabels) -> Findings:
    message, sentences = Senders(context).with_doubt(prepared.message), prepared.sentences
    if sentences and message.doubt != prepared.message.doubt:
        # A doubt changes whose the sentences are, and nothing that the reader was shown.
        sentences = read_sentences(message, context.identity)
    audience = audience_with_documents(context, message, _audience(context, message, labels))
    labelled = all_read = list(zip(sentences_to_read(message, sentences), labels.lines, strict=True))
    if message.bulk and audience != "notice":
        labelled = labelled[: bulk_limit(message)]
    marks = {each.text: label.marks for each, label in labelled if label.marks and not each.authorship.forwarded}
    read = replace(message, audience=audience, marks=marks)
    if read.automated:
        original, plan = None, _machines_plan(context, read, labelled)
    elif (original := _without_echoes(context, message, sentences)) or not sentences:
        plan = None if message.own_output else _persons_plan(context, message, read, labelled, original)
    else:
        return Findings(message, audience, marks, is_echo=True)
    events = events_of(context, read, plan)
    facts = stated_facts(context, read, all_read, events)
    return Findings(message, audience, marks, plan=plan, naming=original, events=events, facts=facts)


def events_of(context: Context, message: Message, plan: Plan | None) -> list[SpokenEvent]:
    if message.audience == "notice" and plan and plan.match_keys:
        return booked_events(context, message, plan)
    return spoken_events(context, message, None if message.bulk else plan)


def _audience(context: Context, message: Message, labels: MessageLabels) -> Audience:
    if message.from_me:
        return "personal"
    if is_pitch(context.store.db, message, labels.audience == "pitch"):
        return "pitch"
    return settled_audience(context, message, "personal" if labels.audience == "pitch" else labels.audience)


def _machines_plan(context: Context, read: Message, labelled: Labelled) -> Plan | None:
    if not is_followed(read):
        # An earlier reading may have made items of it.
        return Plan(Reading((), ()), None) if read.seq else None
    known = _KnownItems(context, read)
    rows = known.relabelled(labelled, _without_echoes(context, read, [each for each, _ in labelled]))
    reading = notice_reading(context, read, rows, known.quotes)
    return plan_for(context, read, with_document_items(context, read, reading, known.concepts))


def _persons_plan(
    context: Context, message: Message, read: Message, labelled: Labelled, original: list[Sentence]
) -> Plan:
    known = _KnownItems(context, message)
    asking = [] if read.audience == "pitch" else known.relabelled(labelled, original)
    drafts = Extractor(message, context.identity, context.settings.due_order).drafts(asking)
    drafts = without_attending(context, message, drafts)
    if message.metadata.get("checkbox") is None:
        drafts = distinct_items(drafts, message.subject, known.quotes, context.inference.worker)
    said = [each.text for each in original if not (each.authorship.forwarded or each.is_subject)]
    return plan_for(context, read, with_document_items(context, read, Reading(said, drafts), known.concepts))


def _without_echoes(context: Context, message: Message, sentences: list[Sentence]) -> list[Sentence]:
    """Drop sentences that copy this app's own output. If only the subject is left, drop that too."""
    is_echo = partial(context.echoes.is_echo, seen=message.timestamp, message_id=message.id)
    original = [each for each in sentences if not is_echo(each.text)]
    only_subject = len(sentences) > 1 and all(each.is_subject for each in original)
    return [] if only_subject else original


class _KnownItems:
    """What an earlier reading made of the message."""

    def __init__(self, context: Context, message: Message) -> None:
        linker = Linker(context)
        self.concepts = linker.concepts_of(message)
        self._users: dict[str, Concept] = {
            quote: concept for quote, concept in self.concepts.items() if linker.is_user_edited(concept)
        }
        # Of two duplicates, the first one here keeps its id.
        self.quotes = [*self._users, *reversed(self.concepts)]

    def relabelled(self, labelled: Labelled, kept: Sequence[Sentence]) -> Labelled:
        """Return the rows of the kept sentences."""
        return [(sentence, self._label(sentence, label)) for sentence, label in labelled if sentence in kept]

    def _label(self, sentence: Sentence, label: LineLabel) -> LineLabel:
        """Keep the label of an item that the user acted on, so that it doesn't reappear under another sentence."""
        if label.label == "nothing" and (concept := self._users.get(sentence.text)):
            return label._replace(label=concept.metadata["label"], confidence=concept.metadata["confidence"])
        return label
