"""Parses which writes a task's text asks for, without granting any. `plan` calls it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from subconscious.core.domain.approval import SLACK_SELF, Action
from subconscious.core.tasks.parse.phrases import ADDRESS, CHANNEL, GAP, Phrases
from subconscious.core.tasks.parse.wording import LIKELY, Use, chance_of
from subconscious.core.text.words import negated_words

# The destination of a mail to the user, and of a reply.
OWN_ADDRESS = "me"
SENDER = "the sender"

# A verb counts only where an imperative can occur, which rules out "when Dana sends" and "unread messages".
_ORDER = rf"(?:^|[,;.:{GAP}] |\b(?:and|then|please|also|just|always|automatically|you|you to) )"
_OFFER = r"\b(?:suggest|recommend|propose|offer to|ask me (?:whether |if I want )?to)(?: that I| I| an?)? "
_VERB = (
    r"(?P<verb>send|post|shar(?:e|(?=ing))|publish|put|forward|fwd|pass|e-?mail|mail|slack|dm|message|ping|draft"
    r"|(?:write|prepare|compose|create|save) (?:an? )?(?:drafts?|repl(?:y|ies)|responses?)|reply|respond)"
)
_HANDLE = r"(?<![\w.])@\w[\w.-]*\w"
_PLACE = rf"(?:{ADDRESS}|{CHANNEL}|{_HANDLE})"
_PLACES = (
    rf"(?:the |our |my )?(?:slack )?(?:channel )?{_PLACE}(?:(?:,? and|,) (?:to )?{_PLACE})*(?: channel)?"
    r"(?: (?:on|in) slack)?"
)
# A model says whether these ask for a write: an order that ends the task with no comma before it, and a medium.
_LAST_ORDER = rf"\b{_VERB}(?= (?:it|them) (?:to|in|on) {_PLACES}\.?$)"
_MEDIUM = (
    r"(?<!\bto me )\b(?:on|in|(?P<by>by|via|over|through|as)) (?:an? )?(?:(?P<slack>slack)|e-?mail|mail)(?![\w'@-])"
)
_NEGATED = (
    r"\b(?:never|don'?t|do not|without|no|not|must not|mustn'?t|avoid|stop)(?: ever| actually| automatically| to)? "
    r"(?P<verb>send|post|shar|publish|forward|e-?mail|mail|draft|reply|respond|writ|messag)(?:e|ing)?\b"
    r"(?P<object>.*?)(?=[,;]|\.(?: |$)| but | just | only |$)"
)
_NOTHING = r"\b(?P<verb>send|post|forward|write) (?P<object>nothing)\b|\b(?:read|analysis)[ -]only\b"
_ANYTHING = (
    r"(?:\W|(?:anything|nothing|any|it|them|out|one|e-?mails?|mail|messages?|repl(?:y|ies)|to any(?:one|body)"
    r"|anywhere|at all|yourself|or \w+)\b)*"
)
_ASK_FIRST = (
    r"\b(?:(?:ask|check with) me (?:first|before \w+(?: it| them| anything)?)|(?:with|after) my (?:approval|ok)"
    r"|(?:once|after|if) I approve|for (?:my )?approval"
    r"|(?:(?:never|don't|do not) \w+ (?:anything |it |them )?)?without (?:asking(?: me)?(?: first)?|my "
    r"(?:approval|ok)))\b"
)
# Which actions a ban on each verb rules out. Any other verb bans all that leaves the mailbox.
_BANS: dict[str, set[Action]] = {
    "post": {"slack.post"},
    "forward": {"mail.forward"},
    "draft": {"mail.draft"},
    "reply": {"mail.send"},
    "respond": {"mail.send"},
    "email": {"mail.send", "mail.forward"},
    "mail": {"mail.send", "mail.forward"},
}
_SENDING: set[Action] = {"slack.post", "mail.send", "mail.forward"}


@dataclass(frozen=True)
class Asked:
    """A requested write. An unspecified action is None and a destination empty; a grant may supply them."""

    action: Action | None
    destination: str = ""


@dataclass(frozen=True)
class WriteWords:
    asked: tuple[Asked, ...] = ()
    # Actions that the task forbids. The model may not recommend them either.
    banned: frozenset[Action] = frozenset()
    # The user wants a card, grant or no grant.
    ask_first: bool = False
    # There is an exception that code can't apply, such as "but don't forward those from the bank".
    qualified: bool = False

    @property
    def forwards(self) -> bool:
        return any(each.action == "mail.forward" for each in self.asked)


def take_writes(phrases: Phrases) -> WriteWords:
    ask_first = bool(phrases.take(_ASK_FIRST))
    banned, qualified = _take_bans(phrases)
    asked: list[Asked] = []
    position = 0
    verbs = re.compile(
        rf"(?:(?P<offer>{_OFFER}){_VERB.replace('?P<verb>', '?P<offered>')}(?:t?ing)?|{_ORDER}{_VERB})\b", re.I
    )
    while found := verbs.search(phrases.rest, position):
        name = "offered" if found["offer"] else "verb"
        start = found.start("offer" if found["offer"] else "verb")
        taken = _take_write(phrases, found[name], start, found.end())
        ask_first |= bool(taken and found["offer"])
        asked += taken
        position = start if taken else found.end()
    if not asked and (asked := _take_implied(phrases)):
        # Only a model has read it as an order.
        ask_first = True
    wanted = tuple(each for each in dict.fromkeys(asked) if each.action not in banned and (each.action or not banned))
    return WriteWords(wanted, frozenset(banned), ask_first, qualified)


def _take_bans(phrases: Phrases) -> tuple[set[Action], bool]:
    """Return what is forbidden, and whether any of it is an exception that code can't apply."""
    banned: set[Action] = set()
    qualified = False
    # "Remind me not to forward it" and "tell me if Dana does not reply" forbid nothing.
    while found := phrases.take(rf"(?:{_ORDER}|\bbut |\b(?=never|without))(?:{_NEGATED})") or phrases.take(_NOTHING):
        what = (found["object"] or "").strip()
        if re.fullmatch(_ANYTHING, what, re.IGNORECASE):
            banned |= _BANS.get((found["verb"] or "").lower().replace("-", ""), _SENDING)
        elif not re.fullmatch(rf"(?:it |them |anything )?(?:(?:to|in|on) (?:{_PLACES}|slack)|.*\belse)", what, re.I):
            qualified = True
        # In "but not draft" and "no email", the verb may be a noun that names what to leave out. The ban holds anyway.
        qualified |= bool(found["verb"]) and chance_of("ban", found.string, found.start("verb")) <= LIKELY
    return banned, qualified


