"""The ways of saying, in English, that something is done, put off, called off or still awaited."""

import re
from typing import Literal

from subconscious.core.index.loops.topics import IRREGULAR_PAST, topic_of
from subconscious.core.index.wording import any_of, plain

# From whoever is to act.
OwnerCue = Literal["handed", "finished", "terse", "pending", "promised", "agreed", "declined", "called_off"]
# From whoever is waiting.
WaiterCue = Literal["called_off", "received", "missing", "chased"]


_PAST = rf"(?:(?![a-z]*eed\b)[a-z]{{2,20}}ed|{IRREGULAR_PAST}|put|set up|read|cut|reset|shut)"
_ADVERB = r"(?:(?:just|already|now|finally|all|both|also|been|gone ahead and|went ahead and) ){0,3}"
_OPENER = r"^\W{0,4}(?:(?:ok(?:ay)?|yes|yep|yup|yeah|sure|right|so|and|oh|sorry|hi \w+|hey|thanks)\W{1,3}){0,3}"

_CLAUSE_BREAK = re.compile(
    r";|,? \b(?:but|though|although|however)\b,?"
    r"|(?:,| and| so| [-–—]) (?=(?:i|we)?['’]?(?:ll| ?will)\b)"
    r"|,(?=(?: \w+){1,4}\?)",
    re.I,
)
_URL = re.compile(r"https?://\S+")
_LINK = re.compile(r"https?://\S|\[file: ")
_HANDED = any_of(
    r"there ya go|below(?=\W*$)|for your records",
    r"attached|attaching|enclosed|see (?:the )?(?:attachment|below)",
    r"here(?:'s| is| are| it is| they are| you go| ya go)|there you go|here you are|as (?:requested|promised)",
    r"in your inbox|on your desk|link below|find below|voila",
)
_FINISHED = any_of(
    rf"(?:i|we)(?:'ve| have)? {_ADVERB}{_PAST}|{_OPENER}{_ADVERB}{_PAST}",
    rf"(?:\w+'s|\w+'re|is|are|was|were|got|(?:has|have)(?= been| now| just| already)) {_ADVERB}{_PAST}",
    r"(?:\w+'s|\w+'re|is|are) (?:now |all )?(?:live|ready|up(?! to)|in the (?:post|mail|folder|drive)|on \w+ way)",
    r"(?:\w+'s|you're|is|are) (?:now )?(?:in|out|there)(?=\W*$| now| for|,)|back (?:up|online)|up and running",
    r"all (?:set|done|sorted)|taken care of|good to go|(?:went|gone) (?:out|through)",
    r"(?:be|is|it's) working (?:now|again)|you should (?:now have|have \w+(?: \w+)? now)|you now have|works now",
    r"should (?:work|be \w+) now",
)
# "Toner ordered" is a result only if toner was wanted. "The site crashed" has the same shape.
_TERSE = re.compile(rf"^(?:\w+ ){{1,3}}{_PAST}(?=\W*$|,| and | for | to | with )")
# What people do on the way to a result, unless it is the very thing that was asked.
STEP = any_of(
    r"logged|escalated|raised|put (?:the|your|this) \w+ to",
    r"forwarded|passed|e-?mailed|called|rang|texted|messaged|contacted|reached|spoke|talked|discussed|printed|opened",
    r"downloaded|reproduced|looked|read|skimmed|saw|left|arrived|landed|found|made a start|(?:is|are|'s) scheduled",
)
# Asking someone else for what the task needs.
PREPARES = any_of(
    r"(?:sent|dropped|shot|wrote|put in|send|drop|write) (?:\w+ ){0,3}an? (?:quick )?"
    r"(?:note|message|e-?mail|text|line|reminder|request|query)",
    r"to (?:get|ask|request|find out|(?:check|see) (?:if|whether))|asking",
)
ASKS_TO_WRITE = any_of(PREPARES.pattern, r"(?:you|please) (?:e-?mail|message|text|write|ping|reply|call|ring|invite)")
_CLARIFIES = any_of(
    r"^(?:\w+\W{1,3}){0,2}(?:which|what|where|who|how (?:many|much))(?! do you think| else)",
    r"(?:do|did) you mean|you mean|clarify",
)
# The verb has an object of its own: "booked the flights".
OWN_OBJECT = any_of(rf"{_PAST} (?:up |out |over )?(?:you |him |her |them )?(?:the|a|an|my|our|your|his|their|some)")
_TICK = re.compile("[✅✔☑]")
# Past forms that report no result.
_NO_RESULT = any_of(
    r"sold out|fully booked",
    r"got out|crashed|stuck|done with (?:work|my)",
    r"tried|started|began|forgot|missed|wanted|hoped|planned|meant|needed|noted|understood|agreed|wondered|supposed",
    r"swamped|delayed|blocked|tied up|buried|slammed|tired|interested|worried|concerned|confused|surprised|excited",
    r"asked|chased|pinged|nudged|reminded|requested|received|realized|realised|noticed|promised|slipped|postponed",
    r"got (?:it|your|back|to|a|an)|left (?:a|him a|her a|them a) (?:message|voicemail)|to my (?:\w+ )?list",
)
_PENDING = any_of(
    r"out of (?:the )?office|on (?:leave|holiday|vacation)|before (?:i|we|it)",
    r"(?:is|are|'s) coming (?:separately|later|soon)|waiting|depends|up to (?!date)\w+|give me (?:a|an|\d+|until)",
    r"(?:were|was|is|are) (?:closed|down)|on my list|failed|not (?:yet|done|ready|finished|quite|sure)|haven'?t",
    r"hasn'?t|have not|has not|didn'?t|did not|isn'?t|aren'?t|still|working on|in progress|almost|nearly|half ?way",
    r"looking into|no luck|no answer|yet to|started|tried|forgot|couldn'?t|could not|running (?:late|behind)|no idea",
    r"don'?t (?:know|have)|to my (?:\w+ )?list|need (?:more|another|a (?:few|couple|bit)|to|until)|delayed|blocked",
    r"slipped|swamped|bear with|once|as soon as",
)
PARTIAL = any_of(
    r"the (?:rest|remainder|others?)|remaining|so far|partial(?:ly)?|half|part (?:one|1|of)|some of|most of|for now",
    r"(?:one|two|three|four|\d+) (?:out )?of (?:the )?(?:\d+|two|three|four|five|six)|to follow",
    r"(?:in the )?mean(?:time|while)|first (?:part|batch|few|two|three|section|chapter)|rough|preliminary|placeholder",
    r"work in progress|wip|except",
)
_FUTURE = any_of(
    r"will|\w+'ll|ill|shall|going to|gonna|about to|plan(?:ning)? to|aim(?:ing)? (?:to|for)|let me(?! know)|lemme",
    r"(?:i|we) can(?! confirm| see)|can do|should (?:have|be|get)(?!.{0,30} (?:now|again))|expect|hope to|hoping to",
    r"^\w+ing (?:\w+ ){0,3}(?:now|today|tonight|tomorrow|shortly|after|later)",
)
# What will follow from something is no promise to do it.
_OUTCOME = any_of(
    r"you(?:'ll| will) (?:find|see|(?:get|receive) an?)|will (?:appear|arrive|show|take effect)|(?:we'll|will) be \d+",
    r"should (?:now have|have (?:\w+ ){1,3}now)",
)
_AGREED = re.compile(
    r"^\W{0,4}(?:sure|ok(?:ay)?|kk?|yes|yep|yup|yeah|of course|absolutely|certainly|no prob(?:lem)?|np|no worries"
    r"|(?:i'm )?on it|got it|noted|happy to|sounds good|alright|you got it|leave it (?:with|to) me|consider it done"
    r"|i got (?:it|this))\b|^\s*[👍👌]"
)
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
_WHEN_OR_WHY = r"(?:after|before|once|when|because|since|as soon as|so that|so (?=i|we)|if|until)"
_LEADING_CLAUSE = re.compile(rf"^{_WHEN_OR_WHY}\b[^,]{{1,80}}, ", re.I)
_TRAILING_CLAUSE = re.compile(rf"\b(?:right |just |straight )?{_WHEN_OR_WHY}\b", re.I)
_CALLED_OFF = any_of(
    r"don'?t (?:spend|waste) (?:\w+ ){0,2}time",
    r"(?:won't|not) be need\w+|don'?t worry(?=[,.!]|$)",
    r"never ?mind|nvm|no longer (?:need\w*|required|necessary|relevant|happening|going)",
    r"not (?:needed|necessary|required)",
    r"(?:don'?t|do not|won'?t|doesn'?t) (?:actually |really )?(?:need|have to|bother)|no need|don'?t worry about",
    r"(?:scratch|scrap|cancel|forget|skip|drop) (?:that|this|it)|forget (?:about|the|i asked)|disregard|stand down",
    r"ignore (?:that|this|my|the)|call(?:ed|ing) (?:it |this |that )?off",
    r"(?:\w+'s|is|are) off(?! (?:on|to|sick|until|today))",
    r"(?:\w+'(?:s|ve)|is|are|was|were|been|got|we|they) (?:now |just )?(?:cancell?ed|scrapped|withdrawn|shelved)",
    r"(?:you can|please) (?:ignore|skip|drop|forget|stop)|off the hook|off your (?:list|plate)",
    r"withdraw(?:ing)? (?:my|the)",
)
_DONE_ELSEWHERE = any_of(
    r"no worries,? (?:i |we )?(?:got|found|have|sorted|managed)",
    r"^actually,? (?:i|we)(?:'ll| will) (?:get a|take a|do (?:it|that)|handle|sort)",
    r"so (?:i|we) (?:got|did|took care of) (?:it|them)",
    r"(?:\w+'s|is) (?:taking|covering|handling|doing) (?:it|this|that)",
    rf"{_PAST} (?:\w+ ){{0,3}}(?:myself|ourselves)|(?:'ll|will) (?:\w+ ){{1,4}}(?:myself|ourselves)",
    r"(?:i|we)'ll \w+ it myself|found (?:it|them|one)|figured (?:it|that) out",
    rf"already (?:{_PAST}|have|has)",
    r"(?:sorted|solved|fixed) (?:it|itself)",
)
_GOODWILL = r"(?:offer|agree|do|handl|look|try|lett|tak|understand|volunteer)\w*ing|the (?:update|heads|offer|reminder)"
_RECEIVED = any_of(
    r"came in|(?:\w+'s|is|are) (?:in|here)(?=\W*$|,)|(?:i'm|we're) in(?= now)|showed up|turned up",
    rf"(?:thanks|thank you|thx|ty|cheers)(?: \w+){{0,2}} for (?!{_GOODWILL})\w+",
    r"received|arrived|came through|landed|got (?:them|the|your)|works now|(?:that|it) (?:worked|works now)",
    r"working (?:now|again)|(?:just|exactly) what (?:i|we) (?:needed|wanted)",
    r"(?:looks?|(?:this|these) (?:is|are)) (?:great|good|perfect)",
)
GOT_IT = any_of(r"got it")
_MISSING = any_of(
    r"same (?:error|problem|issue)|still (?:\w+ ){0,2}(?:like|want|happening|getting|seeing)|(?:it's|is) back",
    r"(?:(?:did|have|has)(?:n'?t| not)|never) (?:\w+ )?(?:get|got|receive\w*|arrive\w*|come|came|attach\w*|seen?)",
    r"(?:no|nothing|wrong|missing|empty|old|broken) (?:\w+ )?(?:attach\w+|file|link|version|one|document)",
    r"forgot (?:the|to) attach\w*",
    r"(?:can'?t|cannot|won'?t|doesn'?t|don'?t|isn'?t|not) (?:open\w*|work\w*|load\w*|see|access|find)|bounced",
    r"corrupt\w*|(?:is|are|'s) (?:still )?(?:missing|wrong|broken|blank|empty|incomplete)",
    r"still (?:broken|fail\w+|need\w*|not|no)|re-?send|(?:that's|that is|this is) (?:last \w+'s|not (?:the|what))",
)
CHASED = any_of(
    r"any (?:update|news|progress|luck|word)s?|follow(?:ing)?[ -]up|remind(?:er|ing)|checking in|circling back",
    r"bump(?:ing)?|nudge|chasing|still (?:need|wait)\w*|(?:had|get|got) a chance|did you|have you|were you able",
    r"heard back|again|eta|where are we|status|don'?t forget",
    r"top of your (?:inbox|list|pile)|resurfacing|touching base|(?:gentle|friendly|quick) ping|pinging",
    r"in case (?:you missed|(?:it|this) (?:got|was) (?:buried|lost|missed))",
)
EARLIER_MAIL = any_of(r"(?:my|the) (?:last |previous |earlier )?(?:e-?mail|message|note|request)(?: below)?")
POSTPONED = any_of(r"(?:mov|push|postpon|resched|extend|slip|shift|chang|delay|bump)\w*|brought forward|instead|now")
MOVED = any_of(
    POSTPONED.pattern,
    r"make (?:it|that)|how about|what about|(?:is|'s|be) (?:fine|ok|okay|good|enough)|works|can wait|no (?:rush|hurry)",
    r"(?:have|take) until|need|due|deadline|actually",
)
# These go with a new date, and with any small talk too.
FILLER = any_of(r"now|actually")
REVERSED = any_of(
    r"instead|after all|(?:chang\w+) (?:of plans?|(?:our|my|their) minds?|course)|revers\w+|no longer|scrap\w*",
    r"scratch that|actually|second thoughts?|switch\w*|revert\w*|overrul\w+|back to|rather than|reconsider\w*",
    r"abandon\w*|supersed\w+",
)
# These overturn a decision without naming it.
OVERTURNED = any_of(
    r"chang(?:e|ed) (?:of plans?|(?:our|my|their) minds?)|scratch that|on second thoughts?",
    r"(?:revers|overrul|overturn)(?:ed|ing)|(?:we're|we are) (?:not|no longer) (?:\w+ ){1,8}after all",
)
VALUE = any_of(r"\d+|(?:mon|tues|wednes|thurs|fri|satur|sun)day")
NEGATED = any_of(r"not|never|no|\w+n't|against")
ASIDE = any_of(
    r"btw|by the way|unrelated|separately|also|another|(?:on a|a) (?:different|separate)|other news|as well|too"
)
NEW_SUBJECT = any_of(
    r"btw|by the way|unrelated|separately|on (?:a different|a separate|another) \w+|in other news",
    r"(?:look at|check out) this|check this out|lol|haha\w*",
)
FOR_NOW = any_of(r"today|tonight|tomorrow|now|yet|until|till|before|by|this \w+|at the moment|\w+day|without")
TAKES_PART = any_of(r"attend|join|come|help|make it")
NOT_BEFORE = any_of(r"until|till|yet|right now|at the moment")
BY_MYSELF = any_of(r"myself|ourselves")
IT = any_of(r"it|them|that|this|those")
STALLING = any_of(
    r"get back to|let you know|look into|find out|check (?:with|and|on)|keep you posted|ask (?:around|\w+ and)"
)
# As IT, without the "that" of "that recipe".
REFERS_BACK = any_of(r"it|it's|them|they|they're|that's|(?:that|this|those)(?=\W*$|,| (?:is|one|for|by|to|on|in)\b)")
POINTS_AT_TASK = any_of(
    STALLING.pattern, r"(?:do|get|handle|sort|on|to|of|with|need) (?:that|this|those|these)|(?:take|have) a look"
)
EVERYONE = any_of(r"every(?:one|body)|(?:all|each) of you|you (?:all|each)|y'all")
# All that may stand beside a date that is given as an answer.
_BESIDE_DATE = any_of(
    r"by|on|at|before|until|for|the|of|this|next|end|first thing|early|late|latest|or|so|then|probably|maybe|hopefully",
    r"morning|afternoon|evening|night|thanks|please|(?:i |we )?(?:will|can|should|shall)|(?:i|we)?'?ll|ill|do|get|be",
    r"done|ready|sorted|have|try|to|aim(?:ing)?|need|give me|sorry|not yet|definitely|thing|a|in|i think|more like",
    r"that|able|now|actually|ideally|preferably|pls|if (?:possible|you can)|no later than",
    r"today|tonight|noon|eod|\d+ ?[ap]m",
)
# These close an item whatever else the sentence names.
DONE_WITH_IT = any_of(
    rf"{_OPENER}(?:all |that's |it's )?(?:done|sorted)",
    rf"{_OPENER}{_PAST}(?=[,.!:]| [-–—]| (?:and|it|them|him|her|for|just|this)\b)",
    r"here (?:you go|you are|it is|they are)|as (?:requested|promised)",
)
DROP_IT = any_of(
    rf"{_OPENER}(?:actually\W{{1,3}})?(?:never ?mind|nvm|no need|don'?t bother|stand down)(?=[,.!]| [-–—])",
    r"(?:scratch|scrap|cancel|forget|ignore|disregard|need|about) (?:that|this|it|them)|(?:ignore|disregard) my",
)
# "No need to print it" drops a detail, and the task stays.
DROP_PART = any_of(r"(?:need|have) to|(?:need|about|for|bother with|ignore|skip|mind) (?:the|a|an|any)")
DRAFT = any_of(r"draft|outline")
ARRIVED = any_of(r"received|arrived|came through|landed|got|work(?:s|ed|ing)|sending")
BY_THEN = any_of(r"by|before|until|latest|ideally|preferably|please|pls|if (?:possible|you can)")
ASKS_WHETHER = any_of(r"if|whether|confirm|^(?:is|are|does|do)")
DEFINITE = re.compile(r"\d|@|^(?:yes|no|yep|nope|confirmed)\b|\b(?:it's|it is|works|day|confirm)\b")
# For these, getting hold of someone or looking is the result.
ASKS_FOR_STEP = any_of(r"chase|ask|contact|follow up|reach out|get in touch|remind|tell|find|check|look|let \w+ know")
PLACED = re.compile(r"(?:'s|'re|\bis|\bare) (?:all )?(?:in|on|at|by|under|off|outside|with) (?:the|your|my)\b")
# A statement that has the first and lacks the second reads like a result.
RESULT = re.compile(rf"\d|\bnow\b|\bcount (?:me|us) in\b|{PLACED.pattern}")
NO_RESULT_YET = any_of(
    NEGATED.pattern,
    r"nope|\w+'d|would|could|should|might|may|need|want|thought|if|when|after|until|sorry|unfortunately|ugh|keeps|why",
    r"(?:\w+'(?:m|re|s)|am|is|are) (?:\w+ )?\w+ing|^\w+ing",
)
_PLEASANTRY = re.compile(
    r"(?:hi|hello|hey|dear|thanks|thank you|cheers|best|regards|sorry|hope"
    r"|good (?:question|morning)|haha|lol|hmm+)\b[^\d]{0,30}"
    r"|[a-z]+,"
)
_UNREAL = any_of(r"if|unless|whether|when(?:ever)?|would have|should have|thought|wish|maybe")
ALL_OF_THEM = any_of(r"both|all|everything")
_FACT = r"(?:address|number|name|code|password|email|date|time|figure|price|total|detail)"
# A request that words can fulfil, and one that an opinion fulfils.
ASKS_FOR_WORDS = any_of(
    r"let (?:me|us) know|lmk|tell (?:me|us)|confirm|advise|clarify|explain|remind me|get back to|find out",
    r"do you (?:know|have)|^(?:\w+, )?(?:what|when|where|which|who|how|why|is|are|does)",
    r"check (?:if|whether|what|when|how)|what's",
    rf"(?:send|give|text|share|get) (?:\S+ ){{0,5}}{_FACT}s?",
)
ASKS_FOR_OPINION = any_of(r"review|look|read|check|proofread|approve|sign off|feedback|thoughts|comments|think|ok")
OPINION = any_of(
    r"(?:left|added|made|marked) (?:\w+ ){0,4}(?:comment|edit|note|suggestion|typo|change)s?|feedback",
    r"looks? (?:\w+ )?(?:good|fine|great|ok|okay|right|solid)|lgtm|approved?|go ahead|fine (?:by|with) me|reads well",
    r"no (?:changes|comments|objections?|concerns|issues)",
    r"(?:my|a few|some|two|one) (?:\w+ )?(?:comment|edit|note|nit|typo)s?|ship it|happy with|good to go|all good",
)
_QUESTION = re.compile(r"\?\W{0,3}$|^(?:did|have|has|can|could|would|do|does|is|are) (?:you|u|we|i|it|they|there)\b")
_COURTESY = any_of(r"(?:let me know|lmk|shout|tell me|call me|ping me) if|feel free|hope (?:this|that|it) helps")


