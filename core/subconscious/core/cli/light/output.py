"""Prints results as text or JSON, for all commands."""

import json
import sys
from collections.abc import Callable, Sequence
from datetime import date, datetime
from typing import Any, Protocol, TypeVar

from subconscious.core.app import App, printable

DEFAULT_LIMIT = 50


class Listed(Protocol):
    def json(self) -> dict[str, Any]: ...


Record = TypeVar("Record", bound=Listed)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show(as_json: bool, data: Any, text: str) -> None:
    if as_json:
        print(json.dumps(data, indent=2))
    elif text:
        say(text)


def show_list(as_json: bool, records: Sequence[Record], line: Callable[[Record], str], empty: str) -> None:
    if as_json:
        show(True, [record.json() for record in records], "")
    else:
        say("\n".join(map(line, records)) or empty)


def warning_line(warning: str | None) -> str:
    """The indented line that ends a listed entry whose sender is in doubt."""
    return f"\n       Warning: {warning}" if warning else ""


def when(moment: date | None, app: App) -> str:
    if isinstance(moment, datetime):
        return f"{moment.astimezone(app.settings.zone):%Y-%m-%d %H:%M}"
    return f"{moment:%a} {moment}" if moment else "never"