def _take_implied(phrases: Phrases) -> list[Asked]:
    """Takes an order that has no comma before it, or the medium of "tell me on Slack"."""
    if order := _find_use(phrases, "order", _LAST_ORDER):
        return _take_write(phrases, order["verb"], *order.span())
    medium = _find_use(phrases, "delivery", _MEDIUM)
    # Only the user can be reached by a medium alone, so they must have been named.
    if not (medium and re.search(r"\bme\b", phrases.rest[: medium.start()], re.IGNORECASE)):
        return []
    phrases.cut(*medium.span())
    return [Asked("slack.post", SLACK_SELF) if medium["slack"] else Asked("mail.send", OWN_ADDRESS)]


def _find_use(phrases: Phrases, use: Use, pattern: str) -> re.Match[str] | None:
    """Return the first match that is so used, and has no negation before it in its clause."""
    for found in re.finditer(pattern, phrases.rest, re.IGNORECASE):
        clause = re.split(r"[,;.] ", phrases.rest[: found.start()])[-1]
        if chance_of(use, phrases.rest, found.start()) > LIKELY and not negated_words(clause):
            return found
    return None


def _take_write(phrases: Phrases, verb: str, start: int, end: int) -> list[Asked]:
    """Takes the verb and its destination, and leaves what is to be written."""
    verb, after = verb.lower().replace("-", ""), re.split(r";|\.(?: |$)", phrases.rest[end:])[0]
    used_as_noun = re.match(r" (?:from|about|that|in|is|updates?|messages?|threads?)\b", after, re.I)
    if used_as_noun and verb not in ("forward", "send", "post"):
        return []
    asked, span = _destination(verb, after, lambda place: chance_of("delivery", phrases.rest, end + place))
    if asked:
        if span:
            phrases.cut(end + span[0], end + span[1])
        phrases.cut(start, end)
    return asked


