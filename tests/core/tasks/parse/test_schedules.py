from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.base.errors import UserError
from subconscious.core.tasks.parse.plan import read_plan
from subconscious.core.tasks.parse.schedule_words import read_schedule

BERLIN = ZoneInfo("Europe/Berlin")
IN_WORDS = {
    "Every weekday at 8:30 list what I owe people": "every weekday at 08:30",
    "List what I owe on weekdays at 8.30am": "every weekday at 08:30",
    "Mon-Fri at 0830, list what I owe": "every weekday at 08:30",
    "At 5 every Friday summarize Slack": "every Friday at 17:00",
    "Summarize Slack on Mondays and Thursdays at noon": "every Monday and Thursday at 12:00",
    "Summarize Slack every evening at 7": "every day at 19:00",
    "Summarize Slack each morning at 6": "every day at 06:00",
    "Summarize Slack at 9am and 5:30 pm": "every day at 09:00 and 17:30",
    "Summarize Slack at 12am daily": "every day at 00:00",
    "Summarize Slack every day at eight": "every day at 08:00",
    "Send daily summary to Slack": "every day at 08:00",
    "Give me a morning briefing": "every day at 08:00",
    "Give me a weekly digest on Friday": "every Friday at 08:00",
    "Summarize mail twice a day": "every day at 08:00 and 18:00",
    "Summarize mail every other day": "every 2 days at 08:00",
    "Summarize mail every other Tuesday at 10": "every 2 weeks on Tuesday at 10:00",
    "Summarize mail every day except weekends": "every weekday at 08:00",
    "Summarize mail on weekends": "every Saturday and Sunday at 08:00",
    "Summarize mail monthly": "on the 1st of every month at 08:00",
    "Summarize mail on the last day of the month at 16:00": "on the last day of every month at 16:00",
    "Summarize mail on the first Monday of each month": "on the first Monday of every month at 08:00",
    "On the 1st and 15th remind me to pay rent": "on the 1st and 15th of every month at 08:00",
    "Summarize mail on the 15th and the last day of each month": "on the 15th and last day of every month at 08:00",
    "Each quarter remind me to file the return": "on the 1st of every quarter at 08:00",
    "Summarize mail at the end of each quarter": "on the last day of every quarter at 08:00",
    "Every year on March 20 remind me to renew": "on the 20th of March every year at 08:00",
    "Remind me every 3 Oct at 10am to renew": "on the 3rd of October every year at 10:00",
    "Check urgent mail hourly": "every hour",
    "Check urgent mail every 15 min": "every 15 minutes",
    "Check urgent mail every minute": "every 5 minutes",
    "Check urgent mail every 2 hours during work hours": "every 2 hours from 09:00 to 17:00 on weekdays",
    "30 8 * * 1-5 list what I owe": "30 8 * * 1-5",
    "Every day at 9 tell me if anyone mentions the lease": "every day at 09:00",
    "Tell me if anyone mentions the lease, daily": "every day at 08:00",
    "Every day 10 good ideas": "every day at 08:00",
    "On Monday mornings remind me what's on my plate": "every Monday at 08:00",
    "On Friday afternoons summarize Slack": "every Friday at 15:00",
    "decisions about Atlas, weekly please": "every Monday at 08:00",
    "summarize slack monthly please": "on the 1st of every month at 08:00",
    "Can you summarize Slack daily?": "every day at 08:00",
    "recap #support weekly but don't post it": "every Monday at 08:00",
    "summarize #eng weekly except #hr": "every Monday at 08:00",
    "recap #support daily so I keep up": "every day at 08:00",
    "tell me about invoices daily": "every day at 08:00",
    "summarize #eng monthly thx": "on the 1st of every month at 08:00",
    "tell me if someone says we should meet weekly": "every tick",
    "forward monthly invoices to a@example.org": "every tick",
    "Check urgent emails": "every tick",
    "Tell me when anyone mentions the weekly report": "every tick",
    "Tell me when anyone mentions the meeting at 5pm": "every tick",
    "Tell me when anyone mentions the Friday demo": "every tick",
    'Watch for "every Monday"': "every tick",
    "Check every message for complaints": "every tick",
}


