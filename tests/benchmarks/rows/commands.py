"""`loops`, `search` and `hook` as whole processes, beside `--earlier`. Target: twice as fast; the hook no slower."""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median

from subconscious.core.base.home import Home
from tests.benchmarks.bench import USER, Bench, Figures, caching_bytecode, environment, processor_seconds, write_mails

MAILS = 200
ROUNDS = 30
HERE = Path(__file__).parents[3]
TOPICS = (
    "California price caps",
    "the FERC order",
    "the conference call",
    "gas pipeline capacity",
    "the draft contract",
)
# The arguments and the hook's prompt, in which the topics take turns. Only a question goes to the re-ranker.
COMMANDS = {
    "loops": (["loops"], ""),
    "search, words": (["search", "{words}"], ""),
    "search, a question": (["search", "what did we decide about {topic}?"], ""),
    "hook, a prompt about the mail": (["hook"], "What do we know about {topic}?"),
    "hook, a prompt about code": (["hook"], "Why does this test fail?"),
}


@dataclass(frozen=True)
class Checkout:
    """A copy of the source with a home of its own, run in this environment with its bytecode cached."""

    folder: Path
    home: Home
    bytecode: Path

    def run(self, *arguments: object, given: str = "") -> None:
        self.python("from subconscious.core.cli.entry import main; main()", *arguments, given=given)

    def python(self, script: str, *arguments: object, given: str = "") -> bytes:
        """What the script prints."""
        path = os.pathsep.join(str(self.folder.resolve() / part) for part in ("core", "models", "."))
        variables = environment(self.home) | caching_bytecode(self.bytecode) | {"PYTHONPATH": path}
        line = [sys.executable, "-P", "-c", script, *map(str, arguments)]
        return subprocess.check_output(line, input=given.encode(), env=variables)

    def fill(self, mails: Path) -> None:
        self.run("config", "set", "inference", "false")
        self.run("config", "set", "me", ", ".join(USER))
        self.run("import", mails, "--name", "mail")
        self.run("source", "set", "mail", "share", "true")
        self.run("run", "index")

    def time(self, arguments: list[str], prompt: str) -> tuple[float, float]:
        """Seconds on the clock and of the processor. Each prompt starts a conversation, so nothing was told before."""
        event = {"hook_event_name": "UserPromptSubmit", "session_id": str(time.time_ns()), "prompt": prompt}
        used, started = processor_seconds(), time.perf_counter()
        self.run(*arguments, given=json.dumps(event))
        return time.perf_counter() - started, processor_seconds() - used


def measure(bench: Bench) -> Figures:
    """The checkouts take turns, so that a change in the machine's load meets both."""
    now = datetime.now(UTC)
    mails = write_mails(bench.scratch / "mails", bench.mails()[: bench.sized(MAILS)], now - timedelta(days=10), now)
    folders = {"now": HERE} | ({"earlier": bench.earlier} if bench.earlier else {})
    checkouts = {
        name: Checkout(folder, bench.fresh_home(f"commands-{name}"), bench.scratch / "bytecode")
        for name, folder in folders.items()
    }
    for checkout in checkouts.values():
        checkout.fill(mails)
    return {title: _compare(checkouts, *command, bench.sized(ROUNDS)) for title, command in COMMANDS.items()}


def _compare(checkouts: dict[str, Checkout], arguments: list[str], prompt: str, rounds: int) -> Figures:
    times = defaultdict(list)
    for topic in islice(cycle(TOPICS), 1 + rounds):
        *line, given = (each.format(topic=topic, words=topic.removeprefix("the ")) for each in (*arguments, prompt))
        for name, checkout in checkouts.items():
            times[name].append(checkout.time(line, given))
    # The first round writes the bytecode. Processor time is counted in ticks, so its mean is truer than its median.
    clock = {name: median(each[0] for each in taken[1:]) for name, taken in times.items()}
    used = {name: mean(each[1] for each in taken[1:]) for name, taken in times.items()}
    figures: Figures = {name: f"{used[name] * 1000:.0f} ms of processor, {clock[name] * 1000:.0f} ms" for name in times}
    return figures | ({"times as fast": round(used["earlier"] / used["now"], 2)} if "earlier" in used else {})
