"""How whoever is to act says that a thing is done, under way, put off or refused."""

import re
from typing import Literal

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.cues import OPENER, PAST
from subconscious.core.index.wording import any_of

OwnerCue = Literal["handed", "finished", "terse", "pending", "promised", "agreed", "declined", "called_off"]
RESULTS: tuple[OwnerCue, ...] = ("handed", "finished", "terse")
STALLS: tuple[OwnerCue, ...] = ("pending", "promised", "declined")

_ADVERB = r"(?:(?:just|already|now|all|both|also|been|[a-z]{2,15}ly|gone ahead and|went ahead and) ){0,3}"
_TICK = r"[✅✔☑]|:(?:\w{1,12}_)?(?:check_mark|check|done|tick|shipped|merged):"

# These close an item whatever else the sentence names.
DONE_WITH_IT = any_of(
    rf"{OPENER}(?:all |that's |it's )?(?:done|sorted)|{OPENER}all set",
    rf"{OPENER}(?:(?:i|we)(?:'ve| have)? )?{_ADVERB}{PAST}"
    r"(?=[,.!:]| [-–—]| (?:and|it|them|him|her|for|just|this|that)\b)",
    r"here (?:you go|you are|it is|they are)|as (?:requested|promised)",
)
# These fit any task. Another verb has to be the one that was asked for.
ANY_TASK_DONE = re.compile(
    any_of(
        r"done|sorted|finished|completed?|handled|actioned|did|fixed|resolved|all set|taken care of|took care|dealt"
    ).pattern
    + f"|{_TICK}"
)
# The verb has an object of its own: "booked the flights".
OWN_OBJECT = any_of(rf"{PAST} (?:up |out |over )?(?:you |him |her |them )?(?:the|a|an|my|our|your|his|their|some)")

