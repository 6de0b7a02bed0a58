"""Drafts a reply or a nudge, and lets the user edit it and send it, save it or take it away. The window opens it."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget
from shiboken6 import isValid

from subconscious.core.app import one_line
from subconscious.core.domain.approval import Approval, Way
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.source_types import traits_of
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Block
from subconscious.desktop.dialogs.approval import CardDialog
from subconscious.desktop.session import Session
from subconscious.desktop.widgets.actions import KeyButton
from subconscious.desktop.widgets.controls import STRETCH, Card, column, confirm, form, row

_WAYS: dict[Way, Command] = {
    "send": Command.SEND,
    "draft": Command.SAVE_DRAFT,
    "open": Command.OPEN_IN_MAIL,
    "copy": Command.COPY_TEXT,
}


class ReplyDialog(CardDialog):
    """It shows the card with `approval_id`, or else the one that `draft` makes."""

    def __init__(self, parent: QWidget, session: Session, approval_id: int = 0) -> None:
        super().__init__(parent, "Reply", session, approval_id)
        self._item: Concept | None = None
        self.to = QLineEdit(placeholderText="Addresses, with commas between them")
        self.to.setAccessibleName("To")
        self.to.returnPressed.connect(self._address)
        self.others = QComboBox(placeholderText="Add…")
        self.others.setAccessibleName("Add someone from the thread")
        self.others.activated.connect(self._add_recipient)
        self._header = form()
        self._header.addRow("To", row(self.to, self.others))
        self._header.addRow("Subject", self.subject)
        self.ways: dict[Way, KeyButton] = {}
        discard = self._answer(Command.DISCARD, self._skip)
        parts = (self._title, Card(column(self.reasons)), self._header, self.text, self.outcome)
        self._other_ways, self._main_way = row(STRETCH), row()
        buttons = (discard, STRETCH, self._later, self._main_way)
        layout = self.stack(*parts, self._other_ways, buttons=buttons, spacing=10)
        layout.setStretch(1, 1)
        layout.setStretch(3, 1)
        self._show_header(False)
        self._set_editable(False)
        self.resize(660, 620)
        self.text.setFocus()
        self._reload()

    def draft(self, item: Concept, to: str | None = None) -> None:
        def drafted(card: Approval) -> None:
            if isValid(self) and self.isVisible():
                self._id = card.id
                self._reload()
            elif card.id not in waiting:
                # The user gave up on it before it was written.
                session.background.change(session, lambda: session.app.tasks.skip(card.id))

        def failed(problem: str) -> None:
            if isValid(self):
                self._not_drafted(problem)

        self._item, session = item, self._session
        waiting = session.state.approvals if session.state else ()
        self._title.setText(one_line(item.body, 100))
        self.outcome.show_text("Writing a draft…", "muted")
        session.background.slow(session, lambda: session.app.replies.draft(item.id, to=to), drafted, failed)

    def reject(self) -> None:
        if self._card and self._card.open and self._edits() and not (self._busy or self.text.isReadOnly()):
            detail = "The card stays under Approval Needed, as it was drafted."
            confirm(self, "Close without your changes?", detail, {"Lose Changes": super().reject})
        else:
            super().reject()

    def _answer(self, command: Command, run: Callable[[], None]) -> KeyButton:
        made = KeyButton(command.label, command.key, run)
        made.setShortcut(QKeySequence(command.key))
        self._answers.append(made)
        return made

    def _show_header(self, shown: bool) -> None:
        for place in range(self._header.rowCount()):
            self._header.setRowVisible(place, shown)

    def _not_drafted(self, problem: str) -> None:
        self.outcome.fail(problem.replace(", with --to", ""))
        if self._item and traits_of(self._item.source_type).mail:
            # There may be nobody to write to until the user names someone.
            self._header.setRowVisible(0, True)
            self.others.hide()
            self.to.setPlaceholderText("Type an address, and press Enter")
            self.to.setReadOnly(False)
            self.to.setFocus()

    def _address(self) -> None:
        if self._item and not self._id and self.to.text().strip() and not self.to.isReadOnly():
            self.to.setReadOnly(True)
            self.draft(self._item, self.to.text())

    def _fill(self, found: tuple[Approval, list[Block]]) -> None:
        card, blocks = found
        if card.action.startswith("mail."):
            # The recipients can be edited, so only their field names them.
            super()._fill((card, [each for each in blocks if (each.style, each.caption) != ("fact", "To")]))
            self._title.setText(card.task_title)
        else:
            super()._fill(found)

    def _start(self, card: Approval) -> None:
        assert card.reply
        super()._start(card)
        self.setWindowTitle(card.task_title)
        self.outcome.show_text("")
        self._show_header(card.action.startswith("mail."))
        self.to.setText(card.destination)
        self.others.addItems(card.reply.others)
        self.others.setVisible(bool(card.reply.others))
        for place, way in enumerate(card.reply.ways):
            self.ways[way] = self._answer(_WAYS[way], partial(self._take, way))
            (self._other_ways if place else self._main_way).addWidget(self.ways[way])
        for earlier, later in pairwise([self.text, *self.ways.values()]):
            self.setTabOrder(earlier, later)
        self.text.setFocus()

    def _set_editable(self, allowed: bool) -> None:
        super()._set_editable(allowed)
        self.to.setReadOnly(not allowed)
        self.others.setEnabled(allowed)

    def _add_recipient(self) -> None:
        addresses = [*(each.strip() for each in self.to.text().split(",")), self.others.currentText()]
        self.to.setText(", ".join(dict.fromkeys(filter(None, addresses))))
        self.others.setCurrentIndex(-1)

    def _edits(self) -> dict[str, str]:
        readdressed = self._card and self.to.text() != self._card.destination
        return super()._edits() | ({"to": self.to.text()} if readdressed else {})

    def _take(self, way: Way) -> None:
        replies, edits = self._session.app.replies, self._edits()
        if way == "copy":
            QGuiApplication.clipboard().setText(self.text.toPlainText())
            self._hand_over("Copied. Paste it into the conversation.")
        elif way == "open":
            self._session.background.read(
                self.to, partial(replies.link, self._id, **edits), self._open, self.outcome.fail
            )
        else:
            self._carry_out(partial(replies.send, self._id, way, **edits), "Sending…" if way == "send" else "Saving…")

    def _open(self, link: str) -> None:
        url = QUrl.fromEncoded(link.encode())
        if url.scheme() == "mailto" and QDesktopServices.openUrl(url):
            self._hand_over("Opened in your mail program. Nothing is sent until you send it there.")
        else:
            self.outcome.fail("No mail program could be opened. Copy the text instead.")

    def _hand_over(self, said: str) -> None:
        def closed(_: Approval) -> None:
            self._session.said.emit(said)
            self.accept()

        self._busy = True
        self._set_editable(False)
        work = partial(self._session.app.replies.hand_over, self._id, **self._edits())
        self._session.background.change(self, work, closed, self._refused)
