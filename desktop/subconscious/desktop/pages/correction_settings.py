"""Lists what is muted and what was learned from the user's corrections. The Settings page shows it as a tab."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from subconscious.core.app import one_line
from subconscious.core.domain.reports.change import Mute
from subconscious.core.domain.reports.learned import Learned
from subconscious.desktop.content import Navigator
from subconscious.desktop.formatting import day
from subconscious.desktop.widgets.controls import Label, Outcome, button, clear, column
from subconscious.desktop.widgets.setting_rows import FIELD_WIDTH, Line, group


class CorrectionSettings(QWidget):
    """Unlike the settings, these are the sample's while it is shown, since that is where they were made."""

    def __init__(self, window: Navigator) -> None:
        super().__init__()
        self._window, self._session = window, window.session
        self._mutes: list[Mute] | None = None
        self.who = QLineEdit(placeholderText="An address, a domain, a #channel or a chat")
        self.who.setFixedWidth(FIELD_WIDTH)
        self.who.returnPressed.connect(self._mute)
        meaning = "Its messages stay searchable, but make no items."
        self._adding = Line("Mute", meaning, self.who, button("Mute", self._mute))
        self._muted, self._outcome = column(spacing=9), Outcome()
        self._learned: Learned | None = None
        self._reset, self._lessons = button("Reset…", self._ask_to_reset), column(spacing=9)
        self._reset.setAccessibleName("Reset what was learned")
        self._summary = Line("What it has learned", "", self._reset)
        learned = group("Learning", column(self._summary, self._lessons, spacing=9))
        note = Label("", "muted")
        self.setLayout(column(note, self._outcome, learned, group("Muted", self._adding, self._muted), spacing=18))
        note.show_text("This tab is about the sample week." * window.showing_sample)

    def reload(self) -> None:
        app, background = self._session.app, self._session.background
        background.read(self, app.corrections.mutes, self._list_mutes, self._outcome.fail)
        background.read(self._summary, app.learning.summary, self._list_lessons, self._outcome.fail)

    def _list_lessons(self, learned: Learned) -> None:
        if learned == self._learned:
            return
        self._learned = learned
        self._summary.meaning.show_text(learned.said)
        self._reset.setEnabled(bool(learned.corrections or learned.lessons))
        clear(self._lessons)
        for lesson in learned.lessons:
            self._lessons.addWidget(Label(f"{'↑' if lesson.direction == 'more' else '↓'}  {one_line(lesson.text)}"))

    def _ask_to_reset(self) -> None:
        def reset() -> None:
            self.who.setFocus()
            self._window.perform(lambda app: app.learning.reset(), "What was learned is forgotten.")

        detail = "Your items, edits and mutes stay as they are. This can't be undone."
        self._window.confirm("Forget what was learned from your corrections?", detail, {"Reset": reset})

    def _list_mutes(self, mutes: list[Mute]) -> None:
        self._outcome.show_text("")
        if mutes == self._mutes:
            return
        self._mutes, now = mutes, self._session.app.now()
        clear(self._muted)
        for mute in mutes:
            name, undo = one_line(mute.who, 80), button("Unmute", partial(self._unmute, mute.who))
            undo.setAccessibleName(f"Unmute {name}")
            self._muted.addWidget(Line(name, f"Since {day(mute.since.astimezone(now.tzinfo).date(), now)}", undo))
        if not mutes:
            self._muted.addWidget(Label("Nothing is muted. Press M on an item to mute its sender.", "muted"))

    def _mute(self) -> None:
        def muted(_: object) -> None:
            self.who.clear()
            self._adding.outcome.show_text("")

        who = self.who.text()
        self._session.history.correct(self, lambda app: app.corrections.mute(who), muted, self._adding.outcome.fail)

    def _unmute(self, who: str) -> None:
        # The button is about to go.
        self.who.setFocus()
        self._window.correct(lambda app: app.corrections.unmute(who))
