"""Recognises reply and forward prefixes in mail subjects, in many languages, for the collectors and the jobs."""

import re

MAX_CHARACTERS = 300

# A mailing list puts its name before or after the prefix.
_TAG = r"\[[^\[\]]*\]"
_REPLY = r"(?:re|aw|sv|vs|antw|odp|res|r|ynt|回复|答复)(?:\[\d+\])? ?[:：]"
_FORWARD = r"(?:fwd?|wg|tr|rv|enc|i|doorst|vb|vl|pd|[iİ]lt|转发|転送)(?:\[\d+\])? ?[:：]"

# These are compiled on first use, since every command imports this module.
_REPLY_SUBJECT = rf"(?i)\s*(?:{_TAG} ?)*{_REPLY}"
_FORWARD_SUBJECT = rf"(?i)\s*(?:{_TAG} ?)*\[?{_FORWARD}|.*\(fwd\)$"
_PREFIXES = rf"(?i)(?:\s|({_REPLY}|{_FORWARD})|urgent ?:|{_TAG})*"
_AUTO_REPLY = r"(?i)\s*(?:auto(?:matic|mated)?[ -]?(?:reply|response)|out of (?:the )?office[ a-z]{0,12}:)"


def marks_auto_reply(subject: str) -> bool:
    return bool(re.match(_AUTO_REPLY, subject))


def marks_reply(subject: str) -> bool:
    return bool(re.match(_REPLY_SUBJECT, subject))


def marks_forward(subject: str) -> bool:
    return bool(re.match(_FORWARD_SUBJECT, subject)) and not marks_reply(subject)


def split_subject(subject: str) -> tuple[str, bool]:
    """Return the subject without its prefixes and tags, and whether those mark a reply or forward."""
    subject = subject[:MAX_CHARACTERS]
    prefixes = re.match(_PREFIXES, subject)
    return (subject[prefixes.end() :].strip(), bool(prefixes[1])) if prefixes else (subject, False)
