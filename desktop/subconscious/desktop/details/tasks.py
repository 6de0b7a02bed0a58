"""Builds rows and details for tasks and their runs. The Tasks and Activity pages and Add Task call it."""

import re
from collections.abc import Sequence
from datetime import datetime

from subconscious.core.app import App, counted, one_line, printable
from subconscious.core.domain.task import LogEntry, Task
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Block, Detail, Navigator, Ref, Row, facts, section
from subconscious.desktop.details.approvals import headline
from subconscious.desktop.details.messages import open_original_action, preview, quoted
from subconscious.desktop.details.teaching import forget_action, not_this_action, verdict
from subconscious.desktop.formatting import capital, for_window, joined, moment, stamp
from subconscious.desktop.theme import Tone

RECENT_RUNS = 5
RESULT_LINES = 3
_CITATION = re.compile(r"\[message (\d{1,18})\]")
_STATES: dict[str, tuple[str, Tone, str]] = {
    "in_progress": ("In progress", "accent", "waiting"),
    "noop": ("Nothing to do", "muted", "action_item"),
    "act": ("Acted", "good", "done"),
    "escalate": ("Escalated", "accent", "insight"),
    "failed": ("Failed", "bad", "concern"),
    "cancelled": ("Cancelled", "warning", "action_item"),
}


def task_row(task: Task, now: datetime) -> Row:
    note, tone = _status_label(task)
    return Row(
        one_line(task.title),
        Ref("task", task.id),
        "task",
        note=note,
        tone=tone,
        detail=capital(task.schedule.words),
        side=f"Ran {moment(task.last_run, now)}" if task.last_run else "",
        faint=not task.enabled,
    )


def task_detail(app: App, ref: Ref) -> Detail:
    task, now = app.tasks.get(ref.id), app.now()
    runs = [
        Block(
            "quote",
            "\n".join(one_line(line, 160) for line in _CITATION.sub("", entry.result).splitlines()[:RESULT_LINES]),
            joined(_state(entry), moment(entry.timestamp, now)),
            link=Ref("entry", entry.id),
        )
        for entry in app.tasks.log(RECENT_RUNS, task=task.id)
    ]
    examples = app.tasks.examples(task.id) if task.judged else []
    taught = [
        quoted(each.message, each.sentence, now, verdict(each))
        if each.sentence
        else preview(each.message, now, verdict(each))
        for each in examples
    ]
    trouble = task.error or task.waiting
    blocks = [
        Block("text", joined("Built-in task" if task.system else "Your task", _status_label(task)[0]), tone="muted"),
        Block("title", one_line(task.title)),
        *([Block("text", for_window(trouble), tone=_status_label(task)[1])] if trouble else []),
        *facts(
            ("Runs", capital(task.schedule.words)),
            ("Next", capital(moment(coming, now)) if (coming := task.retry or task.next_run) else None),
            ("Draws on", "All sources" if task.source_ids is None else ", ".join(task.sources) or "No source"),
            ("Allowed to", "\n".join(map(headline, task.grants)) or "Tell you. Anything more needs your approval."),
            ("For messages from", one_line(task.sender_words) if task.grants else None),
        ),
        *section("Recent runs", runs),
        *section("What you taught it", taught),
    ]

    def switch(window: Navigator) -> None:
        window.perform(lambda app: (app.tasks.disable if task.enabled else app.tasks.enable)(task.id))

    def remove(window: Navigator) -> None:
        choice = {"Remove": lambda: window.perform(lambda app: app.tasks.remove(task.id), "Task removed.")}
        window.confirm(f"Remove “{one_line(task.title, 80)}”?", "What it was allowed to send goes with it.", choice)

    actions = [(Command.TURN_OFF if task.enabled else Command.TURN_ON).does(switch), *forget_action(examples)]
    return Detail(blocks, actions if task.system else [*actions, Command.REMOVE.does(remove)])


def entry_row(entry: LogEntry, now: datetime) -> Row:
    _, tone, icon = _STATES[entry.state]
    return Row(
        one_line(entry.task_title),
        Ref("entry", entry.id),
        icon,
        note=_state(entry),
        tone=tone,
        detail=one_line(_CITATION.sub("", entry.result[:400])),
        side=stamp(entry.timestamp, now),
        faint=entry.state == "noop",
    )


def entry_detail(app: App, ref: Ref) -> Detail:
    entry, now = app.tasks.entry(ref.id), app.now()
    report = app.tasks.report(entry.id)
    result = for_window(entry.result) if entry.state == "failed" else entry.result
    blocks = [
        Block("text", _state(entry), tone=_STATES[entry.state][1]),
        Block("title", one_line(entry.task_title)),
        *facts(
            ("Ran", capital(moment(entry.timestamp, now))),
            ("Since", capital(moment(entry.since, now)) if entry.runs > 1 else None),
        ),
        *result_blocks(app, result, entry.messages),
        *section("The report it worked from", [Block("quote", printable(report), tone="muted")] if report else []),
    ]
    messages = [found for each in entry.messages if (found := app.memory.message(each))]
    original = open_original_action(messages[0] if len(entry.messages) == len(messages) == 1 else None)
    return Detail(blocks, [*not_this_action(app, entry.task, messages), *original])


def result_blocks(app: App, result: str, messages: Sequence[int]) -> list[Block]:
    """Returns the result with numbered citations, followed by the cited messages."""
    numbers, now = {str(message): f"[{place}]" for place, message in enumerate(messages, 1)}, app.now()
    text = _CITATION.sub(lambda found: numbers.get(found[1], found[0]), printable(result))
    previews = [preview(found, now, numbers[str(each)]) for each in messages if (found := app.memory.message(each))]
    lines = [Block("text", line) for line in text.splitlines() if line.strip()]
    return [*section("Result", lines), *section("Messages", previews)]


def _state(entry: LogEntry) -> str:
    return _STATES[entry.state][0] + f" in {counted(entry.runs, 'run')}" * (entry.runs > 1)


def _status_label(task: Task) -> tuple[str, Tone]:
    if not task.enabled:
        return "Off", "muted"
    if task.error:
        return "Failed", "bad"
    return ("Waiting", "warning") if task.waiting else ("On", "good")
