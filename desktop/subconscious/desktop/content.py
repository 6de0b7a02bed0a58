"""What lists and the detail pane show, as plain data that any thread can build."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from subconscious.desktop.theme import Tone

if TYPE_CHECKING:
    from subconscious.desktop.window import MainWindow

Marks = tuple[tuple[int, int], ...]
RefKind = Literal[
    "concept", "message", "person", "approval", "thread", "candidate", "task", "entry", "source", "notice", "job"
]


@dataclass(frozen=True)
class Ref:
    kind: RefKind
    id: int = 0
    # People, sources and jobs go by name.
    name: str = ""


@dataclass(frozen=True)
class Row:
    """With no `ref`, a heading."""

    title: str
    ref: Ref | None = None
    icon: str = ""
    # The second line starts with `note`, in the row's tone, and ends with `side`.
    note: str = ""
    tone: Tone = "muted"
    detail: str = ""
    side: str = ""
    faint: bool = False
    title_marks: Marks = ()
    detail_marks: Marks = ()


@dataclass(frozen=True)
class Action:
    label: str
    run: "Callable[[MainWindow], object]" = field(compare=False)
    key: str = ""


@dataclass(frozen=True)
class Empty:
    """Stands in for a list with no rows, and says what to do next."""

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


@dataclass(frozen=True)
class Block:
    """A paragraph. A fact's `caption` is its name, and a quote's says where it is from."""

    style: Literal["title", "heading", "text", "fact", "quote"]
    text: str
    caption: str = ""
    tone: Tone = "plain"
    marks: Marks = ()
    link: Ref | None = None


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
