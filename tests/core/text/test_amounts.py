from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.text.amounts import amounts_in, find_amounts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pay £1,860.00.", [("1860.00", "GBP")]),
        ("1.234,5 € or 1 234,56 EUR", [("1234.50", "EUR"), ("1234.56", "EUR")]),
        ("NZ$840, $12 CAD and $3", [("840.00", "NZD"), ("12.00", "CAD"), ("3.00", "$")]),
        ("₹1,20,000 and CHF 1'200.50", [("120000.00", "INR"), ("1200.50", "CHF")]),
        ("Invoice 1042 27 Mar 2026 £86.40", [("86.40", "GBP")]),
        ("F-20931 1 204,50 € 13/01/2027", [("1204.50", "EUR")]),
        ("86.40 USD 27 March, or 90 € 15.01.2027", [("86.40", "USD"), ("90.00", "EUR")]),
        ("19 % 12,00 € 75,00 €", [("12.00", "EUR"), ("75.00", "EUR")]),
        ("Invoice 1042 EUR 86.40, 2.00 £5 £10", [("86.40", "EUR"), ("5.00", "GBP"), ("10.00", "GBP")]),
        ("86,- € und 1 204 €", [("86.00", "EUR"), ("1204.00", "EUR")]),
        ("$0.005 a call, $5k, $1.5 million", []),
        ("Account 7700412, 20% off", []),
    ],
)
def test_amounts(text, expected):
    assert [(str(each.value), each.currency) for each in find_amounts(text)] == expected


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", "\u202f,"]))
def test_any_sum_is_read_back_in_any_style(cents, marks):
    written = f"{Decimal(cents) / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert [each.value * 100 for each in find_amounts(f"€{written} or {written} €.")] == [cents, cents]


@pytest.mark.parametrize("sentence", ["The fee went up from £40 to £45.", "It costs £45 now, instead of £40."])
def test_a_sum_that_was_replaced_is_not_current(sentence):
    assert [each.phrase for each, roles in amounts_in(sentence) if roles.best != "former"] == ["£45"]
