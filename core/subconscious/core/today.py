"""Today: the few things that most deserve the user's attention, each with its reason."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum, auto

from subconscious.core.app import App
from subconscious.core.memory import OpenItems
from subconscious.core.records import ME, Concept
from subconscious.core.rumination.records import Thread
from subconscious.core.tasks.records import Approval
from subconscious.core.words import counted

MAX_ITEMS = 10
# An insight is fresh for this long after its last evidence, and a request after it was made.
FRESH_INSIGHT = timedelta(days=3)
FRESH_REQUEST = timedelta(days=1)
# What has been overdue for longer is known by now, and must not crowd out what can still be met.
LONG_OVERDUE_DAYS = 7


class Rank(IntEnum):
    APPROVAL = auto()
    INSIGHT = auto()
    DUE_TODAY = auto()
    OVERDUE = auto()
    DUE_TOMORROW = auto()
    OTHERS_LATE = auto()
    DUE_SOON = auto()
    NEW_REQUEST = auto()
    LONG_OVERDUE = auto()


@dataclass(frozen=True)
class Pick:
    item: Approval | Thread | Concept
    rank: Rank
    why: str


@dataclass(frozen=True)
class Today:
    """The lists below `picks` don't repeat what is among them."""

    picks: list[Pick]
    owed: list[Concept]
    waiting: list[Concept]
    older: list[Concept]


def today(app: App) -> Today:
    now, items = app.context.now(), app.memory.open_items()
    insights = list(_insights(app, items, now))
    # An insight about an item says more than its date does.
    covered = {pick.item.concept_id for pick in insights if isinstance(pick.item, Thread)}
    dated = [pick for pick in _concepts(items, now) if pick.item.id not in covered]
    picks = sorted([*_approvals(app), *insights, *dated], key=lambda pick: pick.rank)[:MAX_ITEMS]
    shown = {pick.item.id for pick in picks if isinstance(pick.item, Concept)}
    owed, waiting = ([each for each in listed if each.id not in shown] for listed in (items.owed, items.waiting))
    return Today(picks, owed, waiting, items.older)


def _approvals(app: App) -> Iterator[Pick]:
    for card in sorted(app.tasks.approvals(0, open_only=True), key=lambda card: card.expires):
        yield Pick(card, Rank.APPROVAL, "Couldn't be sent" if card.status == "failed" else "Needs your approval")


def _insights(app: App, items: OpenItems, now: datetime) -> Iterator[Pick]:
    in_play = {None, *(each.id for each in (*items.owed, *items.waiting, *items.due, *items.older))}
    for thread in sorted(app.rumination.threads(0), key=lambda thread: -thread.score):
        fresh = thread.tier != "faded" and now - thread.state.last_evidence <= FRESH_INSIGHT
        if fresh and thread.feedback is None and thread.concept_id in in_play:
            yield Pick(thread, Rank.INSIGHT, "New insight" if thread.tier == "fresh" else "Insight with new evidence")


def _concepts(items: OpenItems, now: datetime) -> Iterator[Pick]:
    for concept in items.due:
        if (due := concept.due_moment(now.tzinfo or UTC)) and (
            pick := _dated(concept, due.astimezone(now.tzinfo), now)
        ):
            yield pick
    due_soon = {concept.id for concept in items.due}
    for concept in items.owed:
        asked = concept.metadata.get("label") == "request" and concept.counterpart not in (None, ME)
        if asked and concept.id not in due_soon and now - concept.timestamp <= FRESH_REQUEST:
            yield Pick(concept, Rank.NEW_REQUEST, "Just asked of you")


def _dated(concept: Concept, due: datetime, now: datetime) -> Pick | None:
    days = (due.date() - now.date()).days
    theirs = concept.kind == "action_item" and concept.owner != ME
    if due < now:
        late = f"{counted(-days, 'day')} overdue" if days else f"Overdue since {due:%H:%M}"
        rank = Rank.LONG_OVERDUE if -days > LONG_OVERDUE_DAYS else Rank.OTHERS_LATE if theirs else Rank.OVERDUE
        return Pick(concept, rank, f"Still waiting: {late.lower()}" if theirs else late)
    if theirs:
        return Pick(concept, Rank.DUE_SOON, "Expected today") if days == 0 else None
    at = f" at {due:%H:%M}" if isinstance(concept.due, datetime) else ""
    if days <= 1:
        return Pick(
            concept, Rank.DUE_TOMORROW if days else Rank.DUE_TODAY, f"Due {'tomorrow' if days else 'today'}{at}"
        )
    return Pick(concept, Rank.DUE_SOON, f"Due in {days} days")