_LINK = re.compile(r"https?://\S|\[file: ")
_HANDED = any_of(
    r"there ya go|below(?=\W*$)|for your (?:records|files)",
    r"attached|attaching|enclosed|see (?:the )?(?:attachment|below)",
    r"here(?:'s| is| are| it is| they are| you go| ya go)|there you go|here you are|as (?:requested|promised)",
    r"in your inbox|on your desk|link below|find below|you(?:'ll| will| can) find (?:it|them)|voila",
)
_FINISHED = re.compile(
    any_of(
        rf"(?:i|we)(?:'ve| have)? {_ADVERB}{PAST}|{OPENER}{_ADVERB}{PAST}|had a (?:chat|word|look|call|read)",
        rf"(?:\w+'s|\w+'re|is|are|was|were|got|(?:has|have)(?= been| now| just| already)) {_ADVERB}{PAST}",
        r"(?:\w+'s|\w+'re|is|are) (?:now |all )?(?:live|ready|up(?! to)|in the (?:post|mail|folder|drive)|on \w+ way)",
        r"(?:\w+'s|\w+'re|is|are) (?:now )?(?:in|out|there)(?=\W*$| now| for|,)|back (?:up|online)|up and running",
        r"all (?:set|done|sorted)|taken care of|good to go|(?:went|gone) (?:out|through|off)|^(?:all )?gone",
        r"(?:be|is|it's) working (?:now|again)|you should (?:now have|have \w+(?: \w+)? now)|you now have|works now",
        r"should (?:work|be \w+(?: \w+)?) now|should have an? (?:\w+ )?(?:e-?mail|invite|link|message|notification)",
        r"try (?:it |again )?now|en route|on order|coming your way|(?:i'm|i am) all \w+ed",
    ).pattern
    + f"|{_TICK}"
)
# "Toner ordered" is a result only if toner was wanted. "The site crashed" has the same shape.
_TERSE = re.compile(rf"^(?:\w+ ){{1,3}}{PAST}(?=(?: \w+)?\W*$|,| (?:and|for|to|with|at|this|today|yesterday)\b)")
# Past forms that report no result.
_NO_RESULT = any_of(
    r"your (?:message|e-?mail|request|query|enquiry) (?:has|was|is)",
    r"sold out|fully booked|crashed|stuck|done with (?:work|my)|done for (?:today|the day)",
    r"tried|started|began|forgot|missed|wanted|hoped|planned|meant|needed|noted|understood|agreed|wondered|supposed",
    r"swamped|delayed|blocked|tied up|buried|slammed|tired|interested|worried|concerned|confused|surprised|excited",
    r"asked|chased|pinged|nudged|reminded|requested|received|realized|realised|noticed|promised|slipped|postponed",
    r"got (?:it|your|back|to|a|an|out|home|in|here|up)|left (?:a|him a|her a|them a) message",
)
_PENDING = any_of(
    r"out of (?:the )?office|on (?:\w+ )?(?:leave|holiday|vacation)|(?:i'm|i am) (?:\w+ )?(?:away|travell?ing|driving)",
    r"before (?:i|we|it)|in (?:a meeting|meetings)|voicemail|(?:is|are|'s|'re) being \w+|(?:just|only|it) needs",
    r"(?:is|are|'s) coming (?:separately|later|soon)|a?waiting|depends|up to (?!date)\w+|\w+ next(?=\W*$)",
    r"give me (?:an? (?:sec|min|moment|hour|day|week|few|couple|bit|while)\w*|\d+|until)",
    r"(?:were|was|is|are) (?:closed|down)|(?:on|to) my (?:\w+ )?list|failed|not (?:yet|done|ready|finished|quite|sure)",
    r"haven'?t|hasn'?t|have not|has not|didn'?t|did not|isn'?t|aren'?t|still|working on|in progress|almost|nearly",
    r"half ?way|looking into|no luck|no answer|yet to|started|tried|forgot|couldn'?t|could not|running (?:late|behind)",
    r"no idea|don'?t (?:know|have)|need (?:more|another|a (?:few|couple|bit)|to|until|your)|delayed|blocked|pending",
    r"to the (?:backlog|queue|to-?do list)|on hold|gave up|last time|\d\d ?% \w+",
    r"slipped|swamped|bear with|once|as soon as|to follow|(?:is|are) outstanding|(?:i|we) (?:have|need) to",
)
_FUTURE = any_of(
    r"will|\w+'ll|ill|shall|going to|gonna|about to|plan(?:ning)? to|aim(?:ing)? (?:to|for)|let me(?! know)|lemme",
    r"(?:i|we) can(?! confirm| see)|can do|should (?:have|be|get)(?!.{0,30} (?:now|again))|expect|hope to|hoping to",
    r"(?:^|(?<=, ))\w+ing (?:\w+ ){0,3}(?:now|today|tonight|tomorrow|shortly|after|later)",
    r"(?:done|ready|finished) (?:soon|shortly|by (?:(?:the )?(?:\d\w*|end)|\w+day|tonight|tomorrow|noon|eod))",
)
# What will follow from something is no promise to do it.
_OUTCOME = any_of(
    r"you(?:'ll| will) (?:find|see|(?:get|receive) an?)|will (?:appear|arrive|show|take effect)|(?:we'll|will) be \d+",
    r"should (?:now have|have (?:\w+ ){1,3}now|have an? (?:\w+ )?(?:e-?mail|invite|link|message|notification))",
)
# An apology for a delay is over by the time it is made.
_EXCUSE = re.compile(r"^(?:so )?(?:sorry|apologies)(?: (?:that )?(?:i|we|it|this)\b| for)[^,.:–—-]{0,60}")
_DECLINED = any_of(
    r"(?:(?:won'?t|not)(?: going to)? be |not |un)able(?: to)?|(?:have to|must) (?:pass|decline|say no)|no can do",
    r"(?:i|we) (?:really |just )?(?:can'?t|cannot|won'?t|will not)|(?:can'?t|cannot) (?:make|do) (?:it|that|this)",
    r"^(?:sorry\W{1,2})?can'?t|(?:i'm|i am|we're|we are) (?:not |un)available|count (?:me|us) out",
)
# "I can't open it" is a hitch, and "I can't wait" no refusal at all.
_NO_REFUSAL = re.compile(
    r" (?:find|open|see|access|log|reach|get|remember|recall|tell|say|seem|wait|believe|promise|forget|be long|thank)\b"
)
_REASON = re.compile(r"[,.!:(]| [-–—] | (?:because|as|since|due to|i'm|i am|we're) ")


def owner_cue(text: str) -> OwnerCue | None:
    """Of one clause of plain text."""
    text = text[: courtesy.start()] if (courtesy := cues.COURTESY.search(text)) else text
    if cues.is_question(text):
        return None
    if cues.is_called_off(text) and not re.search(r"no need|worry|bother", text):
        return "called_off"
    if declined := _DECLINED.search(text):
        return "pending" if _NO_REFUSAL.match(text, declined.end()) else "declined"
    if _FUTURE.search(_OUTCOME.sub("", text)):
        return "promised"
    if (after_excuse := _EXCUSE.sub("", text)) != text and (result := _result(after_excuse.lstrip(" ,:–—-"))):
        return result
    if _PENDING.search(text) or cues.PARTIAL.search(text):
        return "pending"
    return _result(text) or ("agreed" if cues.AGREED.search(text) else None)


def refused(text: str) -> str:
    """What is declined, without the apology before it and the reason after."""
    cue = _DECLINED.search(text)
    return _REASON.split(text[cue.end() :], maxsplit=1)[0].strip() if cue else ""


def _result(text: str) -> OwnerCue | None:
    if re.search(r"\b(?:not|never|nothing|\w+n't|consider it)\b", text) or cues.PARTIAL.search(text):
        return None
    if (handed := _HANDED.search(text) or _LINK.search(text)) and not cues.UNREAL.search(text, 0, handed.start()):
        return "handed"
    full = _FINISHED.search(text)
    done = full or _TERSE.search(text)
    if not done or _NO_RESULT.search(text, 0, done.end() + 12) or cues.UNREAL.search(text, 0, done.end()):
        return None
    return "finished" if full else "terse"
