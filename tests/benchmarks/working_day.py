"""A working day of 300 messages with five tasks: the model's minutes, and the notifications."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from subconscious.core.app import App
from subconscious.core.jobs import JobName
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
    with bench.app("working_day", MIDNIGHT) as app:
        for text in TASKS:
            app.tasks.add(text)
        # Jobs leave each mail alone until the clock reaches its date.
        app.sources.import_paths([folder])
        while (now := app.context.now()).date() == MIDNIGHT.date():
            for job in app.engine.due():
                before = app.context.store.state.usage().seconds
                total.update(_run(app, job))
                seconds[job] += app.context.store.state.usage().seconds - before
            shown.update(f"{each.kind}, {'asked for' if each.asked else 'unasked'}" for each in app.notices.take_due())
            app.context.clock.frozen = now + STEP
        status = app.status()
        return {
            "model-minutes": round(status.usage.seconds / 60, 1),
            "by job": {job: round(spent / 60, 1) for job, spent in seconds.items()},
            "calls": status.usage.calls,
            "tokens read": status.usage.prompt_tokens,
            "tokens written": status.usage.generated_tokens,
            "all work": {name: round(value) for name, value in total.items()},
            "left unphrased": status.unphrased,
            "notifications": dict(shown),
            "task results": dict(Counter(entry.state for entry in app.tasks.log(limit=0))),
        }


def _run(app: App, job: JobName) -> Figures:
    watch = Stopwatch()
    outcome = app.engine.run_scheduled([job])[job]
    return watch.read() | {"problems": len(outcome.problems)}
