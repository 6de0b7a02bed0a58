"""Import and index, inference off. Targets: 3 times faster than commit c88a327, within 1.5 times the bare passes."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path
from subprocess import DEVNULL
from typing import Any
from unittest.mock import patch

import psutil

from subconscious.models.host import Host
from subconscious.models.reader import runtime
from tests.benchmarks.bench import Bench, Figures, Stopwatch
from tests.benchmarks.rows.commands import HERE, Checkout

MAILS = 5000


def measure(bench: Bench) -> Figures:
    """The mails come from many inboxes, and the user has the addresses of all their owners."""
    mails = list(islice(bench.inbox_mails(), bench.sized(MAILS)))
    folder = bench.scratch / "indexing-mails"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, (_, raw) in enumerate(mails):
        (folder / f"{number:05}.eml").write_bytes(raw)
    me = sorted({owner for owner, _ in mails})
    ours = _commands(bench, folder, me, HERE)
    figures: Figures = {"mails": len(mails), "ours": ours}
    if bench.earlier:
        figures["earlier"] = earlier = _commands(bench, folder, me, bench.earlier)
        figures["times faster than earlier"] = _ratios(earlier["both"], ours["both"])
    figures["bare passes"] = passes = _bare_passes(bench, folder, me)
    figures["times the bare passes"] = _ratios(ours["both"], passes)
    if shutil.which("notmuch"):
        figures["notmuch new"] = notmuch = _notmuch(bench, folder)
        figures["import, times notmuch"] = _ratios(ours["import"], notmuch)
    return figures


def _ratios(first: Figures, second: Figures) -> Figures:
    return {clock: round(first[clock] / max(second[clock], 0.1), 2) for clock in ("seconds", "processor seconds")}


def _commands(bench: Bench, folder: Path, me: list[str], source: Path) -> Figures:
    """Time whole commands. A first round with one mail caches the bytecode and the weights."""
    for mails in (min(folder.iterdir()), folder):
        checkout = Checkout(source, bench.fresh_home("indexing"), bench.scratch / "bytecode")
        checkout.run("config", "set", "inference", "false")
        checkout.run("config", "set", "me", ", ".join(me))
        both = Stopwatch()
        checkout.run("import", mails)
        imported, indexing = both.read(), Stopwatch()
        checkout.run("run", "index")
        figures = {"import": imported, "index": indexing.read(), "both": both.read()}
    with closing(sqlite3.connect(checkout.home.database)) as db:
        return figures | {"messages read": db.execute("SELECT count(seq) FROM messages").fetchone()[0]}


def _bare_passes(bench: Bench, folder: Path, me: list[str]) -> Figures:
    """Index the mail again with the reader in this process, and count only the time inside ONNX Runtime."""
    spent: Counter[str] = Counter()
    host, open_session = Host(lambda done, total: None), runtime.open_session

    def call(operation: str, arguments: dict[str, Any], *_: object) -> Any:
        return None if operation == "read_ahead" else getattr(host, operation)(**json.loads(json.dumps(arguments)))

    def timed_session(graph: Path, _: int, weights: Any) -> _TimedSession:
        return _TimedSession(*(open_session(graph, threads, weights) for threads in (1, _cores())), spent)

    with bench.app("passes", inference=False, me=me) as app, patch.object(runtime, "open_session", timed_session):
        app.sources.import_paths([folder])
        with patch.object(app.context.inference.worker, "_call", call):
            if problems := app.run(["index"])["index"].problems:
                raise SystemExit(problems[0])
    return {name: round(value, 1) for name, value in spent.items()}


class _TimedSession:
    """Runs each pass twice: on one thread for its processor time, and on every core for its time on the clock."""

    def __init__(self, alone: Any, shared: Any, spent: Counter[str]) -> None:
        self._alone, self._shared, self._spent = alone, shared, spent
        self.get_inputs = alone.get_inputs

    def run(self, names: None, inputs: dict[str, Any]) -> Any:
        used = time.thread_time()
        outputs = self._alone.run(names, inputs)
        used, started = time.thread_time() - used, time.perf_counter()
        self._shared.run(names, inputs)
        tokens = inputs["ids"].size if "ids" in inputs else 0
        self._spent.update({"seconds": time.perf_counter() - started, "processor seconds": used, "tokens": tokens})
        return outputs


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else psutil.cpu_count(logical=False)


def _notmuch(bench: Bench, folder: Path) -> Figures:
    index = bench.fresh_home("notmuch").folder
    index.mkdir()
    config = index / "config"
    config.write_text(f"[database]\npath={index}\nmail_root={folder}\n", encoding="utf-8")
    watch = Stopwatch()
    subprocess.run(["notmuch", f"--config={config}", "new"], check=True, stdout=DEVNULL)
    return watch.read()
