"""Finds the counts, measures, rates and prices in a sentence, and compares them. Facts and clashes use it."""

import re
from typing import NamedTuple

from text_to_num import alpha2digit

from subconscious.core.text.amounts import amounts_in, find_amounts, same_currency
from subconscious.core.text.dates.spans import without_dates
from subconscious.core.text.words import STOP_WORDS, stem

MAX_QUANTITIES = 6
# How far a round figure, and one that is given as "about", may be from another that agrees with it.
ROUNDED, ROUGH = 0.025, 0.12
# Counts of things that go by different names ("guests", "people") are compared if they are within this factor.
# Further apart, one is likely a pack of the other.
SAME_SCALE = 2.5
# Any two figures that are further apart than a slipped digit are for different things.
SLIP = 12

_SCALES = {"k": 1e3, "thousand": 1e3, "grand": 1e3, "million": 1e6, "bn": 1e9, "billion": 1e9, "dozen": 12}
_MONEY_SCALES = _SCALES | {"m": 1e6, "mm": 1e6}
# The symbols and names of each dimension's units, with their sizes.
_SIZES: dict[str, dict[str, float]] = {
    "%": {"% percent": 1},
    "mass": {"mg": 1e-3, "g gram": 1, "kg kilo kilogram": 1e3, "t tonne ton": 1e6, "lb": 453.6, "oz ounce": 28.35},
    "length": {"mm": 1e-3, "cm": 0.01, "m metre meter": 1, "km": 1e3, "inch": 0.0254, "ft foot feet": 0.3048},
    "area": {"m2 m² sqm": 1, "sqft": 0.0929},
    "volume": {"ml": 1e-3, "cl": 0.01, "l litre liter": 1},
    "data": {"mb": 1, "gb": 1e3, "tb": 1e6},
    "time": {"min minute": 1 / 60, "h hr hour": 1, "day night": 24, "week": 168, "month": 730.5, "year": 8766},
}
_UNITS = {
    stem(name): (dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
_RATES = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annually": "year"}
_CURRENCIES = {"dollar": "$", "buck": "$", "pound": "GBP", "quid": "GBP"}

_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,9}(?:\.\d+)?|\.\d+"
_QUANTITY = re.compile(
    rf"(?P<rough>(?:\b(?:about|around|roughly|approx\w*\.?) |~))?(?P<between>\bbetween )?(?P<sign>[$€£¥₹] ?)?"
    rf"(?<![\w#/:.-])(?P<low>{_NUMBER})(?:(?: ?[-–] ?| to | or |(?(between) and |(?!)))[$€£¥₹]?(?P<high>{_NUMBER}))?"
    rf"(?![\d:]|[/.,-]\d|st\b|nd\b|rd\b|th\b)(?: ?(?P<scale>{'|'.join(_SCALES)}|(?(sign)mm?|(?!)))\b)?"
    r"(?:[ -]?(?P<unit>%|[^\W\d]\w*)(?=(?: (?P<noun>[a-z]{2,}s)\b)?))?",
    re.IGNORECASE,
)
_PER = re.compile(rf"(?: [^\W\d]+)??(?: ?/ ?| per | an? )([^\W\d]+)| (each|{'|'.join(_RATES)})\b", re.IGNORECASE)
# "Room 2" and "PO 4471" are names, and so is a year or a long run of digits.
_NAMED = re.compile(r"(?:\S [A-Z]\w*|[A-Z]{2}|\b[Nn]o\.|\bnumber) $")
_CODE = re.compile(r"(?:19|20)\d\d|\d{6,}|0\d+")


class Quantity(NamedTuple):
    # A range, or the same figure twice. Measures are in their dimension's base unit.
    low: float
    high: float
    # "money", "count", "%" or another dimension of `_UNITS`.
    dimension: str
    # The currency, or the stem of what is counted.
    unit: str
    # What a rate is for, as in "£31 a box".
    per: str
    # The share by which another figure may differ and still agree.
    slack: float
    phrase: str
    # It is given only as what the figure used to be.
    former: bool = False


def find_quantities(sentence: str) -> list[Quantity]:
    """Dates and hours are left out. Spelled numbers count, except a lone "one"."""
    text = re.sub(r"\ba dozen\b", "1 dozen", re.sub(r"\bhalf a dozen\b", "6", without_dates(sentence, "|")))
    text = alpha2digit(re.sub(r"\ba (?=hundred|thousand|million)", "one ", text), "en", 2)
    found, rest = [], text
    for amount, roles in amounts_in(text):
        value, end, former = float(amount.value), amount.start + len(amount.phrase), roles.best == "former"
        # The pattern below knows ranges and scales, and `amounts_in` knows how other countries write a sum.
        if former or not re.fullmatch(rf"[$€£¥₹] ?(?:{_NUMBER})", amount.phrase):
            found.append(Quantity(value, value, "money", amount.currency, _per(text, end), 0, amount.phrase, former))
            rest = rest[: amount.start] + "|" * len(amount.phrase) + rest[end:]
    return [*found, *filter(None, map(_quantity, _QUANTITY.finditer(rest)))][:MAX_QUANTITIES]


def as_prices(quantities: list[Quantity]) -> list[Quantity]:
    """In a sentence that is known to give a price, a bare number is that price if no other is."""
    if any(each.dimension == "money" for each in quantities):
        return quantities
    return [
        each._replace(dimension="money") if (each.dimension, each.unit) == ("count", "") else each
        for each in quantities
    ]


def are_comparable(first: Quantity, second: Quantity) -> bool:
    if first.dimension != second.dimension:
        return False
    if first.dimension == "money" and first.unit and second.unit and not same_currency(first.unit, second.unit):
        return False
    if first.per and second.per and "each" not in (first.per, second.per) and first.per != second.per:
        return _hours(first.per) > 0 and _hours(second.per) > 0
    renamed = first.dimension == "count" and not (first.unit and first.unit == second.unit)
    smaller, larger = sorted((first.high, second.high))
    return larger <= smaller * (SAME_SCALE if renamed or bool(first.per) != bool(second.per) else SLIP)


def agree(first: Quantity, second: Quantity) -> bool:
    """Whether two quantities can be the same. A figure agrees with a range that holds it."""
    slack, scale = max(first.slack, second.slack), 1.0
    if first.per != second.per and _hours(first.per) and _hours(second.per):
        slack, scale = max(slack, ROUNDED), _hours(first.per) / _hours(second.per)
    margin = 1 + slack + 1e-9
    return first.low <= second.high * scale * margin and second.low * scale <= first.high * margin


def _quantity(match: re.Match[str]) -> Quantity | None:
    word = (match["unit"] or "").lower()
    unit = "" if word in STOP_WORDS or word in ("per", "each", *_RATES) else stem(word)
    dimension, size = _UNITS.get(unit, ("count", 1))
    if sign := (match["sign"] or "").strip():
        dimension, size, unit, word = "money", 1, find_amounts(f"{sign}1")[0].currency, ""
    elif unit in _CURRENCIES:
        dimension, unit = "money", _CURRENCIES[unit]
    elif dimension == "count" and not match["scale"] and _is_name(match, unit):
        return None
    size *= _MONEY_SCALES.get((match["scale"] or "").lower(), 1)
    low, high = (float(each.replace(",", "")) * size for each in (match["low"], match["high"] or match["low"]))
    end = match.end() if unit and word else max(map(match.end, ("low", "high", "scale")))
    if dimension == "count" and unit and not word.endswith("s") and match["noun"] not in (None, *STOP_WORDS):
        # In "30 boxed lunches", the plural is what is counted.
        unit, end = stem(match["noun"].lower()), match.end("noun")
    is_round = high >= 100 and high == float(f"{high:.2g}")
    slack = ROUGH if match["rough"] else ROUNDED if is_round or size % 1 else 0
    phrase = match.string[match.start() : end]
    return Quantity(min(low, high), max(low, high), dimension, unit, _per(match.string, end), slack, phrase)


def _is_name(match: re.Match[str], unit: str) -> bool:
    is_reference = not unit and re.fullmatch(r"\d{3,}[1-9]", match["low"])
    return bool(is_reference or _CODE.fullmatch(match["low"]) or _NAMED.search(match.string, 0, match.start()))


def _per(text: str, position: int) -> str:
    found = _PER.match(text, position)
    word = (found[1] or found[2]).lower() if found else ""
    return _RATES.get(word) or stem(word)


def _hours(per: str) -> float:
    dimension, size = _UNITS.get(per, ("", 0))
    return size if dimension == "time" else 0
