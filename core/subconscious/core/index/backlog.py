"""Runs the reader over unread messages for `IndexJob`, and stores each message's results in one transaction."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import timedelta
from functools import partial

from subconscious.core.base.errors import StoreError
from subconscious.core.base.logs import explain
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.event import SpokenEvent
from subconscious.core.domain.job import Run
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.core.index.documents.items import audience_with_documents, with_document_items
from subconscious.core.index.duplicates import distinct_items
from subconscious.core.index.events.own_words import without_attending
from subconscious.core.index.extract import Extractor
from subconscious.core.index.facts import stated_facts
from subconscious.core.index.notices.audience import (
    as_addressed,
    is_followed,
    may_be_notice,
    settled_audience,
    with_table_rows,
)
from subconscious.core.index.notices.items import notice_reading
from subconscious.core.index.people import appearances
from subconscious.core.index.reader_input import Sentence, is_answer, lines_for_reader, read_sentences
from subconscious.core.index.replies.drafted import without_drafted
from subconscious.core.index.replies.linker import Linker
from subconscious.core.index.replies.plan import Plan, plan_for
from subconscious.core.index.senders import Senders
from subconscious.core.index.spoken.bookings import booked_events
from subconscious.core.index.spoken.planner import spoken_events
from subconscious.core.index.upgrade import Upgrade
from subconscious.core.inference.gateway import HARMLESS_TEXT
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.replies import Reading
from subconscious.core.store.memory.strangers import is_pitch
from subconscious.core.store.rumination.facts import FactStore
from subconscious.core.text.words import counted
from subconscious.models.language import ModelError
from subconscious.models.reader.schema import Audience, LineLabel, MessageLabels, Pair, Quote

BATCH_MESSAGES = 16
# Recent messages are read before an imported archive.
RECENT = timedelta(days=30)
# Forwarded text and bulk mail make their point early, so only their first sentences count.
FORWARDED_SENTENCES = 12
BULK_SENTENCES = 3
# An out-of-office reply often opens with a greeting and thanks.
AUTO_REPLY_SENTENCES = 6


class Backlog:
    """Reads the unread messages during one index run."""

    def __init__(self, context: Context, run: Run) -> None:
        self._context = context
        self._store = context.store
        self._run = run
        self.read = 0
        self._linker = Linker(context)
        self._senders = Senders(context)
        self._upgrade = Upgrade(context)
        # Whether this run has reread a message because the reader was upgraded.
        self._upgrading = False
        # Error messages by message id. These messages are retried on the next run.
        self.problems: dict[int, str] = {}

    @property
    def found(self) -> int:
        return self._linker.found

    def read_all(self, where: Filter) -> None:
        """Raises `ModelError` if the reader can't run at all. The remaining messages then stay unread."""
        self._reread_if_identity_changed()
        self._upgrade.begin()
        where = replace(where, until=self._context.horizon())
        for part in (replace(where, since=self._context.now() - RECENT), where):
            while not self._run.stop.is_set() and (
                messages := self._store.messages.unread(part, BATCH_MESSAGES, skip=self.problems.keys())
            ):
                self._run.report(f"Reading {counted(self._store.messages.count_unread(), 'message')}")
                self._read_batch(messages)
            self._link_stale()

    def _link_stale(self) -> None:
        """Link a message again if an earlier one was erased, or was read after it."""
        while not self._run.stop.is_set() and (stale := self._linker.next_stale(skip=self.problems.keys())):
            message, reading = stale
            try:
                plan = plan_for(self._context, message, reading)
                spoken = self._events(message, plan)
                with self._store.db.transaction():
                    if self._store.messages.is_unchanged(message):
                        with self._muted_if_upgrading(message, plan):
                            self._linker.link(message, plan)
                        self._store.events.set_spoken(message, spoken)
                self._clear_reader_failure()
            except StoreError:
                raise
            except Exception as error:
                if isinstance(error, ModelError):
                    self._require_reader()
                self._record_failure(message, error)

    def _reread_if_identity_changed(self) -> None:
        """Item owners depend on who the user is, so the affected messages are reread when that setting changes."""
        agents = [source.id for source in self._store.sources.all() if source.agent_written]
        current = [list(self._context.settings.me), agents]
        if self._store.state.get("identity") != current:
            identity = self._context.identity
            self._store.messages.recheck_user_identity(
                identity.relate, lambda message: identity.is_named_in(message.body)
            )
            self._store.state.set("identity", current)

    def _read_batch(self, messages: Sequence[Message]) -> None:
        """If a batch fails, each of its messages is tried alone, to find the one at fault."""
        try:
            self._read(messages)
        except StoreError:
            raise
        except Exception as error:
            if isinstance(error, ModelError):
                self._require_reader()
            if len(messages) > 1:
                for message in filter(self._store.messages.is_unchanged, messages):
                    self._read_batch([message])
                return
            self._record_failure(messages[0], error)

    def _record_failure(self, message: Message, error: Exception) -> None:
        problem = f"Message {message.id} of {message.source} could not be read. {explain(error)}"
        self._store.messages.mark_failed(message.id, problem)
        self.problems[message.id] = problem

    def _require_reader(self) -> None:
        """Test the reader on harmless text, and raise if the reader itself is broken and no message is to blame."""
        inference = self._context.inference
        try:
            inference.try_reader()
            inference.worker.compare([Pair("request", HARMLESS_TEXT, "", [HARMLESS_TEXT], "doer")])
            inference.worker.title([Quote(HARMLESS_TEXT)])
        except ModelError as error:
            self._store.state.set("spotter_failure", str(error))
            raise

    def _clear_reader_failure(self) -> None:
        if self._store.state.get("spotter_failure"):
            self._store.state.set("spotter_failure", None)

    def _read(self, messages: Sequence[Message]) -> None:
        identity = self._context.identity
        messages = list(map(self._senders.before_reading, messages))
        sentences = list(map(self._sentences, messages))
        lines = [
            lines_for_reader(as_addressed(message), _sentences_to_read(message, group), identity)
            for message, group in zip(messages, sentences, strict=True)
        ]
        results = self._context.inference.worker.read(lines)
        if any(lines):
            self._clear_reader_failure()
        for message, group, labels in zip(messages, sentences, results, strict=True):
            checked = self._senders.with_doubt(message)
            # A doubt changes whose the sentences are, and nothing that the reader was shown.
            same = checked.doubt == message.doubt or not group
            self._save(checked, group if same else read_sentences(checked, identity), labels)

    def _sentences(self, message: Message) -> list[Sentence]:
        found = [] if message.own_output else read_sentences(message, self._context.identity)
        return without_drafted(self._context, message, found)

    def _save(self, message: Message, sentences: list[Sentence], labels: MessageLabels) -> None:
        context, identity = self._context, self._context.identity
        audience = audience_with_documents(context, message, self._audience(message, labels))
        labelled = all_read = list(zip(_sentences_to_read(message, sentences), labels.lines, strict=True))
        if message.bulk and audience != "notice":
            labelled = labelled[: _bulk_limit(message)]
        marks = {each.text: label.marks for each, label in labelled if label.marks and not each.authorship.forwarded}
        read = replace(message, audience=audience, marks=marks)
        original = [] if read.automated else self._without_echoes(message, sentences)
        own_output = bool(sentences) and not (original or read.automated)
        known, plan = self._linker.concepts_of(message), None
        user_items = {quote: concept for quote, concept in known.items() if self._linker.is_user_edited(concept)}
        if is_followed(read):
            kept = self._without_echoes(message, [each for each, _ in labelled])
            rows = [_keep_user_label(*row, user_items) for row in labelled if row[0] in kept]
            reading = notice_reading(context, read, rows, [*user_items, *reversed(known)])
            plan = plan_for(context, read, with_document_items(context, read, reading, known))
        elif read.automated and message.seq:
            # An earlier reading may have made items of it.
            plan = Plan(Reading((), ()), None)
        elif not (read.automated or message.own_output or own_output):
            asking = (
                []
                if audience == "pitch"
                else [_keep_user_label(*row, user_items) for row in labelled if row[0] in original]
            )
            drafts = Extractor(message, identity, context.settings.due_order).drafts(asking)
            drafts = without_attending(context, message, drafts)
            if message.metadata.get("checkbox") is None:
                drafts = distinct_items(
                    drafts, message.subject, [*user_items, *reversed(known)], context.inference.worker
                )
            said = [each.text for each in original if not (each.authorship.forwarded or each.is_subject)]
            plan = plan_for(context, read, with_document_items(context, read, Reading(said, drafts), known))
        spoken = [] if own_output else self._events(read, plan)
        facts = [] if own_output else stated_facts(context, read, all_read, spoken)
        with self._store.db.transaction():
            if not self._store.messages.is_unchanged(message):
                return
            if self._upgrade.needs_rereading(message):
                self._upgrading = True
                self._upgrade.mute(message)
            if own_output:
                self._store.messages.mark_own_output(message)
            if plan:
                people = [] if read.automated else appearances(message, original, audience, identity, self._senders)
                self._store.people.record(message.id, people, message.conversation)
                with self._muted_if_upgrading(message, plan):
                    self._linker.save(message, plan)
            self._store.events.set_spoken(message, spoken)
            FactStore(self._store.db).replace(message, facts)
            self._store.messages.mark_read(message, audience, marks)
            self.read += 1

    def _events(self, message: Message, plan: Plan | None) -> list[SpokenEvent]:
        if message.audience == "notice" and plan and plan.match_keys:
            return booked_events(self._context, message, plan)
        return spoken_events(self._context, message, None if message.bulk else plan)

    def _audience(self, message: Message, labels: MessageLabels) -> Audience:
        if message.from_me:
            return "personal"
        if is_pitch(self._store.db, message, labels.audience == "pitch"):
            return "pitch"
        return settled_audience(self._context, message, "personal" if labels.audience == "pitch" else labels.audience)

    def _without_echoes(self, message: Message, sentences: list[Sentence]) -> list[Sentence]:
        """Drop sentences that copy this app's own output. If only the subject is left, drop that too."""
        is_echo = partial(self._context.echoes.is_echo, seen=message.timestamp, message_id=message.id)
        original = [each for each in sentences if not is_echo(each.text)]
        only_subject = len(sentences) > 1 and all(each.is_subject for each in original)
        return [] if only_subject else original

    def _muted_if_upgrading(self, message: Message, plan: Plan) -> AbstractContextManager[None]:
        if self._upgrading and message.seq and message.seq <= self._upgrade.last_seq:
            return self._upgrade.mute_changes(self._linker.affected(message, plan))
        return nullcontext()


def _keep_user_label(
    sentence: Sentence, label: LineLabel, user_items: Mapping[str, Concept]
) -> tuple[Sentence, LineLabel]:
    """Keep the label of an item that the user acted on, so that it doesn't reappear under another sentence."""
    if label.label == "nothing" and (concept := user_items.get(sentence.text)):
        label = label._replace(label=concept.metadata["label"], confidence=concept.metadata["confidence"])
    return sentence, label


def _sentences_to_read(message: Message, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Choose the sentences for the reader. A checkbox is always an item."""
    if message.metadata.get("checkbox") is not None:
        return []
    forwarded = [each for each in sentences if each.authorship.forwarded][FORWARDED_SENTENCES:]
    chosen = [each for each in sentences if each not in forwarded]
    if not message.bulk:
        return chosen
    return with_table_rows(message, chosen) if may_be_notice(message) else chosen[: _bulk_limit(message)]


def _bulk_limit(message: Message) -> int:
    """Bulk mail that is no notice is read only for the marks of its opening."""
    return AUTO_REPLY_SENTENCES if is_answer(message) else BULK_SENTENCES
