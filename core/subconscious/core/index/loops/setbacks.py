"""What follows a closing may undo it: whoever was waiting finds fault, or the owner takes it back."""

from collections.abc import Iterator
from datetime import timedelta

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.reply import CLOSING, Remark, Reply
from subconscious.core.index.loops.scene import Candidate
from subconscious.core.index.loops.waiter_cues import PRAISE, RIGHT_ONE, THANKS
from subconscious.core.index.wording import any_of
from subconscious.core.store.loops import Effect

# In a chat, trouble that is told of later is other trouble, unless it names the thing.
CHAT_PATIENCE = timedelta(days=1)

_FAILED = r"wrong|bounced|rejected|declined|denied|failed|failing|expired|errors?|didn'?t (?:go|work|send|attach|save)"
_FAULT = any_of(
    _FAILED,
    RIGHT_ONE.pattern,
    r"still|permission|locked|i meant|i asked for|out of date|outdated|missing|missed|incorrect|unsigned|unreadable",
    r"only (?:goes|has|have|covers|shows|got|see|includes|\w+ of)|not (?:quite|right)|an? [45]0\d|try again|crashed",
    r"(?:send|share|attach|upload|do|check) (?:\w+ ){1,3}again|redo|broken|cut off|blurry",
)
_TAKEN_BACK = any_of(
    _FAILED,
    r"spoke too soon|revert\w*|roll(?:ed|ing)? (?:it )?back|(?:ignore|disregard|scratch) (?:that|my)|my mistake",
    r"not (?:\w+ )?(?:fixed|done|sent)|still (?:broken|happening|in my)|(?:it's|is) back|fell through|mistake in",
)
_RESERVATION = any_of(
    r"not|never|no|nothing|\w+n't|but|however|though|hmm+|only|where's|where is",
    r"unfortunately|sadly|afraid|too \w+|seems?|think you|except|why",
)
_NO_FAULT = any_of(
    r"(?:no|not an?|nothing|without(?: any)?|n't any) (?:\w+ )?"
    r"(?:problems?|worries|changes?|issues?|errors?|rush|need|missing|wrong|else|more|further|complaints)",
    r"(?:can'?t|couldn'?t) (?:wait|thank|have|be)|not bad|no longer|(?:i|we) (?:was|were) wrong",
)
_CONTENT = any_of(THANKS.pattern, PRAISE.pattern, r"nice|cool|good|ok(?:ay)?|noted|received|[👍👌🎉❤]")
_OWN_SUBJECT = any_of(
    rf"{cues.OPENER}(?:(?:i|we) \w+ed )?(?:the|my|our|his|her|i'm|i am|we're|we are)(?! link| file| page)"
)


def setbacks(reply: Reply) -> Iterator[Effect]:
    scene = reply.scene
    closed = [each for each in scene.tasks if each.loop.status in CLOSING and each.answered and each.heard]
    for each in scene.in_focus(closed):
        # Something else may have been asked or promised since.
        if any(other.in_thread and other.loop.written > each.loop.last_heard for other in scene.tasks):
            continue
        for said in reply.sentences:
            if said.aside or not _may_mean(said, reply, each):
                continue
            text = _NO_FAULT.sub("", cues.COURTESY.split(said.text)[0])
            if each.by_owner and _TAKEN_BACK.search(text) and not reply.hands_over:
                yield said.effect(each, "accepted", "open")
            elif each.by_waiter and _finds_fault(text, said, reply, each):
                yield said.effect(each, "repeated", "open")
            elif each.loop.status == "done" and _casts_doubt(text, said, reply, each):
                yield said.effect(each, "repeated", "probably_done")


def _finds_fault(text: str, said: Remark, reply: Reply, each: Candidate) -> bool:
    if cues.UNREAL.match(text) or cues.IN_ADDITION.search(text):
        return False
    pointed = cues.REFERS_BACK.search(text)
    if _CONTENT.search(reply.text):
        return bool(_FAULT.search(text) and (pointed or said.topic.shared(each.topic) or RIGHT_ONE.search(text)))
    # "That's January's", "Page 4 has no signature on it".
    return bool(_FAULT.search(text) or (pointed and (said.topic.differs(each.topic) or cues.NEGATED.search(text))))


def _casts_doubt(text: str, said: Remark, reply: Reply, each: Candidate) -> bool:
    """A fault can be told in any words. So a task stays done only if what comes next is content, or about others."""
    pointed = cues.REFERS_BACK.search(text)
    if each.by_owner:
        return bool(pointed and cues.APOLOGY.search(text) and not reply.hands_over)
    asks = cues.is_question(text) or "please" in text.split()
    if cues.is_pleasantry(text) or (asks and cues.IN_ADDITION.search(text)):
        return False
    if asks and (pointed or not said.topic.actions):
        return True
    unmoved = each.distance == 0 and said.topic.things and not (asks or _CONTENT.search(reply.text))
    return bool(unmoved or _RESERVATION.search(text) or _FAULT.search(text))


def _may_mean(said: Remark, reply: Reply, each: Candidate) -> bool:
    scene = reply.scene
    if said.from_waiter == "called_off" and each.by_waiter:
        return False
    if not scene.in_chat or said.topic.shared(each.topic):
        return True
    soon = scene.message.timestamp - each.loop.last_heard <= CHAT_PATIENCE
    # "Still says view only" has no subject of its own, and "the train is still not here" has.
    return soon and each.near and not (said.is_other_talk(each) and _OWN_SUBJECT.search(said.text))
