"""Finds what has changed one side of a clash since it was written, for `conflicts` and `watch`."""

from collections.abc import Collection, Iterator

from subconscious.core.domain.facts.fact import Fact, FactLink
from subconscious.core.domain.search import Filter
from subconscious.core.domain.who import ME
from subconscious.core.rumination.clashes.belief import bearing
from subconscious.core.rumination.clashes.clash import Clash
from subconscious.core.rumination.clashes.pairs import Pairs
from subconscious.core.rumination.clashes.scene import Scene
from subconscious.core.rumination.clashes.values import difference
from subconscious.core.rumination.lines import Line

# A later fact must be this likely to bear on a side to change it.
LIKELY = 0.4


def changes_to(
    scene: Scene, fact: Fact, cited: Collection[int], rival: Fact | None = None, told: Collection[str] = ()
) -> Iterator[Line | None]:
    """Yield each line that corrects, cancels or fulfils a fact, and None if the user closed or redated its item.

    The messages that the clash has `cited` change nothing, and no stranger changes another's words. What was promised
    to the people in `told` changes only when one of them hears of it.
    """
    for line in (*_item_changes(scene, fact), *_event_changes(scene, fact), *_corrections(scene, fact, rival)):
        if line is None:
            yield None
        elif line.message.id not in cited:
            heard = not told or not scene.readers(line.message).keys().isdisjoint(told)
            if heard and (line.author == fact.author or not scene.is_stranger(line.message.id)):
                yield line


def changes_to_events(scene: Scene, clash: Clash) -> list[Line | None]:
    """Find the changes to a clash of events that the agenda has missed, such as one made in another channel."""
    cited = {line.message.id for line in clash.lines}
    last_said = {(side.lines[-1].message.id, side.lines[-1].text) for side in clash.sides}
    facts = (each for each in scene.facts if (each.message_id, each.quote) in last_said and not each.entry)
    return [line for fact in facts for line in changes_to(scene, fact, cited)]


def latest_word(scene: Scene, message_ids: Collection[int]) -> Line | None:
    """Return the newer message, if there is one, about an event that one of these speaks of."""
    for event in (each for number in message_ids for each in scene.agenda.of_message(number)):
        if event.message_id not in message_ids:
            return scene.side_of(event).lines[0 if event.kind == "event" else -1]
    return None


def _item_changes(scene: Scene, fact: Fact) -> Iterator[Line | None]:
    # An order that was placed still has its quantity and price.
    roles = ("cancelled", "superseded", *(("moved", "delivered") if fact.kind in ("ready", "plan", "when") else ()))
    for item in scene.context.store.concepts.find(Filter(message=fact.message_id)):
        if item.quote == fact.quote and item.kind != "person":
            yield from (scene.line(each.message_id, each.quote) for each in item.receipts if each.role in roles)
            if "delivered" in roles and ("due" in item.edited or (item.corrected and item.status != "open")):
                yield None


def _event_changes(scene: Scene, fact: Fact) -> Iterator[Line]:
    for event in scene.agenda.of_message(fact.message_id) if fact.period else ():
        assert fact.period
        start, hour = scene.start(event), fact.period.at
        stands = start.date() <= fact.period.last and fact.period.first <= event.last_day
        stands &= event.all_day or hour in (None, start)
        if (fact.quote, fact.message_id) in event.mentions and (event.status == "cancelled" or not stands):
            yield scene.line(event.mentions[-1].message_id, event.mentions[-1].quote)


def _corrections(scene: Scene, fact: Fact, rival: Fact | None) -> Iterator[Line]:
    for link in Pairs(scene).sequels(fact):
        corrects = link.relation == "corrects" or (rival and _comes_round(scene, link, rival))
        if corrects and bearing(scene, link) >= LIKELY:
            yield scene.line_of(link.later)


def _comes_round(scene: Scene, link: FactLink, rival: Fact) -> bool:
    """Whether the user, or the author of one side, has since taken the other's, though without saying so."""
    fact, sequel = link.earlier, link.later
    if sequel.written <= rival.written:
        return False
    if difference(fact, sequel, scene.zone):
        return sequel.author in (fact.author, ME) and not difference(rival, sequel, scene.zone)
    restates = link.relation == "same" and difference(rival, sequel, scene.zone) is not None
    return (link.relation == "undoes" and fact.kind != "keeps") or (
        restates and sequel.author in {rival.author, ME} - {fact.author}
    )
