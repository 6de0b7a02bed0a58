"""Remarks from which it only follows that a task is over. They make it probably done, and never done."""

from collections.abc import Iterator
from datetime import timedelta

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.owner_cues import STALLS, owner_cue
from subconscious.core.index.loops.reply import Remark, Reply
from subconscious.core.index.loops.scene import Candidate, Scene
from subconscious.core.index.loops.topics import topic_of
from subconscious.core.index.loops.waiter_cues import GOODWILL, PRAISE, THANKS
from subconscious.core.index.wording import any_of, plain
from subconscious.core.store.loops import Effect

# Thanks that come sooner after a promise or an "ok" are for those.
TIME_TO_ACT = timedelta(hours=3)

_HAS_SEEN = any_of(r"(?:just|have|\w+'ve) (?:\w+ )?(?:read|seen|saw|tried|used|opened|watched|listened|been through)")
_NOT_YET = any_of(
    r"not|never|\w+n't|will|\w+'ll|shall|going to|would|\w+'d|could|if|when|once|please|need|still|yet|hope|soon",
    r"sounds|plan|idea|sorry|but|(?:was|were) \w+ing",
)
# Whatever else the sentence names, whoever asked has thought again.
_SECOND_THOUGHTS = any_of(
    r"after all|turn(?:s|ed) out|false alarm|oh wait|change of plans?|plans have changed|changed (?:my|our) minds?",
    r"ignore me|on second thoughts?|(?:leave|park|shelve|bin|pause) (?:it|that|this|yours)(?! (?:on|in|by|with)\b)",
    r"hold (?:off|fire)|on hold|(?:isn't|not|no longer) (?:happening|going ahead|proceeding)|(?:fell|fallen) through",
    r"decided (?:not|against)|(?:go|gone|going|went) (?:with (?:another|someone|a different)|elsewhere)|someone else",
    r"(?:we're|we are|i'm|it's|that's) (?:all )?(?:good|covered|sorted|set)(?! (?:for|to|with)\b)|you can relax",
    r"wasted|mess(?:ing)? you|(?:any|the) trouble|saves? you|(?:their|our|my|his|her) own|any ?more",
    r"in the end|thanks anyway|let you off|one less|pulled out|(?:i|we|he|she|they)\S* (?:\w+ ){1,6}instead",
    r"(?:has|have|'s|'ve) (?:\w+ )?(?:offered|volunteered|stepped in|taken (?:it |this )?over)|beat you to it",
    r"^all good|fine as (?:it )?is|my (?:bad|mistake)",
    r"managed to|resolved itself|overtaken|nothing (?:more |further )?(?:for you )?to do|no (?:further )?action",
)
_STILL_WANTED = any_of(r"still|(?:do|will|'ll|i|we) (?:\w+ )?need|(?:can|could|would) you|instead of|if|but")
_WILLING = any_of(r"yes|yeah|yep|sure|ok(?:ay)?|fine|can do|good (?:idea|catch|point|call)|sorry|sec|moment|\w+ing")
_YOU_DID = any_of(rf"{cues.OPENER}(?:i see )?you(?:'ve| have)? {cues.PAST} (?:it|them)")
_ALREADY = any_of(r"already|no need")


def hints(reply: Reply) -> Iterator[Effect]:
    scene = reply.scene
    waited = [each for each in scene.live if each.loop.status == "open" and each.by_waiter and each.heard]
    remarks = [one for one in reply.sentences if not one.aside]
    for one in remarks:
        yield from (one.closes(each, "delivered", False) for each in scene.in_focus(waited) if _credits(one, each))
    if not reply.asks:
        for one in remarks:
            named = scene.named(one.topic, waited)
            for each in named or scene.in_focus(waited):
                if _withdraws(one, reply, each):
                    yield one.closes(each, "cancelled", False)
                elif _shows_it_came(one, reply, each, bool(named)):
                    yield one.closes(each, "delivered", False)
    watched = [each for each in scene.live if each.loop.owner and not (each.by_owner or each.by_waiter)]
    for each in scene.in_focus(watched):
        yield from (one.closes(each, "cancelled", False) for one in remarks if _did_it_for_them(one, each))


def _credits(said: Remark, each: Candidate) -> bool:
    """ "You fixed it!" """
    credit = _YOU_DID.search(said.text)
    return bool(credit and each.near and topic_of(credit[0]).same_action(each.topic))


def _withdraws(said: Remark, reply: Reply, each: Candidate) -> bool:
    """ "My sister can do it after all": whoever asked has thought again, and asks for nothing else."""
    if not (each.near or said.topic.shared(each.topic)) or _STILL_WANTED.search(reply.text) or reply.hands_over:
        return False
    return bool(_SECOND_THOUGHTS.search(said.text)) and not (said.due and said.dates(each))


def _shows_it_came(said: Remark, reply: Reply, each: Candidate, named: bool) -> bool:
    """ "Found the ladder by the shed, ta": whoever was waiting speaks of it as something that they have."""
    scene, text = reply.scene, said.text
    praised = PRAISE.search(reply.text)
    if _NOT_YET.search(text) or GOODWILL.search(reply.text) or cues.PARTIAL.search(reply.text) or reply.hands_over:
        return False
    if not (praised or THANKS.search(reply.text) or _HAS_SEEN.search(text)) or (
        scene.in_chat and said.topic.other_kind(each.topic)
    ):
        return False
    late = scene.message.timestamp - each.loop.last_heard >= TIME_TO_ACT
    if named or (said.topic.same_action(each.topic) and each.answered and "thank" in text):
        return late and not said.due
    only_thanks = not scene.topic(PRAISE.sub("", text)).things
    if not each.answered or (said.is_other_talk(each) and not only_thanks):
        return False
    if not each.acknowledged and each.loop.label == "request" and only_thanks:
        # A phone leaves out the photo that was sent, and an answer may be beyond us. The thanks are there.
        return _follows_answer(scene) if each.distance else bool(praised) and scene.in_chat
    if _NOT_YET.search(reply.text) and not cues.REFERS_BACK.search(text):
        return False
    return late and not each.drifted and bool(cues.IN_THE_PAST.search(text) or _HAS_SEEN.search(text))


def _follows_answer(scene: Scene) -> bool:
    """Whether the last message was the other's, and neither put anything off nor spoke of something else."""
    last = scene.turns[0]
    if scene.is_senders(last) or scene.message.group:
        return False
    said = plain(" ".join(last.said))
    doubts = (cues.NEGATED, cues.NEW_SUBJECT, cues.IN_THE_PAST, _WILLING)
    return not (any(doubt.search(said) for doubt in doubts) or owner_cue(said) in STALLS or "?" in said)


def _did_it_for_them(said: Remark, each: Candidate) -> bool:
    """ "I already sent those", from a third member of the conversation."""
    return bool(
        each.near
        and _ALREADY.search(said.text)
        and said.topic.same_action(each.topic)
        and (said.topic.shared(each.topic) or cues.REFERS_BACK.search(said.text))
        and said.from_owner == "finished"
    )
