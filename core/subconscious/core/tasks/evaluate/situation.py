"""Gathers the inputs of one task run: new messages, open items and health. `tick` and `proposal` create it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.event import Event
from subconscious.core.domain.identity import name_words
from subconscious.core.domain.message import ME, Message, Party
from subconscious.core.domain.reports.agenda import Brief
from subconscious.core.domain.search import Filter
from subconscious.core.domain.task import Cursor, Task
from subconscious.core.maintenance.health import source_problems
from subconscious.core.recall.agenda.brief import brief
from subconscious.core.recall.agenda.calendar_view import CalendarView
from subconscious.core.recall.agenda.guests import Guests
from subconscious.core.recall.memory import Memory
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.open_items import OpenItems
from subconscious.core.store.memory.strangers import is_from_stranger
from subconscious.core.store.tasks.approvals import ApprovalStore
from subconscious.core.store.tasks.tasks import TaskStore
from subconscious.core.tasks.evaluate.audience import may_read, readers
from subconscious.core.tasks.evaluate.finding import MAX_QUOTE_CHARACTERS, Line
from subconscious.core.tasks.parse.plan import MYSELF, Plan, Term
from subconscious.core.text.calendar_words import day_words
from subconscious.core.text.sentences import is_prose, sentence_spans
from subconscious.core.text.words import key_words, searchable, stem, words_of

DAY = timedelta(days=1)
# How far a task looks back at messages that predate it, counted from the newest of them.
LOOK_BACK = {"watch": 14 * DAY, "urgent": 7 * DAY, "list": 7 * DAY, "open": 7 * DAY}
# It sees at least this many messages, however quiet that period was.
LEAST_LOOKED_BACK = 12
# Shorter sentences are greetings and sign-offs.
MIN_SENTENCE_WORDS = 4
# An excerpt is taken from the start of a long text.
EXCERPT_SOURCE_CHARACTERS = 4000


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def words_fingerprint(text: str) -> str:
    return fingerprint(words_of(text))


def due_key(concept: Concept) -> str:
    return f"due:{concept.id}:{concept.due}"


def is_called(party: Party, name: str) -> bool:
    """`name` is a name or part of one, an address, or a domain."""
    name = name.lower()
    if "." in name:
        domain = name.removeprefix("@")
        return party.address == name or party.address.endswith((f"@{domain}", f".{domain}"))
    own = {*name_words(party.name), *words_of(party.address.replace("_", " "))}
    return bool(wanted := set(name_words(name))) and wanted <= own


class Situation:
    def __init__(
        self,
        context: Context,
        task: Task,
        plan: Plan,
        last_seq: int,
        keep_report: Callable[[str, set[int]], None] = lambda text, messages: None,
        meeting: Event | None = None,
    ) -> None:
        """A run for a `meeting` sees only what is with its people, whether or not an earlier run did."""
        self.meeting = meeting
        self.context = context
        self.task = task
        self.plan = plan
        self.last_seq = last_seq
        self.keep_report = keep_report
        self.now = context.now()
        self.zone = context.settings.zone
        self.where = Filter(sources=task.source_ids, until=context.horizon())
        # Messages that were left out as too private for the task's recipients.
        self.withheld: set[int] = set()
        self._readers = readers(context, plan, task.grants)
        self._tasks = TaskStore(context.store.db)

    @cached_property
    def new(self) -> list[Message]:
        """The unseen messages in the task's scope, newest first, excluding the app's own output."""
        ids: list[int] = []
        # For a meeting, every message counts as predating the task, so that the recent ones are read.
        task = replace(self.task, cursor=Cursor(), added_seq=self.last_seq) if self.meeting else self.task
        cursor = task.cursor
        if cursor.seq < self.last_seq or cursor.horizon:
            for where in [replace(self.where, source_type=each) for each in self.plan.types] or [self.where]:
                ids += self._tasks.unseen(task, where, self.last_seq, self._look_back_start(where))
        found = self.context.store.messages.by_ids(ids).values()
        news = [message for message in found if self._is_news(message) and self.admits(message)]
        return sorted(news, key=lambda each: (each.timestamp, each.id), reverse=True)

    @cached_property
    def told(self) -> set[str]:
        return set() if self.meeting else self._tasks.told(self.task.id)

    @cached_property
    def brief(self) -> Brief:
        assert self.meeting
        return brief(self.context, self._calendar, self.meeting, 0, self._may_brief)

    @cached_property
    def invitation(self) -> Message | None:
        """The message with the latest word on the meeting."""
        return self.context.store.messages.get(self.meeting.message_id) if self.meeting else None

    @property
    def may_name_meeting(self) -> bool:
        """Whether its title and guests may go to the task's readers. A calendar's entries are private."""
        message = self.invitation
        return message is not None and all(may_read(each, message, self.plan) for each in self._readers)

    @cached_property
    def _calendar(self) -> CalendarView:
        return CalendarView(self.context, shared_only=False, only=self.task.source_ids)

    @cached_property
    def _guests(self) -> Guests | None:
        return Guests(self._calendar, self.meeting) if self.meeting else None

    def _may_brief(self, message: Message) -> bool:
        plan = self.plan
        elsewhere = (plan.types and message.source_type not in plan.types) or (
            plan.places and message.place.lower() not in plan.places
        )
        return not elsewhere and self.admits(message)

    @cached_property
    def items(self) -> OpenItems:
        """The open items of the task's sources, loaded lazily. `in_scope` narrows them to the task."""
        return Memory(self.context).open_items(self.where)

    @cached_property
    def failing_sources(self) -> list[str]:
        """The errors of the task's sources. A failing source may have messages that are missing here."""
        chosen = self.task.source_ids
        problems = source_problems(self.context)
        return [text for key, text in problems.items() if chosen is None or int(key.partition(":")[2]) in chosen]

    def concepts_of(self, message: Message) -> list[Concept]:
        """Return a new message's concepts in the order in which they occur."""
        return self._new_concepts[message.id]

    def admits(self, message: Message) -> bool:
        """Whether everyone that the task writes to may read it. If not, it is counted as withheld."""
        if not all(may_read(each, message, self.plan) for each in self._readers):
            self.withheld.add(message.id)
        return message.id not in self.withheld

    def is_old(self, message: Message) -> bool:
        """Whether the message predates its source or this task being added."""
        return message.history or (message.seq or 0) <= self.task.added_seq

    def _may_be_phishing(self, concept: Concept) -> bool:
        message = self.context.store.messages.get(concept.message_id) if "firm" in concept.metadata else None
        return message is not None and is_from_stranger(self.context.store.db, message)

    def coming_due(self) -> list[Concept]:
        """Return the unreported items that are due within a day, or were due in the last day."""
        # This runs at every tick, so it avoids loading all open items. The extra days allow for writers' time zones.
        near = self.context.store.concepts.due_between(
            (self.now - 2 * DAY).date(), (self.now + 2 * DAY).date(), self.where
        )
        found = []
        for concept in near:
            left = (concept.due_moment(self.zone) or self.now) - self.now
            concerns_me = (
                left >= timedelta() if concept.kind == "deadline" else ME in (concept.owner, concept.counterpart)
            )
            near_now = abs(left) <= DAY and not (concept.is_snoozed(self.now) or concept.has_lapsed(self.now))
            if concerns_me and near_now and due_key(concept) not in self.told and not self._may_be_phishing(concept):
                found.append(concept)
        return sorted(self.in_scope(found), key=lambda concept: concept.due_moment(self.zone) or self.now)

    def sentences(self, message: Message, limit: int | None = None) -> Iterator[str]:
        """Yield the sentences of the body, skipping echoes of the app's own output."""
        body = message.body[:limit]
        return (body[start:end] for start, end in self.spans(message, body))

    def spans(self, message: Message, text: str) -> Iterator[tuple[int, int]]:
        """As `sentences`, for any text of the message."""
        for start, end in sentence_spans(text):
            if not self.context.echoes.is_echo(text[start:end], message.timestamp, message.id):
                yield start, end

    def mention(self, message: Message, terms: Sequence[Term]) -> str | None:
        """The sentence, or else the subject, that holds one of the terms."""
        if not any(self.holds(message.text, term) for term in terms):
            return None
        attached = (text for each in message.documents for text in self.sentences(replace(message, body=each.text)))
        texts = chain(self.sentences(message), [message.subject], attached)
        return next((text for text in texts if any(self.holds(text, term) for term in terms)), None)

    def excerpt(self, message: Message) -> Line:
        """Return a new message's key sentence: its request, promise or decision, or else its opening."""
        concepts = self.concepts_of(message)
        if concepts:
            return self.line(max(concepts, key=lambda each: (each.owner == ME, each.due is not None)), message)
        return Line(message, self.opening(message))

    def opening(self, message: Message) -> str:
        sentences = list(self.sentences(message, EXCERPT_SOURCE_CHARACTERS))
        substantial = [
            each for each in sentences if len(each.split()) >= MIN_SENTENCE_WORDS and is_prose(each)
        ] or sentences
        if not substantial:
            return message.subject
        if len(substantial) > 1 and (both := self._join_adjacent(message.body, substantial[0], substantial[1])):
            return both
        return substantial[0]

    def line(self, concept: Concept, message: Message) -> Line:
        detail = ""
        if concept.status != "open":
            detail = concept.status.replace("_", " ")
        elif concept.has_lapsed(self.now):
            detail = "its time has passed"
        elif concept.due and (moment := concept.due_moment(self.zone)):
            # The quote still names the old date.
            moved = any(receipt.role == "moved" for receipt in concept.receipts)
            lead = "was due" if moment < self.now else "now due" if moved else "due"
            detail = f"{lead} {day_words(concept.due, self.zone)}"
        return Line(message, concept.quote, concept, detail)

    def lines(self, concepts: Sequence[Concept]) -> list[Line]:
        messages = self.context.store.messages.by_ids([concept.message_id for concept in concepts])
        return [self.line(each, messages[each.message_id]) for each in concepts if each.message_id in messages]

    def ranked(self, messages: Sequence[Message]) -> list[Message]:
        """Sort messages by matches with the task's words, then by requests to the user, then newest first."""
        wanted = self.plan.topic

        def weight(message: Message) -> int:
            concepts = [each for each in self.concepts_of(message) if each.status == "open"]
            return (
                4 * len(wanted and wanted & key_words(f"{message.writer} {message.text[:EXCERPT_SOURCE_CHARACTERS]}"))
                + 3 * bool(concepts)
                + 2 * any(each.owner == ME or each.kind in ("decision", "concern") for each in concepts)
                + any(each.due for each in concepts)
                + (message.to_me or bool(message.metadata.get("important")))
                - 3 * (len(message.body.split()) < MIN_SENTENCE_WORDS)
                - 3 * message.bulk
            )

        return sorted(messages, key=weight, reverse=True)

    @cached_property
    def _new_concepts(self) -> dict[int, list[Concept]]:
        found: dict[int, list[Concept]] = defaultdict(list)
        ids = self._tasks.concept_ids([message.id for message in self.new])
        for concept in self.context.store.concepts.by_ids(ids, self.where).values():
            found[concept.message_id].insert(0, concept)
        return found

    def _look_back_start(self, where: Filter) -> datetime | None:
        latest = self._tasks.latest_times(replace(where, until=self.now), self.last_seq, LEAST_LOOKED_BACK)
        if len(latest) < LEAST_LOOKED_BACK:
            return None
        span = LOOK_BACK.get(self.plan.kind) or max(DAY, self.task.schedule.period(self.now, self.zone))
        return min(latest[0] - span, latest[-1])

    def _is_news(self, message: Message) -> bool:
        plan = self.plan
        if message.muted or (plan.places and message.place.lower() not in plan.places):
            return False
        if self._guests and not self._guests.of_message(message):
            return False
        if plan.people and plan.kind != "list" and not any(is_called(message.sender, name) for name in plan.people):
            return False
        # Slack may reject the app's marker, and then its post is collected as if the user wrote it.
        return not (message.from_me and ApprovalStore(self.context.store.db).was_sent(words_fingerprint(message.body)))

    def in_scope(self, concepts: Iterable[Concept]) -> Iterator[Concept]:
        if self.meeting:
            lists = self.brief.owed, self.brief.waiting, self.brief.decisions, self.brief.concerns
            briefed = {concept.id for each in lists for concept in each}
            concepts = (each for each in concepts if each.id in briefed)
        return filter(self._is_in_scope, concepts)

    def _is_in_scope(self, concept: Concept) -> bool:
        plan = self.plan
        parties = [Party(name, name.lower() * ("@" in name)) for name in (concept.owner, concept.counterpart) if name]
        narrowed = plan.places or plan.people or self._readers
        message = self.context.store.messages.get(concept.message_id) if narrowed else None
        parties += [message.sender] if message else []
        return (
            (not plan.types or concept.source_type in plan.types)
            and (not plan.places or (message is not None and message.place.lower() in plan.places))
            and (not plan.people or any(is_called(party, name) for party in parties for name in plan.people))
            and (not plan.terms or any(self.holds(f"{concept.subject} {concept.quote}", term) for term in plan.terms))
            and (message is None or self.admits(message))
        )

    def holds(self, text: str, term: Term) -> bool:
        if term == Term(MYSELF):
            return self.context.identity.is_named_in(text)
        spaced = searchable(term.words)
        if term.exact or spaced != term.words:
            return f" {' '.join(words_of(spaced))} " in f" {' '.join(words_of(searchable(text)))} "
        wanted = key_words(term.words) or set(words_of(term.words))
        return wanted <= set(map(stem, words_of(text)))

    @staticmethod
    def _join_adjacent(body: str, first: str, second: str) -> str | None:
        """Join two sentences into one quote if they are adjacent and short."""
        start = body.find(first)
        end = body.find(second, start + len(first))
        adjacent = end >= 0 and not body[start + len(first) : end].strip()
        return body[start : end + len(second)] if adjacent and len(first + second) < MAX_QUOTE_CHARACTERS else None
