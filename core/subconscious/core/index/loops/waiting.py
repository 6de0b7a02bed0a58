"""What whoever is waiting for a task says of it: that it came, is called off, is still wanted or has a new date."""

from collections.abc import Iterator

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.owner_cues import OWN_OBJECT
from subconscious.core.index.loops.reply import Remark, Reply
from subconscious.core.index.loops.scene import Candidate, Scene
from subconscious.core.index.loops.waiter_cues import DROP_IT
from subconscious.core.index.wording import any_of
from subconscious.core.store.loops import Effect

# "No need to print it" drops a detail, and the task stays.
_DROP_PART = any_of(r"(?:need|have) to|(?:need|about|for|bother with|ignore|skip|mind) (?:the|a|an|any)")
_ARRIVED = any_of(r"received|arrived|came|landed|got|work(?:s|ed|ing)|sending")
_ELSEWHERE = any_of(r"(?:arrived|landed) (?:at|in) the")
_FOR_AN_EFFORT = any_of(r"for (?!sorting|finishing)\w+ing")
_GOT_IT = any_of(r"got it")
_BY_THEN = any_of(r"by|before|until|latest|ideally|preferably|please|pls|if (?:possible|you can)")
_EARLIER_MAIL = any_of(r"(?:my|the) (?:last |previous |earlier )?(?:e-?mail|message|note|request)(?: below)?")
_STANDS = any_of(r"still|unchanged|as planned|stands|remains")
_SOOTHES = any_of(r"don'?t worry|never ?mind|no need to worry")


def from_waiter(clause: Remark, reply: Reply) -> Iterator[Effect]:
    scene, cue, text, topic = reply.scene, clause.from_waiter, clause.text, clause.topic
    among = [
        each
        for each in scene.tasks
        if each.by_waiter
        and (each.heard or each.in_thread)
        and (each.loop.status != "done" or (cue == "missing" and each.answered))
    ]
    if not among:
        return
    named = scene.named(topic, among)
    meant = named or ([] if clause.aside else scene.in_focus(among))
    only = len(meant) == 1 or bool(cues.ALL_OF_THEM.search(text))
    for each in meant:
        loop, about_it, due = each.loop, each.is_meant_by(topic), clause.due
        # What is wrong with a delivery is said in new words: "I get the same error".
        complains = cue == "missing" and loop.status != "open" and each.near
        if clause.is_other_talk(each) and not (cue == "chased" or complains):
            continue
        if cue == "called_off" and not (due and cues.POSTPONED.search(text)):
            yield from _cancellation(clause, reply, each, only)
        elif cue == "received" and not reply.hands_over and _has_come(clause, each, bool(named)):
            # Thanks that come straight after a promise are for the promise.
            just_promised = each.distance == 0 and loop.status == "open" and not named
            sure = only and about_it and not topic.other_kind(each.topic)
            sure = sure and (topic.same_action(each.topic) or not _FOR_AN_EFFORT.search(text))
            yield clause.closes(each, "delivered", sure and (not just_promised or _ARRIVED.search(text)))
        elif cue is None and about_it and _GOT_IT.search(text) and loop.status == "probably_done":
            yield clause.closes(each, "delivered", True)
        elif (cue == "missing" and (about_it or each.answered)) or (
            cue == "chased" and (about_it or _chases_thread(clause, scene, each))
        ):
            yield clause.effect(each, "moved" if due and loop.due not in (None, due) else "repeated", "open", due)
        elif not clause.dates(each) or (topic.rivals(each.topic) and not cues.POSTPONED.search(text)):
            continue
        elif about_it and (cues.MOVED.search(text) or (each.answered and _BY_THEN.search(text))):
            yield clause.effect(each, "moved", None, due)


def _cancellation(clause: Remark, reply: Reply, each: Candidate, only: bool) -> Iterator[Effect]:
    scene = reply.scene
    last = scene.turns[0] if scene.turns else None
    apologised = last and not scene.is_senders(last) and cues.APOLOGY.search(" ".join(last.said).lower())
    if apologised and _SOOTHES.search(clause.text) and not clause.topic.things:
        return
    if "already" in clause.text.split() and OWN_OBJECT.search(clause.text) and clause.topic.leads_elsewhere(each.topic):
        return  # "I've already booked the caterer"
    whole = each.is_meant_by(clause.topic) or (each.near and DROP_IT.search(clause.text))
    stands = _STANDS.search(reply.text)
    if whole or (each.answered and not (each.drifted or stands or _DROP_PART.search(clause.text))):
        # "No need to print the report" may leave the rest of the task.
        detail = _DROP_PART.search(clause.text) and (
            clause.topic.other_action(each.topic) or clause.topic.other_kind(each.topic)
        )
        yield clause.closes(each, "cancelled", whole and only and not (detail or stands))


def _has_come(clause: Remark, each: Candidate, named: bool) -> bool:
    if cues.PARTIAL.search(clause.text) or _ELSEWHERE.search(clause.text):
        return False
    return bool(
        each.is_meant_by(clause.topic)
        or (named and each.in_thread)
        or (each.answered and not each.drifted and _ARRIVED.search(clause.text))
        or each.loop.status == "probably_done"
    )


def _chases_thread(clause: Remark, scene: Scene, each: Candidate) -> bool:
    """ "Bumping this to the top of your inbox" names nothing but the chasing."""
    rest = _EARLIER_MAIL.sub("", cues.CHASED.sub("", cues.main_clause(clause.text)))
    return each.near and not scene.topic(rest).things
