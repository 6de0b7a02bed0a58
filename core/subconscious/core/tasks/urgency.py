"""The ways of saying, in English, that something can't wait."""

import re

# How far before a cue a denial may stand.
DENIAL_CHARACTERS = 60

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
    r"urgent(?:ly)?|asap|as soon as (?:possible|you can)|right away|straight away|emergency(?! contact)"
    r"|(?<!effective )immediately|immediate (?:attention|action)|time[- ](?:sensitive|critical)|(?:high|top) priority"
    r"|final (?:notice|reminder|warning)|action (?:required|needed)|overdue|past due"
    r"|can(?:['’]t|not) wait(?! (?:to|for|until))"
    r"|(?:as soon as|the (?:moment|minute|second)) you (?:see|get|read) this|drop (?:everything|what you)"
    r"|within (?:the|an|the next) hour|in the next (?:hour|\d+ min\w*)"
    # "Right now" presses in an order, and not in "I'm busy right now".
    rf"|(?:(?:^|(?<=[,.!?] )|(?<=\n)|please ){_ORDER}|(?:can|could) you|need (?:you|your|this|it|help))\b"
    r"[^.?!,]{0,60} (?:right now|at once|this minute)|(?:call|ring|phone) (?:me|us) (?:back )?now"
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


def presses(sentence: str) -> bool:
    return _affirms(_PRESSES, sentence)


def tells_of_trouble(sentence: str, whole: str) -> bool:
    """An outage, a failed payment or an accident, unless the `whole` message says that it is over."""
    return _affirms(_TROUBLES, sentence) and not _NOT_NOW.search(whole)


def is_urgent_subject(subject: str, whole: str) -> bool:
    return presses(subject) or tells_of_trouble(subject, whole) or bool(_HEADED.match(subject))


def is_failed_payment(subject: str) -> bool:
    return _affirms(_UNPAID_NOTICE, subject)


def _affirms(cues: re.Pattern[str], text: str) -> bool:
    return any(
        not _DENIED.search(text[max(cue.start() - DENIAL_CHARACTERS, 0) : cue.start()]) for cue in cues.finditer(text)
    )
