"""The main window's Today page shows the day's agenda and up to seven things, with the other lists beside them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from subconscious.core.app import App
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.insight import Thread
from subconscious.core.domain.reports.today import Pick, Rank
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Action, Empty, Listing, Navigator, Ref, Row, grouped
from subconscious.desktop.details.approvals import approval_row
from subconscious.desktop.details.concepts import QUESTION, concept_row, question_row
from subconscious.desktop.details.events import agenda_rows
from subconscious.desktop.details.insights import thread_row
from subconscious.desktop.details.selection import stale_row
from subconscious.desktop.formatting import joined
from subconscious.desktop.pages.page import ListPage, explain_empty
from subconscious.desktop.theme import Tone
from subconscious.desktop.widgets.actions import KeyButton
from subconscious.desktop.widgets.controls import Label, Switcher, row
from subconscious.desktop.widgets.row_list import PAGE

NEEDS_YOU = "Needs You"
# Each further list, and what it holds.
LISTS = {
    "You Owe": "What you were asked for, promised or added",
    "Waiting": "What others owe you",
    "Dates": "Deadlines within a week that are nobody's request or promise",
    "Done?": f"{QUESTION} A reply seems to have settled each of these",
    "Snoozed": "These come back by themselves",
    "Maybe": "These may be no job of yours",
    "Older": "Open, but quiet for a long time",
}
_TABS = (NEEDS_YOU, *LISTS)
# Rows past these are read when they are scrolled to.
SHOWN_AT_ONCE = 3 * PAGE
UNHURRIED = 3

_TONES: dict[Rank, Tone] = {
    Rank.APPROVAL: "accent",
    Rank.INSIGHT: "accent",
    Rank.OVERDUE: "bad",
    Rank.LONG_OVERDUE: "bad",
    Rank.NEW_REQUEST: "accent",
    Rank.WOKEN: "accent",
    Rank.OWN: "accent",
    Rank.OPEN_REQUEST: "accent",
    Rank.DOUBTFUL: "muted",
    Rank.STRANGER: "muted",
}


class TodayPage(ListPage):
    title = "Today"
    icon = "today"
    several = True

    def __init__(self, window: Navigator) -> None:
        super().__init__(window)
        self.tools.addWidget(KeyButton(Command.ADD_ITEM.label, Command.ADD_ITEM.key, window.add_item))
        self.switcher = Switcher(*_TABS)
        self.switcher.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._count({})
        self.switcher.currentChanged.connect(self.start_over)
        keys = Label("← →", "muted", 0.9, wrap=False)
        keys.setAccessibleName("The Left and Right keys switch between the lists")
        keys.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.header.addLayout(tabs := row(self.switcher, keys))
        tabs.setStretch(1, 1)

    def query(self) -> Callable[[App], Listing]:
        name = _TABS[self.switcher.currentIndex()]
        return _needs_you if name == NEEDS_YOU else partial(_further_list, name=name)

    def reveal(self, ref: Ref) -> None:
        if ref.kind == "event":
            self.switcher.setCurrentIndex(0)
        super().reveal(ref)

    def moves(self) -> Sequence[Action]:
        return [
            Command.NEXT_LIST.does(lambda _: self.switcher.step(1)),
            Command.PREVIOUS_LIST.does(lambda _: self.switcher.step(-1)),
            *super().moves(),
        ]

    def has_content(self, listing: Listing) -> bool:
        """A notification may open the brief of a meeting that isn't today's."""
        return bool(listing.rows or self.pane.ref)

    def fill(self, listing: Listing) -> None:
        self._count(listing.counts)
        self.list.setAccessibleName(_TABS[self.switcher.currentIndex()])
        super().fill(listing)

    def _count(self, counts: Mapping[str, int]) -> None:
        """An empty list has no tab, unless the user is looking at it."""
        for place, name in enumerate(LISTS, 1):
            count = counts.get(name, 0)
            self.switcher.setTabText(place, f"{name} {count:,}" if count else name)
            self.switcher.setTabVisible(place, bool(count) or place == self.switcher.currentIndex())


def _needs_you(app: App) -> Listing:
    found, now = app.today(), app.now()
    counts = {name: len(items) for name, items in _lists(app).items()}
    agenda = agenda_rows(app, found.agenda, now)
    picks = [_pick_row(pick, now) for pick in found.picks]
    # With nothing to show, the page would hide that the user owes anything.
    unhurried = [] if picks else [concept_row(each, now) for each in found.owed[:UNHURRIED]]
    tidy = [stale_row(len(found.stale))] if found.stale else []
    rows = agenda + grouped(
        ("Needs you", picks), ("Nothing is pressing. When you have time", unhurried), ("Tidy up", tidy)
    )
    free = found.agenda.has_calendar and not found.agenda.events
    summary = joined(f"{now:%A} {now.day} {now:%B}", found.agenda.when_empty.rstrip(".") if free else "")
    # It opens on the next event, not on one that is over or off.
    coming = (place for place, row in enumerate(agenda) if row.ref and row.ref.kind == "event" and not row.faint)
    empty = Empty("") if rows else explain_empty(app, _all_clear(app, any(counts.values())))
    return Listing(rows, empty, summary, start=next(coming, len(agenda)), counts=counts, snug=True)


def _all_clear(app: App, has_more: bool) -> Empty:
    if not app.settings.me:
        introduce = Action("Open Settings", lambda window: window.turn_to("Settings"))
        return Empty("Who are you?", "Give your names and addresses, so that it can tell what you owe.", introduce)
    if has_more:
        return Empty("Nothing needs you now", "What can wait is in the lists above. Press → to see them.")
    browse = Action("See All That Was Found", lambda window: window.turn_to("Search"))
    return Empty("Nothing needs you", "No approvals, nothing due and nothing owed.", browse)


def _further_list(app: App, name: str) -> Listing:
    lists, now = _lists(app), app.now()
    items, row_of = lists[name], question_row if name == "Done?" else concept_row

    def page(offset: int, size: int = PAGE) -> list[Row]:
        return [row_of(each, now) for each in items[offset : offset + size]]

    empty = Empty("Nothing is left here", "Press ← or → for the other lists.")
    counts = {name: len(items) for name, items in lists.items()}
    more = page if len(items) > SHOWN_AT_ONCE else None
    return Listing(page(0, SHOWN_AT_ONCE), empty, LISTS[name], len(items), more, counts=counts)


def _lists(app: App) -> dict[str, Sequence[Concept]]:
    items = app.memory.open_items()
    unsure = set(items.unsure.ids())
    found = (
        items.owed.without(unsure),
        items.waiting.without(unsure),
        items.deadlines,
        items.probably_done,
        app.corrections.snoozed(),
        items.unsure,
        items.older,
    )
    return dict(zip(LISTS, found, strict=True))


def _pick_row(pick: Pick, now: datetime) -> Row:
    item = pick.item
    if isinstance(item, Concept):
        row = concept_row(item, now)
        if item.warning:
            return row
    else:
        row = thread_row(item, now) if isinstance(item, Thread) else approval_row(item, now)
    return replace(row, note=pick.why, tone=_TONES.get(pick.rank, "warning"))
