"""Builds the Today list for the app: the few things that most need the user's attention, each with a reason."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from itertools import count, takewhile

from subconscious.core.domain.approval import Approval
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.insight import Thread
from subconscious.core.domain.message import ME, Message
from subconscious.core.domain.reports.agenda import Days
from subconscious.core.domain.reports.today import Pick, Rank
from subconscious.core.domain.search import Filter
from subconscious.core.recall.agenda.calendar_view import CalendarView
from subconscious.core.recall.corrections.service import Corrector
from subconscious.core.recall.memory import Memory
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.open_items import ConceptList, OpenItems
from subconscious.core.text.words import counted, key_words

MAX_ITEMS = 7
# A busy inbox has many insights about unanswered requests. They must not crowd out what is due or new.
MAX_UNANSWERED = 2
EVENING = time(17)
# How long an insight stays fresh after its last evidence, and a request after it was made.
FRESH_INSIGHT = timedelta(days=3)
FRESH_REQUEST = timedelta(days=1)
# On a quiet day, the places go to what was asked or promised within this time.
RECENT_REQUEST = timedelta(days=7)
# The user already knows about items more overdue than this. They must not crowd out ones that can still be met.
LONG_OVERDUE_DAYS = 7
# The places that are left are filled from at most this many items of each list.
FILLERS_READ = 10 * MAX_ITEMS
# On the tuning inboxes, rows below this were often no job for the user.
SURE = 0.75
# What is left of the reader's confidence in a broadcast, a forward, or mail that is addressed to others.
SECOND_HAND = 0.7
# Doubtful rows fill a page up to this length only.
MAX_WITH_DOUBTFUL = 4

_UNDATED = (Rank.NEW_REQUEST, Rank.OPEN_REQUEST)
_LATE = (Rank.OVERDUE, Rank.OTHERS_LATE, Rank.LONG_OVERDUE)


@dataclass(frozen=True)
class Today:
    """The lists below `picks` don't repeat what is among them."""

    picks: list[Pick]
    probably_done: ConceptList
    owed: ConceptList
    waiting: ConceptList
    older: ConceptList
    # What may be no job at all. It is in none of the other lists.
    unsure: ConceptList
    # Today's events and, in the evening, tomorrow's.
    agenda: Days
    # What the user is offered to clear in one step. Usually it is empty.
    stale: ConceptList


def priority(pick: Pick, weight: float) -> tuple[bool, float, float]:
    """Order the picks, lowest first: the sure before the doubtful, then by rank, which a weight above 1 improves."""
    if not isinstance(pick.item, Concept):
        return False, pick.rank, 0
    worth = pick.sureness * weight
    # Within a rank, dated items keep the order of their dates.
    return worth < SURE, max(pick.rank / max(weight, 0.1), Rank.INSIGHT + 0.5), -worth * (pick.rank in _UNDATED)


def today(context: Context, cards: Iterable[Approval], threads: Iterable[Thread]) -> Today:
    """`cards` are the approvals that wait for an answer."""
    memory = Memory(context)
    now, items = context.now(), memory.open_items()
    unsure = set(items.unsure.ids())
    page = _Page(context)
    page.offer([*_approvals(cards), *_insights(context, memory, threads)])
    for picks in _candidates(memory, items, unsure, now):
        page.offer(picks)
        if page.is_full:
            break
    picks = page.finished()
    apart = unsure | _shown_items(memory, picks)
    owed, waiting = items.owed.without(apart), items.waiting.without(apart)
    last = now.date() + timedelta(days=now.time() >= EVENING)
    agenda = CalendarView(context, shared_only=False).days(now.date(), last)
    stale = Corrector(context).stale_offer()
    return Today(
        picks, items.probably_done, owed, waiting, items.older.without(apart - unsure), items.unsure, agenda, stale
    )


