"""Snoozes items to a day that is typed or picked, and warns if that passes a due date. The main window opens it."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtCore import QDate, QSignalBlocker, Qt
from PySide6.QtGui import QIcon, QKeyEvent, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QLineEdit, QToolButton, QWidget

from subconscious.core.app import App, counted, one_line
from subconscious.core.domain.concept import Concept
from subconscious.desktop import theme
from subconscious.desktop.formatting import moment
from subconscious.desktop.history import Correction
from subconscious.desktop.session import Session
from subconscious.desktop.widgets.controls import STRETCH, Dialog, Label, button


class SnoozeDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, items: Sequence[Concept]) -> None:
        super().__init__(parent, "Snooze", 440)
        self._session, self._ids = session, [each.id for each in items]
        self.words = QLineEdit(placeholderText="Type “Friday at 3pm” or “in 2 weeks”, or pick a day")
        self.words.setAccessibleName("Snooze until")
        self.words.setTextMargins(6, 5, 6, 5)
        self.words.textChanged.connect(self._read)
        self.calendar = _calendar(items, session.app.now())
        self.calendar.selectionChanged.connect(lambda: self.words.setText(str(self.calendar.selectedDate().toPython())))
        self._snooze = button("Snooze", self._until_day, default=True)
        self.calendar.activated.connect(self._snooze.click)
        reply = button("Until They Reply", self._until_reply)
        reply.setEnabled(not any(each.is_own for each in items))
        what = f"“{one_line(items[0].body, 100)}”" if len(items) == 1 else counted(len(items), "item")
        self.stack(
            Label("Snooze until when?", scale=1.3, bold=True),
            Label(what, "muted"),
            self.words,
            self.calendar,
            self.outcome,
            buttons=(reply, STRETCH, button("Cancel", self.reject), self._snooze),
            spacing=10,
        )
        self.outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._read()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.words.hasFocus():
            self.calendar.setFocus()
        else:
            super().keyPressEvent(event)

    def _read(self) -> None:
        app, words = self._session.app, self.words.text().strip()
        self._snooze.setEnabled(True)
        self._session.background.read(
            self, lambda: _foresee(app, self._ids, words), self._show, lambda why: self.outcome.show_text(why, "muted")
        )

    def _show(self, found: tuple[datetime, str | None]) -> None:
        wake, warning = found
        with QSignalBlocker(self.calendar):
            self.calendar.setSelectedDate(QDate(wake.year, wake.month, wake.day))
        back = f"Back {moment(wake, self._session.app.now())}."
        self.outcome.show_text(f"{back} {warning or ''}".strip(), "warning" if warning else "plain")

    def _until_day(self) -> None:
        words = self.words.text().strip()
        self._store(lambda app: app.corrections.snooze(self._ids, words))

    def _until_reply(self) -> None:
        self._store(lambda app: app.corrections.snooze_until_reply(self._ids))

    def _store(self, snooze: Correction) -> None:
        self._snooze.setEnabled(False)
        self._session.history.correct(self, snooze, lambda _: self.accept(), self.outcome.fail)


def _foresee(app: App, ids: Sequence[int], words: str) -> tuple[datetime, str | None]:
    return app.corrections.wake_time(words), app.corrections.snooze_warning(ids, words)


def _calendar(items: Sequence[Concept], now: datetime) -> QCalendarWidget:
    """Returns a calendar of the days after today, with the items' due dates marked."""
    calendar = QCalendarWidget()
    calendar.setAccessibleName("Day")
    calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
    calendar.setMinimumDate(QDate(now.year, now.month, now.day).addDays(1))
    calendar.setSelectedDate(calendar.minimumDate())
    if months := calendar.findChild(QWidget, "qt_calendar_navigationbar"):
        months.setBackgroundRole(theme.Role.Window)
        for part in months.findChildren(QToolButton):
            part.setStyleSheet(f"color: {theme.colour('plain').name()}")
    for name, text in (("prevmonth", "‹"), ("nextmonth", "›")):
        if arrow := calendar.findChild(QToolButton, f"qt_calendar_{name}"):
            # The stock arrows are black, even on a dark background.
            arrow.setIcon(QIcon())
            arrow.setText(text)
    # Qt writes weekends in red, which here would read as a warning.
    for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
        calendar.setWeekdayTextFormat(weekend, QTextCharFormat())
    marked = QTextCharFormat()
    marked.setForeground(theme.colour("warning"))
    marked.setFont(theme.font(bold=True))
    marked.setFontUnderline(True)
    for due in filter(None, (each.due for each in items)):
        day = due.astimezone(now.tzinfo) if isinstance(due, datetime) else due
        calendar.setDateTextFormat(QDate(day.year, day.month, day.day), marked)
    return calendar
