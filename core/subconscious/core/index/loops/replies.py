"""What a message's own words do to earlier tasks and deadlines: the rules' findings, weighed against each other."""

from dataclasses import replace

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.answers import unannounced
from subconscious.core.index.loops.deadlines import on_deadlines
from subconscious.core.index.loops.deliveries import deliveries
from subconscious.core.index.loops.hints import hints
from subconscious.core.index.loops.owner_cues import RESULTS
from subconscious.core.index.loops.parts import what_remains
from subconscious.core.index.loops.progress import progress
from subconscious.core.index.loops.reply import CLOSING, Reply
from subconscious.core.index.loops.scene import Candidate
from subconscious.core.index.loops.setbacks import setbacks
from subconscious.core.index.loops.waiting import from_waiter
from subconscious.core.index.wording import any_of
from subconscious.core.store.loops import Effect

_WHAT_IS_MEANT = any_of(
    r"^(?:\w+\W{1,3}){0,2}(?:which|what|where|who|how (?:many|much))(?! do you think| else)",
    r"(?:do|did) you mean|you mean|clarify",
)
_CONDITION = any_of(r"(?:so that|so|before|then) (?:i|we) can|(?:i|we) can .{0,40} (?:when|once|as soon as)")


def effects_of(reply: Reply) -> dict[int, Effect]:
    """By item."""
    effects = _stated(reply)
    for effect in setbacks(reply):
        known = effects.get(effect.concept_id)
        if known is None or (known.role == "delivered" and effect.role == "repeated") or _is_doubt(known):
            effects[effect.concept_id] = effect
    for effect in (*unannounced(reply), *hints(reply)):
        known = effects.get(effect.concept_id)
        if known is None or (known.role == "accepted" and not (known.status or known.due)):
            effects[effect.concept_id] = effect
    for each in reply.scene.live:
        known = effects.get(each.loop.id)
        if known and known.status in CLOSING:
            if weighed := _weighed(known, reply, each):
                effects[each.loop.id] = what_remains(weighed, each, reply)
            else:
                del effects[each.loop.id]
    return effects


def _stated(reply: Reply) -> dict[int, Effect]:
    scene = reply.scene
    # Anyone who was asked along with others may take a task on.
    owed = [
        each
        for each in scene.live
        if each.by_owner or (each.in_thread and not each.by_waiter and scene.is_up_for_grabs(each))
    ]
    effects: dict[int, Effect] = {}
    for clause in reply.clauses:
        found: list[Effect] = []
        if owed and clause.from_owner in RESULTS:
            found += deliveries(clause, reply, owed)
        elif owed:
            found += progress(clause, scene, owed, effects)
        for effect in (*found, *from_waiter(clause, reply), *on_deadlines(clause, scene)):
            effects[effect.concept_id] = _together(effects.get(effect.concept_id), effect)
    return effects


def _together(known: Effect | None, effect: Effect) -> Effect:
    """Of two things said about one item the last counts, unless it says less."""
    if known is None:
        return effect
    if known.status in CLOSING:
        return known if effect.status is None or (known.status == "done" and effect.status != "open") else effect
    if effect.status in CLOSING:
        in_doubt = known.status == "open" and effect.role == "delivered"
        return replace(effect, status="probably_done") if in_doubt else effect
    if (known.due or known.status) and not effect.due:
        return replace(known, status=known.status or effect.status)
    return effect


def _is_doubt(effect: Effect) -> bool:
    return (effect.role, effect.status) == ("repeated", "probably_done")


def _weighed(effect: Effect, reply: Reply, each: Candidate) -> Effect | None:
    """An owner's delivery in the light of the rest of the message."""
    if effect.role != "delivered" or not each.by_owner:
        return effect
    # Whoever has to ask what is meant, or needs something first, has not done it.
    unclear = any(cues.is_question(one.text) and _WHAT_IS_MEANT.search(one.text) for one in reply.sentences)
    if unclear or _CONDITION.search(reply.text):
        return replace(effect, status="probably_done") if effect.status == "done" else None
    # Whatever is left to do may be part of this task, unless the message names the task and then another.
    named = reply.scene.topic(effect.quote).shared(each.topic) or reply.file_topic.shared(each.topic)
    stalls = [one for one in reply.stalls(each) if not one.aside]
    if stalls and (not named or any(not one.topic.strays(each.topic) for one in stalls)):
        return replace(effect, status="probably_done")
    return effect
