"""What delivers without saying so: a file, a verdict, the answer itself, or a remark on how things now stand."""

import re
from collections.abc import Iterator

from subconscious.core.calendar_words import NUMBERS
from subconscious.core.index.loops import cues
from subconscious.core.index.loops.deliveries import is_only_a_step
from subconscious.core.index.loops.owner_cues import ANY_TASK_DONE, OWN_OBJECT
from subconscious.core.index.loops.reply import Remark, Reply
from subconscious.core.index.loops.scene import Candidate
from subconscious.core.index.wording import any_of
from subconscious.core.store.loops import Effect

_CONSENT = any_of(
    r"looks? (?:\w+ )?(?:good|fine|great|ok|okay|right|solid)|lgtm|approved?|go ahead|fine (?:by|with) me|reads well",
    r"(?:no|nothing to) (?:changes?|comments|objections?|concerns|issues|add)|ship it|happy with|good to go|all good",
)
_VERDICT = any_of(
    _CONSENT.pattern,
    r"(?:left|added|made|marked) (?:\w+ ){0,4}(?:comment|edit|note|suggestion|typo|change)s?|feedback",
    r"(?:my|a few|some|two|one) (?:\w+ )?(?:comment|edit|note|nit|typo)s?",
)
_JUDGES = any_of(
    r"been through|(?:i|we) (?:think|would|suggest|like|agree)|i'd|overall|otherwise|in my (?:view|opinion)",
    r"too \w+|fine|strong|weak|clear|correct|accurate|makes sense",
)
_DEFINITE = re.compile(r"\d|@|^(?:yes|no(?! prob| worr)|yep|nope|confirmed)\b|\b(?:it's|it is|works|day|confirm)\b")
_OPENS_WITH_VALUE = re.compile(
    rf"{cues.OPENER}(?:(?:it's|it is|that's|they're|about) )?\W?(?:\S*[\d@]|no(?:pe)?\b)|^ye"
)
# These name who else to ask, or say that someone will.
_NO_ANSWER = any_of(
    r"(?:best|right) person|(?:ask|try|contact|copying(?: in)?|looping in|cc'?ing) \w+|(?:working|business) days?",
    r"(?:i'm|i am|we're|we are) (?:\w+ )?(?:check|ask|look|find|try|chas|confirm)ing|ticket \W?\d+|received your",
    r"(?<![\w'] )(?:check|ask|chas)ing|please allow",
)
_WILL_ANSWER = any_of(
    cues.STALLING.pattern,
    r"confirm|send|tell|check|look|ask|know|find|text|share|dig|forward|reply|answer|revert|see|get|try|think",
    r"(?:will|'ll|can) do(?! \w+day)|will do|have (?:it|that|them|the|an?)|let me|call|ring|e-?mail",
)
# "One" is mostly a pronoun, and a length of time mostly a delay.
_FIGURE = re.compile(rf"(?:\d+(?!\d)|\b(?:{'|'.join(NUMBERS.keys() - {'one'})})\b)(?! ?(?:min|hour|day|week))")
_OPENS_WITH_FIGURE = re.compile(r"^\W?\d[\d ]{3}")
_IS_COMING = any_of(r"(?:coming|comes|arriv(?:ing|es)) (?:at|on|tomorrow|\w+day)")
_REPORTED = any_of(r"(?:he|she|they) (?:says?|said)")
_UNDER_WAY = any_of(r"(?:\w+'(?:m|re|s)|am|is|are) (?:\w+ )?\w+ing|^\w+ing")
_WHERE_IT_IS = any_of(r"(?:it's|it is|it lives|they're|they are) (?:the|in|on|under|here)(?! my)")
_ALL_WELL = any_of(r"all (?:clear|good|fine|ok)")
_ACTED_ON_IT = any_of(rf"(?!got it){cues.PAST} (?:it|them)")
_PLACED = re.compile(
    r"(?:'s|'re|\bis|\bare|^)(?: all)? ?(?:in|on|at|by|under|off|outside|with) (?:the|your|her|his)\b"
    r"(?! (?:phone|way|case|train|bus|road|middle)\b)"
)
# A statement that has one of these and none of the next reads like a result.
_RESULT = re.compile(rf"\bnow\b|\bas of\b|\bcount (?:me|us) in\b|{_PLACED.pattern}")
_NO_RESULT_YET = any_of(
    r"not|never|no(?! more| longer)|\w+n't|nope|\w+'d|could|should|might|may|needs?|want|thought|if|when|after",
    r"would(?! come to| cost)",
    r"until|till|sorry|unfortunately|ugh|keeps|why|next|let's|please|consider it|(?:'s|is|are|'re) (?:on|in|at) my",
    _UNDER_WAY.pattern,
)
_OF_IT = re.compile(rf"{cues.OPENER}(?:it|they|you're|you are|you have|you've|that|both|all)\b")
_STATE = any_of(r"\w+'(?:s|re)|is|are|has|have|no more|no longer")


def only_sounds_like_a_stall(clause: Remark, each: Candidate) -> bool:
    """ "It'll be with you on the 19th" answers a question, where "I'll tell you on the 19th" puts it off."""
    if each.ask.words and _OPENS_WITH_FIGURE.search(clause.text):
        return True
    fact = each.ask.words and "send" not in each.topic.actions
    return fact and clause.from_owner == "promised" and not _WILL_ANSWER.search(clause.text)


