"""Offers tasks, approval cards and the activity log to front ends through `App.tasks`, and the tick to the engine.

Listing is cheap. `preview` may wait for a model, and `approve` for the network.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from subconscious.core.base.errors import UserError, existing
from subconscious.core.base.once import once
from subconscious.core.domain.approval import Approval
from subconscious.core.domain.job import Outcome, Run
from subconscious.core.domain.task import Example, LogEntry, Preview, Proposal, Task
from subconscious.core.runtime.context import Context
from subconscious.core.store.tasks.activity import ActivityStore
from subconscious.core.store.tasks.approvals import ApprovalStore
from subconscious.core.store.tasks.examples import ExampleStore
from subconscious.core.store.tasks.tasks import TaskStore

if TYPE_CHECKING:
    from subconscious.core.tasks.send.gate import Gate
    from subconscious.core.tasks.tick import Ticker

# Each is read again at every run.
MAX_EXAMPLES = 200
MAX_SENTENCE_CHARACTERS = 600


class Tasks:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._tasks = TaskStore(context.store.db)
        self._examples = ExampleStore(context.store.db)
        self._activity = ActivityStore(context.store.db)
        self._approvals = ApprovalStore(context.store.db)

    def run(self, run: Run) -> Outcome:
        """Run one tick, taking over from an earlier one whose `stop` is set."""
        return self._ticker.tick(run)

    def all(self) -> list[Task]:
        """Newest first, so the system tasks come last."""
        return [self._completed(task) for task in self._tasks.all()]

    def get(self, task_id: int) -> Task:
        task = self._tasks.get(task_id)
        return self._completed(existing(task, f"task {task_id}", "`subconscious task list` shows them."))

    def propose(
        self, text: str, schedule: str | None = None, allow: Sequence[str] = (), senders: Sequence[str] | None = None
    ) -> Proposal:
        """Explain how the text is understood, without a model. `schedule`, in words or cron, overrides the text's."""
        from subconscious.core.tasks.proposal import propose

        return propose(self._context, text, schedule, allow, senders)

    def preview(
        self,
        text: str,
        schedule: str | None = None,
        sources: Sequence[str] | None = None,
        allow: Sequence[str] = (),
        senders: Sequence[str] | None = None,
    ) -> Preview:
        """The task's real first result, with what it would send. Takes what `add` takes."""
        from subconscious.core.tasks.proposal import draft_task, preview

        return preview(self._context, draft_task(self._context, text, schedule, sources, allow, senders))

    def add(
        self,
        text: str,
        schedule: str | None = None,
        sources: Sequence[str] | None = None,
        allow: Sequence[str] = (),
        senders: Sequence[str] | None = None,
    ) -> Task:
        """`sources` are names, and None is all of them. `allow` holds the grants that the user confirmed.

        The grants cover only `senders`. By default, those are the known addresses of the senders that the text names.
        """
        from subconscious.core.tasks.proposal import draft_task

        return self.get(self._tasks.add(draft_task(self._context, text, schedule, sources, allow, senders)))

    def enable(self, task_id: int) -> Task:
        """Switch a task on. Like a new task, it reads only the recent messages from while it was off."""
        if not (task := self.get(task_id)).enabled:
            # An old grant's scope goes by `added_seq`, so it is stored before that moves.
            scope = {"plan": task.plan, "senders": task.senders}
            last_seq = self._context.store.messages.last_seq()
            self._tasks.update(task_id, enabled=True, retry=None, added_seq=last_seq, **scope)
        return self.get(task_id)

    def disable(self, task_id: int) -> Task:
        self._tasks.update(task_id, enabled=False, waiting=None)
        self._tasks.take_held(task_id)
        return self.get(task_id)

    def remove(self, task_id: int) -> Task:
        """Its grants go with it and its cards are withdrawn. Its log entries stay."""
        task = self.get(task_id)
        if task.system:
            raise UserError("A system task can't be removed.", f"`subconscious task disable {task_id}` turns it off.")
        self._tasks.delete(task_id)
        self._gate.tidy()
        return task

    def teach(self, task_id: int, message_id: int, wanted: bool, sentence: str = "") -> Example:
        """Tell a judged task "this too" or "not this" of a message. `sentence` picks the words that show why."""
        if not self.get(task_id).judged:
            raise UserError(f"Task {task_id} follows a rule, so it can't learn from examples.", "Reword it instead.")
        if len(sentence) > MAX_SENTENCE_CHARACTERS:
            raise UserError(f"An example's sentence has at most {MAX_SENTENCE_CHARACTERS} characters.", "Pick less.")
        with self._context.store.db.transaction():
            message = self._context.store.messages.get(message_id)
            message = existing(message, f"message {message_id}", "A task's result gives the number of each.")
            found = re.search(r"\s+".join(map(re.escape, sentence.split())), message.text)
            if not found:
                raise UserError(f"Message {message_id} doesn't hold that sentence.", "Copy its words, or leave it out.")
            if sum(each.message.id != message_id for each in self.examples(task_id)) >= MAX_EXAMPLES:
                raise UserError(f"A task has at most {MAX_EXAMPLES} examples.", "Forget one, or reword the task.")
            self._examples.save(task_id, message, wanted, found.span(), self._context.now())
            if not wanted:
                self._tasks.drop_held(task_id, message_id)
            return self.examples(task_id)[0]

    def unteach(self, task_id: int, message_id: int) -> Example:
        found = next((each for each in self.examples(task_id) if each.message.id == message_id), None)
        example = existing(found, f"example {message_id}", f"`subconscious task examples {task_id}` lists them.")
        self._examples.delete(task_id, example.message)
        return example

    def examples(self, task_id: int) -> list[Example]:
        """Newest first."""
        return self._examples.of_task(self.get(task_id).id)

    def log(self, limit: int = 50, offset: int = 0, task: int | None = None) -> list[LogEntry]:
        """Newest first. A limit of 0 is all."""
        return self._activity.find(task, limit, offset)

    def entry(self, entry_id: int) -> LogEntry:
        return existing(self._activity.get(entry_id), f"log entry {entry_id}", "`subconscious log` lists them.")

    def report(self, entry_id: int) -> str:
        """The situation report behind an entry, as plain text. Empty if the run ended before it was built."""
        return self._activity.report(self.entry(entry_id).id)

    def approvals(self, limit: int = 50, offset: int = 0, *, open_only: bool = False) -> list[Approval]:
        """Cards, newest first. `open_only` keeps those that wait for Go ahead or Skip."""
        self._gate.tidy()
        return self._approvals.cards(limit, offset, open_only)

    def approval(self, approval_id: int) -> Approval:
        self._gate.tidy()
        return self._gate.card(approval_id)

    def approve(self, approval_id: int, *, subject: str | None = None, text: str | None = None) -> Approval:
        """Go ahead, with the content as shown or as edited. It comes back `sent`, `failed` or `unknown`.

        Raises `UserError`, and sends nothing, if the card is no longer open.
        """
        return self._gate.approve(approval_id, subject, text)

    def skip(self, approval_id: int) -> Approval:
        return self._gate.skip(approval_id)

    def sent(self, limit: int = 50, offset: int = 0) -> list[Approval]:
        """List every write that was or may have been sent, by grant or by approval, newest first."""
        self._gate.tidy()
        return self._approvals.sent(limit, offset)

    def _completed(self, task: Task) -> Task:
        """Add what is worked out and not stored: the next run, the kind, and the scope of an old grant."""
        if not task.system:
            from subconscious.core.tasks.scope import plan_of, with_scope

            task = replace(with_scope(self._context, task), judged=plan_of(task).kind == "open")
        coming = task.schedule.next_run(task.counted_from, task.rounds, self._context.settings.zone)
        if task.schedule.before and task.enabled:
            from subconscious.core.tasks.meetings.upcoming import task_meetings

            told, zone = self._tasks.told(task.id), self._context.settings.zone
            meetings = task_meetings(self._context, task.schedule, task.source_ids, due=False)
            coming = next((each.notify.astimezone(zone) for each in meetings if each.key not in told), None)
        return replace(task, next_run=coming if task.enabled else None)

    @once
    def _gate(self) -> "Gate":
        from subconscious.core.tasks.send.gate import Gate

        return Gate(self._context)

    @once
    def _ticker(self) -> "Ticker":
        from subconscious.core.tasks.tick import Ticker

        return Ticker(self._context, self._gate)
