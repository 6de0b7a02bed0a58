"""What a sentence is about: its things and its actions, without the words of asking, promising and dating."""

import re
from dataclasses import dataclass
from functools import lru_cache

from subconscious.core.words import STOP_WORDS, fold, stem

_IRREGULAR = dict(
    pair.split(":")
    for pair in """sent:send paid:pay bought:buy brought:bring wrote:write written:write made:make took:take
    taken:take gave:give given:give got:get spoke:speak spoken:speak told:tell found:find ran:run rang:ring
    built:build left:leave fed:feed met:meet did:do done:do went:go drew:draw chose:choose sold:sell
    hung:hang""".split()  # noqa: SIM905
)
IRREGULAR_PAST = "|".join(_IRREGULAR)


def _root(word: str) -> str:
    """One form for "drop", "dropped" and "dropping"."""
    word = _IRREGULAR.get(word, word)
    return re.sub(r"([a-z])\1$", r"\1", stem(word).removesuffix("y"))


def _roots(text: str) -> frozenset[str]:
    return frozenset(map(_root, text.split()))


# Verbs that say the same to us, by the first of each line.
_SAME_ACTION = {
    root: line.split()[0]
    for line in (
        "send share forward email mail give provide attach upload post pass shoot resend return submit deliver",
        "review look read check proofread glance",
        "call ring phone speak talk",
        "pay transfer wire settle venmo",
        "book reserve schedule arrange",
        "buy order grab pick collect fetch",
        "fix repair patch resolve",
        "write draft prepare",
    )
    for root in _roots(line)
}
# These fit any task.
_LIGHT = _roots(
    """do get have take make go handle sort deal finish complete try put work start need want let know be see come
    help mind manage care keep use find think say tell ask follow chase remind wait hear receive move push
    decide decision agree"""
)
_IMPERATIVES = _SAME_ACTION.keys() | _roots("sign approve confirm update renew cancel add bring print invite file")
_CHATTER = _roots(
    """hi hey hello dear thanks thank thx ty cheers pls plz kindly sorry sure ok okay yes yeah yep yup nope oh ah
    great good perfect fine cool awesome lovely brilliant alright right well really actually already still yet now
    soon asap later today tonight tomorrow tmrw tmr yesterday morning afternoon evening night noon midday lunch day
    week weekend month end next last first thing eod eow cob am pm hour minute min sec moment time early late latest
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun until till
    chance possible able quick quickly back ahead instead anymore longer never nevermind nvm worry problem prob np
    update news luck reminder gentle friendly one ones something everything stuff way bit few much many lot u ur ya
    gonna ill im ive can't cant won't wont didn't haven't hasn't couldn't doesn't wasn't there's here's what's
    they're they've he's she's it'll you'd we'd may might must shall through down away around along home since
    promise request enclose below ready set delay apology apologies definitely absolutely course anyway btw fyi
    like love appreciate wonder hope bother forget ignore disregard scratch scrap myself rush hurry file copy link
    version new final due deadline extend postpone change till within straight shortly either whenever
    unfortunately sadly afraid"""
)
_BEFORE_VERB = frozenset("you u please pls plz kindly to will i'll ill we'll can could should must gonna let's".split())  # noqa: SIM905
_BETWEEN = frozenset("also just quickly then definitely maybe possibly still now go".split())  # noqa: SIM905
_DETERMINERS = ("the", "a", "an", "my", "your", "our", "their", "his", "her")
_MONTH = "january|february|march|april|june|july|august|september|october|november|december"
_DATE = re.compile(
    rf"\b(?:\d\d?(?:st|nd|rd|th)? (?:of )?(?:{_MONTH}|may)|(?:{_MONTH}|may) \d\d?(?:st|nd|rd|th)?"
    r"|\d\d?(?:[:.]\d\d)? ?[ap]m|\d\d?:\d\d|\d\d?(?:st|nd|rd|th)|\d\d?/\d\d?|(?:by|at|before|until) \d\d?"
    r"|\d+ (?:min|minute|hour|day|week)s?)\b|https?://\S+"
)
_WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?")
_CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z]\w+")
_IS_MONTH = re.compile(_MONTH).fullmatch
_MONTHS = _roots(_MONTH.replace("|", " "))


@dataclass(frozen=True)
class Topic:
    things: frozenset[str]
    actions: frozenset[str]
    # Those of the things that are written with a capital.
    names: frozenset[str] = frozenset()

    def without(self, words: frozenset[str]) -> "Topic":
        return Topic(self.things - words, self.actions, self.names - words)

    def differs(self, other: "Topic") -> bool:
        """Whether they name different ones of a series: Q1 and Q2, March and April."""
        for series in (_MONTHS.__contains__, _has_digit):
            mine, theirs = set(filter(series, self.things)), set(filter(series, other.things))
            if mine and theirs and not mine & theirs:
                return True
        return False

    def other_names(self, other: "Topic") -> bool:
        """Whether each has a name that the other lacks: the report for Acme, and that for Globex."""
        return bool(self.names - other.things and other.names - self.things)

    def rivals(self, other: "Topic") -> bool:
        """Whether each has a thing that the other lacks: the sales report and the expense report."""
        return bool(self.things - other.things - other.actions and other.things - self.things - self.actions)

    def strays(self, other: "Topic") -> bool:
        """Whether it names things, and none of the other's."""
        return bool(self.things) and self.things.isdisjoint(other.things | other.actions)

    def shared(self, other: "Topic") -> int:
        """How many things both name."""
        common = self.things & other.things
        return 0 if not common or self.differs(other) else len(common)

    def overlap(self, other: "Topic") -> float:
        """The share of the smaller topic that the other names too."""
        return self.shared(other) / max(1, min(len(self.things), len(other.things)))

    def same_action(self, other: "Topic") -> bool:
        return bool(self.actions & (other.actions | other.things) or other.actions & self.things)

    def other_action(self, other: "Topic") -> bool:
        return bool(self.actions and other.actions) and not self.same_action(other)


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


@lru_cache(maxsize=2048)
def topic_of(text: str) -> Topic:
    things, actions = set(), set()
    previous = ""
    for word in _WORD.findall(_DATE.sub(" ", fold(text))):
        root = _root(word)
        past = word in _IRREGULAR or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))
        empty = word in STOP_WORDS or root in _LIGHT or (len(word) < 2 and not word.isdigit())
        chatter = root in _CHATTER and not (root in _IMPERATIVES and (past or previous in _BEFORE_VERB))
        # "The revised budget" is the budget.
        if not (empty or chatter or (past and previous in _DETERMINERS)):
            if past or _is_verb(word, root, previous):
                actions.add(_SAME_ACTION.get(root, root))
            else:
                things.add(root)
        previous = previous if word in _BETWEEN else word
    names = things & {_root(fold(name)) for name in _CAPITALISED.findall(text)}
    return Topic(frozenset(things), frozenset(actions), frozenset(names))


def _is_verb(word: str, root: str, previous: str) -> bool:
    if root in ("send", "attach") or (root in _IMPERATIVES and word.endswith("ing")):
        return True
    if previous in ("", "and", "to", "a", "me"):
        return root in _IMPERATIVES and (previous != "a" or root in _roots("look call ring"))
    return previous in _BEFORE_VERB and not _has_digit(word) and not _IS_MONTH(word)