class _Page:
    """Fills the places. What is left goes to new colleagues' items, to doubtful ones, and then to other strangers'.

    Anyone can name a date, so the last never stand alone.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._memory = Memory(context)
        self._picks: list[Pick] = []
        self._newcomers: list[Pick] = []
        self._doubtful: list[Pick] = []
        self._strangers: list[Pick] = []

    @property
    def is_full(self) -> bool:
        return len(self._picks) >= MAX_ITEMS

    def offer(self, picks: Sequence[Pick]) -> None:
        ids = [pick.item.message_id for pick in picks if isinstance(pick.item, Concept)]
        messages = self._context.store.messages.by_ids(ids)
        ranked = []
        for pick in picks:
            if not isinstance(item := pick.item, Concept):
                ranked.append((priority(pick, 1), pick))
            elif message := messages.get(item.message_id):
                pick = replace(pick, sureness=_sureness(item, message))
                if not (pick.rank in _LATE and message.audience == "broadcast" and not _is_confirmed(item)):
                    ranked.append((priority(pick, item.weight), pick))
        for (is_doubtful, *_), pick in sorted(ranked, key=lambda each: each[0]):
            if self.is_full:
                break
            if is_doubtful:
                self._doubtful += [pick] if pick.rank < Rank.OPEN_REQUEST else []
            elif not _holds(self._memory.is_from_stranger, pick):
                self._take(pick)
            elif not _holds(self._memory.is_from_outsider, pick):
                self._newcomers.append(pick)
            elif pick.rank != Rank.OPEN_REQUEST:
                self._strangers.append(pick)

    def finished(self) -> list[Pick]:
        for pick in self._newcomers:
            self._take(pick)
        for pick in self._doubtful:
            if len(self._picks) < MAX_WITH_DOUBTFUL and not _holds(self._memory.is_from_outsider, pick):
                self._take(replace(pick, rank=Rank.DOUBTFUL))
        for pick in self._strangers if self._picks else ():
            self._take(replace(pick, rank=Rank.STRANGER))
        return self._picks

    def _take(self, pick: Pick) -> None:
        is_crowding = _is_unanswered(pick) and sum(map(_is_unanswered, self._picks)) >= MAX_UNANSWERED
        if not (self.is_full or is_crowding or any(_repeats(pick, earlier) for earlier in self._picks)):
            self._picks.append(pick)


def _is_unanswered(pick: Pick) -> bool:
    return isinstance(pick.item, Thread) and pick.item.signal == "unanswered"


def _holds(doubt: Callable[[Concept], bool], pick: Pick) -> bool:
    """A doubt about its sender doesn't hold for an item that the user has vouched for."""
    return isinstance(pick.item, Concept) and not pick.item.is_vouched_for and doubt(pick.item)


def _is_confirmed(item: Concept) -> bool:
    """Whether the user, or whoever is to do it, has treated it as a job."""
    taken_on = any(each.role in ("accepted", "progress") for each in item.receipts)
    return taken_on or item.is_vouched_for or item.snoozed_until is not None


def _sureness(item: Concept, message: Message) -> float:
    if _is_confirmed(item):
        return 1.0
    to_others = message.traits.mail and not (message.to_me or message.from_me or message.automated)
    second_hand = to_others or message.audience == "broadcast" or item.metadata.get("forwarded")
    return float(item.metadata.get("confidence", 1.0)) * (SECOND_HAND if second_hand else 1)


def _repeats(pick: Pick, earlier: Pick) -> bool:
    item, other = pick.item, earlier.item
    if isinstance(item, Thread) and isinstance(other, Thread) and _is_unanswered(pick) and _is_unanswered(earlier):
        # One reply answers all the questions of a message.
        return item.evidence[0].message_id == other.evidence[0].message_id
    if not isinstance(item, Concept) or isinstance(other, Approval):
        return False
    if isinstance(other, Thread):
        return other.quotes(item)
    if item.id == other.id or (item.message_id == other.message_id and not (item.is_tracked and other.is_tracked)):
        return True
    shorter, longer = sorted((key_words(item.body), key_words(other.body)), key=len)
    same_parties = (item.owner, item.counterpart) == (other.owner, other.counterpart)
    # Two bills of one firm differ only in their figures, which the reader has told apart already.
    return same_parties and len(shorter) > 2 and shorter <= longer and "firm" not in item.metadata


def _shown_items(memory: Memory, picks: Sequence[Pick]) -> set[int]:
    """Return the items among the picks, and those that an insight among them shows."""
    shown = {pick.item.id for pick in picks if isinstance(pick.item, Concept)}
    for thread in (pick.item for pick in picks if isinstance(pick.item, Thread)):
        shown |= {item.id for item in memory.items_of(thread)}
    return shown


