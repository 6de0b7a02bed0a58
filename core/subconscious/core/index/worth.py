"""Whether a spotted sentence is worth keeping. The spotter sees one sentence; these rules also see where it stands."""

import re
from datetime import date

from subconscious.core.index.mentions import named_actor
from subconscious.core.index.voices import Sentence
from subconscious.core.index.wording import any_of, is_imperative, plain
from subconscious.models.spotter import Spot

# The confidence that is needed, by how a sentence is worded: (in a short message, among other sentences, in
# forwarded, long or broadcast text). The spotter's own threshold holds throughout.
PLAINLY_WORDED = (0.0, 0.7, 0.8)
LOOSELY_WORDED = (0.0, 0.9, 0.97)
# A mere hint ("we should catch up", "which room is it?") scores less. It counts only if a mail says nothing else.
ABOVE_A_HINT = 0.7
# A message of so few sentences, greetings aside, is all about them.
FEW_SENTENCES = 2
# In distant text, a deadline is near and is said in few words. Other dates there are background.
DISTANT_DEADLINE_DAYS = 45
DISTANT_DEADLINE_WORDS = 25

_CONTACT = r"(?:let \w+ know|lmk|call|contact|e-?mail|ask|reach|shout|holler|ping|get in touch|give \w+ a)"
_IN_CASE = any_of(
    r"(?:if|should) (?:you|anyone|there) (?:\w+ ){0,5}(?:questions?|concerns?|problems?|queries|trouble|issues)",
    r"(?:if|should) (?:you|anyone)(?:'d| would)? (?:\w+ )?(?:need|require)s?(?! (?:me|us) to)",
    r"if you(?:'d| would)? (?:like|want|wish) (?:to (?:discuss|talk|chat)|more|further|any\w*)",
    r"if (?:i|we) can (?:\w+ ){0,3}(?:help|assist\w*)|if there(?:'s| is| are) any\w*|with any (?:\w+ )?questions",
    r"if anything (?:is|else|comes|changes)|for (?:more|further|additional) (?:information|details|info)",
)
_OFFERS_CONTACT = any_of(_CONTACT)
# What is asked besides getting in touch: "Please review it and call me if you have questions."
_ASKS_MORE = re.compile(rf"(?:please|can you|could you) (?!{_CONTACT}|feel|do not|don't|do\b)\w+.* (?:and|or)\b")
_POINTS = re.compile(
    r"(?:please |pls |kindly )(?:find|see|note|be (?:advised|aware|assured|informed)|(?:keep|bear) in mind|accept"
    r"|excuse|forgive|enjoy|disregard|ignore|understand|remember that)\b(?! (?:if|whether|out|me|a|an|some\w*|what)\b)"
    r"|^(?:see (?:the )?(?:attach\w+|below|above)|note that|attached|enclosed|here(?:'s| is| are))\b"
)
_FOR_ATTENTION = any_of(r"for your (?:review|approval|signature|comments?)|for (?:you|us) to (?:review|sign|discuss)")
_COURTESY = any_of(
    r"^(?:(?:i|we) (?:really |do )?appreciate (?:your|all|the)|thanks? (?:you )?for)",
    r"feel free|(?:don't|do not) hesitate|(?:happy|glad|pleased) to (?:discuss|answer|help|assist)",
    r"look(?:ing)? forward(?! to (?:receiving|your))|^have a (?:good|great|nice|lovely|safe|wonderful)",
    r"^(?:enjoy|take care|stay|keep up|good luck|hope (?:you're|you are|this|all))|as you see fit",
    r"^(?:i'll |will )?(?:(?:see|catch) (?:you|ya)|(?:talk|speak) to you (?:soon|then|later))",
    r"keep you (?:posted|informed|updated)|(?:say hi|give my (?:best|regards|love))|click (?:here|on|the)|unsubscribe",
    r"intended recipient|received this \w+ in error",
)
_FORBIDS = re.compile(
    r"(?:^|please |pls |so )(?:do not|don't|never) (?!forget|let (?:me|us) forget)|\bno need\b"
    r"|\b(?:don't|doesn't|do not|does not|won't|no longer) (?:really )?(?:need|have to)\b"
)
_REFUSES = re.compile(r"\b(?:i|we)(?:'ll not| will not| won't| can't| cannot|'m not going| am not going)\b")
_ABSENT = re.compile(
    r"\b(?:i|we)(?:'ll| will) be (?:out|away|off|on (?:vacation|holiday|leave)|travell?ing|back|in(?! touch))\b"
)
_SUPPOSES = any_of(
    r"(?:i|we|you|they) would (?:need|have)|(?:i|we)(?:'d| would) have \w+(?:ed|en|t)|would have been|what if|imagine",
    r"hypothetical\w*|in theory|if (?:i|we) (?:were|had|ever)|suppose (?:we|i|you|that)|some ?day|one day",
    r"^if (?:i|we|they) \w+ [^?]{0,80}(?:i|we|they)(?:'d| would| could| might)",
)
_ASKS_OR_COMMITS = any_of(
    r"please|pls|plz|kindly|(?:can|could|would|will) (?:you|u|someone|anyone)",
    r"(?:if|hope|hoping) you (?:could|can|would)|you (?:should|must|need to|have to)",
    r"(?:i|we)(?:'d| would)? (?:still |also )?(?:need|like|appreciate|want) (?:you|your)|let's|let (?:me|us)|lemme",
    r"make sure|remember to|don't forget|to-?do|asap|i (?:still |also )?(?:need|have to|owe)",
    r"(?:i|we)(?:'ll| (?:\w+ )?(?:will|shall|promise))|(?:i'm|i am) going to|^will|(?:but|and) will",
    r"you(?:'ll| will) (?:have|get|hear|receive)",
)
_WORDINGS = {
    "request": _ASKS_OR_COMMITS,
    "promise": _ASKS_OR_COMMITS,
    "decision": any_of(r"decid\w+|decision|agreed|approved|going with|go with|chose\w*|settled on|opted|voted"),
    "concern": any_of(r"concern(?:s|ed)?|worr\w+|afraid|fear|nervous|uneasy|risks?|risky|(?:might|may|could) not"),
}
_CONDITION = any_of(r"(?:if|should) (?:\w+ ){0,3}(?:you|anyone|there)(?! (?:could|would|can))")
_PARTS = re.compile(r"[,;.] | [-–—]+ | (?:but|and|so) ")
_PLAINLY_TASK = any_of(
    r"please \w+|(?:can|could|would) you|let (?:me|us) know|(?:i|we) need|(?:i|we)(?:'ll| will)",
    r"^(?:will|send|tell|review|sign|return|confirm)",
)
# A line of a log or form: a name and a number.
_FIGURE = re.compile(r"[^:]{1,40}: [^a-z]+")
# Who else is reported to have said it is not asking or promising here.
_REPORTED = re.compile(r"[\"”] ?,? (?:[\w.]+ ){0,3}(?:said|says|wrote)\b")


