"""Drives an app in tests: puts messages into its sources, moves its clock and runs its commands."""

import io
import itertools
import json
from dataclasses import dataclass
from datetime import timedelta

from subconscious.core.app import App
from subconscious.core.cli.light.invocation import Invocation
from subconscious.core.domain.message import Item, Party
from subconscious.core.domain.search import Filter
from subconscious.core.index.intake import Intake
from subconscious.core.sources.protocol import Batch

ALEX = Party("Alex Kim", "alex@example.org")
DANA = Party("Dana Reyes", "dana@example.com")
OMAR = Party("Omar Haddad", "omar@example.net")


class World:
    def __init__(self, app):
        self.app = app
        self._numbers = itertools.count(1)

    def advance(self, **span):
        self.app.context.clock.frozen += timedelta(**span)

    def source(self, name, kind="import", **values):
        """The source of that name, made if need be. Nothing collects from an `import`."""
        sources, now = self.app.context.store.sources, self.app.context.now()
        if sources.named(name) is None:
            values = {"kind": kind, "options": {}, "added": now, "since": now, "last_success": now} | values
        return sources.save(name, **values) if values else sources.named(name)

    def receive(self, body, source="work", **fields):
        """Stores an item, by default a mail from Dana to Alex, written now. Returns the message."""
        defaults = {
            "source_type": "mail",
            "remote_id": f"<{next(self._numbers)}@example.com>",
            "sender": DANA,
            "recipients": (ALEX,),
            "timestamp": self.app.context.now(),
        }
        item = Item(body=body, **defaults | fields)
        Intake(self.app.context, self.source(source)).store(Batch(items=[item]))
        return next((each for each in self.app.memory.messages(limit=0) if each.remote_id == item.remote_id), None)

    def send(self, body, to=DANA, **fields):
        return self.receive(body, sender=ALEX, recipients=(to,), **fields)

    def note(self, body, source="notes", **fields):
        return self.receive(body, source, source_type="note", sender=Party("me"), recipients=(), from_me=True, **fields)

    def index(self):
        outcome = self.app.run(["index"])["index"]
        assert not outcome.problems
        return outcome

    def items(self, **where):
        """Concepts other than people, oldest first."""
        return [each for each in reversed(self.app.memory.concepts(Filter(**where), 0)) if each.kind != "person"]


@dataclass
class Result:
    code: int
    out: str
    err: str


class Command:
    """Runs `subconscious` in this process, on the test's home, clock and fake models."""

    def __init__(self, app, worker, capsys, monkeypatch):
        self._open = lambda home, clock: App(home, clock if clock.frozen else app.context.clock, worker)
        self._capsys = capsys
        self._monkeypatch = monkeypatch

    def __call__(self, *arguments, stdin=""):
        from subconscious.core.cli.main import run

        self._monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        self._capsys.readouterr()
        code = run([str(argument) for argument in arguments], Invocation(self._open))
        return Result(code, *self._capsys.readouterr())

    def json(self, *arguments, stdin=""):
        result = self(*arguments, "--json", stdin=stdin)
        assert result.code == 0, result.err
        return json.loads(result.out)
