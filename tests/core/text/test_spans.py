import random
from datetime import date, datetime, timedelta, timezone

import pytest

from subconscious.core.text.dates.spans import find_absences, find_meeting

ZONE = timezone(timedelta(hours=1))
# A Tuesday.
WRITTEN = datetime(2026, 3, 10, 9, 30, tzinfo=ZONE)
JUMBLE = """from to until and or back - – , at on the next this week weekend Monday Fri tomorrow afternoon 3 12 31 0
    30th 3pm 11:30 23:59 noon March Feb 2/30 3/14 for two days between 9999 all"""


def shown(span):
    """Days are shown with the last one included."""
    if isinstance(span.start, datetime):
        assert span.start.utcoffset() == ZONE.utcoffset(None)
        return f"{span.start:%m-%d %H:%M}-{span.end:%H:%M}"
    last = span.end - timedelta(days=1)
    return f"{span.start:%m-%d}" + (f" to {last:%m-%d}" if last != span.start else "")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("I'm off tomorrow.", "03-11"),
        ("I'm in Lisbon 12–19 March.", "03-12 to 03-19"),
        ("Away from 12 to 19 March", "03-12 to 03-19"),
        ("I will be out March 12-19.", "03-12 to 03-19"),
        ("I will be out March 12th through the 19th.", "03-12 to 03-19"),
        ("I will be out March 16, 17 and 18.", "03-16 to 03-18"),
        ("On leave 30 March - 3 April", "03-30 to 04-03"),
        ("On leave March 30-April 3", "03-30 to 04-03"),
        ("On leave March 30 to 3 April", "03-30 to 04-03"),
        ("PTO 3/16-3/20", "03-16 to 03-20"),
        ("I'm away from the 28th to the 3rd.", "03-28 to 04-03"),
        ("I'm away from the 9th to the 13th.", "03-09 to 03-13"),
        ("I'm away on the 17th and 18th.", "03-17 to 03-18"),
        ("I'm in Leeds Monday to Wednesday.", "03-16 to 03-18"),
        ("I'm in Leeds Mon-Wed.", "03-16 to 03-18"),
        ("I'm in Leeds Tuesday to Thursday.", "03-10 to 03-12"),
        ("I'm out Thursday and Friday next week.", "03-19 to 03-20"),
        ("Next week I'm out on Thursday.", "03-19"),
        ("I'm out Wednesday and Friday.", "03-11, 03-13"),
        ("I'm out Friday and Monday.", "03-13 to 03-16"),
        ("I'm out Friday and all of next week.", "03-13 to 03-20"),
        ("I'm away until Friday.", "03-10 to 03-13"),
        ("I'm out of the office until Monday 16 March.", "03-10 to 03-15"),
        ("I'm out through Monday.", "03-10 to 03-16"),
        ("I won't be in until Thursday.", "03-10 to 03-11"),
        ("Back on the 5th.", "03-10 to 04-04"),
        ("I leave on the 13th and return on the 17th.", "03-13 to 03-16"),
        ("We fly out on Saturday, back Wednesday.", "03-14 to 03-17"),
        ("I'm out Thursday and Friday, returning on Monday.", "03-12 to 03-13"),
        ("I'm on leave next week.", "03-16 to 03-20"),
        ("I'm out all week.", "03-10 to 03-13"),
        ("I'm out the week of March 23.", "03-23 to 03-27"),
        ("We're away this weekend.", "03-14 to 03-15"),
        ("I'm away until the end of the month.", "03-10 to 03-31"),
        ("I go to Japan on the 20th for a fortnight.", "03-20 to 04-02"),
        ("I'm away for the next two weeks.", "03-10 to 03-23"),
        ("I'm out tomorrow afternoon.", "03-11 12:00-18:00"),
        ("I'm out tomorrow from 2 to 4pm.", "03-11 14:00-16:00"),
        ("I'm out Friday, so send it by Thursday.", "03-13"),
        ("I have to leave tomorrow at 3pm.", "03-11 15:00-00:00"),
        ("Tom is on leave until the 18th too.", "03-10 to 03-18"),
        ("I'm away in June.", ""),
        ("I'm away early next week.", ""),
        ("I was away 2–4 March.", ""),
        ("I'm off every Friday.", ""),
    ],
)
def test_absences(sentence, expected):
    assert ", ".join(map(shown, find_absences(sentence, WRITTEN))) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("See you Thursday at 3.", "03-12 15:00-16:00"),
        ("We meet tomorrow 3–4pm.", "03-11 15:00-16:00"),
        ("We meet on Friday from 11 to 1pm.", "03-13 11:00-13:00"),
        ("The party is Saturday 2-4.", "03-14 14:00-16:00"),
        ("He comes on Friday between 8 and 10.", "03-13 08:00-10:00"),
        ("The board meets on 22 April, 2:30 - 5:00 p.m.", "04-22 14:30-17:00"),
        ("The review is March 12 - 2pm.", "03-12 14:00-15:00"),
        ("Viewing Saturday 10:30", "03-14 10:30-11:30"),
        ("On Thursday we meet in room 4 at 10am.", "03-12 10:00-11:00"),
        ("Call on Thursday at 9am ET.", "03-12 14:00-15:00"),
        ("Dinner on Friday at 8.", "03-13 20:00-21:00"),
        ("Breakfast on Monday at 7.", "03-16 07:00-08:00"),
        ("Tuesday, March 17, 1:30 - 2:45p in room 4", "03-17 13:30-14:45"),
        ("4 is tricky, how about 5?", "03-10 17:00-18:00"),
        ("Thursday at 10:30 a.m. - 15 minute meeting", "03-12 10:30-11:30"),
        ("Lunch on Friday.", "03-13"),
        ("Physio tomorrow afternoon", "03-11"),
        ("The workshop is 17-18 March.", "03-17 to 03-18"),
        ("It has moved from Wednesday to Friday at 2.", "03-13 14:00-15:00"),
        ("Friday at 2 instead of Thursday.", "03-13 14:00-15:00"),
        ("I'll ring you at 4.", "03-10 16:00-17:00"),
        ("I'll ring you at 8am.", None),
        ("Thursday at 2 or Friday at 10?", None),
        ("Let's meet next week.", None),
        ("We met on 3 March at 10.", None),
    ],
)
def test_meetings(sentence, expected):
    span = find_meeting(sentence, WRITTEN)
    assert (span and shown(span)) == expected


def test_an_hour_alone_takes_the_day_that_is_under_discussion():
    span = find_meeting("Make it 8am.", WRITTEN, day=date(2026, 3, 13))
    assert (shown(span), span.has_day) == ("03-13 08:00-09:00", False)


def test_any_jumble_of_date_words_gives_only_spans_that_lie_ahead():
    words = JUMBLE.split()
    dice = random.Random(1)
    for _ in range(1500):
        sentence = " ".join(dice.choices(words, k=dice.randint(2, 9)))
        for span in filter(None, [find_meeting(sentence, WRITTEN), *find_absences(sentence, WRITTEN)]):
            assert type(span.start) is type(span.end), sentence
            assert span.start < span.end and span.end.toordinal() >= WRITTEN.toordinal(), sentence
