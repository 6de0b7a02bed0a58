"""A working day of 300 messages with five tasks: the model's minutes, and the notifications."""

import sys
from collections import Counter
from datetime import UTC, datetime, timedelta

from subconscious.core.app import App
from subconscious.core.domain.job import JobName
from subconscious.core.domain.task import LogEntry, Task
from subconscious.core.store.tasks.tasks import judged_key
from subconscious.core.tasks.evaluate.finding import UNSURE_REMARK
from subconscious.core.tasks.evaluate.situation import Situation
from subconscious.core.tasks.scope import plan_of
from tests.benchmarks.bench import Bench, Figures, Stopwatch, write_mails

MAILS = 300
# A Tuesday.
MIDNIGHT = datetime(2026, 3, 10, tzinfo=UTC)
OFFICE_HOURS = (8, 18)
STEP = timedelta(minutes=5)
TASKS = (
    "Check urgent emails",
    "Tell me when anyone mentions the contract",
    "Tell me if someone cancels or moves a meeting",
    "Remind me of what is due today, every morning at 9",
    "Summarize my mail every day at 5pm",
)


def measure(bench: Bench) -> Figures:
    """All 24 hours at the default settings, with the real models and a simulated clock."""
    start, end = (MIDNIGHT + timedelta(hours=hour) for hour in OFFICE_HOURS)
    folder = write_mails(bench.scratch / "day-mails", bench.mails()[: bench.sized(MAILS)], start, end)
    total: Counter[str] = Counter()
    seconds: Counter[str] = Counter()
    shown: Counter[str] = Counter()
    with bench.app("working_day", MIDNIGHT, inference=bool(bench.model)) as app:
        tasks = [app.tasks.add(text) for text in TASKS]
        # Jobs leave each mail alone until the clock reaches its date.
        app.sources.import_paths([folder])
        while (now := app.context.now()).date() == MIDNIGHT.date():
            for job in app.engine.due():
                before = app.context.store.state.usage().seconds
                total.update(_run(app, job))
                seconds[job] += app.context.store.state.usage().seconds - before
            shown.update(each.title if each.asked else f"{each.kind}, unasked" for each in app.notices.take_due())
            if not now.minute and start <= now <= end:
                print(f"{now:%H:%M}: {seconds.total() / 60:.1f} model-minutes", file=sys.stderr, flush=True)
            app.context.clock.frozen = now + STEP
        status = app.status()
        return {
            "model-minutes": round(status.usage.seconds / 60, 1),
            "by job": {job: round(spent / 60, 1) for job, spent in seconds.items()},
            "calls": status.usage.calls,
            "tokens read": status.usage.prompt_tokens,
            "tokens written": status.usage.generated_tokens,
            "all work": {name: round(value) for name, value in total.items()},
            "mails left unread": status.unread + sum(_unread(app, task) for task in tasks),
            "left unphrased": status.unphrased,
            "notifications": dict(shown),
            "tasks": {task.title: _results(app.tasks.log(limit=0, task=task.id)) for task in tasks},
        }


def _unread(app: App, task: Task) -> int:
    """The messages that still wait for a judged task."""
    task = app.tasks.get(task.id)
    situation = Situation(app.context, task, plan_of(task), app.context.store.messages.last_seq())
    return sum(judged_key(each) not in situation.told for each in situation.new) if task.judged else 0


def _results(entries: list[LogEntry]) -> Figures:
    results = "\n".join(entry.result for entry in entries)
    return {
        "entries": Counter(entry.state for entry in entries),
        "messages cited": sum(len(entry.messages) for entry in entries),
        "of them unsure": results.count(UNSURE_REMARK),
    }


def _run(app: App, job: JobName) -> Figures:
    watch = Stopwatch()
    outcome = app.engine.run_each([job], manual=False)[job]
    return watch.read() | {"problems": len(outcome.problems)}
