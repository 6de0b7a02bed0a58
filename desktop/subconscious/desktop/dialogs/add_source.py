"""Connects a source. It is kept only once it has answered."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from subconscious.core.app import App
from subconscious.core.errors import UserError
from subconscious.core.sources.kinds import SOURCE_KINDS
from subconscious.core.sources.mail.presets import preset_for
from subconscious.desktop.dialogs.fields import Help, PathField, secret_field
from subconscious.desktop.session import Session
from subconscious.desktop.widgets import (
    MARGIN,
    STRETCH,
    Dialog,
    Label,
    Outcome,
    Progress,
    Switcher,
    button,
    column,
    form,
    row,
)
from subconscious.desktop.wording import OPTION_LABELS, capital

_HISTORY = {"The last two weeks": 14, "The last three months": 92, "The last year": 366, "Everything": 365 * 40}
_SECURITY = {"Automatic": "", "TLS": "tls", "STARTTLS": "starttls"}
_CHOICES = {
    "security": _SECURITY,
    "smtp_security": _SECURITY,
    "date_order": {"Automatic": "", "Day first": "dmy", "Month first": "mdy"},
}
_HINTS = {
    "user": "you@example.org",
    "host": "imap.example.org",
    "port": "Automatic",
    "smtp_host": "Only needed to send mail",
    "smtp_port": "Automatic",
    "client_id": "Only for Outlook and Microsoft 365",
    "base_url": "The service's own",
}
_ABOUT = {
    "imap": "Reads your inbox, archive and sent mail. Nothing is marked as read.",
    "slack": "Reads the channels and conversations that you are in.",
    "notion": "Reads the pages and databases that you share with it.",
    "imessage": "Reads Messages on this Mac. Allow it in System Settings › Privacy & Security › Full Disk Access.",
    "folder": "Watches a folder of notes, or one where you save mail and chat exports. Nothing in it is changed.",
}
_NAMES = {"imap": "mail", "folder": "notes"}

Field = QLineEdit | QComboBox | PathField


@dataclass(frozen=True)
class Request:
    kind: str
    name: str
    options: dict[str, str]
    secret: str
    days: int


class AddSourceDialog(Dialog):
    def __init__(self, parent: QWidget | None, session: Session, *, read_at_once: bool = True) -> None:
        super().__init__(parent, "Add Source", 620)
        self._session, self._read_at_once = session, read_at_once
        self.added = ""
        self.kinds = Switcher(*(kind.title for kind in SOURCE_KINDS.values()))
        self._about, self._help, self.outcome = Label("", "muted"), Help(), Outcome()
        self._progress = Progress("Connecting")
        self.name, self.secret, self.history, self.more = (
            QLineEdit(),
            secret_field(),
            QComboBox(),
            QCheckBox("More &options"),
        )
        self.history.addItems(list(_HISTORY))
        self.fields = {key: _field(key) for key in OPTION_LABELS}
        self.folder = PathField("Folder", folder=True)
        self._form, self._secret_name = form(), Label(wrap=False)
        self._secret_name.setBuddy(self.secret)
        self._form.addRow("Address", self.fields["user"])
        self._form.addRow("Server", self.fields["host"])
        self._form.addRow("Folder", self.folder)
        self._form.addRow(OPTION_LABELS["client_id"], self.fields["client_id"])
        self._form.addRow(self._secret_name, self.secret)
        self._form.addRow("", self._help)
        self._form.addRow("Call it", self.name)
        self._form.addRow("Read", self.history)
        self._form.addRow("", self.more)
        for key, field in self.fields.items():
            if key not in ("user", "host", "client_id"):
                self._form.addRow(OPTION_LABELS[key], field)
        self.connect_button, self._cancel = button("Connect", self._connect), button("Cancel", self.reject)
        self.connect_button.setDefault(True)
        buttons = row(STRETCH, self._cancel, self.connect_button)
        parts = (row(self.kinds, STRETCH), self._about, self._form, STRETCH, self.outcome, self._progress, buttons)
        self.setLayout(column(*parts, spacing=12, margin=MARGIN))
        self.kinds.switched.connect(self._switched)
        self.more.toggled.connect(self._arrange)
        self.more.toggled.connect(lambda: QTimer.singleShot(0, self, self.adjustSize))
        for field in (self.fields["user"], self.fields["host"]):
            if isinstance(field, QLineEdit):
                field.textChanged.connect(self._arrange)
        self._arrange()
        self.fields["user"].setFocus()

    @property
    def kind(self) -> str:
        return list(SOURCE_KINDS)[self.kinds.currentIndex()]

    def _switched(self) -> None:
        # One service's secret must never be offered to another.
        self.secret.clear()
        self.outcome.say("")
        self._arrange()
        QTimer.singleShot(0, self, self.adjustSize)

    def _arrange(self) -> None:
        kind, more = SOURCE_KINDS[self.kind], self.more.isChecked()
        user, host = _value(self.fields["user"]), _value(self.fields["host"])
        preset = preset_for(user, host) if self.kind == "imap" else None
        oauth = preset is not None and preset.oauth
        always = {"user", "host", *(["client_id"] if oauth else [])}
        for key, field in self.fields.items():
            offered = key in kind.options and (self.kind, key) != ("folder", "path")
            self._form.setRowVisible(field, offered and (more or key in always))
        if isinstance(server := self.fields["host"], QLineEdit):
            server.setPlaceholderText(f"{preset.host} ({preset.name})" if preset else _HINTS["host"])
        self._about.setText(_ABOUT.get(self.kind, ""))
        self.name.setPlaceholderText(self._free_name())
        self._secret_name.setText(capital(kind.secret or ""))
        self._help.explain(preset.password_help if preset else kind.secret_help({}))
        self._form.setRowVisible(self.folder, self.kind == "folder")
        self._form.setRowVisible(self.secret, bool(kind.secret) and not oauth)
        self._form.setRowVisible(self._help, bool(kind.secret))

    def _free_name(self) -> str:
        state, stem = self._session.state, _NAMES.get(self.kind, self.kind)
        taken = {source.name.casefold() for source in state.status.sources} if state else set()
        return next(name for name in (stem, *(f"{stem} {n}" for n in range(2, len(taken) + 3))) if name not in taken)

    def _connect(self) -> None:
        options = {key: _value(self.fields[key]) for key in SOURCE_KINDS[self.kind].options}
        if self.kind == "folder":
            options["path"] = self.folder.text().strip()
        secret = "" if options.get("client_id") else self.secret.text()
        name = self.added = self.name.text().strip() or self._free_name()
        request = Request(self.kind, name, options, secret, _HISTORY[self.history.currentText()])
        session = self._session
        show = session.background.relay(self, lambda instruction: self.outcome.say(instruction, "accent"))
        # Told to the session, since the dialog may be closed while a sign-in goes on.
        connected = session.background.relay(session, lambda _: session.run_now() if self._read_at_once else None)
        self._wait(True)
        self.outcome.say("Connecting…", "muted")
        work = partial(_connect, session.app, request, show)
        session.background.slow(self, lambda: connected(work()), lambda _: self.accept(), self._failed)

    def _failed(self, problem: str) -> None:
        self._wait(False)
        self.outcome.fail(problem)

    def _wait(self, waiting: bool) -> None:
        self._progress.follow(waiting)
        self._cancel.setText("Close" if waiting else "Cancel")
        for each in (self.connect_button, self.kinds):
            each.setEnabled(not waiting)


def _connect(app: App, request: Request, show: Callable[[str], None]) -> str:
    sources, kind, name = app.sources, request.kind, request.name
    options = sources.prepare(kind, name, request.options)
    needed = sources.secret_needed(kind, name, options)
    if needed and not request.secret:
        raise UserError(f"Enter the {needed}.")
    me = app.settings.me
    since = app.context.now() - timedelta(days=request.days)
    sources.add(kind, name, options, secret=request.secret or None, since=since, show=show)
    try:
        sources.test(name)
    except Exception:
        # A mistyped account leaves no secret behind. Messages kept from an earlier one of its name stay.
        sources.remove(name, erase=False)
        app.set_setting("me", me)
        raise
    return name


def _field(key: str) -> Field:
    if key in _CHOICES:
        box = QComboBox()
        for text, value in _CHOICES[key].items():
            box.addItem(text, value)
        return box
    if key in ("ca_file", "path"):
        hint = "Only for a server with its own certificate" if key == "ca_file" else "~/Library/Messages/chat.db"
        return PathField(OPTION_LABELS[key], folder=False, hint=hint)
    return QLineEdit(placeholderText=_HINTS.get(key, ""))


def _value(field: Field) -> str:
    return str(field.currentData()) if isinstance(field, QComboBox) else field.text().strip()
