"""Shows a write's reason, evidence, destination and exact content, with the only Go Ahead. The window opens it."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QPushButton, QWidget

from subconscious.core.app import App, one_line
from subconscious.core.domain.approval import Approval
from subconscious.desktop.content import Block, Ref
from subconscious.desktop.details.approvals import STATUSES, approval_evidence, approval_facts, headline
from subconscious.desktop.details.messages import message_detail
from subconscious.desktop.formatting import for_window
from subconscious.desktop.session import Session
from subconscious.desktop.widgets.controls import STRETCH, Card, Dialog, Label, button, column, slim_scroll_bar
from subconscious.desktop.widgets.document import Document


class CardDialog(Dialog):
    """Loads a card and follows its status. A subclass lays out the fields, and adds the buttons that answer it."""

    def __init__(self, parent: QWidget | None, title: str, session: Session, approval_id: int) -> None:
        super().__init__(parent, title, 640)
        self._session, self._id = session, approval_id
        self._card: Approval | None = None
        self._blocks: list[Block] = []
        self._opened: list[Block] = []
        self._busy = False
        self._title = Label("Loading…", scale=1.3, bold=True)
        self.reasons = Document("Reason and evidence", margin=2)
        self.reasons.viewport().setAutoFillBackground(False)
        self.reasons.followed.connect(self._open_message)
        self.subject, self.text = QLineEdit(), QPlainTextEdit(tabChangesFocus=True)
        self.subject.setAccessibleName("Subject")
        self.subject.setPlaceholderText("Subject")
        self.text.setAccessibleName("Text to send")
        slim_scroll_bar(self.text)
        self._answers: list[QPushButton] = []
        self._later = button("Not Now", self.reject)
        session.changed.connect(self._reload)

    def _reload(self) -> None:
        app = self._session.app
        if self._id:
            self._session.background.read(self, lambda: _read(app, self._id), self._fill, self._on_load_failed)

    def _fill(self, found: tuple[Approval, list[Block]]) -> None:
        card, self._blocks = found
        self._title.setText(headline(card))
        self.reasons.display(self._blocks + self._opened, keep_place=True)
        if self._card is None:
            self._card = card
            self._start(card)
        if not self._busy:
            self._set_editable(card.open)
            if not card.open:
                self._show_status(card)

    def _start(self, card: Approval) -> None:
        """Fills the fields, once, so that a refresh never undoes an edit."""
        self.subject.setText(card.subject)
        self.subject.setCursorPosition(0)
        self.subject.setVisible(card.action.startswith("mail."))
        self.text.setPlainText(card.text)

    def _on_load_failed(self, problem: str) -> None:
        self._set_editable(False)
        self.outcome.fail(problem)

    def _open_message(self, ref: Ref) -> None:
        def add(blocks: list[Block]) -> None:
            self._opened = [Block("heading", "The whole message"), *blocks]
            bottom = self.reasons.document().size().height()
            self.reasons.display(self._blocks + self._opened)
            self.reasons.verticalScrollBar().setValue(round(bottom))

        def whole() -> list[Block]:
            return [each for each in message_detail(self._session.app, ref).blocks if each.style == "quote"][:1]

        self._session.background.read(self.reasons, whole, add, self.outcome.fail)

    def _set_editable(self, allowed: bool) -> None:
        for each in self._answers:
            each.setEnabled(allowed)
        self.subject.setReadOnly(not allowed)
        self.text.setReadOnly(not allowed)

    def _edits(self) -> dict[str, str]:
        """Unedited fields are left out, because a text field normalises line ends and spaces."""
        edits = {"subject": self.subject.text()} if self.subject.isModified() else {}
        return edits | ({"text": self.text.toPlainText()} if self.text.document().isModified() else {})

    def _carry_out(self, work: Callable[[], Approval], doing: str) -> None:
        self._busy = True
        self._set_editable(False)
        self.outcome.show_text(doing, "muted")
        self._session.background.slow(self, work, self._answered, self._refused)

    def _answered(self, card: Approval) -> None:
        self._busy = False
        if card.status == "sent":
            self._session.said.emit(
                "The draft is saved." if card.action == "mail.draft" else f"Sent to {one_line(card.destination)}."
            )
            self.accept()
        else:
            self._set_editable(card.open)
            self._show_status(card)

    def _refused(self, problem: str) -> None:
        self._busy = False
        self.outcome.fail(problem)
        self._reload()

    def _show_status(self, card: Approval) -> None:
        status, tone = STATUSES[card.status]
        self.outcome.show_text(f"{status}. {for_window(card.note or '')}".strip(), tone)
        if not card.open:
            self._later.setText("Close")

    def _skip(self) -> None:
        tasks = self._session.app.tasks
        self._session.background.change(self, lambda: tasks.skip(self._id), lambda _: self.accept(), self.outcome.fail)

    def reject(self) -> None:
        # The dialog stays open until it can report whether the content was sent.
        if not self._busy:
            super().reject()


class ApprovalDialog(CardDialog):
    def __init__(self, parent: QWidget | None, session: Session, approval_id: int) -> None:
        super().__init__(parent, "Approval Needed", session, approval_id)
        # Enter does nothing here: sending takes a deliberate press.
        self.go_ahead, self.skip = button("Go Ahead", self._approve), button("Skip", self._skip)
        self._answers += [self.go_ahead, self.skip]
        content = Label("Exactly this will be sent. You can edit it first.", "muted", 0.95, bold=True)
        parts = (self._title, Card(column(self.reasons)), content, self.subject, self.text, self.outcome)
        layout = self.stack(*parts, buttons=(self.skip, STRETCH, self._later, self.go_ahead), spacing=10)
        layout.setStretch(1, 4)
        layout.setStretch(4, 3)
        self.resize(660, 680)
        self._set_editable(False)
        self._reload()

    def _approve(self) -> None:
        tasks, edits = self._session.app.tasks, self._edits()
        self._carry_out(lambda: tasks.approve(self._id, **edits), "Sending…")


def _read(app: App, approval_id: int) -> tuple[Approval, list[Block]]:
    card = app.tasks.approval(approval_id)
    return card, [*approval_facts(card, app.now()), *approval_evidence(app, card)]
