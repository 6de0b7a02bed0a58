"""Brings items into line with the agenda, for `IndexJob`. It uses no model, and reads no event if nothing changed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import sha256

from subconscious.core.agenda.view import Agenda
from subconscious.core.base.errors import StoreError
from subconscious.core.base.logs import explain
from subconscious.core.domain.event import Event
from subconscious.core.domain.job import Run
from subconscious.core.domain.search import Filter
from subconscious.core.index.events.arrangements import Match, closing_receipts, matches_of
from subconscious.core.index.events.due_dates import JUST_HELD, due_receipts, follows_up
from subconscious.core.index.events.evidence import Evidence
from subconscious.core.index.events.invitations import Invitations
from subconscious.core.index.events.parties import party_of
from subconscious.core.runtime.context import Context
from subconscious.core.store.calendar.items import AgendaReceipt, EventItemStore, Task
from subconscious.core.text.dates.event_names import find_event_name

# A task may refer to an event this far ahead, and follows the agenda for as long.
REACH = timedelta(days=120)


class AgendaFollower:
    def __init__(self, context: Context, run: Run) -> None:
        self._context = context
        self._store = context.store
        self._items = EventItemStore(context.store.db)
        self._run = run
        self.found = 0
        self.problems: list[str] = []

    def follow(self) -> None:
        self._review_if_user_changed()
        if self._items.has_reviews(self._context.now()):
            self._review_invitations()
        if not self._run.stop.is_set():
            self._review_tasks()

    def _review_if_user_changed(self) -> None:
        """Who is invited depends on `me`, and a floating time on the zone."""
        settings = self._context.settings
        current = sha256(repr((settings.me, str(settings.zone))).encode()).hexdigest()
        if self._store.state.get("agenda_user") != current:
            with self._store.db.transaction():
                self._items.review_all()
                self._store.state.set("agenda_user", current)

    def _review_invitations(self) -> None:
        invitations = Invitations(self._context)
        with self._store.db.transaction():
            self._store.state.set("agenda_tasks", None)
            codes = self._items.take_reviews(self._context.now())
        for code in codes:
            if self._run.stop.is_set():
                break
            try:
                with self._store.db.transaction():
                    self._items.set_review(code, invitations.review(code))
            except StoreError:
                raise
            except Exception as error:
                # It stays queued, and doesn't hold up the other events.
                self.problems.append(f"The invitation to event {code} could not be followed. {explain(error)}")
        self.found += invitations.found

    def _review_tasks(self) -> None:
        since = self._context.now() - REACH
        tasks = [each for each in self._items.tasks(since) if each.arranges or find_event_name(each.quote)]
        if self._store.state.get("agenda_tasks") == self._digest(tasks, since):
            return
        receipts = self._receipts(tasks) if tasks else {}
        with self._store.db.transaction():
            # If an event changed meanwhile, its words may be gone. The next run starts over.
            if self._items.has_reviews(self._context.now()) and not self.problems:
                return
            for concept_id in {*receipts, *self._items.with_receipts(since)}:
                self._items.set_receipts(concept_id, receipts.get(concept_id, ()))
            self._store.state.set("agenda_tasks", self._digest(tasks, since))

    def _digest(self, tasks: Sequence[Task], since: datetime) -> str:
        return sha256(repr((tasks, self._items.with_receipts(since))).encode()).hexdigest()

    def _receipts(self, tasks: Sequence[Task]) -> dict[int, list[AgendaReceipt]]:
        context, identity, zone = self._context, self._context.identity, self._context.settings.zone
        first, last = (each.written.astimezone(zone) for each in (tasks[0], tasks[-1]))
        agenda = Agenda(context).agenda((first - JUST_HELD).date(), (last + REACH).date(), Filter(hidden=True))
        # An event whose sender is in doubt changes no item.
        events: list[tuple[datetime, Event]] = [(each.span(zone)[0], each) for each in agenda if not each.warning]
        evidence, messages = Evidence(context), self._store.messages.by_ids([each.message_id for each in tasks])
        receipts: defaultdict[int, list[AgendaReceipt]] = defaultdict(list)
        matches: list[Match] = []
        for task in tasks:
            if (message := messages.get(task.message_id)) is None:
                continue
            coming = [event for start, event in events if task.written < start <= task.written + REACH]
            held = [event for start, event in events if task.written - JUST_HELD < start <= task.written]
            name = None if task.has_date else find_event_name(task.quote)
            if name and not (follows_up(name, held) or (name.is_purpose and task.arranges)):
                others = [
                    party for who in (task.owner, task.counterpart) if (party := party_of(who, message, identity))
                ]
                receipts[task.id] += due_receipts(task, name, others, coming, evidence, zone)
            if task.arranges:
                matches += matches_of(task, message, coming, evidence, identity)
        for task in {each.task for each in matches}:
            receipts[task.id] += closing_receipts(task, matches, evidence)
        return receipts
