"""Guides a new user through adding a source, confirming who they are and choosing a model. `shell` opens it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QLabel, QPlainTextEdit, QRadioButton, QStackedWidget, QWidget

from subconscious.core.domain.reports.status import ModelChoice
from subconscious.desktop import theme
from subconscious.desktop.dialogs.add_source import AddSourceDialog
from subconscious.desktop.download import BEST, Download
from subconscious.desktop.formatting import size
from subconscious.desktop.session import Session
from subconscious.desktop.system import login
from subconscious.desktop.widgets.controls import (
    STRETCH,
    Card,
    Dialog,
    Label,
    Part,
    Toggle,
    as_widget,
    button,
    clear,
    column,
    row,
)
from subconscious.desktop.widgets.setting_rows import Line
from subconscious.desktop.widgets.setup_progress import SetupProgress

_POINTS = {
    "It keeps track": "Of what was asked, promised, decided and feared in your mail, chat and notes.",
    "It speaks up rarely": "It thinks things over while you are away, and stays silent unless it matters.",
    "It stays on this computer": "The model runs here. Nothing is sent unless you allow it, and there is no telemetry.",
}
WELCOME, IDENTITY, MODEL = range(3)


class FirstRun(Dialog):
    sample_chosen = Signal()

    def __init__(self, session: Session, download: Download) -> None:
        super().__init__(None, "Welcome to Subconscious", 640)
        self._session, self._download = session, download
        self._connected = False
        self._choices: list[ModelChoice] = []
        self.pages = QStackedWidget()
        for page in (self._welcome(), self._identity(), self._model()):
            self.pages.addWidget(page)
        self._fault = Label("", "warning", 0.92)
        self.setLayout(column(self.pages, self.outcome, self._fault, SetupProgress(session, download), margin=28))
        session.changed.connect(self._show_fault)
        self._show_fault()
        self.resize(660, 520)
        session.background.read(self.pages, session.app.models.all, self._list_models, self.outcome.fail)

    def _show_fault(self) -> None:
        state = self._session.state
        self._fault.show_text(state.status.problems.get("llama.cpp", "") if state else "")

    def _welcome(self) -> QWidget:
        icon = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        icon.setPixmap(theme.app_icon().pixmap(88))
        title = Label("Welcome to Subconscious", scale=1.9, bold=True)
        title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        points = [column(Label(name, bold=True), Label(text, "muted"), spacing=2) for name, text in _POINTS.items()]
        connect = button("Connect a Source…", self._connect, default=True)
        sample = button("Try the Sample Week", self._try_sample)
        note = Label("The sample is made up, and never mixes with your own data.", "muted", 0.92)
        note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        card = Card(column(*points, spacing=14))
        card.setContentsMargins(6, 8, 6, 8)
        return as_widget(
            column(icon, title, STRETCH, card, STRETCH, row(STRETCH, sample, connect, STRETCH), note, spacing=12)
        )

    def _identity(self) -> QWidget:
        self.me = QPlainTextEdit(tabChangesFocus=True, placeholderText="Alex Kim\nalex@example.org")
        self.me.setMaximumHeight(180)
        self.me.setAccessibleName("Your names and addresses")
        about = (
            "This is how it tells what you owe from what you are owed. Add your full name and your other "
            "addresses and phone numbers, each on a line of its own."
        )
        return _step("Is this you?", about, self.me, STRETCH, row(STRETCH, button("Continue", self._confirm_identity)))

    def _model(self) -> QWidget:
        self._models, self.models = column(spacing=10), QButtonGroup(self)
        self.at_login = Toggle()
        about = "It runs on this computer, and downloads in the background. The rest works meanwhile."
        starting = Card(column(Line("Start at login", "So that it keeps up while you work.", self.at_login)))
        buttons = row(button("Back", self._go_back), STRETCH, button("Finish", self._finish))
        return _step("Choose a model", about, Card(self._models), starting, STRETCH, buttons)

    def _list_models(self, choices: list[ModelChoice]) -> None:
        self._choices = choices
        clear(self._models)
        ready = next((choice for choice in choices if choice.in_use and choice.path), None)
        for place, choice in enumerate(choices):
            entry = choice.entry
            name = entry.title + " (best for this computer)" * choice.recommended
            cost = "Already here." if choice.path else f"{size(entry.download_bytes)} to download."
            self._add_choice(
                place, name, f"{entry.description} {cost}", choice is ready if ready else choice.recommended
            )
        self._add_choice(len(choices), "None for now", "Items stay as quotes. Settings offers this again.", False)

    def _add_choice(self, place: int, name: str, about: str, chosen: bool) -> None:
        radio, detail = QRadioButton(name), Label(about, "muted", 0.92)
        radio.setChecked(chosen)
        radio.setAccessibleDescription(about)
        detail.setIndent(22)
        self.models.addButton(radio, place)
        self._models.addWidget(as_widget(column(radio, detail, spacing=0)))

    def _try_sample(self) -> None:
        self.sample_chosen.emit()
        self.pages.setCurrentIndex(MODEL)

    def _connect(self) -> None:
        # Reading waits for the next page, since who owes what depends on who the user is.
        dialog = AddSourceDialog(self, self._session, read_at_once=False)
        app = self._session.app
        dialog.accepted.connect(
            lambda: self._session.background.read(self, lambda: app.settings.me, self._ask_identity)
        )
        dialog.open()

    def _ask_identity(self, me: tuple[str, ...]) -> None:
        self._connected = True
        self.me.setPlainText("".join(f"{entry}\n" for entry in me))
        self.me.moveCursor(self.me.textCursor().MoveOperation.End)
        self.pages.setCurrentIndex(IDENTITY)
        self.me.setFocus()

    def _confirm_identity(self) -> None:
        app, me = self._session.app, self.me.toPlainText()
        self._session.background.change(self, lambda: app.set_setting("me", me), self._identified, self.outcome.fail)

    def _identified(self, _: None) -> None:
        self._session.run_now()
        self.pages.setCurrentIndex(MODEL)

    def _go_back(self) -> None:
        self.pages.setCurrentIndex(IDENTITY if self._connected else WELCOME)

    def _finish(self) -> None:
        choice = dict(enumerate(self._choices)).get(self.models.checkedId())
        models, at_login = self._session.app.models, self.at_login.isChecked()
        if choice and not choice.path:
            # `BEST` would settle for a model that is already here.
            first = not any(each.path for each in self._choices)
            self._download.start(BEST if choice.recommended and first else choice.entry.name)

        def apply() -> None:
            if choice and choice.path:
                models.use(choice.entry.name)
            if at_login:
                login.switch(True)

        self._session.background.change(self, apply, lambda _: self.accept(), self.outcome.fail)


def _step(title: str, about: str, *parts: Part) -> QWidget:
    return as_widget(column(Label(title, scale=1.6, bold=True), Label(about, "muted"), *parts, spacing=12))
