"""The ways of saying, in English, that something can't wait."""

import re

from subconscious.core.subjects import marks_reply

# How far before a cue a denial may stand.
DENIAL_CHARACTERS = 60
# A writer in a hurry says so early. What is as long as an article mostly is one, with a few own words on top.
OPENING_CHARACTERS = 1500
ARTICLE_CHARACTERS = 5000
COVER_NOTE_CHARACTERS = 500

_ORDER = r"(?:call|ring|phone|text|come|look|check|help|join|fix|reply|answer|pick up|get|jump|hop|stop|send|sign)"
_SYSTEM = (
    r"(?:prod(?:uction)?|(?:web)?site|app|api|servers?|services?|systems?|database|db|checkout|network|internet|vpn"
    r"|e-?mail|login|portal|platform|store|shop|payments|phones?|power|heating|everything)"
)
_MONEY = r"(?:payments?|payroll|card|charge|transfer|(?:direct )?debit|che(?:que|ck)|rent|autopay)"
_HAS = r"(?:['’]s| (?:is|are|was|were|has|have|had|been|just|got|went|gone|still|now|all|completely|keeps?)){0,4}"
_UNPAID = (
    rf"{_MONEY}(?: (?:of|for|to|ending)(?: \S+){{1,3}})?{_HAS} "
    r"(?:fail(?:ed|ing)|bounced|declined|rejected|unsuccessful|did(?:n['’]t| not) go through)"
    rf"|(?:failed|declined|bounced) {_MONEY}|(?:could(?:n['’]t| not)|unable to) (?:process|collect) your {_MONEY}"
)
_PRESSING = (
    r"urgent(?:ly)?|asap|as soon as you can|(?:^|family |medical )emergency(?! (?:contact|exit|fund|service|prep)\w*)"
    r"|(?:is|['’]s|have|has|had|got)(?: an)? emergency(?= *(?:$|[^\w ])| (?:at|with|here|and|so|in)\b)"
    r"|immediate (?:attention|action)|time[- ](?:sensitive|critical)|(?:high|top) priority"
    r"|final (?:notice|reminder|warning)|action (?:required|needed)|overdue|past due"
    r"|can(?:['’]t|not) wait(?! (?:to|for|until))"
    r"|(?:as soon as|the (?:moment|minute|second)) you (?:see|get|read) this|drop (?:everything|what you)"
    r"|within (?:the|an|the next) hour|in the next (?:hour|\d+ min\w*)"
    # "Right now" presses in an order, and not in "I'm busy right now".
    rf"|(?:(?:^|(?<=[,.!?] )|(?<=\n)|please ){_ORDER}|(?:can|could) you|need (?:you|your|this|it|help))\b"
    r"[^.?!,]{0,60} (?:right now|at once|this minute)|(?:call|ring|phone) (?:me|us) (?:back )?now"
)
# These also tell how fast something happened, so they press only in an order or a need.
_QUICKLY = re.compile(
    r"\b(?:as soon as possible|right away|straight away|(?<!effective )immediately(?! (?:after|before|following)))\b",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    rf"\b(?:please|pls|kindly|must|needs?|needed|required|(?:can|could|would|will) (?:you|someone)"
    r"|you (?:should|have to)|let (?:me|us) know)\b"
    rf"|(?:^|[,.!?:] |\n)(?:{_ORDER}|pay|respond|contact|confirm|review|change|leave|get back)\b",
    re.IGNORECASE,
)
_TROUBLE = (
    rf"{_SYSTEM}{_HAS} (?:down(?! (?:to|by|\d|from|the))|offline|unreachable|crash(?:ed|ing)|not responding)|outage"
    rf"|sev ?[01]|{_UNPAID}|(?:customers|users) (?:can['’]t|cannot|are unable to) (?:log|sign|pay|check|order|access)"
    r"|losing (?:orders|money|sales|customers|data)|(?:data|security) breach|(?:been|was|were|got) (?:hacked|breached)"
    r"|ransomware|locked out|(?:been|was) (?:suspended|frozen)|gas leak|burst pipe|pipe (?:has )?burst"
    r"|(?:is|are) flood(?:ed|ing)(?! with)|(?:taken|rushed|admitted) to (?:the )?(?:hospital|er|a&e)|ambulance"
    r"|(?:had|been in) an accident"
)
_PRESSES, _TROUBLES, _UNPAID_NOTICE = (
    re.compile(rf"\b(?:{each})\b", re.IGNORECASE) for each in (_PRESSING, _TROUBLE, _UNPAID)
)
_DENIED = re.compile(
    r"(?:\b(?:not|no|non|nothing|never|hardly|unless|if|in case of)|n['’]t)[ -](?:[\w'’]+ ){0,3}$", re.IGNORECASE
)
# Trouble that is over, or only planned.
_NOT_NOW = re.compile(
    r"\b(?:(?<!not )(?<!n['’]t )(?:resolved|fixed|restored|recovered)|(?:is|are|['’]s) back (?:up|online)"
    r"|post-?mortem|retro\w*|write-?up|planned|scheduled|maintenance|drill|last (?:week|month|year)|ago)\b",
    re.IGNORECASE,
)
_HEADED = re.compile(r"(?:important|critical)\b", re.IGNORECASE)


def opening_length(body: str) -> int:
    """How much of a text is searched for urgency."""
    return COVER_NOTE_CHARACTERS if len(body) > ARTICLE_CHARACTERS else OPENING_CHARACTERS


def presses(sentence: str) -> bool:
    return _affirms(_PRESSES, sentence) or (_affirms(_QUICKLY, sentence) and bool(_DEMAND.search(sentence)))


def tells_of_trouble(sentence: str, whole: str) -> bool:
    """An outage, a failed payment or an accident, unless the `whole` message says that it is over."""
    return _affirms(_TROUBLES, sentence) and not _NOT_NOW.search(whole)


def is_urgent_subject(subject: str, whole: str) -> bool:
    """A reply inherits its subject, and with it the urgency of what it answers."""
    says = presses(subject) or tells_of_trouble(subject, whole) or _HEADED.match(subject)
    return bool(says) and not marks_reply(subject)


def is_failed_payment(subject: str) -> bool:
    return _affirms(_UNPAID_NOTICE, subject)


def _affirms(cues: re.Pattern[str], text: str) -> bool:
    return any(
        not _DENIED.search(text[max(cue.start() - DENIAL_CHARACTERS, 0) : cue.start()]) for cue in cues.finditer(text)
    )
