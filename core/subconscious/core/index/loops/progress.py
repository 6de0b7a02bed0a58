"""What an owner says of a task that is not done: taking it on, putting it off, refusing it or calling it off."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.answers import only_sounds_like_a_stall
from subconscious.core.index.loops.owner_cues import refused
from subconscious.core.index.loops.reply import CLOSING, Remark, speaks_of
from subconscious.core.index.loops.scene import SAME_TOPIC, Candidate, Scene
from subconscious.core.index.wording import any_of
from subconscious.core.store.loops import Effect

_FOR_NOW = any_of(r"today|tonight|tomorrow|now|yet|until|till|before|by|this \w+|at the moment|\w+day|without")
_NOT_BEFORE = any_of(r"until|till|yet|right now|at the moment")
_OWN_AFFAIRS = any_of(r"^(?:my|our)")
_TAKES_PART = any_of(r"attend|join|come|help|make it")
# After "posted it", this is the post's doing and no promise.
_ON_ITS_WAY = any_of(r"^(?:(?:it|they|you|she|he) ?)?(?:'ll|will|should) (?:be|have|get|reach|arrive|see)")


def progress(clause: Remark, scene: Scene, among: Sequence[Candidate], known: Mapping[int, Effect]) -> Iterator[Effect]:
    """`known` is what the message's earlier clauses did."""
    cue, topic, text = clause.from_owner, clause.topic, clause.text
    named = scene.named(topic, among)
    gist = scene.topic(cues.main_clause(clause.words))
    partial = cues.PARTIAL.search(text)
    for each in named or ([] if clause.aside else scene.in_focus(among)):
        # An answer that is still awaited may come after other talk.
        near = each.near or (each.answered and not each.acknowledged)
        about_it = topic.overlap(each.topic) >= SAME_TOPIC or (not gist.things and near)
        dated = clause.due if clause.dates(each) else None
        earlier = known.get(each.loop.id)
        closed = earlier if earlier and earlier.status in CLOSING else None
        if cue == "called_off" and each.by_owner and about_it:
            # "My three o'clock was cancelled" names no thing, and is not about this one.
            if topic.things or not _OWN_AFFAIRS.search(text):
                yield clause.closes(each, "cancelled", each.heard)
        elif cue == "called_off" and each.by_owner and near:
            # It may be the very thing that was asked: "can you cancel the order?"
            if topic.same_action(each.topic):
                yield clause.closes(each, "delivered", True)
        elif cue == "declined" and each.by_owner:
            yield from _refusal(clause, scene, each, near)
        elif cue in ("pending", "promised") and not _leaves_work(clause, each, closed):
            continue
        elif cue == "pending" and each.by_owner:
            sure = closed is not None and closed.status == "done"
            if about_it or partial or (each.answered and (not sure or speaks_of(text, topic, each))):
                yield _kept_open(clause, scene, each, dated if about_it and cues.MOVED.search(text) else None)
        elif cue == "promised" and (about_it or partial):
            meant = partial or dated or speaks_of(text, gist, each) or not (clause.due or closed)
            if meant and (not gist.other_action(each.topic) or (each.answered and not closed)):
                yield _kept_open(clause, scene, each, clause.due)
        elif cue in ("agreed", None) and about_it and (each.answered or named):
            if dated and not each.ask.words:
                if cue or not topic.things or cues.MOVED.search(text):
                    yield _kept_open(clause, scene, each, dated)
            elif cue and each.loop.label == "request" and (each.by_owner or each.distance == 0):
                yield replace(_kept_open(clause, scene, each, None), status=None)


def _leaves_work(clause: Remark, each: Candidate, closed: Effect | None) -> bool:
    if closed and closed.role == "cancelled" and clause.from_owner == "pending":
        return False  # the reason for declining
    if closed and _ON_ITS_WAY.search(clause.text) and not cues.PARTIAL.search(clause.text):
        return False
    return clause.stalls(each) and not only_sounds_like_a_stall(clause, each)


def _refusal(clause: Remark, scene: Scene, each: Candidate, near: bool) -> Iterator[Effect]:
    what = refused(clause.text)
    # After "will", the first word is taken for no thing: "attend", "help".
    topic = scene.topic(f"will {what}")
    if scene.in_chat and each.acknowledged and topic.other_action(each.topic):
        near = near and bool(_TAKES_PART.match(what))  # "I can't sleep"
    if clause.topic.overlap(each.topic) >= SAME_TOPIC or (near and not topic.strays(each.topic)):
        # "I can't today" only puts it off.
        later = _FOR_NOW.search(what) or _NOT_BEFORE.search(clause.text)
        yield _kept_open(clause, scene, each, None) if later else clause.closes(each, "cancelled", False)


def _kept_open(clause: Remark, scene: Scene, each: Candidate, due: date | None) -> Effect:
    loop = each.loop
    effect = clause.effect(each, "moved" if due and loop.due and due != loop.due else "accepted", "open", due)
    return replace(effect, owner=None if loop.owner else scene.message.writer)
