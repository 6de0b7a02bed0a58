"""Finds sums of money by their currency signs and codes, and gives each its role. `index.notices` calls it."""

import re
from decimal import Decimal
from typing import NamedTuple

from subconscious.models.reader.figure_roles import Roles, roles_of

# "$", "¥" and "kr" each stand for several currencies, so they are kept as they are written.
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "zł": "PLN", "US$": "USD", "NZ$": "NZD", "R$": "BRL", "HK$": "HKD"}
_SIGNS |= {"A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "S$": "SGD", "MX$": "MXN", "euro": "EUR"}
_CODES = "USD|EUR|GBP|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|INR|JPY|CNY|SGD|HKD|MXN|BRL|ZAR|AED"
_GAP = "[ \u00a0\u202f]"
_NUMBER = (
    # A date is no sum, and neither is the start of "$0.005".
    r"(?!\d\d?[./-]\d\d?[./-]\d\d|\d{4}-\d\d-)"
    r"(?>[1-9]\d{0,2}(?:,\d\d(?=,))*(?:[,.'’\u00a0\u202f]\d{3}){1,4}(?:[.,]\d\d?)?(?!\d)"
    rf"|[1-9]\d{{0,2}}(?: \d{{3}}){{1,3}}(?:,\d\d(?!\d)|(?={_GAP}€))|\d{{1,12}}(?:[.,]\d\d?)?(?!\d))(?!\.\d)"
)
_AFTER = rf"(?:[€£$]|(?:{_CODES}|kr|zł|[Ee]uros?)\b)"
# A sign between two numbers is the second's, unless that has a sign after it, or only the first has cents.
_IS_LAST = rf"(?!{_GAP}?{_NUMBER}(?!{_GAP}?{_AFTER}(?!\d)))"
_HAS_CENTS = rf"(?<=[.,]\d\d)(?={_GAP}?{_AFTER}{_GAP}\d+(?![\d.,]))"
_AMOUNT = re.compile(
    rf"(?P<before>(?:\b(?:US|NZ|AU?|CA?|HK|MX|R|S))?\$|[€£¥₹]|\b(?:{_CODES}|kr)){_GAP}?(?P<first>{_NUMBER})"
    rf"(?![kKmM]\b|{_GAP}?(?:bn|[mb]illion)\b)(?:{_GAP}(?P<code>{_CODES})\b)?"
    rf"|(?<![\w.,/:#-])(?P<second>{_NUMBER})(?P<cents>{_HAS_CENTS})?(?:[.,][-–])?{_GAP}?"
    rf"(?P<after>{_AFTER})(?(cents)|{_IS_LAST})"
)
_CENTS = re.compile(r"[.,](\d\d?)$")


class Amount(NamedTuple):
    value: Decimal
    # An ISO 4217 code, or the sign where that doesn't tell which.
    currency: str
    # The text's own words for it, and where they start.
    phrase: str
    start: int


def find_amounts(text: str) -> list[Amount]:
    amounts = []
    for found in _AMOUNT.finditer(text):
        number, sign = found["first"] or found["second"], found["code"] or found["before"] or found["after"]
        cents = _CENTS.search(number)
        whole = re.sub(r"\D", "", number[: cents.start()] if cents else number)
        currency = _SIGNS.get(sign) or _SIGNS.get(sign.lower().rstrip("s"), sign)
        value = Decimal(f"{whole}.{cents[1] if cents else '':0<2}")
        amounts.append(Amount(value, currency, found[0], found.start()))
    return amounts


def amounts_in(sentence: str, label: str = "", subject: str = "") -> list[tuple[Amount, Roles]]:
    """`label` is the heading above a table's row."""
    amounts = find_amounts(sentence)
    places = [(each.start, each.start + len(each.phrase)) for each in amounts]
    return list(zip(amounts, roles_of("amount", sentence, places, label, subject), strict=True))


def same_currency(first: str, second: str) -> bool:
    """A sign that several currencies share may be any of them, but it is never the euro or the pound."""
    pair = {first, second}
    return len(pair) == 1 or (not pair.isdisjoint({"$", "¥", "kr"}) and pair.isdisjoint({"EUR", "GBP"}))
