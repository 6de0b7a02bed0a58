"""Finds the names, numbers and dates of a text, and checks a model's sentence against a quote. `ask` calls it."""

import re
from decimal import Decimal
from typing import Literal, NamedTuple

from subconscious.core.text.calendar_words import MONTH, NUMBERS, WEEKDAY, month_number, weekday_number
from subconscious.core.text.words import STOP_WORDS, fold, has_negation, key_words, stem, words_of

FactKind = Literal["money", "percent", "time", "day", "weekday", "month", "number"]

TIMES: frozenset[FactKind] = frozenset({"time", "day", "weekday", "month"})
AMOUNTS: frozenset[FactKind] = frozenset({"money", "percent", "number"})
# The share of what a sentence adds to the question that must be in the quote's own words.
MIN_SUPPORT = 0.75

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?|(?<![\w.])\.\d+"
_SCALES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mil": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_CURRENCIES = {"dollar": "$", "usd": "$", "euro": "€", "eur": "€", "pound": "£", "gbp": "£"}
_NTH = "(?:st|nd|rd|th)?"
_FACT = re.compile(
    rf"""(?ix)
      \b\d{{4}}-(?P<iso>\d\d-\d\d)\b
    | \b(?P<slashed>\d\d?/\d\d?)(?:/\d{{2,4}})?\b
    | \b(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?\ ?(?P<half>[ap])\.?m\b
    | \b(?P<clock>\d\d?:\d\d)\b
    | \b(?P<month>{MONTH})\.?\ (?:the\ )?(?P<day>\d\d?){_NTH}\b(?![:.]\d)
    | \b(?P<day_first>\d\d?){_NTH}\ (?:of\ )?(?P<month_after>{MONTH})\b
    | (?:(?P<sign>[$€£¥])\ ?)?(?P<number>{_NUMBER}|\b(?:{"|".join(word for word in NUMBERS if word != "one")})\b)
      (?:\ ?(?P<scale>{"|".join(_SCALES)})\b)?
      (?:\ ?(?P<percent>%|per\ ?cent\b)|\ (?P<currency>{"|".join(_CURRENCIES)})s?\b)?
    | \b(?P<weekday>(?-i:(?=[A-Z]|\w+day)){WEEKDAY})s?\b
    | \b(?P<bare_month>(?-i:(?=[A-Z])){MONTH})\b"""
)
_CAPITALISED = re.compile(r"(?<![\w'’])[^\W\d_a-z][^\W\d_]*")
_ADDRESS = re.compile(r"\S+@\S+\w|https?://\S+\w|www\.\S+\w")
_ASKS_AMOUNT = re.compile(r"(?i)\bhow (?:much|many)\b")
_ASKS_TIME = re.compile(r"(?i)^\W*(?:\w+ )?(?:when|(?:what|which) (?:day|date))\b")
_ASKS_CLOCK = re.compile(r"(?i)^\W*(?:\w+ )?(?:what|which) time\b")


class Fact(NamedTuple):
    kind: FactKind
    # The same however it was written.
    value: str


def facts_of(text: str) -> set[Fact]:
    return {_fact(match) for match in _FACT.finditer(text)}


def names_of(text: str) -> set[str]:
    """The stems of capitalised words, other than the first word and those of dates and amounts."""
    words = (match[0] for match in _CAPITALISED.finditer(_FACT.sub(" 0 ", text.strip()), 1))
    return {stem(fold(word)) for word in words if word[0].isupper() and len(word) > 1 and fold(word) not in STOP_WORDS}


def stems_of(text: str) -> set[str]:
    return {stem(part) for word in words_of(text) for part in re.split(r"[_'\d]+", word)}


def asked_for(question: str) -> frozenset[FactKind]:
    """The kinds of fact that the question's form calls for, as "how much" does. Empty if any answer may do."""
    if _ASKS_CLOCK.search(question):
        return frozenset({"time"})
    return AMOUNTS if _ASKS_AMOUNT.search(question) else TIMES if _ASKS_TIME.search(question) else frozenset()


def is_supported(sentence: str, question: str, quote: str, heading: str) -> bool:
    """Whether the sentence tells something that the question didn't, and takes it from the quote.

    Its names may also come from the `heading`, which holds the message's subject and people.
    """
    source = f"{heading}\n{quote}"
    known, stems, stated = _implied(facts_of(source)), stems_of(source), facts_of(sentence)
    if not (stated <= known and names_of(sentence) <= stems):
        return False
    if any(address not in source for address in _ADDRESS.findall(sentence)):
        return False
    if has_negation(sentence) and not has_negation(quote):
        return False
    new_facts = stated - _implied(facts_of(question))
    # Up to here the first word could be any word. If it is a name that the quote lacks, it fails now.
    new_words = key_words(_FACT.sub(" ", sentence)) - stems_of(question)
    if key_words(sentence.partition(" ")[0]) & (new_words | names_of(question)) - stems:
        return False
    kinds = asked_for(question)
    if kinds and kinds != TIMES and not any(fact.kind in kinds for fact in new_facts):
        return False
    added = len(new_facts) + len(new_words)
    return added > 0 and len(new_facts) + len(new_words & stems) >= MIN_SUPPORT * added


def clash(first: set[Fact], second: set[Fact]) -> bool:
    """Whether both give a fact of some kind, such as a price, and the first gives one that the second lacks."""
    kinds = {fact.kind for fact in second}
    return any(fact.kind in kinds for fact in first - _implied(second))


def _fact(match: re.Match[str]) -> Fact:
    if digits := match["iso"] or match["slashed"]:
        return Fact("day", "/".join(str(int(part)) for part in re.split("[-/]", digits)))
    if match["hour"]:
        hour = int(match["hour"]) % 12 + 12 * (match["half"].lower() == "p")
        return Fact("time", f"{hour:02}:{match['minute'] or '00'}")
    if match["clock"]:
        # "2:30" may be in either half of the day, and lacks the leading zero of "02:30".
        return Fact("time", match["clock"])
    if month := match["month"] or match["month_after"]:
        return Fact("day", f"{month_number(month)}/{int(match['day'] or match['day_first'])}")
    if match["weekday"]:
        return Fact("weekday", str(weekday_number(match["weekday"])))
    if match["bare_month"]:
        return Fact("month", str(month_number(match["bare_month"])))
    written = match["number"].lower().replace(",", "")
    number = Decimal(NUMBERS.get(written, written)).scaleb(_SCALES.get((match["scale"] or "").lower(), 0))
    value = f"{number.normalize():f}"
    if sign := match["sign"] or _CURRENCIES.get((match["currency"] or "").lower()):
        return Fact("money", sign + value)
    return Fact("percent" if match["percent"] else "number", value)


def _implied(facts: set[Fact]) -> set[Fact]:
    """The facts, and the vaguer ways to say them: "March 3" allows "March" and "the 3rd"."""
    implied = set(facts)
    for kind, value in facts:
        if kind == "day":
            month, day = value.split("/")
            implied |= {Fact("month", month), Fact("number", day)}
        elif kind == "time":
            hour, minute = value.split(":")
            implied.add(Fact("time", f"{int(hour) % 12 or 12}:{minute}"))
        elif kind in ("money", "percent"):
            implied.add(Fact("number", value.lstrip("$€£¥")))
    return implied
