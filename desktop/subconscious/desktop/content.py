"""Defines the plain data that `details` builds on any thread and that pages and widgets display."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from subconscious.core.app import App
from subconscious.core.domain.concept import Concept, Person
from subconscious.core.domain.source import Source
from subconscious.desktop.download import Download
from subconscious.desktop.history import Correction
from subconscious.desktop.session import Session
from subconscious.desktop.theme import Tone

Work = Callable[[App], object]
Marks = tuple[tuple[int, int], ...]
RefKind = Literal[
    "concept", "message", "person", "approval", "thread", "candidate", "task", "entry", "source", "notice", "job",
    "event", "agenda", "selection", "stale",
]  # fmt: skip


@dataclass(frozen=True)
class Ref:
    kind: RefKind
    id: int = 0
    # People, sources, jobs and events are identified by name instead of id.
    name: str = ""
    # The words to highlight in a message.
    quote: str = ""
    # Of a selection, the rows that have been loaded. Its `id` counts all of them.
    parts: tuple["Ref", ...] = ()


class Excerpt(NamedTuple):
    """Words that the user selected in a message."""

    message_id: int
    text: str


@dataclass(frozen=True)
class Row:
    """One row of a list. A row with no `ref` is a heading."""

    title: str
    ref: Ref | None = None
    icon: str = ""
    # The second line starts with `note`, in the row's tone, and ends with `side`.
    note: str = ""
    tone: Tone = "muted"
    detail: str = ""
    side: str = ""
    faint: bool = False
    struck: bool = False
    title_marks: Marks = ()
    detail_marks: Marks = ()
    # A row with hours takes one line, which starts with them.
    hours: str = ""


class Navigator(Protocol):
    """The main window's interface for pages and actions, which can't import it without a cycle."""

    # The session that the pages show. It is the sample's while `showing_sample` is true.
    session: Session
    own_session: Session
    showing_sample: bool
    download: Download

    def turn_to(self, title: str) -> object: ...
    def search_person(self, person: Person) -> None: ...
    def show_problem(self) -> None: ...
    def show_sample(self) -> None: ...
    def open_link(self, link: str) -> None: ...

    def show_toast(self, text: str, lasting: bool = False) -> None: ...
    def confirm(self, question: str, detail: str, choices: Mapping[str, Callable[[], object]]) -> None: ...
    def perform(self, work: Work, said: str = "") -> None: ...
    def correct(self, work: Correction) -> None: ...
    def perform_slowly(self, work: Work, doing: str, said: str) -> None: ...

    def excerpt(self) -> Excerpt | None: ...
    def edit(self, items: Sequence[Concept]) -> None: ...
    def snooze(self, items: Sequence[Concept]) -> None: ...
    def merge(self, items: Sequence[Concept]) -> None: ...
    def reply(self, item: Concept) -> None: ...
    def add_item(self) -> None: ...
    def review(self, approval_id: int) -> None: ...
    def check_health(self) -> None: ...
    def add_task(self) -> None: ...
    def add_source(self) -> None: ...
    def reconnect_source(self, source: Source) -> None: ...
    def edit_source(self, source: Source) -> None: ...
    def import_paths(self, paths: Sequence[Path]) -> None: ...


@dataclass(frozen=True)
class Action:
    """Something that the user can do. One with a key is made from a `Command`."""

    label: str
    run: Callable[[Navigator], object] = field(compare=False)
    key: str = ""
    # It is in the menus, but has no button.
    tucked: bool = False
    # A longer label, for menus, the tool tip and screen readers.
    in_full: str = ""
    # If there are any, it opens a menu of them instead of running.
    choices: tuple["Action", ...] = ()


@dataclass(frozen=True)
class Empty:
    """The placeholder for a list with no rows. It tells the user what to do next."""

    title: str
    advice: str = ""
    action: Action | None = None


@dataclass(frozen=True)
class Listing:
    """`rows` is the whole list, or its first page if `page` can fetch the one at any offset."""

    rows: Sequence[Row]
    empty: Empty
    summary: str = ""
    total: int = 0
    page: Callable[[int], Sequence[Row]] | None = None
    # The place of the row that is selected at first.
    start: int = 0
    # The lengths of the page's lists, by name, where it has several.
    counts: Mapping[str, int] = field(default_factory=dict)
    # It is meant to be seen whole, so its rows move closer together in a low window.
    snug: bool = False


@dataclass(frozen=True)
class Block:
    """A paragraph. `caption` is the label of a fact, or the origin of a quote."""

    style: Literal["title", "heading", "text", "fact", "quote"]
    text: str
    caption: str = ""
    tone: Tone = "plain"
    marks: Marks = ()
    link: Ref | None = None
    # A link that follows the text, such as "[1]".
    citation: tuple[str, Ref] | None = None
    # The message that a quote is from, so that words selected in it can be tracked.
    message_id: int = 0


@dataclass(frozen=True)
class Detail:
    blocks: Sequence[Block]
    actions: Sequence[Action] = ()


def facts(*pairs: tuple[str, str | None]) -> list[Block]:
    return [Block("fact", value, name) for name, value in pairs if value]


def section(heading: str, parts: Sequence[Block]) -> list[Block]:
    return [Block("heading", heading), *parts] if parts else []


def grouped(*groups: tuple[str, Sequence[Row]]) -> list[Row]:
    return [row for heading, rows in groups if rows for row in (Row(heading), *rows)]
