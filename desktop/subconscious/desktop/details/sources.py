"""Builds rows, details and actions for sources. The Sources page and `lookup` call it."""

from datetime import datetime
from functools import partial

from subconscious.core.app import SOURCE_KINDS, App
from subconscious.core.domain.source import Source
from subconscious.core.domain.source_kinds import SourceKind
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Block, Detail, Navigator, Ref, Row, facts
from subconscious.desktop.formatting import capital, day, for_window, moment
from subconscious.desktop.theme import Tone

_OTHER_KINDS = {"import": "Imported files", "remember": "Notes from agents", "typed": "Items that you typed"}


def source_row(source: Source, now: datetime) -> Row:
    note, tone = _status_label(source)
    return Row(
        source.name,
        Ref("source", name=source.name),
        _kind(source).icon,
        note=note,
        tone=tone,
        detail=for_window(source.error) if source.error else _kind(source).title,
        side=capital(moment(source.last_success, now)) if source.last_success else "",
        faint=source.paused or source.removed,
    )


def source_detail(app: App, ref: Ref) -> Detail:
    source, now = app.sources.named(ref.name), app.now()
    note, tone = _status_label(source)
    blocks = [
        Block("text", _kind(source).title, tone="muted"),
        Block("title", source.name),
        *([Block("text", for_window(source.error), tone="bad")] if source.error else []),
        Block("fact", note, "Status", "plain" if tone == "muted" else tone),
        *facts(
            ("Last success", capital(moment(source.last_success, now)) if source.last_success else "Never"),
            ("Last tried", capital(moment(source.last_attempt, now)) if source.error and source.last_attempt else None),
            ("Reads from", capital(day(source.since.astimezone(now.tzinfo).date(), now)) if source.live else None),
            *((field.label, str(source.options.get(field.key) or "")) for field in _kind(source).fields),
            ("Agents", "May see it" if source.share else "Can't see it"),
            ("Left out", ", ".join(source.exclude)),
        ),
    ]
    if source.removed:
        return Detail(blocks, [Command.ERASE.does(partial(_erase, source))])
    actions = []
    if source.live:
        actions = [
            Command.TEST.does(partial(_test, source)),
            Command.RECONNECT.does(lambda window: window.reconnect_source(source)),
            (Command.RESUME if source.paused else Command.PAUSE).does(partial(_pause, source)),
        ]
    actions.append(Command.OPTIONS.does(lambda window: window.edit_source(source)))
    return Detail(blocks, [*actions, Command.REMOVE.does(partial(_remove, source))])


def _test(source: Source, window: Navigator) -> None:
    window.perform_slowly(
        lambda app: app.sources.test(source.name), f"Testing {source.name}…", f"{source.name} answers."
    )


def _pause(source: Source, window: Navigator) -> None:
    window.perform(lambda app: app.sources.set(source.name, "paused", not source.paused))


def _remove(source: Source, window: Navigator) -> None:
    def remove(erase: bool) -> None:
        said = f"Removed {source.name}" + (" and erased its messages." if erase else ". Its messages are kept.")
        window.perform_slowly(lambda app: app.sources.remove(source.name, erase), f"Removing {source.name}…", said)

    detail = "What was read from it can stay searchable, or be erased from this computer. The originals are untouched."
    choices = {"Remove and Keep": lambda: remove(False), "Remove and Erase": lambda: remove(True)}
    window.confirm(f"Remove {source.name}?", detail, choices)


def _erase(source: Source, window: Navigator) -> None:
    def erase() -> None:
        window.perform_slowly(lambda app: app.sources.remove(source.name, erase=True), "Erasing…", "Erased.")

    window.confirm(f"Erase all that came from {source.name}?", "The originals are untouched.", {"Erase": erase})


def _kind(source: Source) -> SourceKind:
    return SOURCE_KINDS.get(source.kind) or SourceKind(_OTHER_KINDS.get(source.kind, source.kind), "", "")


def _status_label(source: Source) -> tuple[str, Tone]:
    if source.removed:
        return "Removed", "muted"
    if source.paused:
        return "Paused", "muted"
    if source.error:
        return "Needs attention", "bad"
    if not source.live:
        return "Snapshot" if source.snapshot else "Stored", "muted"
    return ("Connected", "good") if source.last_success else ("Not read yet", "warning")
