"""The tray app, the command line, the MCP server and the hook work on one home at once, as real processes."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import count as numbers
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.support.trials.office import PATIENCE_SECONDS, assert_sound, furnished, holders, until

COMPLAINTS = ("database is locked", "Another program is holding", "unforeseen", "Traceback", "is damaged")
ROOT = Path(__file__).parents[2]
PROGRAM = shutil.which("subconscious", path=Path(sys.executable).parent)
# With a fake worker: the real one runs at low priority, and would starve on a busy machine.
TRAY = """
from subconscious.desktop.main import main
from subconscious.models import worker
from tests.support.fakes import FakeWorker
worker.Worker = lambda *idle_seconds: FakeWorker()
main()
"""


def command(*arguments, stdin=None):
    line = [PROGRAM, *map(str, arguments)]
    ended = subprocess.run(line, input=stdin, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False)
    assert ended.returncode == 0, (arguments, ended.stderr)
    return ended.stdout + ended.stderr


@pytest.fixture
def office(home, tmp_path, monkeypatch):
    # The processes have neither the tests' keyring nor a desktop of their own.
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path / 'no-bus'}")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with furnished(home, tmp_path, monkeypatch, now=None) as office:
        office.talk(12)
        with office.open() as app:
            app.sources.set("chat", "share", True)
            office.forwarding(app, granted=True)
            app.run()
        yield office


@pytest.fixture
def tray(office, tmp_path):
    with (tmp_path / "tray.out").open("w") as output, office.open() as app:
        process = subprocess.Popen([sys.executable, "-c", TRAY, "--hidden"], cwd=ROOT, stdout=output, stderr=output)
        try:
            until(app.engine.is_running)
            app.close()
            yield process
        finally:
            process.terminate()
            process.wait(PATIENCE_SECONDS)


def agent(answers, going):
    """One MCP server, asked again and again for as long as `going` says."""

    async def session():
        server = StdioServerParameters(command=PROGRAM, args=["mcp"], env=dict(os.environ))
        async with Client(server) as client:
            for number in numbers():
                calls = {
                    "search": {"query": "budget"},
                    "briefing": {},
                    "remember": {"text": f"Crate {number} is blue."},
                }
                for tool, arguments in calls.items():
                    answers.append((await client.call_tool(tool, arguments)).content[0].text)
                if not going():
                    return
                await asyncio.sleep(0.2)

    asyncio.run(session())


def test_all_four_at_once_through_backups_and_erasures(office, tray, tmp_path, full, count):
    said, done = defaultdict(list), threading.Event()

    def repeat(who, step):
        for number in numbers():
            said[who].append(step(number))
            if done.wait(0.2 if full else 3):
                return

    def hook(number):
        event = {
            "hook_event_name": "UserPromptSubmit",
            "session_id": number,
            "prompt": "What about the budget for site 7?",
        }
        return command("hook", stdin=json.dumps(event))

    def correct(number):
        return command("concepts", ("done", "reopen")[number % 2], item) if number % 3 else command("search", "site")

    with office.open() as app:
        item = next(each.id for each in app.memory.concepts() if each.kind == "action_item")
    rounds, notes = 3 if full else 1, tmp_path / "notes"
    notes.mkdir()
    for number in range(100 if full else 5):
        (notes / f"{number}.md").write_text(f"Zanzibar plan {number} has many parts.")
    with ThreadPoolExecutor() as pool:
        others = [
            pool.submit(agent, said["MCP calls"], lambda: not done.is_set()),
            pool.submit(repeat, "hook runs", hook),
            pool.submit(repeat, "commands", correct),
        ]
        try:
            until(lambda: said["MCP calls"] or others[0].done())
            for turn in range(rounds):
                office.invoices(1)
                said["commands"] += [command("import", notes, "--name", "notes"), command("run")]
                copying = pool.submit(command, "backup", tmp_path / f"{turn}.db")
                said["erasures and backups"] += [command("source", "remove", "notes", "--erase"), copying.result()]
        finally:
            done.set()
        for other in others:
            other.result()
    assert tray.poll() is None
    written = [office.home.log.read_text(), (tmp_path / "tray.out").read_text()]
    complaints = [text for text in sum(said.values(), written) if any(words in text for words in COMPLAINTS)]
    for who, texts in said.items():
        count(f"at once: {who} beside the tray app", len(texts))
    count("at once: complaints of a locked database", len(complaints))
    assert not complaints
    assert any("budget" in text for text in said["MCP calls"])
    assert (list(office.arrivals().values()), holders(office.home, "Zanzibar")) == ([1] * rounds, [])
    assert_sound(office.home)


def test_the_tray_app_and_an_mcp_server_live_through_a_restore(office, tray, full, count):
    if not full:
        pytest.skip("only with --full")
    answers, done = [], threading.Event()
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(agent, answers, lambda: not done.is_set())
        try:
            until(lambda: answers or asking.done())
            office.invoices(1)
            command("run")
            os.truncate(office.home.database, 0)
            until((office.home.backups / "damaged-1.db").exists)
            after = len(answers)
            until(lambda: len(answers) > after + 12)
            command("run")
        finally:
            done.set()
        asking.result()
    assert tray.poll() is None
    assert "budget" in answers[-3] and not any(words in str(answers[-3:]) for words in COMPLAINTS)
    assert "restored from the backup" in command("status")
    assert list(office.arrivals().values()) == [1]
    count("at once: restores under the tray app and an MCP server")