def is_worth_keeping(sentence: Sentence, spot: Spot, sentences: int, in_mail: bool) -> bool:
    """`sentences` is how many its message has, greetings aside."""
    text = plain(sentence.text)
    if spot.label == "nothing" or _REPORTED.search(text) or _FIGURE.fullmatch(text):
        return False
    is_task = spot.label in ("request", "promise")
    if is_task and _is_no_task(text, spot.label):
        return False
    if is_task and spot.confidence < ABOVE_A_HINT and (sentences > 1 or not in_mail):
        return False
    if sentence.distant and (text.endswith(":") or _is_conditional(text)):
        return False
    worded = _WORDINGS[spot.label].search(text) or (is_task and (is_imperative(text) or named_actor(sentence.text)))
    floors = PLAINLY_WORDED if worded else LOOSELY_WORDED
    return spot.confidence >= floors[2 if sentence.distant else 0 if sentences <= FEW_SENTENCES else 1]


def is_live_deadline(sentence: Sentence, due: date, received: date) -> bool:
    """Not one that had passed when it was forwarded, nor a date in the background of a long text."""
    days = due.toordinal() - received.toordinal()
    if not sentence.distant:
        return days >= 0
    return 0 <= days <= DISTANT_DEADLINE_DAYS and len(sentence.text.split()) <= DISTANT_DEADLINE_WORDS


def _is_no_task(text: str, label: str) -> bool:
    """Courtesies, pointers to attachments, prohibitions, refusals and suppositions."""
    if _IN_CASE.search(text) and _OFFERS_CONTACT.search(text):
        return not _ASKS_MORE.search(text)
    if _FOR_ATTENTION.search(text):
        return False
    # "I can't come, but I'll send my notes" holds a task all the same.
    parts = _PARTS.split(text)
    tasks = [part for part in parts if not _is_empty(part, label)]
    return len(tasks) < len(parts) and not any(map(_PLAINLY_TASK.search, tasks))


def _is_empty(part: str, label: str) -> bool:
    signs = (_POINTS, _COURTESY, _SUPPOSES, _FORBIDS, *((_REFUSES, _ABSENT) if label == "promise" else ()))
    return any(sign.search(part) for sign in signs)


def _is_conditional(text: str) -> bool:
    """For whichever reader it happens to suit: "If you can't come, pass this on", "Call me if it breaks"."""
    return bool(_CONDITION.search(text) and (text.startswith(("if ", "should ")) or _OFFERS_CONTACT.search(text)))
