"""Writes open items as CSV, Markdown or iCalendar to-dos, for `service.Corrector`. Their text stays text."""

import csv
import io
import re
from datetime import UTC, date, datetime
from pathlib import Path

from subconscious.core.base.clock import iso
from subconscious.core.base.errors import UserError
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.reports.change import (
    EXPORT_FORMATS,
    ExportFormat,
)
from subconscious.core.domain.who import ME
from subconscious.core.recall.corrections.base import Correcting, Lists
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.corrections import Corrections
from subconscious.core.text.words import one_line

_COLUMNS = (
    "id",
    "list",
    "title",
    "due",
    "owner",
    "counterpart",
    "quote",
    "source",
    "written",
    "snoozed_until",
    "warning",
)
# A spreadsheet runs a cell that starts with one of these, even after spaces or in its full-width form.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# What Markdown would take for emphasis, code, a link, a tag, a table or an entity.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$=]|^[-+]|(?<=\d)[.)](?=\s)|:(?=//)")


class Exporting(Correcting):
    def export(self, form: ExportFormat) -> str:
        if form not in EXPORT_FORMATS:
            raise UserError(f"{form!r} is not an export format.", f"Choose one of {', '.join(EXPORT_FORMATS)}.")
        return {"csv": _csv, "markdown": _markdown, "ics": _to_dos}[form](self._context, self._open_lists())

    def export_to(self, path: Path, form: ExportFormat | None = None) -> int:
        """Write the open items to a file, by default in the format of its suffix. Returns how many there were."""
        form = form or next((name for name, (_, end) in EXPORT_FORMATS.items() if end == path.suffix.lower()), None)
        if form is None:
            raise UserError(f"The format of {path.name} is not clear.", "End its name in .csv, .md or .ics.")
        try:
            # Excel reads a file as UTF-8 only if it starts with a byte order mark.
            path.write_bytes(self.export(form).encode("utf-8-sig" if form == "csv" else "utf-8"))
        except OSError as error:
            raise UserError(f"{path} can't be written ({error.strerror}).", "Choose another place.") from None
        return sum(map(len, self._open_lists().values()))


def _local(context: Context, when: date | None) -> str:
    if isinstance(when, datetime):
        return f"{when.astimezone(context.settings.zone):%Y-%m-%d %H:%M}"
    return iso(when) or ""


def _csv(context: Context, lists: Lists) -> str:
    text = io.StringIO()
    # Quoting every cell keeps a semicolon from starting a new one where that is the separator.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for name, items in lists.items():
        for item in items:
            due, written, snoozed = (_local(context, each) for each in (item.due, item.timestamp, item.snoozed_until))
            cells = [str(item.id), name, item.body, due, item.owner, item.counterpart, item.quote, item.source]
            cells += [written, snoozed if item.is_snoozed(context.now()) else "", item.warning]
            writer.writerow(f"'{cell}" if cell and _FORMULA.match(cell) else cell for cell in cells)
    return text.getvalue()


def _markdown(context: Context, lists: Lists) -> str:
    def plain(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", one_line(text))

    lines = ["# Open items"]
    for name, items in lists.items():
        lines += ["", f"## {name}", ""] if items else []
        for item in items:
            due = f"due {_local(context, item.due)}" if item.due else ""
            facts = "; ".join(filter(None, [due, _parties(item)]))
            lines.append(f"- [ ] {plain(item.body)}{f' ({plain(facts)})' if facts else ''}")
            lines += [] if item.is_own else [f"  > {plain(item.quote)}"]
            lines += [f"  > Warning: {plain(item.warning)}"] if item.warning else []
    return "\n".join([*lines, ""])


def _to_dos(context: Context, lists: Lists) -> str:
    from icalendar import Calendar, Todo  # slow to load

    calendar, corrections = Calendar(), Corrections(context.store.db)
    calendar.add("prodid", "-//Subconscious//Open items//EN")
    calendar.add("version", "2.0")
    for name, items in lists.items():
        for item in items:
            todo = Todo()
            # The key outlasts edits and restores, so importing a later export updates the same to-do.
            todo.add("uid", f"{corrections.key_of(item.id)}@subconscious")
            todo.add("dtstamp", context.now().astimezone(UTC))
            todo.add("summary", item.body)
            said = f"“{item.quote}” ({item.source}, {_local(context, item.timestamp)})"
            todo.add("description", "\n".join(filter(None, [_parties(item), said, item.warning])))
            todo.add("categories", [name])
            todo.add("status", "NEEDS-ACTION")
            if item.due:
                todo.add("due", item.due.astimezone(UTC) if isinstance(item.due, datetime) else item.due)
            calendar.add_component(todo)
    return str(calendar.to_ical().decode())


def _parties(item: Concept) -> str:
    if item.owner == ME:
        return f"for {item.counterpart}" if item.counterpart not in (None, ME) else ""
    return f"owed by {item.owner}" if item.owner else ""
