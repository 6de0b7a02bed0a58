"""The main window's Today page lists the day's agenda, up to seven ranked items, and then the other open ones."""

from dataclasses import replace
from datetime import datetime

from subconscious.core.app import App
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.insight import Thread
from subconscious.core.domain.reports.today import Pick, Rank
from subconscious.desktop.content import Action, Empty, Listing, Row, grouped
from subconscious.desktop.details.approvals import approval_row
from subconscious.desktop.details.concepts import QUESTION, concept_row, question_row
from subconscious.desktop.details.events import agenda_rows
from subconscious.desktop.details.insights import thread_row
from subconscious.desktop.formatting import joined
from subconscious.desktop.pages.page import ListPage, explain_empty
from subconscious.desktop.theme import Tone
from subconscious.desktop.widgets.row_list import PAGE

# Rows past these are read when they are scrolled to.
SHOWN_AT_ONCE = 3 * PAGE

_TONES: dict[Rank, Tone] = {
    Rank.APPROVAL: "accent",
    Rank.INSIGHT: "accent",
    Rank.OVERDUE: "bad",
    Rank.LONG_OVERDUE: "bad",
    Rank.NEW_REQUEST: "accent",
    Rank.STRANGER: "muted",
}


class TodayPage(ListPage):
    title = "Today"
    icon = "today"

    def load(self, app: App) -> Listing:
        found, now = app.today(), app.now()
        lists = {
            "You owe": found.owed,
            "You are waiting for": found.waiting,
            "Maybe": found.unsure,
            "Older": found.older,
        }
        groups = [(Row(QUESTION), found.probably_done, question_row)] if found.probably_done else []
        groups += [(Row(f"{name} ({len(items):,})"), items, concept_row) for name, items in lists.items() if items]
        agenda = agenda_rows(app, found.agenda, now)
        picks = [*agenda, *grouped(("Needs you", [_pick_row(pick, now) for pick in found.picks]))]
        total = len(picks) + sum(1 + len(items) for _, items, _ in groups)

        def page(offset: int, size: int = PAGE) -> list[Row]:
            rows, start = picks[offset : offset + size], len(picks)
            for heading, items, row_of in groups:
                first, end = offset - start, offset + size - start
                rows += [heading] if first <= 0 < end else []
                rows += [row_of(each, now) for each in items[max(first - 1, 0) : max(end - 1, 0)]]
                start += 1 + len(items)
            return rows

        rows = page(0, SHOWN_AT_ONCE)
        browse = Action("See All That Was Found", lambda window: window.turn_to("Search"))
        clear = Empty("Nothing needs you", "No approvals, nothing due and nothing owed.", browse)
        if not app.settings.me:
            introduce = Action("Open Settings", lambda window: window.turn_to("Settings"))
            clear = Empty("Who are you?", "Give your names and addresses, so that it can tell what you owe.", introduce)
        empty = clear if rows else explain_empty(app, clear)
        free = found.agenda.has_calendar and not found.agenda.events
        summary = joined(f"{now:%A} {now.day} {now:%B}", found.agenda.when_empty.rstrip(".") if free else "")
        # It opens on the next event, not on one that is over or off.
        coming = (place for place, row in enumerate(agenda) if row.ref and row.ref.kind == "event" and not row.faint)
        start = next(coming, len(agenda))
        return Listing(rows, empty, summary, total, page if total > SHOWN_AT_ONCE else None, start)

    def has_content(self, listing: Listing) -> bool:
        """A notification may open the brief of a meeting that isn't today's."""
        return bool(listing.rows or self.pane.ref)


def _pick_row(pick: Pick, now: datetime) -> Row:
    item = pick.item
    if isinstance(item, Concept):
        row = concept_row(item, now)
        if item.warning:
            return row
    else:
        row = thread_row(item, now) if isinstance(item, Thread) else approval_row(item, now)
    return replace(row, note=pick.why, tone=_TONES.get(pick.rank, "warning"))