def _candidates(memory: Memory, items: OpenItems, unsure: set[int], now: datetime) -> Iterator[list[Pick]]:
    """Yield what is pressing, then what fills a quiet day, then what is long overdue. Each is read only if needed."""
    due = items.due.without(unsure)[::-1]
    # It reads backwards, since any number of long-overdue items come first.
    lately = list(takewhile(lambda pick: pick.rank != Rank.LONG_OVERDUE, _by_date(due, now)))[::-1]
    woken = [Pick(item, Rank.WOKEN, "Back from its snooze") for item in items.woken]
    fresh = _owed_and_not_due(memory, now - FRESH_REQUEST, unsure)
    yield [*lately, *woken, *(Pick(item, Rank.NEW_REQUEST, "Just asked of you") for item in filter(_is_asked, fresh))]
    recent = _owed_and_not_due(memory, now - RECENT_REQUEST, unsure)
    yield [pick for item in recent[:FILLERS_READ] if (pick := _pick_for_quiet_day(item, now))]
    yield [pick for pick in _by_date(due[: len(lately) + FILLERS_READ], now) if pick.rank == Rank.LONG_OVERDUE]


def _owed_and_not_due(memory: Memory, since: datetime, unsure: set[int]) -> ConceptList:
    items = memory.open_items(Filter(since=since))
    return items.owed.without({*unsure, *items.due.ids()})


def _approvals(cards: Iterable[Approval]) -> Iterator[Pick]:
    for card in sorted(cards, key=lambda card: card.expires):
        yield Pick(card, Rank.APPROVAL, "Couldn't be sent" if card.status == "failed" else "Needs your approval")


def _insights(context: Context, memory: Memory, threads: Iterable[Thread]) -> Iterator[Pick]:
    for thread in sorted(threads, key=lambda thread: -thread.score):
        # A clash that is near stays until it is settled.
        is_near = thread.signal == "clash" and thread.tier == "preconscious"
        fresh = thread.tier != "faded" and (is_near or context.now() - thread.state.last_evidence <= FRESH_INSIGHT)
        if fresh and thread.feedback is None:
            item = context.store.concepts.get(thread.concept_id) if thread.concept_id else None
            if not (item and _is_held_back(memory, item, context.now())):
                why = "New insight" if thread.tier == "fresh" else "Insight with new evidence"
                yield Pick(thread, Rank.INSIGHT, "Clash" if thread.signal == "clash" else why)


def _is_held_back(memory: Memory, item: Concept, now: datetime) -> bool:
    """Whether an item is kept out of the top picks, in which case an insight about it is too."""
    return item.is_snoozed(now) or item.has_lapsed(now) or memory.is_from_outsider(item)


def _by_date(concepts: ConceptList, now: datetime) -> Iterator[Pick]:
    """Yield picks lazily, loading a few concepts at a time."""
    for batch in takewhile(len, (concepts[start : start + MAX_ITEMS] for start in count(0, MAX_ITEMS))):
        for concept in batch:
            moment = concept.due_moment(now.tzinfo or UTC)
            if moment and (pick := _pick_for_due_date(concept, moment.astimezone(now.tzinfo), now)):
                yield pick


def _is_asked(item: Concept) -> bool:
    return item.metadata.get("label") == "request" and item.counterpart not in (None, ME)


def _pick_for_quiet_day(item: Concept, now: datetime) -> Pick | None:
    """An undated call or meal was meant for the day that it was mentioned."""
    if item.metadata.get("moment") and not (item.due or item.is_vouched_for):
        return None
    days = (now.date() - item.timestamp.astimezone(now.tzinfo).date()).days
    when = "today" if days < 1 else "yesterday" if days == 1 else f"{days} days ago"
    if item.is_tracked:
        return Pick(item, Rank.OWN, f"You added it {when}" if item.is_own else "You are tracking it")
    if item.metadata.get("label") == "promise" and item.counterpart:
        return Pick(item, Rank.OPEN_REQUEST, f"You promised it {when}")
    return Pick(item, Rank.OPEN_REQUEST, f"Asked of you {when}") if _is_asked(item) else None


def _pick_for_due_date(concept: Concept, due: datetime, now: datetime) -> Pick | None:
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
        rank, day = (Rank.DUE_TOMORROW, "tomorrow") if days else (Rank.DUE_TODAY, "today")
        return Pick(concept, rank, f"Due {day}{at}")
    return Pick(concept, Rank.DUE_SOON, f"Due in {days} days")
