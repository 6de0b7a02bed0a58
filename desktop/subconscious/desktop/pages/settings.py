"""The main window's Settings page applies changes at once, always to the user's own data and never the sample."""

from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QStackedWidget, QWidget

from subconscious.core.app import DECLARED
from subconscious.desktop import theme
from subconscious.desktop.content import Navigator
from subconscious.desktop.formatting import duration
from subconscious.desktop.pages.agent_settings import AgentSettings
from subconscious.desktop.pages.correction_settings import CorrectionSettings
from subconscious.desktop.pages.model_check import CheckLine
from subconscious.desktop.pages.model_chooser import ModelChooser
from subconscious.desktop.pages.page import Page
from subconscious.desktop.session import State
from subconscious.desktop.system import login
from subconscious.desktop.widgets.controls import (
    MARGIN,
    STRETCH,
    Progress,
    Switcher,
    Toggle,
    button,
    column,
    row,
    scrolling,
)
from subconscious.desktop.widgets.setting_rows import FIELD_WIDTH, NUMBER_WIDTH, Line, SettingLine, group


class SettingsPage(Page):
    title = "Settings"
    icon = "settings"

    def __init__(self, window: Navigator) -> None:
        super().__init__(window)
        self._session = window.own_session
        self.lines: dict[str, SettingLine] = {}
        self.summary.setText("Changes apply at once" + ", to your own data and not the sample" * window.showing_sample)
        self.agents = AgentSettings(self._session)
        self.corrections = CorrectionSettings(window)
        tabs: dict[str, list[QWidget]] = {
            "General": self._general(),
            "Models": self._models(),
            "Notifications": self._notifications(),
            "Agents": [self.agents],
            "Corrections": [self.corrections],
            "Advanced": self._advanced(),
        }
        self.switcher, stack = Switcher(*tabs), QStackedWidget()
        for groups in tabs.values():
            stack.addWidget(scrolling(column(*groups, STRETCH, spacing=18, margin=MARGIN)))
        self.switcher.currentChanged.connect(stack.setCurrentIndex)
        stack.currentChanged.connect(lambda: self.reload())
        self.header.addLayout(row(self.switcher, STRETCH))
        self.body.addWidget(stack, 1)

    def take_focus(self) -> None:
        self.switcher.setFocus()

    def reload(self) -> None:
        session = self._session
        self._run.setEnabled(not session.running_now and not session.paused)
        self._progress.follow(session.activity is not None)
        self._running.meaning.show_text(session.summary)
        for part in (self._chooser, self.agents, self.corrections):
            if part.isVisibleTo(self):
                part.reload()
        if session.state:
            for line in self.lines.values():
                line.follow(session.state.settings)
            self.lines["context_budget"].meaning.show_text(_budget_cost(session.state))

    def _line(self, key: str, *extras: QWidget) -> SettingLine:
        self.lines[key] = SettingLine(self._session, key, *extras)
        return self.lines[key]

    def _general(self) -> list[QWidget]:
        self._run, self._progress = button("Run Now", self._session.run_now), Progress("Run Now")
        self._progress.setFixedWidth(NUMBER_WIDTH)
        self._running = Line("Read, run tasks and think now", "", self._progress, self._run)
        sample = Line(
            "Sample week", "A made-up week, kept apart from your data.", button("Show", self.main.show_sample)
        )
        return [
            group("Running", self._line("enabled"), self._running, self._start_at_login(), self._appearance()),
            group("Pace", *map(self._line, ("index_minutes", "tick_minutes", "cycles_per_day"))),
            group("Your data", self._line("me"), self._line("retention_days"), sample),
        ]

    def _models(self) -> list[QWidget]:
        self._chooser = ModelChooser(self._session, self.main.download)
        key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        key.setFixedWidth(FIELD_WIDTH)
        key_line = Line("Endpoint key", "Kept in your system's keyring.", key)
        key.editingFinished.connect(lambda: self._store_key(key, key_line))
        endpoint = self._line("deep_endpoint")
        endpoint.meaning.show_text(f"{endpoint.meaning.text()} One on another computer never gets your messages.")
        deep = self._line("deep_model", button("File…", self._choose_deep_model))
        app = self._session.app
        deep_check = CheckLine(
            self._session, "Check the deep model", lambda: app.settings.deep_endpoint or app.settings.deep_model or None
        )
        return [
            group("Use", *map(self._line, ("inference", "context_budget", "rest_on_battery"))),
            group("Local model", self._chooser, CheckLine(self._session, "Check the model in use", lambda: None)),
            group("Deep model", deep, endpoint, key_line, self._line("deep_rumination"), deep_check),
        ]

    def _notifications(self) -> list[QWidget]:
        keys = ("notifications_per_day", "meeting_notices", "quiet_hours", "hide_notification_content")
        return [group("Notifications", *map(self._line, keys)), group("Insights", self._line("insight_threshold"))]

    def _advanced(self) -> list[QWidget]:
        # The model has its own chooser.
        rest = [self._line(key) for key in DECLARED if key not in self.lines and key != "model"]
        home = self._session.app.home
        folder = Line(
            "Data folder", str(home.folder), button("Show", lambda: self.main.open_link(home.folder.as_uri()))
        )
        return [group("Finer tuning", *rest), group("Files", folder)]

    def _start_at_login(self) -> Line:
        tick, background = Toggle(), self._session.background
        line = Line("Start at login", "It starts in the tray, with no window.", tick)

        def refused(problem: str) -> None:
            line.outcome.fail(problem)
            background.read(tick, login.is_on, tick.setChecked)

        background.read(tick, login.is_on, tick.setChecked)
        tick.clicked.connect(lambda on: background.change(tick, lambda: login.switch(on), failed=refused))
        return line

    def _appearance(self) -> Line:
        box, stored = QComboBox(), self._session.preferences
        box.addItems(list(theme.APPEARANCES))
        box.setFixedWidth(NUMBER_WIDTH)
        box.setCurrentText(str(stored.value("appearance", "")))
        box.currentTextChanged.connect(lambda name: stored.setValue("appearance", name))
        box.currentTextChanged.connect(theme.set_appearance)
        return Line("Appearance", "Light, dark, or as the system has it.", box)

    def _choose_deep_model(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Choose a deep model", filter="GGUF models (*.gguf)")
        if path:
            self._session.background.change(self, lambda: self._session.app.set_setting("deep_model", path))

    def _store_key(self, field: QLineEdit, line: Line) -> None:
        key, models = field.text().strip(), self._session.app.models
        if key:
            field.clear()
            self._session.background.slow(
                self,
                lambda: models.set_endpoint_key(key),
                lambda _: line.outcome.show_text("Saved.", "good"),
                line.outcome.fail,
            )


def _budget_cost(state: State) -> str:
    meaning, usage = DECLARED["context_budget"].metadata["meaning"], state.status.usage
    tokens = usage.prompt_tokens + usage.generated_tokens
    if not tokens:
        return f"{meaning} Its cost here is shown once the model has run."
    seconds = max(state.settings.context_budget * usage.seconds / tokens, 1)
    return f"{meaning} At this computer's pace so far, a full one takes about {duration(seconds)}."
