"""Runs one tick for `Tasks`: loads the due tasks, evaluates each, carries out its writes and logs the outcome."""

import threading
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from subconscious.core.base.clock import at_most_now
from subconscious.core.base.logs import explain
from subconscious.core.domain.approval import Approval
from subconscious.core.domain.job import Outcome, Run
from subconscious.core.domain.schedule import SLACK
from subconscious.core.domain.task import LogState, Task
from subconscious.core.inference.gateway import ModelResting
from subconscious.core.runtime.clock_watch import ClockWatch
from subconscious.core.runtime.context import Context
from subconscious.core.store.tasks.activity import ActivityStore
from subconscious.core.store.tasks.tasks import TaskStore
from subconscious.core.tasks.evaluate.finding import Finding
from subconscious.core.tasks.evaluate.judged.judge import plan_to_run
from subconscious.core.tasks.evaluate.model_calls import STOPPED, Attempt, Interrupted
from subconscious.core.tasks.evaluate.run import evaluate, needs_model
from subconscious.core.tasks.evaluate.situation import DAY, Situation
from subconscious.core.tasks.evaluate.writes import Intent
from subconscious.core.tasks.meetings.notice import notify_meetings
from subconscious.core.tasks.meetings.upcoming import Meeting, is_last_chance, start_of, task_meetings
from subconscious.core.tasks.scope import plan_of, store_missing_scopes
from subconscious.core.tasks.send.gate import SENT_OR_SENDING, Gate, describe
from subconscious.core.tasks.send.notifying import Notifier
from subconscious.core.tasks.system import SYSTEM_TASKS
from subconscious.core.text.words import counted, one_line

FIRST_RETRY = timedelta(minutes=5)
LONGEST_RETRY = timedelta(hours=2)
LOG_KEPT = timedelta(days=30)
MAX_LOG_ENTRIES = 5000
# After sleep, a scheduled task lets the index catch up for this long.
INDEX_PATIENCE = timedelta(minutes=20)


class Turn(NamedTuple):
    """One run of a task. A task that runs before meetings has one for each."""

    task: Task
    meeting: Meeting | None = None

    @property
    def key(self) -> tuple[int, str]:
        return self.task.id, self.meeting.key if self.meeting else ""


