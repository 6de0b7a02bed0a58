"""Everyday reads and idle runs on a million concepts. Target for the lists: about 100 ms, a tenth of `--earlier`."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from subconscious.core.domain.search import Filter
from subconscious.core.index.upgrade import READER_VERSION
from subconscious.core.recall.agent_tools import AgentTools
from subconscious.core.recall.today import Today
from tests.benchmarks.bench import SEED, Bench, Figures
from tests.benchmarks.big_store import Writer, big_app
from tests.benchmarks.rows.commands import Checkout

ROUNDS = 2
ROWS = 200
# For commit c88a327, which can't open today's store. Its own benchmarks build one from the same seeded text.
EARLIER = """
import json, sys
from pathlib import Path
from subconscious.core.agents.tools import Tools
from subconscious.core.today import today
from tests.benchmarks.bench import Bench
from tests.benchmarks.big_store import big_app
from tests.benchmarks.lists import ROUNDS, _first_rows, _seconds

data, scratch, scale = sys.argv[1:]
with big_app(Bench(Path(data), Path(scratch), "smollm2-1.7b", float(scale))) as app:
    reads = {
        "Today": lambda: _first_rows(today(app)),
        "open items, as an agent gets them": Tools(app.context).open_items,
        "a briefing": Tools(app.context).briefing,
    }
    print(json.dumps({what: min(_seconds(read) for _ in range(ROUNDS)) for what, read in reads.items()}))
"""


def measure(bench: Bench) -> Figures:
    if bench.earlier and not (bench.earlier / "tests" / "benchmarks" / "lists.py").is_file():
        raise SystemExit(f"For this row, {bench.earlier} must be a whole checkout of commit c88a327, with its tests.")
    earlier, now = _earlier(bench, bench.earlier) if bench.earlier else {}, _now(bench)
    figures = {what: f"{seconds * 1000:,.0f} ms" for what, seconds in now.items()}
    for what, seconds in earlier.items():
        figures[what] += f", against {seconds * 1000:,.0f} ms earlier"
    return figures


def _earlier(bench: Bench, folder: Path) -> dict[str, float]:
    checkout = Checkout(folder, bench.fresh_home("lists-earlier"), bench.scratch / "bytecode")
    return json.loads(checkout.python(EARLIER, bench.data, bench.scratch / "earlier", bench.scale))


def _now(bench: Bench) -> dict[str, float]:
    name = Writer(bench.data, SEED).name(100)[0]
    with big_app(bench) as app:
        # A store that was kept from an earlier reader would have its last month read again.
        app.context.store.state.set("reader", READER_VERSION)
        memory, notes = app.memory, Filter(sources=[app.sources.named("notes").id])
        reads: dict[str, Callable[[], object]] = {
            "status": app.status,
            "concepts, first page": memory.concepts,
            "concepts, page 100": lambda: memory.concepts(offset=5000),
            "concepts of one kind": lambda: memory.concepts(Filter(kind="deadline")),
            "concepts of a small source": lambda: memory.concepts(notes),
            "messages of a small source": lambda: memory.messages(notes),
            "a person by name": lambda: memory.people(name),
            "Today": lambda: _first_rows(app.today()),
            "Today, with the length of each list": lambda: _lengths(app.today()),
            "the agenda, as an agent gets it": AgentTools(app.context).agenda,
            "open items, as an agent gets them": AgentTools(app.context).open_items,
            "a briefing": AgentTools(app.context).briefing,
            "an idle index run": lambda: app.run(["index"]),
            "an idle tick": lambda: app.run(["tick"]),
        }
        return {what: min(_seconds(read) for _ in range(ROUNDS)) for what, read in reads.items()}


def _first_rows(found: Today) -> object:
    return [list(listed[:ROWS]) for listed in (found.owed, found.waiting, found.older)]


def _lengths(found: Today) -> object:
    return [len(listed) for listed in (found.owed, found.waiting, found.older, found.stale)]


def _seconds(read: Callable[[], object]) -> float:
    started = time.process_time()
    read()
    return time.process_time() - started
