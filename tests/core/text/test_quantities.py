from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.text.dates.stated import are_same_time, find_period
from subconscious.core.text.quantities import agree, are_comparable, find_quantities

WRITTEN = datetime(2026, 3, 3, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("40 boxes", "forty boxes", "agree"),
        ("40 boxes", "55 boxes", "differ"),
        ("40 guests", "55 people", "differ"),
        ("40 boxes", "2 pallets", "unlike"),
        ("two dozen eggs", "24 eggs", "agree"),
        ("a hundred and twenty chairs", "120 chairs", "agree"),
        ("30-40 seats", "35 seats", "agree"),
        ("between 30 and 40 seats", "45 seats", "differ"),
        ("about 40 seats", "43 seats", "agree"),
        ("2.5 tonnes", "2,500 kg", "agree"),
        ("500mg", "0.25 g", "differ"),
        ("$1.2m", "USD 1,200,000", "agree"),
        ("£4-5k", "£4,500", "agree"),
        ("£1,200", "£1,195", "agree"),
        ("£4,250", "£4,520", "differ"),
        ("£900", "€1,050", "unlike"),
        ("1.200,50 €", "€1,200.50", "agree"),
        ("300 quid", "£350", "differ"),
        ("$1,000 a month", "$12,000 per year", "agree"),
        ("$1,400 a day", "$1,150", "differ"),
        ("$240 each", "$2,400 in all", "unlike"),
        ("15% off", "20 percent off", "differ"),
    ],
)
def test_two_figures_compare(first, second, verdict):
    (one,), (other,) = find_quantities(first), find_quantities(second)
    for pair in ((one, other), (other, one)):
        assert ("unlike" if not are_comparable(*pair) else "agree" if agree(*pair) else "differ") == verdict


@pytest.mark.parametrize(
    "text", ["on 12 March at 10:30", "the 24th", "in Room 2", "see PO 4471", "ticket #412", "since 2019", "that one"]
)
def test_dates_and_names_are_no_quantities(text):
    assert find_quantities(text) == []


@given(st.lists(st.sampled_from([*"0179.,-/%$£ km", "one ", "million ", " to ", "between ", " and ", "May "])))
def test_any_text_gives_ordered_ranges_that_agree_with_themselves(pieces):
    assert all(each.low <= each.high and agree(each, each) for each in find_quantities("".join(pieces)))


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("It ships on 3/12", 12, 12),
        ("It won't be ready until the 24th", 24, 24),
        ("It has moved from the 10th to the 24th", 24, 24),
        ("The hall is closed from 9 to 13 March", 9, 13),
        ("It will be ready next week", 9, 13),
        ("Saturday's party starts at 3pm", 7, 7),
    ],
)
def test_the_period_of_a_fact(text, first, last):
    assert find_period(text, WRITTEN, "mdy")[:2] == (date(2026, 3, first), date(2026, 3, last))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("on 10 April", "on the 10th", True),
        ("on 10 April", "on 10 March", False),
        ("on Thursday", "on 19 March", True),
        ("in April", "on 14 April", True),
        ("on 5 March at 2pm", "on Thursday", True),
        ("on 5 March at 2pm", "on Thursday at 4pm", False),
    ],
)
def test_two_ways_of_giving_a_time(first, second, same):
    assert are_same_time(find_period(first, WRITTEN), find_period(second, WRITTEN)) == same
