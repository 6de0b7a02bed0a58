"""Compares the quantities, prices and dates of two facts, to which the reader is blind. `conflicts` calls it."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import product
from typing import Literal, NamedTuple

from subconscious.core.domain.facts.fact import Fact
from subconscious.core.rumination.clashes import wording
from subconscious.core.text.dates.stated import are_same_time
from subconscious.core.text.quantities import Quantity, agree, are_comparable

Attribute = Literal["quantities", "prices", "dates"]

# The attribute that each kind of fact gives first. The others give a date.
_STATED: dict[str, Attribute] = {"quantity": "quantities", "price": "prices"}


class Difference(NamedTuple):
    attribute: Attribute
    # The two values, in words that are safe to show.
    first: str
    second: str
    # Neither fact is mainly about this attribute.
    aside: bool


def difference(first: Fact, second: Fact, zone: tzinfo) -> Difference | None:
    """Return what an earlier and a later fact differ in, looking first at what they are mainly about."""
    stated = {_STATED.get(each.kind, "dates") for each in (first, second)}
    found: list[Difference] = []
    # The later may name the earlier's figure as the one that it replaces, but the earlier's old figures are void.
    standing = [each for each in first.quantities if not each.former]
    ours, theirs = _unmatched(standing, second.quantities), _unmatched(second.quantities, standing)
    for one, other in product(ours, theirs):
        if are_comparable(one, other) and not (_is_total(one, theirs) or _is_total(other, ours)):
            is_price = one.dimension == "money" or (one.dimension == "%" and "prices" in stated)
            attribute: Attribute = "prices" if is_price else "quantities"
            phrases = wording.short(one.phrase), wording.short(other.phrase)
            found.append(Difference(attribute, *phrases, attribute not in stated))
    has_own_dates = all(map(_looks_ahead, (first, second)))
    if has_own_dates and first.period and second.period and not are_same_time(first.period, second.period):
        dates = wording.period(first.period, zone), wording.period(second.period, zone)
        found.append(Difference("dates", *dates, "dates" not in stated))
    return min(found, key=lambda each: each.aside, default=None)


def by_date(first: Fact, second: Fact) -> tuple[Fact, Fact] | None:
    """Return the two with the earlier date first, if they are on different days."""
    if not (first.period and second.period) or are_same_time(
        *(each._replace(at=None) for each in (first.period, second.period))
    ):
        return None
    return (first, second) if first.period.last < second.period.first else (second, first)


def _looks_ahead(fact: Fact) -> bool:
    """With no hour, "this morning" and "today" are as often said of what is over."""
    period = fact.period
    return period is not None and not fact.borrowed and (period.at is not None or period.last > fact.written.date())


def _is_total(whole: Quantity, others: Sequence[Quantity]) -> bool:
    """Whether the other sentence splits the figure into parts."""
    total = sum(each.high for each in others if each.dimension == whole.dimension)
    return agree(whole, whole._replace(low=total, high=total))


def _unmatched(quantities: Sequence[Quantity], others: Sequence[Quantity]) -> list[Quantity]:
    """A figure that both sentences have, as in "40" and "55 instead of 40", is no difference."""
    return [
        each
        for each in quantities
        if not (each.former or any(each.dimension == other.dimension and agree(each, other) for other in others))
    ]