@pytest.mark.parametrize(("text", "words"), IN_WORDS.items())
def test_the_schedule_is_read_from_the_words_and_reads_back(text, words):
    schedule = read_plan(text).schedule
    assert schedule.words == words
    assert read_schedule(words).crons == schedule.crons


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("daily", "every day at 08:00"),
        ("WEEKDAYS 8:30", "every weekday at 08:30"),
        ("17:00", "every day at 17:00"),
        ("monday at 9", "every Monday at 09:00"),
        ("30m", "every 30 minutes"),
        (" 0  9 * * MON ", "0 9 * * MON"),
        ("@daily", "0 0 * * *"),
    ],
)
def test_a_schedule_alone(typed, words):
    assert read_schedule(typed).words == words


@pytest.mark.parametrize(
    "typed", ["whenever", "every blue moon", "daily at 25:00", "61 8 * * *", "* * *", "0 0 31 2 *", "daily unless wet"]
)
def test_what_is_no_schedule_is_refused(typed):
    with pytest.raises(UserError):
        read_schedule(typed)


@pytest.mark.parametrize(
    ("words", "day"),
    [("quarterly", "2026-07-01"), ("at the end of each quarter", "2026-06-30"), ("every March 20", "2027-03-20")],
)
def test_long_rhythms_fall_on_their_day(words, day):
    assert f"{read_schedule(words).next_run(datetime(2026, 4, 2, tzinfo=BERLIN), 0, BERLIN):%Y-%m-%d}" == day


def runs(schedule, start, days):
    last, found = start, []
    for step in range(days * 24 * 4):
        now = (start.astimezone(UTC) + timedelta(minutes=15 * step)).astimezone(BERLIN)
        if schedule.is_due(last, len(found), now, BERLIN):
            # As it comes back from the store: with an offset, and no zone.
            last = datetime.fromisoformat(now.isoformat())
            found.append(now)
    return found


@pytest.mark.parametrize("start", [datetime(2026, 3, 27, 1, tzinfo=BERLIN), datetime(2026, 10, 23, 1, tzinfo=BERLIN)])
@pytest.mark.parametrize("clock", ["02:30", "08:30"])
def test_daylight_saving_neither_skips_nor_doubles_a_run(start, clock):
    found = runs(read_schedule(f"every day at {clock}"), start, 4)
    assert Counter(each.day for each in found) == dict.fromkeys(range(start.day, start.day + 4), 1)
    assert sum(f"{each:%H:%M}" != clock for each in found) == (clock == "02:30" and start.month == 3)


@pytest.mark.parametrize("hour", [3, 8, 23])
def test_daily_starts_at_once_and_never_runs_twice_in_a_day(hour):
    found = runs(read_schedule("daily"), datetime(2026, 5, 4, hour, tzinfo=BERLIN), 2)
    assert [(each.day, each.hour) for each in found[:2]] == [(4, hour), (5, 8)]


def test_every_other_day_keeps_its_rhythm_across_a_clock_change():
    found = runs(read_schedule("every other day at 8"), datetime(2026, 10, 22, 7, tzinfo=BERLIN), 6)
    assert [each.day for each in found] == [22, 24, 26]


WORDS = """every each day daily weekday Monday fri at 8:30 99 0 5pm noon on the 31st of month other hours minutes
    * */5 twice a times and between to - , . except morning
    send post forward #team a@b.org me never " ' remind mentions ⟦0⟧"""


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=60))
def test_any_words_give_a_schedule_that_moves_forward_or_a_clear_error(text):
    now = datetime(2026, 3, 10, 9, tzinfo=BERLIN)
    for read in (read_schedule, lambda words: read_plan(words).schedule):
        with suppress(UserError):
            coming = read(text).next_run(now, 1, BERLIN)
            assert coming is None or coming > now
