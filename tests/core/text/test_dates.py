import csv
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.text.dates import current_dates, find_deadline, find_due

TUESDAY = datetime(2026, 3, 10, 10, tzinfo=ZoneInfo("Europe/Berlin"))
# Both are model-written and model-labelled.
SETS = [Path(__file__).with_name(name) for name in ("plain_dates.tsv", "messy_dates.tsv")]
CASES = [row for path in SETS for row in csv.reader(path.read_text(encoding="utf-8").splitlines()[1:], delimiter="\t")]


def iso(due):
    return due.value.isoformat() if due else ""


def test_due_dates_as_people_write_them():
    """A trained model chooses among the dates, so these are scored. Both a lost date and an invented one count."""
    wrong = [text for text, written, due in CASES if iso(find_due(text, datetime.fromisoformat(written))) != due]
    assert len(wrong) <= 0.02 * len(CASES), wrong


@pytest.mark.parametrize(
    ("sentence", "language", "expected"),
    [
        ("The launch has been moved from 12 March to 19 March.", "en", ["19 March"]),
        ("The rehearsal is on Friday, not Thursday.", "en", ["Friday"]),
        ("We open on 12 March and close on 19 March.", "en", ["12 March", "19 March"]),
        ("Der Kurs wurde vom 12. März auf den 19. März verschoben.", "de", ["19. März"]),
    ],
)
def test_a_date_that_was_replaced_is_not_current(sentence, language, expected):
    found = current_dates(sentence, TUESDAY, language=language)
    assert [each.phrase for each in found] == [sentence[each.start : each.end] for each in found] == expected


def test_the_phrase_is_verbatim_and_its_zone_is_converted():
    due = find_due("Send it by 3pm \nThursday ET, please", TUESDAY)
    assert (due.phrase, iso(due)) == ("3pm \nThursday ET", "2026-03-12T20:00:00+01:00")


def test_the_phrase_keeps_its_writers_spelling():
    assert find_due("pls send b4 5p tmrw, thx", TUESDAY).phrase == "5p tmrw"


@pytest.mark.parametrize(
    ("phrase", "order", "expected"),
    [
        ("4/5", None, ""),
        ("4/5", "dmy", "2026-05-04"),
        ("4/5", "mdy", "2026-04-05"),
        ("Monday 4/5", None, "2026-05-04"),
        ("12/3", None, "2026-03-12"),
        ("February 30", None, ""),
    ],
)
def test_ambiguous_and_impossible_dates(phrase, order, expected):
    assert iso(find_due(f"Send it by {phrase}.", TUESDAY, order)) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Your passport expires on 4 June.", "2026-06-04"),
        ("Registration closes Friday.", "2026-03-13"),
        ("Bids must be received by March 20.", "2026-03-20"),
        ("The party is on Friday.", ""),
        ("Offer ends Sunday!", ""),
        ("The office is shut on Friday due to snow.", ""),
        ("The report was due on Monday.", ""),
    ],
)
def test_only_a_stated_limit_is_a_deadline(sentence, expected):
    assert iso(find_deadline(sentence, TUESDAY)) == expected


PIECES = (
    "by|in|the|next|end of|31st|Feb|29|0|99|2/30|Fri|week|years|before|Q4|25pm|at|ET|EOD|half a"
    "|w/c|tmrw|Thu/Fri|1700|5p|2-4pm|or|Christmas|İ|\n|*"
)


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=10).map(" ".join))
def test_any_answer_is_quoted_and_not_in_the_past(sentence):
    if due := find_due(sentence, TUESDAY):
        assert due.phrase in sentence
        assert due.value.toordinal() >= TUESDAY.toordinal()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Send it by 10:30, definitely", "2026-03-10T10:30:00+01:00"),
        ("Book it by 11:15 with United", "2026-03-10T11:15:00+01:00"),
        ("Send it by 11 tonight", "2026-03-10T23:00:00+01:00"),
        ("Send it by 12 tonight", "2026-03-10T23:59:00+01:00"),
        ("Send it Friday night at 12", "2026-03-13T23:59:00+01:00"),
        ("Send it by 12 today", "2026-03-10T12:00:00+01:00"),
    ],
)
def test_only_a_word_for_a_late_part_of_the_day_moves_an_hour(sentence, expected):
    assert iso(find_due(sentence, TUESDAY)) == expected


@pytest.mark.parametrize("weekend", ["this weekend", "next weekend", "the weekend after next"])
def test_before_a_weekend_is_that_weekends_friday(weekend):
    sunday, friday = (find_due(f"Send it {word} {weekend}", TUESDAY).value for word in ("by", "before"))
    assert (sunday - friday).days == 2


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Friday morning, March 20", "2026-03-20"),
        ("Friday afternoon 27 March", "2026-03-27"),
        ("Fri. evening (3/27)", "2026-03-27"),
        ("Friday night the 27th", "2026-03-27"),
        ("Friday, the morning of 20 March", "2026-03-20"),
        ("Friday lunchtime on 20 March", "2026-03-20"),
        ("Friday AM, March 20", "2026-03-20"),
        ("Friday EOD, 2026-03-20", "2026-03-20"),
        ("Friday morning next week", "2026-03-20"),
        ("March 27, Friday morning", "2026-03-27"),
        ("27 March, morning, Friday", "2026-03-27"),
        ("Friday at 3pm, March 20", "2026-03-20T15:00:00+01:00"),
        ("Friday noon (March 20th)", "2026-03-20T12:00:00+01:00"),
        ("Friday 3pm UTC, March 20", "2026-03-20T16:00:00+01:00"),
        ("Friday evening at 9, March 20", "2026-03-20T21:00:00+01:00"),
        ("Friday evening, March 20, at 9", "2026-03-20T21:00:00+01:00"),
        ("3pm Friday, March 20", "2026-03-20T15:00:00+01:00"),
        ("March 27 at 3pm, Friday", "2026-03-27T15:00:00+01:00"),
        ("March 27, Friday, 3pm", "2026-03-27T15:00:00+01:00"),
    ],
)
def test_a_weekday_a_time_and_a_date_are_one_date_in_any_order(phrase, expected):
    sentence = f"Can you send me the proofs by {phrase}?"
    assert iso(find_due(sentence, TUESDAY)) == expected
    assert len(current_dates(sentence, TUESDAY)) == 1


def test_two_days_with_a_time_each_stay_two():
    found = current_dates("We rehearse Friday at 3pm, March 20 at 4pm.", TUESDAY)
    assert [each.value.day for each in found] == [13, 20]
