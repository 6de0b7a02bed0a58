"""What a sentence is about: its things and its actions, without the words of asking, promising and dating."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from subconscious.core.calendar_words import MONTHS, NUMBERS, SHORT_WEEKDAYS, WEEKDAYS
from subconscious.core.words import STOP_WORDS, fold, stem

_IRREGULAR = dict(
    pair.split(":")
    for pair in """sent:send paid:pay bought:buy brought:bring wrote:write written:write made:make took:take
    taken:take gave:give given:give got:get spoke:speak spoken:speak told:tell found:find ran:run rang:ring
    built:build left:leave fed:feed met:meet did:do done:do went:go drew:draw chose:choose sold:sell
    hung:hang dealt:deal lent:lend swept:sweep threw:throw drove:drive dug:dig spent:spend""".split()  # noqa: SIM905
)
IRREGULAR_PAST = "|".join(_IRREGULAR)
_VERB_OF = {"payment": "pay", "approval": "approve", "confirmation": "confirm", "renewal": "renew"}


def _root(word: str) -> str:
    """One form for "drop", "dropped" and "dropping"."""
    word = _IRREGULAR.get(word) or _VERB_OF.get(word, word)
    return re.sub(r"([a-z])\1$", r"\1", stem(word).removesuffix("y"))


def _roots(text: str) -> frozenset[str]:
    return frozenset(map(_root, text.split()))


# Verbs that say the same to us, by the first of each line.
_SAME_ACTION = {
    root: line.split()[0]
    for line in (
        "send share forward email mail give provide attach upload post pass shoot resend return submit deliver "
        "dispatch circulate",
        "review look read check proofread glance",
        "call ring phone speak talk chat",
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
_CHATTER = _roots(" ".join(WEEKDAYS + SHORT_WEEKDAYS)) | _roots(
    """hi hey hello dear thanks thank thx ty cheers pls plz kindly sorry sure ok okay yes yeah yep yup nope oh ah
    great good perfect fine cool awesome lovely brilliant alright right well really actually already still yet now
    soon asap later today tonight tomorrow tmrw tmr yesterday morning afternoon evening night noon midday lunch day
    week weekend month end next last first thing eod eow cob am pm hour minute min sec moment time early late latest
    chance possible able quick quickly back ahead instead anymore longer never nevermind nvm worry problem prob np
    update news luck reminder gentle friendly one ones something everything stuff way bit few much many lot u ur ya
    gonna ill im ive can't cant won't wont didn't haven't hasn't couldn't doesn't wasn't there's here's what's
    they're they've he's she's it'll you'd we'd may might must shall through down away around along home since
    promise request enclose below ready set delay apology apologies definitely absolutely course anyway btw fyi
    like love appreciate wonder hope bother forget ignore disregard scratch scrap myself rush hurry file copy link
    version new final due deadline extend postpone change till within straight shortly either whenever
    unfortunately sadly afraid until fully finally successfully gone"""
)
_BEFORE_VERB = frozenset("you u please pls plz kindly to will i'll ill we'll can could should must gonna let's".split())  # noqa: SIM905
_BETWEEN = frozenset("also just quickly then definitely maybe possibly still now go".split())  # noqa: SIM905
_DETERMINERS = ("the", "a", "an", "my", "your", "our", "their", "his", "her")
_MONTH = "|".join(MONTHS)
# Dates, links and the names that Slack gives emoji.
_NO_TOPIC = re.compile(
    rf"\b(?:\d\d?(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})|(?:{_MONTH}) \d\d?(?:st|nd|rd|th)?"
    r"|\d\d?(?:[:.]\d\d)? ?[ap]m|\d\d?:\d\d|\d\d?(?:st|nd|rd|th)|\d\d?/\d\d?"
    rf"|(?:by|at|before|until) \d\d?(?! (?:{_MONTH}))"
    r"|\d+ (?:min|minute|hour|day|week)s?)\b|https?://\S+|:[a-z+][\w+-]{0,30}:"
)
_WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?")
_CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z]\w+")
_MONTHS = _roots(" ".join(MONTHS))
# Said of the very thing that was asked for, so they make no other kind of it.
_SAME_KIND = _roots("full whole complete correct actual current finished clean sign original short usual") | _roots(
    " ".join(NUMBERS)
)


@dataclass(frozen=True)
class Topic:
    things: frozenset[str]
    actions: frozenset[str]
    # Those of the things that are written with a capital.
    names: frozenset[str]
    # Things that stand next to each other: "sales" and "report".
    compounds: frozenset[tuple[str, str]]
    # The thing that is named first, and those that follow "to".
    first: str
    destinations: frozenset[str]

    def without(self, words: frozenset[str]) -> "Topic":
        return replace(self, things=self.things - words, names=self.names - words)

    def differs(self, other: "Topic") -> bool:
        """Whether they name different ones of a series: Q1 and Q2, March and April."""
        mine, theirs = self._series(), other._series()
        return any(mine[series].isdisjoint(theirs[series]) for series in mine.keys() & theirs.keys())

    def _series(self) -> dict[str, set[str]]:
        """Figures are of one series if they have the same shape, or stand beside the same word."""
        series: dict[str, set[str]] = defaultdict(set)
        for thing in self.things:
            if thing in _MONTHS or _has_digit(thing):
                series["month" if thing in _MONTHS else re.sub(r"\d", "0", thing)].add(thing)
        for first, second in self.compounds:
            if _has_digit(second):
                series[f"{first} 0"].add(second)
        return series

    def other_names(self, other: "Topic") -> bool:
        """Whether each has a name that the other lacks: the report for Acme, and that for Globex."""
        return bool(self.names - other.things and other.names - self.things)

    def other_kind(self, other: "Topic") -> bool:
        """Whether they put different words before the same thing: the hiring plan and the marketing plan."""
        mine, theirs = (
            {head for kind, head in one.compounds if kind in one.things - two.things - two.actions - _SAME_KIND}
            for one, two in ((self, other), (other, self))
        )
        return not mine.isdisjoint(theirs)

    def leads_elsewhere(self, other: "Topic") -> bool:
        """Whether the first thing named is not the other's: "the plan for the report" is no report."""
        return self.first in self.things - other.things - other.actions - _SAME_KIND and not any(
            kind == self.first and head in other.things for kind, head in self.compounds
        )

    def other_destination(self, other: "Topic") -> bool:
        """To staging, where it was to go to production."""
        mine, theirs = self.destinations & self.things, other.destinations & other.things
        return bool(mine and theirs) and mine.isdisjoint(other.things) and theirs.isdisjoint(self.things)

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
    things: list[str] = []
    actions, compounds, destinations = set(), set(), set()
    previous, last_thing = "", ("", -1)
    for match in _WORD.finditer(_NO_TOPIC.sub(" . ", fold(text))):
        word = match[0]
        root = _root(word)
        past = word in _IRREGULAR or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))
        empty = word in STOP_WORDS or root in _LIGHT or (len(word) < 2 and not word.isdigit())
        chatter = root in _CHATTER and not (root in _IMPERATIVES and (past or previous in _BEFORE_VERB))
        # "The revised budget" is the budget.
        if not (empty or chatter or (past and previous in _DETERMINERS)):
            if past or (word not in _VERB_OF and _is_verb(word, root, previous)):
                actions.add(_SAME_ACTION.get(root, root))
            else:
                things.append(root)
                if previous == "to":
                    destinations.add(root)
                if last_thing[1] == match.start():
                    compounds.add((last_thing[0], root))
                last_thing = root, match.end() + 1
        previous = previous if word in _BETWEEN else word
    names = set(things) & {_root(fold(name)) for name in _CAPITALISED.findall(text)}
    return Topic(
        frozenset(things),
        frozenset(actions),
        frozenset(names),
        frozenset(compounds),
        next(iter(things), ""),
        frozenset(destinations),
    )


def _is_verb(word: str, root: str, previous: str) -> bool:
    if root in ("send", "attach") or (root in _IMPERATIVES and word.endswith("ing")):
        return True
    if previous in ("", "and", "to", "a", "me"):
        return root in _IMPERATIVES and (previous != "a" or root in _roots("look call ring chat"))
    return previous in _BEFORE_VERB and not _has_digit(word) and word not in MONTHS
