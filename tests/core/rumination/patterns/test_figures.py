import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.rumination.patterns.figures import figures_in
from subconscious.core.rumination.patterns.shifts import find_shift


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("API spend today: $1,204.50", [("API spend today", 1204.5, "money")]),
        ("Umsatz 1.204,50 €", [("Umsatz", 1204.5, "money")]),
        ("Takings 12 400 kr", [("Takings", 12400, "money")]),
        ("MRR USD 1.2k", [("MRR", 1200, "money")]),
        ("Balance -£40", [("Balance", -40, "money")]),
        ("41 orders, 2 returns; uptime 99.9%", [("orders", 41, ""), ("returns", 2, ""), ("uptime", 99.9, "percent")]),
        ("2026-03-04 03:10 db1 dump 1.5 GB", [("db1 dump", 1.5e9, "size")]),
        ("Build #812 of v2.4.1 on 3 March 2026 took 4m 12s", [("Build of on took", 252, "time")]),
        ("Mar 4: signups=0", [("signups", 0, "")]),
        ("rows=412 skipped=3", [("rows", 412, ""), ("skipped", 3, "")]),
        ("Orders: 41 Revenue: $500", [("Orders", 41, ""), ("Revenue", 500, "money")]),
        ("No orders today", [("orders today", 0, "")]),
        ("Cost was zero", [("Cost was", 0, "")]),
        ("Freezer at -18°C", [("Freezer at", -18, "degrees")]),
        ("Call at 3pm on the 12th about invoice 4411", []),
        ("Prices for October 21,\n2001 are held under rule 20010908B", []),
    ],
)
def test_figures_are_read_as_people_write_them(text, expected):
    assert [(each.label, each.value, each.measure) for each in figures_in(text)] == expected


def test_a_cell_is_labelled_by_its_row_and_column():
    figures = figures_in("North | 41 | $500", ["Shop", "Orders", "Revenue"])
    assert [(each.label, each.value) for each in figures] == [("North Orders", 41), ("North Revenue", 500)]


@given(st.text("0123456789.,$€% |:-/kmsno٣²", max_size=60))
def test_any_text_gives_figures_that_stand_in_it(text):
    assert all(each.spelling in text or each.spelling == "zero" for each in figures_in(text))


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_is_the_same_with_any_separators(cents, marks):
    spelled = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    assert figures_in(f"Spend: €{spelled}")[0].value == pytest.approx(cents / 100)


@pytest.mark.parametrize(
    ("values", "measure", "expected"),
    [
        ([41, 39, 44, 40, 0, 0], "money", ("zero", 4)),
        ([41, 39, 44, 40, 12, 0, 0], "money", ("zero", 5)),
        ([41, 39, 44, 40, 95, 120, 110], "money", ("up", 4)),
        ([0, 1, 0, 2, 0, 37], "", ("up", 5)),
        ([98, 97, 99, 98, 71], "percent", ("down", 4)),
        ([41, 39, 44, 40, 0, 42], "money", None),
        ([41, 39, 44, 40, 52], "money", None),
        ([1, 2, 1, 2, 0], "", None),
        ([2, 3, 2, 5], "", None),
        ([14, 80, 9, 45, 120], "money", None),
        ([40, 41, 0, 0, 39, 44, 40, 42, 41, 0, 0], "money", None),
        ([40, 30, 20, 10, 0], "", None),
        ([900, 930, 960, 990, 30], "money", None),
        ([100, 150, 220, 310, 420], "", None),
    ],
)
def test_a_shift_is_what_leaves_the_usual_range_and_stays_out(values, measure, expected):
    shift = find_shift(values, measure)
    assert (shift and (shift.direction, shift.onset)) == expected