def clauses(sentence: str) -> list[str]:
    """ "Sorry, I haven't yet, but I'll do it tonight" says two things."""
    return [part.strip() for part in _CLAUSE_BREAK.split(" ".join(sentence.split())) if part.strip()]


def main_clause(text: str) -> str:
    """ "I'll send it on Thursday, after the review" is not about the review."""
    text = _LEADING_CLAUSE.sub("", text)
    tail = _TRAILING_CLAUSE.search(text)
    return text[: tail.start()] if tail and topic_of(text[: tail.start()]).actions else text


def refused(clause: str) -> str:
    """What is declined, without the apology before it and the reason after."""
    text = plain(clause)
    cue = _DECLINED.search(text)
    return _REASON.split(text[cue.end() :], maxsplit=1)[0].strip() if cue else ""


def is_bare_date(clause: str, phrase: str) -> bool:
    """ "Sure, tomorrow" and "will do by Friday" give a date and say nothing else. "See you tomorrow" does."""
    rest = _AGREED.sub("", plain(clause).replace(plain(phrase), " "))
    return not re.search(r"[a-z]", _BESIDE_DATE.sub("", rest))


def asks_what_is_meant(sentence: str) -> bool:
    return is_question(sentence) and bool(_CLARIFIES.search(plain(sentence)))


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(plain(text)))


