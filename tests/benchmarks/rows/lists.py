"""Everyday reads and idle runs on a million concepts. The target for the lists is about 100 ms."""

import time
from collections.abc import Callable

from subconscious.core.domain.search import Filter
from subconscious.core.index.upgrade import READER_VERSION
from subconscious.core.recall.agent_tools import AgentTools
from subconscious.core.recall.today import Today
from tests.benchmarks.bench import SEED, Bench, Figures
from tests.benchmarks.big_store import Writer, big_app

ROUNDS = 2
ROWS = 200


def measure(bench: Bench) -> Figures:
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
        return {what: f"{min(_seconds(read) for _ in range(ROUNDS)) * 1000:,.0f} ms" for what, read in reads.items()}


def _first_rows(found: Today) -> object:
    return [list(listed[:ROWS]) for listed in (found.owed, found.waiting, found.older)]


def _lengths(found: Today) -> object:
    return [len(listed) for listed in (found.owed, found.waiting, found.older, found.stale)]


def _seconds(read: Callable[[], object]) -> float:
    started = time.process_time()
    read()
    return time.process_time() - started
