"""Notifies the user of task results for `tick`: the first at once, and later ones in batches."""

from collections.abc import Sequence
from datetime import timedelta

from subconscious.core.domain.task import Task
from subconscious.core.runtime.context import Context
from subconscious.core.store.tasks.tasks import Held, Pause, TaskStore
from subconscious.core.tasks.evaluate.finding import Finding, Line
from subconscious.core.tasks.meetings.upcoming import Meeting
from subconscious.core.tasks.parse.plan import read_plan
from subconscious.core.text.words import counted, one_line

NOTICE_LINES = 3
MAX_TITLE_CHARACTERS = 80
# Each notification starts a pause twice as long as the last one, from the first length to the longest.
PAUSES = (timedelta(minutes=30), timedelta(hours=4))
URGENT_PAUSES = (timedelta(minutes=15), timedelta(hours=1))
# After this long without a notification beyond a pause, the next pause is short again.
CALM = timedelta(hours=2)


class Notifier:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._tasks = TaskStore(context.store.db)

    def tell(self, task: Task, entry: int, finding: Finding, *, silent: bool, manual: bool) -> None:
        """Call it in the transaction that stores the result. A `silent` one goes to the window only.

        Imported history never interrupts the user, except as a count in a scheduled run.
        """
        news = [line for line in finding.lines if not (line.message.history or line.unsure or line.known)]
        silent = silent or (bool(finding.lines) and all(line.unsure for line in finding.lines))
        if task.schedule.timed or silent or not news:
            self._post(task, entry, finding, news, silent=silent or not task.schedule.timed)
        elif self._tasks.held(task.id) or (not manual and self._is_pausing(task)):
            self._post(task, entry, finding, news, silent=True)
            self._tasks.hold(task.id, [_held(entry, line) for line in news])
            if manual or not self._is_pausing(task):
                self._release(task)
        else:
            self._post(task, entry, finding, news, silent=False)
            self._pause(task)

    def tell_before(self, meeting: Meeting, task: Task, entry: int, finding: Finding, *, silent: bool) -> None:
        """What is open matters now however old it is, and nothing may wait for a later batch."""
        lines = [line for line in finding.lines if not line.unsure]
        self._post(task, entry, finding, lines, silent=silent, meeting=meeting)

    def release(self, tasks: Sequence[Task], *, manual: bool) -> None:
        """Notify the user of the held results of each task whose pause is over."""
        quiet = self._context.settings.is_quiet(self._context.now().time())
        for task in tasks:
            if not self._tasks.held(task.id):
                continue
            # The app delayed these results, so it must not release them during quiet hours.
            if manual or not (self._is_pausing(task) or (quiet and not _is_urgent(task))):
                with self._context.store.db.transaction():
                    self._release(task)

    def _release(self, task: Task) -> None:
        held = self._tasks.take_held(task.id)
        messages = self._context.store.messages.by_ids({each.message for each in held})
        quotes = dict.fromkeys((each.message, messages[each.message].text[each.start : each.end]) for each in held)
        lines = [Line(messages[message], quote) for message, quote in quotes]
        if lines:
            heading = f"{counted(len(lines), 'more result')} since the last notification:"
            finding = Finding(headline=heading, lines=lines, shown=NOTICE_LINES)
            self._post(task, held[0].entry, finding, lines, silent=False, key="gathered")
            self._pause(task)

    def _post(
        self,
        task: Task,
        entry: int,
        finding: Finding,
        news: Sequence[Line],
        *,
        silent: bool,
        key: str = "result",
        meeting: Meeting | None = None,
    ) -> None:
        lines = [line for line in news[:NOTICE_LINES] if line.message.id in finding.cited]
        heading = (finding.answer or finding.headline) if lines else finding.headline.rstrip(":")
        self._context.notices.post(
            f"{key}:{entry}",
            "task",
            one_line(task.title, MAX_TITLE_CHARACTERS),
            "\n".join([heading, *(line.shown() for line in lines)]),
            target=entry,
            asked=True,
            silent=silent,
            messages=finding.messages,
            event=meeting.event.id if meeting and lines else None,
            between=(meeting.notify, meeting.start) if meeting else None,
        )

    def _is_pausing(self, task: Task) -> bool:
        pause = self._tasks.pause(task.id)
        return pause is not None and timedelta() <= self._context.now() - pause.began < pause.length

    def _pause(self, task: Task) -> None:
        now, last = self._context.now(), self._tasks.pause(task.id)
        first, longest = URGENT_PAUSES if _is_urgent(task) else PAUSES
        busy = last is not None and abs(now - last.began) < last.length + CALM
        self._tasks.set_pause(task.id, Pause(now, min(2 * last.length, longest) if last and busy else first))


def _is_urgent(task: Task) -> bool:
    return read_plan(task.title, False).urgent


def _held(entry: int, line: Line) -> Held:
    start = max(line.message.text.find(line.quote), 0)
    return Held(entry, line.message.id, start, start + len(line.quote))