def is_bare_link(text: str) -> bool:
    return bool(_URL.fullmatch(text))


def is_pleasantry(sentence: str) -> bool:
    text = plain(sentence)
    return bool(_PLEASANTRY.fullmatch(text) or _COURTESY.match(text))


def owner_cue(clause: str) -> OwnerCue | None:
    text = plain(clause)
    text = text[: courtesy.start()] if (courtesy := _COURTESY.search(text)) else text
    if _QUESTION.search(_URL.sub("", text).strip()):
        return None
    if _is_called_off(text) and not re.search(r"no need|worry|bother", text):
        return "called_off"
    if declined := _DECLINED.search(text):
        return "pending" if _NO_REFUSAL.match(text, declined.end()) else "declined"
    if _FUTURE.search(_OUTCOME.sub("", text)):
        return "promised"
    if _PENDING.search(text) or PARTIAL.search(text):
        return "pending"
    if not re.search(r"\b(?:not|never|nothing|\w+n't)\b", text):
        if (handed := _HANDED.search(text) or _LINK.search(text)) and not _UNREAL.search(text, 0, handed.start()):
            return "handed"
        full = _FINISHED.search(text) or _TICK.search(text)
        done = full or _TERSE.search(text)
        if done and not (_NO_RESULT.search(text, 0, done.end() + 12) or _UNREAL.search(text, 0, done.end())):
            return "agreed" if "consider it" in text else "finished" if full else "terse"
    return "agreed" if _AGREED.search(text) else None


def waiter_cue(clause: str) -> WaiterCue | None:
    text = plain(clause)
    asks = _QUESTION.search(text)
    if not asks and (_is_called_off(text) or (_DONE_ELSEWHERE.search(text) and not _UNREAL.search(text))):
        return "called_off"
    if _MISSING.search(text):
        return "missing"
    if not asks and _RECEIVED.search(text) and not (NEGATED.search(text) or _UNREAL.search(text) or "advance" in text):
        return "received"
    return "chased" if CHASED.search(text) else None


def _is_called_off(text: str) -> bool:
    """ "No need to rush", "don't forget it" and "I don't need it until May" call nothing off."""
    cue = _CALLED_OFF.search(text)
    return (
        cue is not None
        and not re.search(r"(?:n't|\bnot|\bdont) $", text[: cue.start()])
        and not _UNREAL.search(text, 0, cue.start())
        and not re.search(
            r"\b(?:until|till|before|yet|today|tonight|right (?:now|away)|rush|hurry"
            r"|apologi\w+|reply|thank|urgently)\b",
            text[cue.end() :],
        )
    )
