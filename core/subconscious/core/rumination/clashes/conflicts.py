"""Decides which related facts clash, from their values and from who said what to whom. `watch` calls it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta

from subconscious.core.domain.event.occurrence import moment_in
from subconscious.core.domain.facts.fact import Fact, FactLink
from subconscious.core.domain.who import ME
from subconscious.core.index.notices.references import names_another, references_of
from subconscious.core.rumination.clashes import wording
from subconscious.core.rumination.clashes.belief import belief
from subconscious.core.rumination.clashes.changes import changes_to
from subconscious.core.rumination.clashes.clash import Clash, Doubt, Question, Side
from subconscious.core.rumination.clashes.pairs import NAMED
from subconscious.core.rumination.clashes.readings import states_absence, states_leaving, unavailable
from subconscious.core.rumination.clashes.scene import Scene, is_one_discussion
from subconscious.core.rumination.clashes.values import Difference, by_date, difference
from subconscious.core.rumination.lines import Line
from subconscious.core.text.dates.due import NOT_THEN, dates_in
from subconscious.core.text.dates.spans import day_of
from subconscious.core.text.dates.stated import are_same_time
from subconscious.core.text.quoting import day_name
from subconscious.models.reader.event_words import attendance
from subconscious.models.reader.schema import Relation, cosine

# How long a clash that has no date stays worth raising, after its later side was written.
UNDATED_LIFE = timedelta(days=14)
# One writer who gives a figure for the same thing in this many messages is reporting it as it changes.
ROUTINE_MESSAGES = 3
SAME_THING = 0.85
# How likely a clash must be for code alone to raise it, and for the language model's firmest yes to lift it.
SURE, DOUBTFUL = 0.5, 0.14
# A clash that a rule has put in doubt starts with no more than this.
MOST_CHANCE = 0.5
# It must be this likely that an ending's date means what it is taken to.
CLEAR_ENDING = 0.6
# What is said to more people than this is no promise to any of them.
FEW = 3

_PATTERNS: dict[Question, str] = {
    "same": "two versions of one fact",
    "undoes": "a decision undone",
    "needs": "a plan or a promise that can't hold",
}


def _relation(link: FactLink) -> Relation:
    """The reader is surer that two facts are related than of how, so their kinds have a say."""
    kinds = link.earlier.kind, link.later.kind
    if link.relation == "corrects":
        return "corrects"
    if kinds[0] == "keeps":
        return "undoes" if link.relation == "ends" or kinds[1] == "changes" else link.relation
    if kinds.count("ends") == 1 and link.relation in ("same", "waits"):
        return "ends"
    return "waits" if link.relation == "ends" and {"ends", "changes"}.isdisjoint(kinds) else link.relation


def conflicts(scene: Scene, links: Iterable[FactLink]) -> Iterator[tuple[Clash, list[Line | None]]]:
    """Yield each clash that is still ahead, with whatever has changed a side of it. It may call the reader."""
    for link in links:
        is_ahead = any(each.period and each.period.last >= scene.now.date() for each in link[:2])
        if is_ahead or link.later.written + UNDATED_LIFE > scene.now:
            conflict = _Conflict(scene, link)
            if clash := conflict.clash():
                yield clash, conflict.changes()


class _Conflict:
    """Two facts that the reader found related."""

    def __init__(self, scene: Scene, link: FactLink) -> None:
        self._scene = scene
        self._relation, self._as_read = _relation(link), link.relation
        self._belief = belief(scene, link, self._relation)
        self._earlier, self._later = self._facts = link.earlier, link.later
        # The promise, if one side is one, and the keys of those who rely on it.
        self._promise: tuple[Fact, Collection[str]] | None = None

    def clash(self) -> Clash | None:
        if self._belief < DOUBTFUL:
            return None
        absent = {each.author if self._is_absence(each) else None for each in self._facts}
        if len(absent) > 1 and not (self._relation == "ends" and any(map(self._is_users_trip, self._facts))):
            return None
        rules = {"same": self._same, "corrects": self._slipped, "undoes": self._undone, "ends": self._ended}
        # A fact's kind is only a guess, so the relation as it was read has its turn too.
        relations = dict.fromkeys([self._relation, *([] if self._earlier.kind == "keeps" else [self._as_read])])
        clash = next(filter(None, (rules.get(each, self._waiting)() for each in relations)), None)
        return clash if clash and clash.until > self._scene.now and self._scene.are_trusted(*clash.sides) else None

    def changes(self) -> list[Line | None]:
        promise, told = self._promise or (None, ())
        cited = {each.message_id for each in self._facts}
        return [
            line
            for fact, rival in (self._facts, self._facts[::-1])
            for line in changes_to(self._scene, fact, cited, rival, told if fact is promise else ())
        ]

    def _same(self) -> Clash | None:
        found = difference(*self._facts, self._scene.zone)
        if self._are_two_orders() or any(map(self._is_routine, self._facts)):
            return None
        if found is None:
            # "The oak is on back order. We lay the floor on the 6th."
            return self._slipped() if self._later.borrowed else None
        ordered = by_date(*self._facts) if found.attribute == "dates" else None
        if ordered is None or "ready" not in (each.kind for each in ordered):
            return self._versions(found)
        sooner, later = ordered
        if later is self._earlier and later.author == ME and self._is_promise(later, sooner):
            # Whoever does the work will be done before the day that the user promised.
            return None
        if self._is_promise(sooner, later) or (sooner.kind != "ready" and sooner.author != ME):
            return self._too_late(sooner, later)
        # Work may well be ready before the day that was promised or asked for.
        is_slack = later.kind != "ready" or later.author == ME or self._is_for_another(later)
        return None if is_slack else self._versions(found)

    def _slipped(self) -> Clash | None:
        """A new date is an open correction, except to someone who was promised the old one and hasn't heard."""
        promise, news = self._facts
        is_delay = by_date(promise, news) == self._facts and "ready" in (promise.kind, news.kind)
        is_unheard = promise.author != news.author and self._is_promise(promise, news)
        return self._too_late(promise, news) if is_delay and is_unheard else None

    def _waiting(self) -> Clash | None:
        if (ordered := by_date(*self._facts)) is None:
            return None
        plan, ready = ordered
        if plan.kind != "ready":
            return self._too_late(plan, ready) if ready.kind == "ready" else None
        if self._is_promise(plan, ready):
            # A later plan may be waiting for what was promised, and not the other way round.
            return self._too_late(plan, ready, doubtful=ready.kind == "plan")
        # Of two pieces of work, it isn't known which waits for the other, unless the later was promised.
        return self._too_late(plan, ready, doubtful=True) if ready.kind == "ready" and ready.author != ME else None

    def _versions(self, found: Difference) -> Clash | None:
        if self._later.entry:
            # A calendar has the last word over the talk that came before it.
            return None
        lines = list(map(self._scene.line_of, self._facts))
        in_thread = is_one_discussion(*lines)
        is_one_voice = self._earlier.author == self._later.author
        is_repeated_back = found.attribute == "quantities" and not is_one_voice
        if in_thread and not (is_repeated_back and self._belief >= SURE):
            # Offers and proposals replace one another.
            return None
        periods = [each.period for each in self._facts if each.period]
        if found.attribute != "dates" and len(periods) == 2 and not are_same_time(*periods):
            return None
        first = min((each.first for each in periods), default=None)
        last = min((each.last for each in periods), default=None)
        others = list(
            dict.fromkeys(
                wording.name(each.author) for each in lines if each.author != ME and not each.message.traits.calendar
            )
        )
        thing = self._thing()
        return self._clash(
            "same",
            f"Two {found.attribute}{thing}",
            f"There are two {found.attribute}{thing}: {found.first} and {found.second}.",
            f"Check with {' and '.join(others)} which is right." if others else "Say which of them is right.",
            at=moment_in(first, self._scene.zone) if first else None,
            until=self._scene.end_of(last) if last else self._later.written + UNDATED_LIFE,
            about=self._facts,
            # Someone who tells the same people of a second date may be announcing the next in a series.
            doubtful=found.aside or (found.attribute == "dates" and is_one_voice and not self._told(*self._facts)),
        )

    def _too_late(self, plan: Fact, ready: Fact, doubtful: bool = False) -> Clash | None:
        scene, told = self._scene, self._told(plan, ready)
        assert plan.period and ready.period
        is_aware = plan.author == ready.author and is_one_discussion(scene.line_of(plan), scene.line_of(ready))
        if is_aware or (ready.borrowed and ready.kind not in ("ready", "changes")) or self._is_in_time(plan, ready):
            return None
        first, second = (wording.period(each, scene.zone) for each in (plan.period, ready.period))
        doer = "you now expect" if ready.author == ME else f"{wording.name(ready.author)} expects"
        hurry = (
            "bring the work forward" if ready.author == ME else f"ask {wording.name(ready.author)} for an earlier one"
        )
        if plan.kind != "plan" and self._is_promise(plan, ready):
            self._promise, party = (plan, told.keys()), wording.name(next(iter(told.values())))
            title = f"The date that {party} was given can't hold"
            lead = f"{party} was told {first}{self._thing()}, but {doer} {second}."
            advice = f"Give {party} a new date, or {hurry}."
        else:
            title = f"A plan for {first} comes too early"
            lead = f"A plan for {first} needs what {doer} only on {second}."
            advice = f"Move the plan to a later date, or {hurry}."
        # A meeting may be about the work without waiting for it, and its title doesn't say which.
        doubtful |= plan.entry
        at, until = moment_in(plan.period.first, scene.zone), scene.end_of(plan.period.last)
        return self._clash("needs", title, lead, advice, at=at, until=until, about=[plan], doubtful=doubtful)

    def _undone(self) -> Clash | None:
        scene, decision, change = self._scene, *self._facts
        if is_one_discussion(scene.line_of(decision), scene.line_of(change)):
            return None
        period = decision.period
        # A date ahead is how long it was to be kept. A weekday is as likely a name, as in "the Friday call".
        limit = period.last if period and period.unsaid != "week" and not decision.borrowed else date.max
        if limit < (change.period.first if change.period else change.written.date()):
            return None
        who = wording.name(change.author)
        return self._clash(
            "undoes",
            f"A decision{self._thing('on')} is being undone",
            f"A later message goes against a decision{self._thing('on')}.",
            "Check that you meant to change it." if change.author == ME else f"Ask {who} whether they knew of it.",
            at=moment_in(change.period.first, scene.zone) if change.period else change.written,
            until=max(change.written + UNDATED_LIFE, scene.end_of(change.period.last) if change.period else scene.now),
            about=self._facts,
            doubtful=change.kind == "keeps" and self._as_read != "undoes",
        )

    def _ended(self) -> Clash | None:
        scene = self._scene
        ending, plan = sorted(self._facts, key=lambda each: (each.kind != "ends", each.kind != "changes"))
        if plan.period is None or is_one_discussion(*map(scene.line_of, self._facts)):
            return None
        if not (gone := unavailable(ending)).covers(plan.period):
            return None
        when, thing = wording.period(plan.period, scene.zone), ending.thing and wording.short(ending.thing)
        if gone.last:
            state, advice = f"is unavailable {wording.days(gone.first, gone.last)}", "Move the plan"
        else:
            state = f"ends on {day_name(ending.period.last)}" if ending.period else "is ending"
            advice = "Renew it, bring the plan forward"
        sooner = min(plan.period.first, gone.first)
        return self._clash(
            "needs",
            f"A plan for {when} needs {thing or 'something that ends'}",
            f"A plan for {when} needs {thing + ', which' if thing else 'something that'} {state}.",
            f"{advice} or find an alternative.",
            at=moment_in(sooner, scene.zone),
            until=scene.end_of(plan.period.last),
            about=[plan],
            doubtful=gone.chance < CLEAR_ENDING or plan.kind == "ends",
        )

    def _clash(
        self,
        question: Question,
        title: str,
        lead: str,
        advice: str,
        *,
        at: datetime | None,
        until: datetime,
        about: Sequence[Fact],
        doubtful: bool = False,
    ) -> Clash:
        lines = list(map(self._scene.line_of, self._facts))
        # The plan is asked about first.
        asked = lines[::-1] if about[0] is self._later else lines
        chance = min(self._belief, MOST_CHANCE)
        doubtful |= self._belief < SURE or any(each.forwarded for each in self._facts)
        return Clash(
            pattern=_PATTERNS[question],
            sides=(Side(lines[:1]), Side(lines[1:])),
            title=title,
            text=" ".join([lead, *map(wording.said, lines), advice]),
            at=at,
            until=until,
            about=list(map(self._scene.line_of, about)),
            doubt=Doubt(question, asked[0], asked[1], chance) if doubtful else None,
        )

    def _told(self, fact: Fact, news: Fact) -> dict[str, str]:
        """Return those to whom a fact was said who didn't get the other."""
        scene = self._scene
        message, aware = scene.message(fact.message_id), scene.readers(scene.message(news.message_id))
        readers = {} if fact.forwarded else scene.readers(message)
        return {key: name for key, name in readers.items() if key not in aware and name != fact.author}

    def _is_promise(self, fact: Fact, news: Fact) -> bool:
        """Whether the user said it, or someone did in their sight, to a few people who haven't had the news."""
        message = self._scene.message(fact.message_id)
        is_direct = not (message.automated or message.group) and len(message.recipients) <= FEW
        return (fact.author == ME or is_direct) and bool(self._told(fact, news))

    def _is_in_time(self, plan: Fact, ready: Fact) -> bool:
        """Whether the late date is for something else, since its message also has an early one that fits as well."""
        assert plan.period
        first, last = ready.written.date(), plan.period.last
        fit = cosine(plan.meaning, ready.meaning)
        beside = (each for each in dates_in(ready.quote, ready.written) if not each.roles.among(*NOT_THEN))
        return any(first < day_of(each.value) < last for each in beside) or any(
            each.period and first < each.period.last <= last and cosine(plan.meaning, each.meaning) >= fit
            for each in self._scene.facts_by_message[ready.message_id]
            if each.kind in ("ready", "when") and each.id != ready.id
        )

    def _is_for_another(self, fact: Fact) -> bool:
        message = self._scene.message(fact.message_id)
        return bool(message.recipients) and not (message.to_me or message.automated)

    def _is_absence(self, fact: Fact) -> bool:
        """`absences` knows whose it is, which the reader doesn't."""
        is_marked = self._scene.line_of(fact).says("away", "other_away")
        is_named = self._scene.overlap(*self._facts) >= NAMED
        return is_marked or (fact.kind == "ends" and (states_absence(fact) or (states_leaving(fact) and not is_named)))

    def _is_users_trip(self, fact: Fact) -> bool:
        is_along = self._scene.message(fact.message_id).to_me and attendance(fact.quote) != "writer"
        rival = self._later if fact is self._earlier else self._earlier
        return fact.kind != "ends" and (fact.author == ME or is_along) and not self._is_absence(rival)

    def _are_two_orders(self) -> bool:
        earlier, later = (self._scene.message(each.message_id) for each in self._facts)
        return names_another(references_of(earlier), references_of(later), later.text)

    def _is_routine(self, fact: Fact) -> bool:
        """Whether its author keeps giving new figures for the same thing, as in a daily report."""
        scene, cosines = self._scene, self._scene.cosines(fact.meaning)
        alike = (each for each in scene.facts if each.author == fact.author and cosines[each.id] >= SAME_THING)
        varied = {each.message_id for each in alike if difference(fact, each, scene.zone)} - {fact.message_id}
        return len(varied) + 1 >= ROUTINE_MESSAGES

    def _thing(self, preposition: str = "for") -> str:
        thing = self._earlier.thing or self._later.thing
        return thing and f" {preposition} {wording.short(thing)}"
