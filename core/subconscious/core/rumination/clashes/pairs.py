"""Picks the few facts that a fact may bear on, and has the reader relate each pair once. The watch calls it."""

import heapq
from collections.abc import Iterable
from datetime import timedelta
from functools import cache

from subconscious.core.domain.facts.fact import Fact, FactLink
from subconscious.core.domain.job import Run
from subconscious.core.index.facts import statement_of
from subconscious.core.rumination.clashes.readings import unavailable, with_tie
from subconscious.core.rumination.clashes.scene import MAX_FACTS, Scene
from subconscious.core.rumination.clashes.values import by_date, difference
from subconscious.core.rumination.lines import is_copy
from subconscious.core.store.rumination.facts import FactStore
from subconscious.models.reader.schema import RELATIONS, Statement

# An older fact starts no search, unless its date is still ahead.
NEWS = timedelta(days=21)
# Of the facts nearest in meaning, code looks at so many, and the reader at so many of those that could clash.
NEAREST, READ = 30, 4
# The least cosine at which two facts may be related.
FLOOR = 0.2
# What ends is seldom near in meaning to what needs it, as with a passport and a trip. Dates choose these pairs.
READ_WITH_ENDINGS = 6
# One message can't take all the places.
PER_MESSAGE = 2
# Added to the cosine of two facts whose messages share a person.
SHARED_PERSON = 0.05
# Added to it for each unit of their overlap in rare words, up to two.
SHARED_WORD = 0.2
# The overlap at which two facts may name the same thing.
NAMED = 0.4
# A pair with a lower chance is unrelated. The second is for an ending, or facts with a rare word in common.
MAYBE_RELATED, MAYBE_IF_NAMED = 0.15, 0.02


class Pairs:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._store = FactStore(scene.context.store.db)
        self._unavailable = cache(unavailable)

    def relate_new(self, run: Run) -> None:
        """Relate each new fact to those that it could clash with. Raises `ModelError` if the reader fails.

        Even a large import's are done at once, while the reader is loaded, so that no cycle has to start it for them.
        """
        now, done = self._scene.now, []
        try:
            for fact in self._store.unpaired(now, MAX_FACTS):
                if run.stop.is_set():
                    break
                if now - fact.written <= NEWS or self._is_ahead(fact):
                    self._relate(fact, self._shortlist(fact))
                done.append(fact.id)
        finally:
            self._store.mark_paired(done)

    def sequels(self, fact: Fact) -> list[FactLink]:
        """Return what was said of a fact afterwards, looking first for anything that corrects it."""
        scene = self._scene
        if fact.id not in scene.sequels:
            later = (each for each in scene.facts if each.written > fact.written)
            self._relate(fact, [each for _, each in self._nearest(fact, later, READ, FLOOR)])
            scene.sequels[fact.id] = self._store.links(scene.now, earlier=fact)
        return scene.sequels[fact.id]

    def _shortlist(self, fact: Fact) -> list[Fact]:
        scene = self._scene
        near = [pair for pair in self._nearest(fact, scene.facts, NEAREST, FLOOR) if self._could_clash(fact, pair[1])]
        people = scene.readers(scene.message(fact.message_id)).keys() if near else set[str]()

        def rank(pair: tuple[float, Fact]) -> float:
            return pair[0] + SHARED_PERSON * (not people.isdisjoint(scene.readers(scene.message(pair[1].message_id))))

        chosen: list[Fact] = []
        for _, each in sorted(near, key=rank, reverse=True):
            if sum(other.message_id == each.message_id for other in chosen) < PER_MESSAGE:
                chosen.append(each)
        ended = (each for each in scene.facts if self._is_ended(fact, each) or self._is_ended(each, fact))
        return list(
            dict.fromkeys([*chosen[:READ], *(each for _, each in self._nearest(fact, ended, READ_WITH_ENDINGS))])
        )

    def _nearest(self, fact: Fact, others: Iterable[Fact], most: int, floor: float = -1) -> list[tuple[float, Fact]]:
        cosines = self._scene.cosines(fact.meaning)
        scored = (
            (cosines[each.id] + SHARED_WORD * min(self._scene.overlap(fact, each), 2), each)
            for each in others
            if each.message_id != fact.message_id
        )
        return [pair for pair in heapq.nlargest(most, scored, key=lambda pair: pair[0]) if pair[0] >= floor]

    def _could_clash(self, first: Fact, second: Fact) -> bool:
        """Whether some relation would make them a clash that is still ahead, given their kinds and values."""
        earlier, later = _in_order(first, second)
        if earlier.kind == "keeps" and not (later.entry or is_copy(earlier.quote, later.quote)):
            return True
        is_ahead = any(map(self._is_ahead, (first, second)))
        if is_ahead and "ready" in (first.kind, second.kind) and by_date(first, second):
            return True
        found = None if later.entry else difference(earlier, later, self._scene.zone)
        return found is not None and (found.attribute != "dates" or is_ahead)

    def _is_ended(self, ending: Fact, plan: Fact) -> bool:
        if not (
            ending.kind == "ends"
            and ending.period
            and plan.kind in ("plan", "when", "ready", "keeps", "quantity")
            and plan.period
        ):
            return False
        return self._is_ahead(plan) and self._unavailable(ending).covers(plan.period)

    def _is_ahead(self, fact: Fact) -> bool:
        return fact.period is not None and fact.period.last >= self._scene.now.date()

    def _relate(self, fact: Fact, others: Iterable[Fact]) -> None:
        pairs = [pair for pair in (_in_order(fact, each) for each in others) if not self._store.has_link(*pair)]
        asked = [statements_of(self._scene, *pair) for pair in pairs]
        for pair, link in zip(pairs, self._scene.context.inference.worker.relate(asked) if asked else (), strict=True):
            relation = max(RELATIONS[1:], key=link.chances.__getitem__)
            corrects = link.chances["corrects"]
            chance = corrects if relation == "corrects" else 1 - link.chances["unrelated"] - corrects
            is_named = relation != "corrects" and (self._scene.overlap(*pair) >= NAMED or relation == "ends")
            least = MAYBE_IF_NAMED if is_named else MAYBE_RELATED
            self._store.add_link(FactLink(*pair, relation if chance >= least else "unrelated", chance))


def statements_of(scene: Scene, earlier: Fact, later: Fact) -> tuple[Statement, Statement]:
    """Return two facts as the models are shown them, each with any sentence beside it that names the other's thing."""

    def shown(fact: Fact, other: Fact) -> Statement:
        statement = statement_of(fact, fact.subject)
        if fact.entry or scene.overlap(fact, other) < NAMED:
            return statement
        return statement._replace(text=with_tie(fact.quote, fact.context, other.quote))

    return shown(earlier, later), shown(later, earlier)


def _in_order(first: Fact, second: Fact) -> tuple[Fact, Fact]:
    """A day's notes all have one time, so the order in which they were stored settles a tie."""
    return (first, second) if (first.written, first.id) <= (second.written, second.id) else (second, first)
