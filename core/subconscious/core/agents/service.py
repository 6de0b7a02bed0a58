"""Connecting agent clients and choosing what they see, as front ends use it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from subconscious.core.agents.client_file import ClientFile, FileChange, apply
from subconscious.core.agents.clients import CLIENTS, Client, client_named
from subconscious.core.agents.journal import Journal
from subconscious.core.agents.launch import find_launch
from subconscious.core.context import Context
from subconscious.core.errors import UserError
from subconscious.core.records import Source
from subconscious.core.source_manager import SourceManager
from subconscious.core.store.agents import LogEntry

# Shown before anything is connected or shared.
CLOUD_WARNING = (
    "A cloud agent will see what it is given: quotations from the sources you share leave this machine for "
    "its provider, and stay in its transcripts. Every connected agent sees the same sources, and no others."
)

# `outdated`: partly connected, or to another installation or home; connecting again mends it.
State = Literal["connected", "outdated", "not_connected", "error"]


@dataclass(frozen=True)
class ClientStatus:
    name: str
    title: str
    # What it gets, in a sentence.
    gets: str
    # Its settings folder exists. One that is not installed can still be connected.
    installed: bool
    state: State
    error: str | None

    def json(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Plan:
    client: str
    title: str
    undo: bool
    # Empty when there is nothing to change. Each has a `path` and a `diff`.
    changes: list[FileChange]
    # What the user has to do in the client afterwards.
    next_step: str

    @property
    def text(self) -> str:
        return "\n\n".join(f"{change.path}\n{change.diff}" for change in self.changes)

    def json(self) -> dict[str, Any]:
        return vars(self) | {"changes": [change.json() for change in self.changes]}


class Agents:
    """`client` is a `ClientStatus.name`. A settings file that can't be changed safely raises `UserError`."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._sources = SourceManager(context)

    def clients(self) -> list[ClientStatus]:
        return [self._status(client) for client in CLIENTS]

    def plan(self, client: str, undo: bool = False) -> Plan:
        """What `connect` or `undo` would change. Changes nothing."""
        known = client_named(client)
        return self._plan(known, _files(known), undo)

    def connect(self, client: str, share: Collection[str] = ()) -> Plan:
        """Also shares the sources named in `share`; those already shared stay so. Returns what was changed."""
        known, state = client_named(client), self._context.store.state
        names = [self._sources.named(name).name for name in share]
        files = _files(known)
        plan = self._plan(known, files, undo=False)
        for file in files:
            if not file.holds_ours:
                state.set(_found_key(file), file.existing())
        apply(plan.changes)
        for name in names:
            self.set_shared(name, True)
        return plan

    def undo(self, client: str) -> Plan:
        """Takes our entries out. The sources' switches stay, since other clients use them."""
        plan = self.plan(client, undo=True)
        apply(plan.changes)
        return plan

    def sources(self) -> list[Source]:
        """Those that can be shared; `share` says whether they are."""
        return self._sources.all()

    def set_shared(self, source: str, shared: bool) -> None:
        self._sources.set(source, "share", shared)

    def log(self, limit: int = 50) -> list[LogEntry]:
        """What the hook injected and what agents changed, newest first."""
        return Journal(self._context).entries(limit)

    def _plan(self, client: Client, files: list[ClientFile], undo: bool) -> Plan:
        if undo:
            changes = [file.removing(self._context.store.state.get(_found_key(file), [])) for file in files]
        else:
            launch = find_launch(self._context.home)
            changes = [file.adding(launch) for file in files]
        next_step = f"Start {client.title} again." if undo else client.next_step
        return Plan(client.name, client.title, undo, [change for change in changes if change], next_step)

    def _status(self, client: Client) -> ClientStatus:
        state: State = "not_connected"
        problem = None
        try:
            files = _files(client)
            if any(file.holds_ours for file in files):
                state = "outdated" if self._plan(client, files, undo=False).changes else "connected"
        except UserError as error:
            state, problem = "error", str(error)
        return ClientStatus(client.name, client.title, client.gets, client.folder().is_dir(), state, problem)


def _files(client: Client) -> list[ClientFile]:
    return [ClientFile(path, entries) for path, entries in client.entries(client.folder()).items()]


def _found_key(file: ClientFile) -> str:
    return f"before_connect:{file.path}"
