"""`loops` and `search` run without Typer, so they must mean the same either way, and stay light."""

import random
import subprocess
import sys

import pytest

from subconscious.core.app import App
from subconscious.core.cli import main
from subconscious.core.cli.light import shortcut
from subconscious.core.cli.light.invocation import Invocation

PARTS = (
    *(["budget"], ["budget"], ["the venue"], [""], ["--json"], ["--limit", "1"], ["--limit", "0"], ["--limit", "02"]),
    *(["--kind", "deadline"], ["--source", "work"], ["--source", "none"], ["--since", "7d"], ["--since", "--json"]),
    *(["--limit", "-1"], ["--limit", "²"], ["--limit=1"], ["--kind", "chore"], ["--limit"], ["-venue"], ["--"]),
)
STARTS = ([], [], ["--now", "2026-03-12T09:00"], ["--now", "soon"])
# Each costs some milliseconds, and none has a part in listing or finding.
HEAVY = (
    *("asyncio", "email", "filelock", "http", "importlib.metadata", "keyring", "llama_cpp", "numpy", "onnxruntime"),
    *("psutil", "pydantic", "PySide6", "rich", "socket", "subprocess", "tomlkit", "typer"),
    *(f"subconscious.core.{name}" for name in ("agenda", "index", "inference", "rumination", "scheduler", "tasks")),
    *("subconscious.core.domain.event", "subconscious.core.domain.insight", "subconscious.core.runtime.notices"),
    *(
        "sentencex",
        "subconscious.core.domain.job",
        "subconscious.models.worker",
    ),
)


@pytest.fixture(autouse=True)
def items(world):
    world.receive("Could you send the budget by Friday?")
    world.receive("Can you book the venue? The budget allows it.")
    world.index()


def test_a_line_that_it_takes_gives_what_typer_gives(app, worker, capsys):
    def outcome(run, line):
        invocation = Invocation(lambda home, clock: App(home, clock if clock.frozen else app.context.clock, worker))
        return run(line, invocation), *capsys.readouterr()

    chance, statuses = random.Random(1), []
    for _ in range(120):
        words = [word for part in chance.choices(PARTS, k=chance.randrange(4)) for word in part]
        line = [*chance.choice(STARTS), *chance.choice([["loops"], ["search"], ["search", "budget"]]), *words]
        quick = outcome(shortcut.run, line)
        assert quick == ((None, "", "") if quick[0] is None else outcome(main.run, line)), line
        statuses.append(quick[0])
    assert min(map(statuses.count, (None, 0, 1))) >= 10


@pytest.mark.parametrize("line", [["loops"], ["loops", "--json"], ["search", "budget", "--limit", "5"]])
def test_the_whole_process_imports_nothing_heavy(app, line):
    script = """import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from subconscious.core.cli.entry import main
main()"""
    command = [sys.executable, "-c", script, "--now", app.now().isoformat(), *line]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "budget" in done.stdout and "apsw" in done.stderr
    assert [name for name in done.stderr.split() if f"{name}.".startswith(tuple(f"{each}." for each in HEAVY))] == []