class Ticker:
    def __init__(self, context: Context, gate: Gate) -> None:
        self._context = context
        self._store = context.store
        self._gate = gate
        self._tasks = TaskStore(context.store.db)
        self._activity = ActivityStore(context.store.db)
        self._notifier = Notifier(context)
        self._attempts: dict[tuple[int, str], Attempt] = {}
        # A stopped tick releases this lock at once, even while the model is still answering its question.
        self._turn = threading.Lock()

    def tick(self, run: Run) -> Outcome:
        with self._turn:
            if run.stop.is_set():
                return Outcome("Cancelled.")
            try:
                return self._tick(run)
            finally:
                self._activity.cancel_unfinished(STOPPED)

    def _tick(self, run: Run) -> Outcome:
        now = self._context.now()
        self._gate.tidy()
        store_missing_scopes(self._context)
        problems = []
        try:
            notify_meetings(self._context, catching_up=not run.manual and self._is_catching_up())
        except Exception as error:
            problems.append(f"The briefs for coming meetings: {explain(error)}")
        with self._store.db.transaction():
            self._activity.cancel_unfinished(STOPPED)
            if not ClockWatch(self._store.db).doubt():
                self._activity.prune(at_most_now(now) - LOG_KEPT, MAX_LOG_ENTRIES)
            tasks = [self._follow_clock(task, now) for task in self._tasks.all() if task.enabled]
            due = sorted((turn for task in tasks for turn in self._turns(task, run, now)), key=_run_order)
            entries = [self._activity.begin(turn.task, now) for turn in due]
        self._attempts = {turn.key: self._attempts[turn.key] for turn in due if turn.key in self._attempts}
        states: Counter[str] = Counter()
        for turn, entry in zip(due, entries, strict=True):
            if run.stop.is_set():
                break
            task = turn.task
            run.report(f"Running task {task.id}")
            state, problem = self._run(turn, entry, run)
            states[state] += 1
            problems += [f"Task {task.id} ({one_line(task.title, 40)}): {problem}"] * bool(problem)
        self._notifier.release(tasks, manual=run.manual)
        counts = ", ".join(f"{count} {state}" for state, count in states.items())
        return Outcome(f"{counted(len(due), 'task')} due{f': {counts}' if counts else ''}.", problems)

    def _follow_clock(self, task: Task, now: datetime) -> Task:
        """If the clock was set back by a day or an interval, the schedule counts from there and doesn't wait."""
        interval = timedelta(minutes=task.schedule.minutes) or DAY
        if not task.schedule.timed or task.counted_from - now < min(interval, DAY):
            return task
        start = now if task.rounds else now.replace(hour=0, minute=0, second=0, microsecond=0)
        self._tasks.update(task.id, counted_from=start)
        return replace(task, counted_from=start)

    def _turns(self, task: Task, run: Run, now: datetime) -> list[Turn]:
        resting = task.retry and not run.manual and SLACK < task.retry - now <= LONGEST_RETRY
        if not task.schedule.before:
            is_due = task.schedule.is_due(task.counted_from, task.rounds, now, self._context.settings.zone)
            return [Turn(task)] if is_due and not resting else []
        told = self._tasks.told(task.id)
        for key in told:
            if start_of(key) < now - DAY:
                self._tasks.forget(task.id, key)
        coming = task_meetings(self._context, task.schedule, task.source_ids, due=True)
        meetings = [each for each in coming if each.key not in told]
        if not meetings and (task.waiting or task.retry):
            self._tasks.update(task.id, waiting=None, retry=None)
        return [Turn(task, each) for each in meetings if not resting or is_last_chance(self._context, each)]

    def _run(self, turn: Turn, entry: int, run: Run) -> tuple[str, str | None]:
        """Returns how it ended, and its problem if it has one."""
        task, meeting = turn
        attempt = self._attempts.setdefault(turn.key, Attempt(task.pinned_seq or self._store.messages.last_seq()))
        try:
            can_wait = not (run.manual or (meeting and is_last_chance(self._context, meeting)))
            if task.schedule.timed and can_wait and self._is_catching_up():
                raise ModelResting("The sources are being read after a pause.")
            state, problem = self._complete(turn, entry, run, attempt)
        except Interrupted as why:
            self._end(entry, "cancelled", str(why))
            return "cancelled", None
        except ModelResting as why:
            self._tasks.update(task.id, waiting=str(why))
            self._end(entry, "cancelled", f"Waiting. {why}")
            # Its answers stay good, but what arrives while it waits belongs in the same run.
            attempt.last_seq = task.pinned_seq or 0
            return "waiting", None
        except Exception as error:
            state, problem = "failed", explain(error)
            now = self._context.now()
            retry = now + min(FIRST_RETRY * 2 ** min(task.failures, 10), LONGEST_RETRY)
            self._tasks.update(
                task.id, last_run=now, error=problem, failures=task.failures + 1, retry=retry, waiting=None
            )
            self._end(entry, "failed", problem)
        del self._attempts[turn.key]
        return state, problem

    def _is_catching_up(self) -> bool:
        """Whether the index job is running on sources that were last read long ago."""
        now, index = self._context.now(), self._store.jobs.all().get("index")
        if index is None or not index.progress or now - index.started > INDEX_PATIENCE:
            return False
        stale = now - 2 * timedelta(minutes=self._context.settings.index_minutes)
        live = [source for source in self._store.sources.all() if source.live and not (source.paused or source.error)]
        return any(source.last_success is None or source.last_success < stale for source in live)

    def _complete(self, turn: Turn, entry: int, run: Run, attempt: Attempt) -> tuple[LogState, str | None]:
        task, meeting = turn
        attempt.last_seq = attempt.last_seq or self._store.messages.last_seq()
        keep_report, event = partial(self._keep_report, entry), meeting.event if meeting else None
        plan = plan_to_run(self._context, plan_of(task))
        situation = Situation(self._context, task, plan, attempt.last_seq, keep_report, event)
        if task.system:
            finding = SYSTEM_TASKS[task.system](situation, entry)
            with self._store.db.transaction():
                self._store_outcome(situation, entry, finding)
            return finding.state, None
        finding, intents = evaluate(situation, run, attempt)
        writes = self._carry_out(situation, intents)
        doubts = [write.note for write in writes if write.status == "unknown"]
        remarks = [*finding.remarks, *map(_describe_outcome, writes)]
        finding = replace(finding, remarks=remarks, state="failed" if doubts else finding.state)
        if meeting:
            finding = replace(finding, told={meeting.key: None})
        with self._store.db.transaction():
            self._store_outcome(situation, entry, finding)
            if finding.is_news and meeting:
                self._notifier.tell_before(meeting, task, entry, finding, silent=bool(writes))
            elif finding.is_news:
                self._notifier.tell(task, entry, finding, silent=bool(writes), manual=run.manual)
        return finding.state, next(iter(doubts), None)

    def _keep_report(self, entry: int, report: str | None, messages: set[int]) -> None:
        with self._store.db.transaction():
            if self._activity.get(entry) is None or len(self._store.messages.by_ids(messages)) < len(messages):
                raise Interrupted("A message was erased meanwhile. The next tick starts again.")
            self._activity.attach(entry, messages, report)

    def _carry_out(self, situation: Situation, intents: list[Intent]) -> list[Approval]:
        task = situation.task
        if not intents:
            return []
        # If this run is cut off after a write, its repeat must not count later messages as sent with it.
        self._tasks.update(task.id, pinned_seq=situation.last_seq)
        replaces = task.schedule.timed or situation.plan.kind == "list"
        replaces &= situation.plan.kind in ("summary", "list", "reminder") and not situation.meeting
        writes: list[Approval] = []
        try:
            for intent in intents:
                cited = self._store.messages.by_ids(intent.messages).values()
                silent = all(message.history for message in cited) and not task.schedule.timed
                writes.append(self._gate.submit(task.id, intent, replaces=replaces, silent=silent))
        except Exception:
            if task.pinned_seq is None and all(write.about for write in writes):
                self._tasks.update(task.id, pinned_seq=None)
            raise
        return writes

    def _store_outcome(self, situation: Situation, entry: int, finding: Finding) -> None:
        """The result and the cursor are stored together. Call it in a transaction."""
        task, now = situation.task, self._context.now()
        current = self._tasks.get(task.id)
        if current is None or not current.enabled:
            raise Interrupted("It was switched off or removed meanwhile.")
        self._keep_report(entry, None, finding.messages | set(filter(None, finding.told.values())))
        self._tasks.tell(task.id, finding.told)
        self._tasks.update(task.id, last_run=now, waiting=finding.waiting, error=None, failures=0, retry=None)
        if not finding.unfinished:
            self._advance(situation, now)
        self._activity.finish(entry, finding.state, finding.result, finding.cited)
        if not finding.is_news:
            self._activity.collapse(entry, idle=situation.last_seq == task.cursor.seq and not finding.unfinished)

    def _advance(self, situation: Situation, now: datetime) -> None:
        task, horizon = situation.task, situation.where.until
        self._tasks.forget_judged(task.id)
        self._tasks.update(
            task.id,
            seq=situation.last_seq,
            horizon=horizon and max(horizon, task.cursor.horizon or horizon),
            pinned_seq=None,
            rounds=task.rounds + 1,
            counted_from=now,
        )

    def _end(self, entry: int, state: LogState, result: str) -> None:
        with self._store.db.transaction():
            self._activity.finish(entry, state, result)
            self._activity.collapse(entry, idle=False)


def _run_order(turn: Turn) -> tuple[bool, bool, float]:
    """Sort quick tasks that need no model first, and otherwise by how long they have waited."""
    task, plan = turn.task, plan_of(turn.task)
    slow = not task.system and ((plan.kind == "summary" and not turn.meeting) or needs_model(plan))
    return slow, bool(task.system), task.last_run.timestamp() if task.last_run else task.id


def _describe_outcome(write: Approval) -> str:
    if write.open:
        return f"{describe(write)}: waiting for your approval (card {write.id})."
    if write.status in SENT_OR_SENDING:
        return f"{describe(write)}: {write.note or 'done.'}"
    return f"{describe(write)}: not done, because card {write.id} was {write.status}."