def unannounced(reply: Reply) -> Iterator[Effect]:
    scene = reply.scene
    owed = [each for each in scene.live if each.by_owner]
    focus = scene.in_focus(owed)
    if reply.files and not any(one.aside for one in reply.sentences):
        yield from _files(reply, owed, focus)
    for each in focus:
        statements = [one for one in reply.statements if not one.aside]
        if not (each.answered and each.heard and statements):
            continue
        stalls = [one for one in reply.stalls(each) if not only_sounds_like_a_stall(one, each)]
        verdict = next((one for one in statements if each.ask.opinion and _VERDICT.search(one.text)), None)
        # The "all good" of "all good, will do" only agrees.
        if verdict and all(one.topic.things or one.topic.actions for one in stalls):
            enough = _CONSENT.search(verdict.text) or not (each.ask.approval or reply.asks)
            yield verdict.closes(each, "delivered", len(focus) == 1 and not stalls and enough)
        elif stalls or _NO_ANSWER.search(reply.text):
            continue
        elif answer := next((one for one in statements if _delivers(one, reply, each)), None):
            yield answer.closes(each, "delivered", len(focus) == 1 and not reply.asks and _is_the_value(answer, each))


def _files(reply: Reply, owed: list[Candidate], focus: list[Candidate]) -> Iterator[Effect]:
    scene = reply.scene
    said = next(iter(reply.statements or reply.sentences), None)
    named = scene.named(reply.file_topic, owed)
    caption = scene.topic(f"{scene.message.subject}. {said.words if said else ''}")
    for each in named or focus or scene.named(caption, owed):
        stalls, captions = reply.stalls(each), (one.is_other_talk(each) for one in reply.statements)
        if not named and (stalls or each.drifted or (each.acknowledged and any(captions))):
            continue
        other = scene.in_chat and any(one.topic.other_kind(each.topic) for one in reply.statements)
        if each.heard and not other and not reply.file_topic.differs(each.topic):
            sure = len(named) == 1 and not (stalls or reply.asks or reply.file_topic.other_kind(each.topic))
            quote = said.sentence if said else scene.message.subject
            yield Effect(each.loop.id, "delivered", quote, "done" if sure else "probably_done")


def _delivers(said: Remark, reply: Reply, each: Candidate) -> bool:
    text, topic = said.text, said.topic
    has_figure = _FIGURE.search(text)
    if each.ask.words:
        # The answer to a question names new things, and so does the talk that follows an "ok".
        if each.acknowledged and not _DEFINITE.search(text) and said.is_other_talk(each):
            return False
        yes_or_no = each.ask.whether and (
            _DEFINITE.search(text) or _REPORTED.search(text) or said.from_owner == "promised"
        )
        return bool((topic.things and not _UNDER_WAY.search(text)) or yes_or_no or said.due or has_figure)
    if each.ask.step and _REPORTED.search(text):
        return True
    if is_only_a_step(said, each) and not each.ask.sending:
        return False
    if not said.is_other_talk(each):
        if each.ask.opinion and (topic.shared(each.topic) or (_JUDGES.search(text) and said.from_owner != "agreed")):
            return True
        if "send" in each.topic.actions and topic.shared(each.topic) and has_figure:
            return not topic.other_kind(each.topic)
    # What stands beside a question or a step is part of the way there.
    under_way = reply.asks or (not each.ask.sending and any(is_only_a_step(one, each) for one in reply.statements))
    return not under_way and _reads_like_result(said, reply, each)


def _is_the_value(answer: Remark, each: Candidate) -> bool:
    """A figure is surely the answer if it comes first, or beside the name of what was asked for."""
    if not each.ask.words or answer.from_owner == "promised" or not _DEFINITE.search(answer.text):
        return False
    return bool(_OPENS_WITH_VALUE.search(answer.text) or answer.topic.shared(each.topic))


def _reads_like_result(said: Remark, reply: Reply, each: Candidate) -> bool:
    """ "They're on the drive now", "It comes to £840": a direct reply that states a fact and puts nothing off."""
    text, topic = said.text, said.topic
    if each.topic.actions & {"book", "buy"} and topic.shared(each.topic) and _IS_COMING.search(text):
        return not cues.NEGATED.search(text)
    if cues.URL.fullmatch(text) or _NO_RESULT_YET.search(text) or topic.differs(each.topic):
        return False
    if topic.other_kind(each.topic) or (OWN_OBJECT.search(text) and not topic.shared(each.topic)):
        return False
    of_it, past = _OF_IT.search(text), cues.IN_THE_PAST.search(text)
    if is_only_a_step(said, each) and not (of_it and each.ask.sending):
        return False
    if _ALL_WELL.search(text) and each.near and (each.distance or each.acknowledged or past):
        return True
    if reply.scene.in_chat and topic.strays(each.topic):
        first = not each.acknowledged and each.distance == 0
        if first and (_FIGURE.match(text.lstrip("£$€")) or _PLACED.match(text)):
            return True
        if said.is_other_talk(each) or (each.acknowledged and not (_PLACED.search(text) or (of_it and past))):
            return False
    if said.due and said.due.toordinal() > reply.scene.message.timestamp.toordinal():
        return bool(of_it and _RESULT.search(text))
    named = _WHERE_IT_IS.search(text) if each.ask.sending else topic.shared(each.topic) and _STATE.search(text)
    happened = past and (of_it or ANY_TASK_DONE.search(text) or _ACTED_ON_IT.search(text))
    return bool(_RESULT.search(text) or _FIGURE.search(text) or named or happened)
