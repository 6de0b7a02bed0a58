"""How whoever is waiting says that a thing has come, is wrong, is still wanted or is wanted no more."""

from typing import Literal

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.cues import PAST
from subconscious.core.index.wording import any_of

WaiterCue = Literal["called_off", "received", "missing", "chased"]

# These call an item off whatever else the sentence names.
DROP_IT = any_of(
    rf"{cues.OPENER}(?:actually\W{{1,3}})?"
    r"(?:never ?mind|nvm|no need|don'?t (?:bother|worry)|stand down)(?=[,.!]| [-–—])",
    r"(?:scratch|scrap|cancel|forget|ignore|disregard|need|about) (?:that|this|it|them)|(?:ignore|disregard) my",
    r"you(?:'re| are) off the hook",
)
PRAISE = any_of(
    r"perfect|great|brilliant|lovely|amazing|wonderful|fantastic|excellent|beautiful|gorgeous|superb|delicious|spot on",
    r"(?:nice|good|great) (?:work|job|one)|well done|lifesaver|legend|a star|hero|love[ds]?|impress\w+|helpful|useful",
    r"much better|what an? \w+|went (?:down )?(?:\w+ )?well|delighted|thrilled|got it|owe you",
)
THANKS = any_of(r"thanks?|thx|ty|ta|cheers|obliged|appreciated?|grateful|🙏|:pray:")
# Thanks and receipts that are for something other than a result.
GOODWILL = any_of(
    r"(?:thanks|thank you|thx|ty|cheers)(?: \w+){0,2} for (?:"
    r"(?:offer|agree|do|handl|look|try|lett|tak|understand|volunteer|gett|com|check|chas|be|work|start)\w*ing"
    r"|(?:the|your) (?:\w+ )?(?:update|heads|offer|reminder|time|patience|e-?mail|message|note|reply|response|call))",
    r"(?:you|u)(?:'ve| have)? (?:received|got)",
    r"in advance|look(?:ing)? forward|can'?t wait|got your (?:note|message|e-?mail|text|voicemail)",
)
# "The current one" is the thing that was asked for, and says that what came was not.
RIGHT_ONE = any_of(
    r"(?:the|an?) (?:right|correct|current|latest|newe?r?|newest|final|updated|signed|proper|other|full|actual) "
    r"(?:ones?|version|copy|file|link)"
)

_DONE_ELSEWHERE = any_of(
    r"no worries,? (?:i |we )?(?:got|found|have|sorted|managed)",
    r"^actually,? (?:i|we)(?:'ll| will) (?:get a|take a|do (?:it|that)|handle|sort)",
    r"so (?:i|we) (?:got|did|took care of) (?:it|them)",
    r"(?:\w+'s|is) (?:taking|covering|handling|doing) (?:it|this|that)",
    rf"{PAST} (?:\w+ ){{0,3}}(?:myself|ourselves)|(?:'ll|will) (?:\w+ ){{1,4}}(?:myself|ourselves)",
    r"found (?:it|them|one)|figured (?:it|that) out|(?:sorted|solved|fixed) (?:it|itself)",
    rf"already (?:{PAST}|have|has)",
)
_RECEIVED = any_of(
    r"came (?:in|today|yesterday|this \w+)|receipt of|(?:i|we) (?:can )?see (?:it|them)",
    r"(?:\w+'s|is|are) (?:in|here)(?=\W*$|,)|(?:i'm|we're) in(?= now|\W*$|,)|showed up|turned up",
    r"(?:thanks|thank you|thx|ty|cheers)(?: \w+){0,2} for \w+",
    r"received|arrived|came through|landed|got (?:them|the|your)|works now|(?:that|it) (?:worked|works now)",
    r"working (?:now|again)|(?:just|exactly) what (?:i|we) (?:needed|wanted)",
    r"(?:looks?|(?:this|these) (?:is|are)) (?:great|good|perfect)",
)
_MISSING = any_of(
    r"same (?:error|problem|issue|thing)|still (?:\w+ ){0,2}(?:like|want|happening|getting|seeing)|(?:it's|is) back",
    r"(?:(?:did|have|has)(?:n'?t| not)|never) (?:\w+ )?"
    r"(?:get|got|receive\w*|arrive\w*|come|came|attach\w*|seen?|reach\w*|show\w*|turn\w* up)",
    r"(?:no|nothing|wrong|missing|empty|old|broken) (?:\w+ )?(?:attach\w+|file|link|version|one|document)",
    r"forgot (?:the|to) attach\w*|nothing (?:has|came|here|there|yet|in|so far)|no (?:sign|record|trace|joy|luck)",
    r"(?:can'?t|cannot|won'?t|doesn'?t|don'?t|isn'?t|not) (?:open\w*|work\w*|load\w*|see|access|find)|bounced",
    r"corrupt\w*|(?:is|are|'s|was|were) (?:still )?(?:missing|wrong|broken|blank|empty|incomplete)",
    r"still (?:broken|fail\w+|need\w*|not|no)|re-?send|(?:don'?t|do not) have (?:it|them)",
    r"(?:that's|(?:that|this|it) is|it's|these are) (?:last \w+'s|not (?:the|what))",
)
_BACK_ON = any_of(r"(?:i|we) (?:do|will) need|back on")


def waiter_cue(text: str) -> WaiterCue | None:
    """Of one clause of plain text."""
    asks = cues.is_question(text)
    if _BACK_ON.search(text) and "after all" in text:
        return "missing"
    if not asks and (cues.is_called_off(text) or (_DONE_ELSEWHERE.search(text) and not cues.UNREAL.search(text))):
        return "called_off"
    if _MISSING.search(text):
        return "missing"
    doubts = (cues.NEGATED, cues.UNREAL, GOODWILL)
    if not asks and _RECEIVED.search(text) and not any(doubt.search(text) for doubt in doubts):
        return "received"
    return "chased" if cues.CHASED.search(text) else None
