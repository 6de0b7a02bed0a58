"""The shape of an English sentence, and the turns of phrase that mean the same whoever says them."""

import re

from subconscious.core.index.loops.topics import IRREGULAR_PAST, topic_of
from subconscious.core.index.wording import any_of, plain

# Pieces of patterns.
PAST = rf"(?:(?![a-z]*eed\b)[a-z]{{2,20}}ed|{IRREGULAR_PAST}|put|set up|read|cut|reset|shut)"
OPENER = r"^\W{0,4}(?:(?:ok(?:ay)?|yes|yep|yup|yeah|sure|right|so|and|oh|sorry|hi \w+|hey|thanks)\W{1,3}){0,3}"

NEGATED = any_of(r"not|never|no|\w+n't|against")
UNREAL = any_of(r"if|unless|whether|when(?:ever)?|would have|should have(?! an? )|thought|wish|maybe")
IN_THE_PAST = any_of(PAST, r"was|were|been|had|came|saw|gone|seen")
APOLOGY = any_of(r"sorry|apologies")
ALL_OF_THEM = any_of(r"both|all|everything")
# Without the "that" of "that recipe".
REFERS_BACK = any_of(
    r"it|it's|them|they|they're|that's|(?:that|this|those|these)(?=\W*$|,| (?:is|are|one|for|by|to|on|in|only)\b)"
)
STALLING = any_of(
    r"get back to|let you know|look into|find out|check (?:with|and|on)|keep you posted|ask (?:around|\w+ and)"
)
PARTIAL = any_of(
    r"the (?:rest|remainder|others?)(?! (?:is|are|looks?) (?:all )?(?:fine|good|ok|right|correct|accurate))",
    r"remaining|so far|partial(?:ly)?|half|part (?:one|1|of)|some of|most of|for now",
    r"(?:one|two|three|four|\d+) (?:out )?of (?:the )?(?:\d+|two|three|four|five|six)",
    r"(?:in the )?mean(?:time|while)|first (?:part|batch|few|two|three|section|chapter)|rough|preliminary|placeholder",
    r"work in progress|wip|except|apart from|all but|(?:\d+|one|two|three|four|few) (?:\w+ )?(?:to go|left)",
)
_NEW_SUBJECT = r"btw|by the way|unrelated|separately"
NEW_SUBJECT = any_of(
    _NEW_SUBJECT,
    r"on (?:a different|a separate|another) \w+|in other news|for reference|as an example|while i have you",
    r"(?:look at|check out) this|check this out|lol|haha\w*",
)
IN_ADDITION = any_of(_NEW_SUBJECT, r"also|another|a (?:different|separate)|other news|as well|too(?! \w)")
CHASED = any_of(
    r"any (?:update|news|progress|luck|word)s?|follow(?:ing)?[ -]up|remind(?:er|ing)|circling back",
    r"checking in|just checking",
    r"bump(?:ing)?|nudge|chasing|still (?:need|wait)\w*|(?:had|get|got) a chance|did you|have you|were you able",
    r"heard back|again|eta|where are we|status|don'?t forget",
    r"top of your (?:inbox|list|pile)|resurfacing|touching base|(?:gentle|friendly|quick) ping|pinging",
    r"in case (?:you missed|(?:it|this) (?:got|was) (?:buried|lost|missed))",
)
POSTPONED = any_of(r"(?:mov|push|postpon|resched|extend|slip|shift|chang|delay|bump)\w*|brought forward|instead|now")
MOVED = any_of(
    POSTPONED.pattern,
    r"make (?:it|that)|how about|what about|(?:is|'s|be) (?:fine|ok|okay|good|enough)|works|can wait|no (?:rush|hurry)",
    r"(?:have|take) until|need|due|deadline|actually",
)
AGREED = re.compile(
    r"^\W{0,4}(?:sure|ok(?:ay)?|kk?|yes|yep|yup|yeah|of course|absolutely|certainly|no prob(?:lem)?|np|no worries"
    r"|(?:i'm )?on it|got it|noted|happy to|sounds good|alright|you got it|leave it (?:with|to) me|consider it done"
    r"|i got (?:it|this))\b|^\s*(?:[👍👌]|:(?:\+1|thumbsup|ok_hand):)"
)
URL = re.compile(r"https?://\S+")
COURTESY = any_of(
    r"(?:let (?:me|us) know|lmk|shout|tell me|call me|ping me) if|feel free|hope (?:this|that|it) helps|hesitate"
)