def _destination(verb: str, after: str, delivers: Callable[[int], float]) -> tuple[list[Asked], tuple[int, int] | None]:
    """`delivers` gives the chance that the medium at a place in `after` says where to write."""

    def last(pattern: str) -> re.Match[str] | None:
        return next(reversed(list(re.finditer(pattern, after, re.IGNORECASE))), None)

    if verb in ("reply", "respond"):
        return [Asked("mail.send", SENDER)], None
    if verb == "draft" or " " in verb:
        found = last(r"^ (?:me )?(?:an? |the )?(?:\w+ )?(?:repl(?:y|ies)|responses?|answers?)\b")
        return [Asked("mail.draft", SENDER)], found and found.span()
    mail: Action = "mail.forward" if verb in ("forward", "fwd", "pass") else "mail.send"
    if me := last(r"^ me\b"):
        media = reversed(list(re.finditer(_MEDIUM, after, re.IGNORECASE)))
        # "By email" names the destination, but "on Slack" may as well say where to look.
        by = next((each for each in media if each["by"] or delivers(each.start()) > LIKELY), None)
        if by["slack"] if by else verb in ("slack", "dm"):
            return [Asked("slack.post", SLACK_SELF)], (by or me).span()
        # Without a medium, "send me" is a notification.
        is_mailed = bool(by) or verb.endswith("mail") or mail == "mail.forward"
        return [Asked(mail, OWN_ADDRESS)] * is_mailed, (by or me).span()
    shares = verb in ("post", "share", "shar", "publish", "put")
    found = last(rf"^ {_PLACES}(?= (?:a|an|the|my|with|when|if|what)\b)") or last(
        rf"\b(?:on )?(?:to|into|with) {_PLACES}"
    )
    if found := found or last(rf"\b(?:in|on) {_PLACES}" if shares else rf"\bat {ADDRESS}"):
        places = re.findall(_PLACE, found[0].lower())
        return [Asked("slack.post" if place[0] in "#@" else mail, place) for place in places], found.span()
    if found := last(
        r"\b(?:to|in|on) (?:the |our |my )?([\w-]+)(?<!slack)(?<!\bmy)(?<!\bour)(?<!\bthe)(?<!\ba) "
        r"(?:slack )?channel(?: (?:on|in) slack)?"
    ):
        return [Asked("slack.post", f"#{found[1].lower()}")], found.span()
    if found := last(
        rf"\b(?:to|into|via{'|in|on' * shares}) (?:me (?:on|in) |my |our |the |a )?(?:team(?:'s)? )?slack"
        r"(?: channel)?\b"
    ):
        return [Asked("slack.post", SLACK_SELF if " me " in found[0].lower() else "")], found.span()
    if found := last(r"\bto (?:me|myself|my (?:inbox|e-?mail))\b( (?:by|via) e-?mail)?"):
        mailed = verb.endswith("mail") or mail == "mail.forward" or re.search("mail|inbox", found[0], re.IGNORECASE)
        return [Asked(mail, OWN_ADDRESS)] * bool(mailed), found.span()
    found = last(rf"\b(?:to|with) (?:(?!(?:when|if|and|every)\b)[\w'-]++ ?){{1,3}}(?=[,{GAP}]|$|when|if|and)")
    if mail == "mail.forward" and verb != "pass":
        return [Asked(mail)], found and found.span()
    if found and verb not in ("put", "pass"):
        return [Asked(mail if verb.endswith("mail") else None)], found.span()
    return [Asked("slack.post")] * (verb == "post"), None
