"""Takes a task in plain words and shows how it was parsed and what it may read and send. The main window opens it."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from subconscious.core.app import App, one_line, printable
from subconscious.core.domain.task import ANYONE, Proposal, Task
from subconscious.desktop.background import ignore
from subconscious.desktop.content import Block, section
from subconscious.desktop.details.approvals import headline
from subconscious.desktop.details.tasks import result_blocks
from subconscious.desktop.dialogs.items.add import understood
from subconscious.desktop.formatting import capital, for_window, moment
from subconscious.desktop.session import Session
from subconscious.desktop.widgets.controls import (
    STRETCH,
    Card,
    Dialog,
    Label,
    button,
    check_box,
    clear,
    column,
    form,
    row,
)
from subconscious.desktop.widgets.document import Document

TYPING_PAUSE_MS = 250
EXAMPLES = (
    "Tell me when anyone mentions the lease",
    "Check urgent emails",
    "Every weekday at 8:30 list what I owe people",
    "Send daily summary to Slack",
)


class Choices(NamedTuple):
    """The arguments of `Tasks.add` and `Tasks.preview`."""

    text: str
    schedule: str | None
    sources: list[str] | None
    allow: list[str]
    senders: list[str] | None


class AddTaskDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Add Task", 620)
        self._session = session
        self._proposal: Proposal | None = None
        self._sends = False
        self._offered_senders: str | None = None
        self._previewed: Choices | None = None
        # The new task's id. It stays 0 if an item was added instead.
        self.added = 0
        self.grants: dict[str, QCheckBox] = {}
        self.words, self.schedule = QLineEdit(), QLineEdit(placeholderText="Read from your words, or say it here")
        self.words.setAccessibleName("What should it do?")
        self.words.setTextMargins(6, 5, 6, 5)
        self._understood, self._grants = Label(), column()
        self.sources = QListWidget()
        self.sources.setFlow(QListWidget.Flow.LeftToRight)
        self.sources.setWrapping(True)
        self.sources.setSpacing(3)
        self.sources.setFixedHeight(3 * self.fontMetrics().height() + 16)
        for source in session.state.status.sources if session.state else ():
            QListWidgetItem(source.name, self.sources).setCheckState(Qt.CheckState.Checked)
        self.sources.itemChanged.connect(self._update_controls)
        self.preview = Document("Preview", margin=2)
        self.preview.viewport().setAutoFillBackground(False)
        self._preview_card = Card(column(self.preview))
        self._preview_card.setMinimumHeight(220)
        self._try, self.add = button("Preview", self._start_preview), button("Add Task", self._add, default=True)
        self._item, self.add_item = Label(), button("Add as Item", self._add_item)
        offer = row(self._item, self.add_item)
        offer.setStretch(0, 1)
        self._offer = Card(offer, "good")
        fields = form()
        fields.addRow("&When", self.schedule)
        fields.addRow("&Draws on", self.sources)
        self.senders = QLineEdit(placeholderText="No address is known yet. Type it here")
        self.senders.textChanged.connect(self._update_controls)
        self._scope = form()
        self._scope.addRow("For messages &from", self.senders)
        self._scope.addRow(Label("Other senders, spam and mail that may be forged still wait for you.", "muted", 0.92))
        layout = self.stack(
            Label("What should it do?", scale=1.3, bold=True),
            self.words,
            self._offer,
            Card(column(self._understood), "accent"),
            fields,
            self._grants,
            self._scope,
            self._preview_card,
            self.outcome,
            STRETCH,
            buttons=(self._try, STRETCH, button("Cancel", self.reject), self.add),
        )
        layout.setStretch(7, 100)
        self._offer.hide()
        self._preview_card.hide()
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._propose)
        for field in (self.words, self.schedule):
            field.textChanged.connect(self._on_text_changed)
        self._propose()

    def _on_text_changed(self) -> None:
        self._proposal = None
        self.add_item.setEnabled(False)
        self._pause.start()
        self._update_controls()

    def _propose(self) -> None:
        choices, tasks = self._choices(), self._session.app.tasks
        self._session.background.read(
            self._offer, lambda: _as_item(self._session.app, choices), self._offer_item, ignore
        )
        if choices.text:
            self._session.background.read(
                self,
                lambda: tasks.propose(choices.text, choices.schedule),
                self._show,
                lambda problem: self._understood.show_text(problem, "bad"),
            )
        else:
            self._understood.show_text("For example:\n" + "\n".join(f"  “{each}”" for each in EXAMPLES), "muted")
            self._update_controls()

    def _offer_item(self, item: str) -> None:
        """While the offer stands, Enter takes it."""
        self._item.setText(f"This reads like something for you to do, not something to watch for.\n{item}")
        self._offer.setVisible(bool(item))
        self.add_item.setEnabled(not self._pause.isActive())
        (self.add_item if item else self.add).setDefault(True)

    def _add_item(self) -> None:
        text = self.words.text()
        self.add_item.setEnabled(False)
        self._session.history.correct(
            self, lambda app: app.corrections.add(text), lambda _: self.accept(), self._failed
        )

    def _show(self, proposal: Proposal) -> None:
        if self._pause.isActive():  # the text has changed since this was requested
            return
        self._proposal, state = proposal, self._session.state
        first = f", first {moment(proposal.first_run, state.now)}" if proposal.first_run and state else ""
        lines = [proposal.understood, f"{capital(proposal.schedule.words)}{first}.", *map(for_window, proposal.notes)]
        self._understood.show_text("\n".join(lines), "plain")
        if proposal.needs_sources != self._sends:
            self._sends = proposal.needs_sources
            for item in self._source_items():
                item.setCheckState(Qt.CheckState.Unchecked if self._sends else Qt.CheckState.Checked)
        offered = ANYONE if proposal.senders is None else ", ".join(proposal.senders)
        if offered != self._offered_senders:
            self._offered_senders = offered
            self.senders.setText(offered)
            self.senders.setCursorPosition(0)
        if list(self.grants) != [str(grant) for grant in proposal.grants]:
            clear(self._grants)
            self.grants = {}
            for grant in proposal.grants:
                tick = self.grants[str(grant)] = check_box(f"{headline(grant)} without asking each time")
                tick.toggled.connect(self._update_controls)
                self._grants.addWidget(tick)
            if self.grants:
                self._grants.addWidget(Label("Unticked, each one waits under Approval Needed.", "muted", 0.92))
        self._update_controls()

    def _source_items(self) -> list[QListWidgetItem]:
        return [self.sources.item(place) for place in range(self.sources.count())]

    def _choices(self) -> Choices:
        ticked = [item.text() for item in self._source_items() if item.checkState() == Qt.CheckState.Checked]
        everything = len(ticked) == self.sources.count() and not self._sends
        allow = [grant for grant, tick in self.grants.items() if tick.isChecked()]
        # What is confirmed is what was shown, whatever has arrived since.
        senders = [each.strip() for each in self.senders.text().split(",") if each.strip()] if allow else None
        text, schedule = self.words.text().strip(), self.schedule.text().strip() or None
        return Choices(text, schedule, None if everything else ticked, allow, senders)

    def _update_controls(self) -> None:
        choices = self._choices()
        ready = self._proposal is not None and choices.sources != []
        # Only a write sent to others without approval needs a preview. The approval dialog shows any other.
        unseen = self._sends and bool(choices.allow) and not self._was_previewed(choices)
        for place in range(self._scope.rowCount()):
            self._scope.setRowVisible(place, bool(choices.allow))
        self._try.setEnabled(ready)
        self.add.setEnabled(ready and not unseen)
        self._preview_card.setVisible(self._was_previewed(choices))
        if self._proposal and not ready:
            reason = "It sends to other people, so tick" if self._sends else "Tick"
            self.outcome.show_text(f"{reason} the sources that it may draw on.", "warning")
        else:
            self.outcome.show_text(
                "Preview what it would send before you allow it." if ready and unseen else "", "warning"
            )

    def _was_previewed(self, choices: Choices) -> bool:
        seen = self._previewed
        return seen is not None and (seen.text, seen.sources) == (choices.text, choices.sources)

    def _start_preview(self) -> None:
        choices, app = self._choices(), self._session.app
        self._try.setEnabled(False)
        self.outcome.show_text("Working out a real result. Nothing is sent…", "muted")

        def show(blocks: list[Block]) -> None:
            self._previewed = choices
            self.preview.display(blocks)
            self._update_controls()

        self._session.background.slow(self, lambda: _preview(app, choices), show, self._failed)

    def _failed(self, problem: str) -> None:
        self._update_controls()
        self.outcome.fail(problem)

    def _add(self) -> None:
        choices, tasks = self._choices(), self._session.app.tasks
        self.add.setEnabled(False)
        self._session.background.change(self, lambda: tasks.add(*choices), self._added, self._failed)

    def _added(self, task: Task) -> None:
        self.added = task.id
        self.accept()


def _as_item(app: App, choices: Choices) -> str:
    """Describes the item that the words would make, if they read like one."""
    is_item = choices.text and not choices.schedule and app.corrections.is_item(choices.text)
    return understood(app, choices.text, " · ") if is_item else ""


def _preview(app: App, choices: Choices) -> list[Block]:
    preview = app.tasks.preview(*choices)
    writes = []
    for write in preview.writes:
        writes += [Block("text", printable(flag), tone="bad") for flag in write.flags]
        writes.append(Block("quote", printable(write.text), one_line(f"{headline(write)} {write.subject}")))
    blocks = [
        *section("It would send", writes),
        *result_blocks(app, preview.result or "Nothing, for now.", preview.messages),
    ]
    return [replace(each, link=None) for each in blocks]