_CLAUSE_BREAK = re.compile(
    r";|,? \b(?:but|though|although|however)\b,?"
    r"|(?:,| and| so| [-–—]) (?=(?:i|we|it|they|you)?['’]?(?:ll| ?will| ?should)\b)"
    r"|,(?=(?: \w+){1,4}\?| waiting )",
    re.I,
)
_WHEN_OR_WHY = r"(?:after|before|once|when|because|since|as soon as|so that|so (?=i|we)|if|until)"
_LEADING_CLAUSE = re.compile(rf"^{_WHEN_OR_WHY}\b[^,]{{1,80}}, ", re.I)
_TRAILING_CLAUSE = re.compile(rf"\b(?:right |just |straight )?{_WHEN_OR_WHY}\b", re.I)
_QUESTION = re.compile(r"\?\W{0,3}$|^(?:did|have|has|can|could|would|do|does|is|are) (?:you|u|we|i|they|there)\b")
_PLEASANTRY = re.compile(
    r"(?:hi|hello|hey|dear|thanks|thank you|many thanks|cheers|best|(?:kind |warm )?regards|sorry|apologies|hope"
    r"|(?:good|nice|great|lovely) (?:question|morning|afternoon|to \w+)|haha|lol|hmm+)\b[^\d]{0,30}"
    r"|[a-z]+,"
)
# All that may stand beside a date that is given as an answer.
_BESIDE_DATE = any_of(
    r"by|on|at|before|until|for|the|of|this|next|end|first thing|early|late|latest|or|so|then|probably|maybe|hopefully",
    r"morning|afternoon|evening|night|thanks|please|(?:i |we )?(?:will|can|should|shall)|(?:i|we)?'?ll|ill|do|get|be",
    r"done|ready|sorted|have|try|to|aim(?:ing)?|need|give me|sorry|not yet|definitely|thing|a|in|i think|more like",
    r"that|able|now|actually|ideally|preferably|pls|if (?:possible|you can)|no later than",
    r"today|tonight|noon|eod|\d+ ?[ap]m",
)
_CALLED_OFF = any_of(
    r"don'?t (?:spend|waste) (?:\w+ ){0,2}time",
    r"(?:won't|not) be need\w+|don'?t worry(?=[,.!]|$)",
    r"never ?mind|nvm|no longer (?:need\w*|required|necessary|relevant|happening|going)",
    r"not (?:needed|necessary|required)|(?:is|are|'s) (?:now )?(?:unnecessary|moot|redundant)",
    r"(?:don'?t|do not|won'?t|doesn'?t) (?:actually |really )?(?:need|have to|bother)|no need|don'?t worry about",
    r"needn'?t|(?:scratch|scrap|cancel|forget|skip|drop) (?:that|this|it)|forget (?:about|the|i asked)|disregard",
    r"stand down|ignore (?:that|this|my|the)|call(?:ed|ing) (?:it |this |that )?off",
    r"(?:\w+'s|is|are) off(?! (?:on|to|sick|until|today))",
    r"(?:\w+'(?:s|ve)|is|are|was|were|been|got|we|they) (?:now |just )?(?:cancell?ed|scrapped|withdrawn|shelved)",
    r"(?:you can|please) (?:ignore|skip|drop|forget|stop)|off the hook|off your (?:list|plate)",
    r"withdraw(?:ing)? (?:my|the)|(?<![\w'] )(?:scratch|scrap) the",
)
_ONLY_FOR_NOW = any_of(
    r"until|till|before|yet|today|tonight|right (?:now|away)|rush|hurry|apologi\w+|reply|thank|urgently"
)


def clauses(sentence: str) -> list[str]:
    """ "Sorry, I haven't yet, but I'll do it tonight" says two things."""
    return [part.strip() for part in _CLAUSE_BREAK.split(" ".join(sentence.split())) if part.strip()]


def main_clause(text: str) -> str:
    """ "I'll send it on Thursday, after the review" is not about the review."""
    text = _LEADING_CLAUSE.sub("", text)
    tail = _TRAILING_CLAUSE.search(text)
    return text[: tail.start()] if tail and topic_of(text[: tail.start()]).actions else text


def is_bare_date(clause: str, phrase: str) -> bool:
    """ "Sure, tomorrow" and "will do by Friday" give a date and say nothing else. "See you tomorrow" does."""
    rest = AGREED.sub("", plain(clause).replace(plain(phrase), " "))
    return not re.search(r"[a-z]", _BESIDE_DATE.sub("", rest))


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(URL.sub("", plain(text)).strip()))


def is_pleasantry(sentence: str) -> bool:
    text = plain(sentence)
    return bool(_PLEASANTRY.fullmatch(text) or COURTESY.match(text))


def is_called_off(text: str) -> bool:
    """Of plain text. "No need to rush", "don't forget it" and "I don't need it until May" call nothing off."""
    cue = _CALLED_OFF.search(text)
    return (
        cue is not None
        and not re.search(r"(?:n't|\bnot|\bdont) $", text[: cue.start()])
        and not UNREAL.search(text, 0, cue.start())
        and not _ONLY_FOR_NOW.search(text, cue.end())
    )
