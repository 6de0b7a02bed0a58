"""Approval Needed: the cards that wait, then those that were settled."""

from collections.abc import Callable

from subconscious.core.app import App
from subconscious.desktop.content import Empty, Listing, grouped
from subconscious.desktop.details.approvals import approval_row
from subconscious.desktop.views.page import ListPage


class ApprovalsPage(ListPage):
    title = "Approval Needed"
    icon = "approval"

    def query(self) -> Callable[[App], Listing]:
        return _cards


def _cards(app: App) -> Listing:
    cards, now = app.tasks.approvals(0), app.context.now()
    rows = grouped(
        ("Waiting for you", [approval_row(card, now) for card in cards if card.open]),
        ("Earlier", [approval_row(card, now) for card in cards if not card.open]),
    )
    empty = Empty("Nothing to approve", "When a task wants to send something that you haven't allowed, it waits here.")
    return Listing(rows, empty, "Nothing here is sent until you say so")
