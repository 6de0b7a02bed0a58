"""A new password or token for a source, or a new sign-in."""

from PySide6.QtWidgets import QWidget

from subconscious.core.records import Source
from subconscious.core.sources.kinds import SOURCE_KINDS
from subconscious.desktop.dialogs.fields import Help, secret_field
from subconscious.desktop.session import Session
from subconscious.desktop.widgets import MARGIN, STRETCH, Dialog, Label, Outcome, button, column, form, row
from subconscious.desktop.wording import capital


class ReconnectDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, source: Source) -> None:
        super().__init__(parent, "Reconnect", 520)
        self._session, self._source = session, source
        self._in_browser = bool(source.options.get("client_id"))
        kind, help_text, fields = SOURCE_KINDS[source.kind], Help(), form()
        self.secret, self.outcome = secret_field(), Outcome()
        fields.addRow(capital(kind.secret or ""), self.secret)
        self._go = button("Sign In" if self._in_browser else "Reconnect", self._reconnect)
        self._go.setDefault(True)
        title = Label(f"Reconnect {source.name}", scale=1.3, bold=True)
        buttons = row(STRETCH, button("Cancel", self.reject), self._go)
        self.setLayout(column(title, fields, help_text, self.outcome, STRETCH, buttons, spacing=12, margin=MARGIN))
        fields.setRowVisible(self.secret, not self._in_browser)
        help_text.explain(
            "Your browser opens to sign you in." if self._in_browser else kind.secret_help(source.options)
        )

    def _reconnect(self) -> None:
        secret, name, session = self.secret.text(), self._source.name, self._session
        if not (secret or self._in_browser):
            self.outcome.fail(f"Enter the {SOURCE_KINDS[self._source.kind].secret}.")
            return
        show = session.background.relay(self, lambda instruction: self.outcome.say(instruction, "accent"))

        def reconnect() -> None:
            session.app.sources.reconnect(name, secret or None, show)
            session.app.sources.test(name)

        self._go.setEnabled(False)
        self.outcome.say("Connecting…", "muted")
        session.background.slow(self, reconnect, self._connected, self._failed)

    def _connected(self, _: None) -> None:
        self._session.run_now(["index"])
        self.accept()

    def _failed(self, problem: str) -> None:
        self._go.setEnabled(True)
        self.outcome.fail(problem)
