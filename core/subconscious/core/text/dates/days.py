"""Defines the rules that match a day, such as "tomorrow", "Friday" or "3 March". `phrases` applies them."""

import re
from datetime import date, timedelta
from functools import partial

from subconscious.core.text.calendar_words import MONTH, WEEKDAY, month_number, weekday_number
from subconscious.core.text.dates import arithmetic as cal
from subconscious.core.text.dates.clock import is_count
from subconscious.core.text.dates.rule import Match, Rule, day_number, rule, steps_ahead, year_of
from subconscious.core.text.dates.vocabulary import (
    BY,
    CLAUSE_GOES_ON,
    COUNTED,
    DAY,
    EARLIER_DAYS,
    HOLIDAYS,
    LABEL,
    LEAD,
    NEXT,
    ON,
    ORDINAL,
    YEAR,
    Context,
)

# One reading of 3/4 wins if it is at most SOON_DAYS ahead and the other is past or CLEAR_DAYS later.
SOON_DAYS = 60
CLEAR_DAYS = 50
_MONTH_FOLLOWS = re.compile(rf" (?:of |{MONTH})")

DAY_RULES: list[Rule] = []
_rule = partial(rule, DAY_RULES)


@_rule(r"today|tonight|this (?:morning|afternoon|evening|eve|lunchtime|[ap]m|[ap]\.m\.)")
def _today(match: Match, context: Context) -> date:
    return context.today


@_rule(r"(?P<after>(?:the )?day after )?tomorrow|overnight(?=\W*$)")
def _tomorrow(match: Match, context: Context) -> date:
    return context.today + timedelta(days=2 if match["after"] else 1)


@_rule(r"(?:the )?next (?:business|working) day")
def _next_working_day(match: Match, context: Context) -> date:
    return cal.add_working_days(context.today, 1)


@_rule(
    rf"(?:(?P<lead>this|next) week,? (?:on |by )?|(?P<which>{NEXT}) )?(?P<weekday>{WEEKDAY})"
    r"(?:,? (?:of )?(?P<week>this|next) week| (?P<extra>week(?=\W*$)|after next))?"
)
def _named_weekday(match: Match, context: Context) -> date | None:
    word, today = match["weekday"], context.today
    weekday, week = weekday_number(word), match["lead"] or match["week"]
    if word in ("sat", "sun", "wed", "weds", "mon") and not week:
        typed = context.typed[match.start("weekday") : match.end("weekday")]
        led = match["which"] or LEAD.search(context.before(match.start()))
        timed = re.match(r" (?:at |@ ?)?\d\d?(?::\d\d| ?[ap]m)| (?:morning|am|pm|eod)\b", context.text[match.end() :])
        named = re.match(r" [A-Z][a-z]", context.typed[match.end() :])
        ends = CLAUSE_GOES_ON.match(context.text, match.end())
        # "I'll send it sat" has no other reading, and nor has a "mon" that ends its clause.
        led = led or word in ("mon", "weds") or re.search(r"\b(?:it|them|over|or) $", context.before(match.start()))
        if named or context.before(match.start()).endswith(("'", "’")):
            return None
        if not (timed or (ends and (led or typed == "Sat")) or typed in ("Mon", "Wed", "Weds")):
            return None
    if week:
        return cal.in_week(today, weekday, steps_ahead(week))
    if match["extra"] == "after next":
        return cal.in_week(today, weekday, 2)
    if steps_ahead(match["which"]):
        return cal.in_week(today, weekday, 1)
    day = cal.coming(today if match["which"] == "this" else today + timedelta(days=1), weekday)
    return day + timedelta(weeks=bool(match["extra"]))


@_rule(rf"{ON}(?P<month>{MONTH})(?:\.? ?|[-/]|, (?=\d\d?[snrt]))(?:the )?{EARLIER_DAYS}{DAY}{YEAR}")
@_rule(rf"{ON}(?:the )?{EARLIER_DAYS}{DAY}(?: day)?(?: of |[ /-])?(?P<month>{MONTH}){YEAR}")
def _month_and_day(match: Match, context: Context) -> date | None:
    before, after = context.before(match.start()), context.text[match.end() :]
    if not (match["weekday"] or match["year"] or " of " in match[0]):
        verb = match["month"] in ("may", "march") and context.typed[match.start("month")] == "m"
        if verb and not LEAD.search(before) and re.match(r"[ -](?!at\b)[a-z]", after):
            return None
        if LABEL.search(before) and match.start("day") == match.start() and match["day"].isdigit():
            return None
        if match.end("day") == match.end() and match["day"].isdigit() and COUNTED.match(after):
            return None
    return cal.nearest(
        context.today, month_number(match["month"]), day_number(match["day"]), year_of(match, context.today)
    )


@_rule(rf"{ON}(?P<year>(?:19|20)\d\d)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:t(?=\d)|\b)(?!-\d)")
def _year_first(match: Match, context: Context) -> date | None:
    if LABEL.search(context.before(match.start())):
        return None
    return cal.nearest(context.today, int(match["month"]), int(match["day"]), int(match["year"]))


@_rule(rf"{ON}(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?:(?P=mark)(?P<year>(?:19|20)?\d\d))?(?!-\d)")
def _numeric(match: Match, context: Context) -> date | None:
    a, b, today = int(match["a"]), int(match["b"]), context.today
    if not _looks_like_a_date(match, context):
        return None
    year = year_of(match, today)
    readings = {"mdy": cal.nearest(today, a, b, year), "dmy": cal.nearest(today, b, a, year)}
    days = sorted({day for day in readings.values() if day})
    if match["weekday"]:
        days = [day for day in days if day.weekday() == weekday_number(match["weekday"])] or days
    if len(days) < 2:
        return days[0] if days else None
    if context.order:
        return readings[context.order]
    ahead = [day for day in days if day >= today]
    if len(ahead) == 2 and (ahead[1] - ahead[0]).days < CLEAR_DAYS:
        return None
    if ahead and ((ahead[0] - today).days <= SOON_DAYS or (year and len(ahead) == 1)):
        return ahead[0]
    return None


def _looks_like_a_date(match: Match, context: Context) -> bool:
    before, after = context.before(match.start()), context.text[match.end() :]
    a, b, year = int(match["a"]), int(match["b"]), match["year"] or ""
    if LABEL.search(before):
        return False
    if year:
        return len(year) == 4 or match["mark"] == "/" or bool(match["weekday"] or BY.search(before))
    if COUNTED.match(after) or re.match(r" ?[ap]\.?m\b", after):
        return False
    if match["mark"] != "/":
        # "by 14.03." is a date; "by 3.11" and "Friday 2-4" are not.
        padded = len(match["a"]) == len(match["b"]) == 2 and a > 12 >= b
        return match["mark"] == "." and padded and after.startswith(".") and bool(BY.search(before))
    if match["weekday"]:
        return True
    if match[0] == "24/7":
        return bool(BY.search(before))
    if match[0] in ("1/2", "1/3", "2/3", "1/4", "3/4", "1/8", "1/1"):
        return bool(BY.search(before) or before.endswith(" on ")) and not is_count(context.text, *match.span())
    return bool(LEAD.search(before) or (max(a, b) > 12 and CLAUSE_GOES_ON.match(after)))


@_rule(
    rf"{ON}(?P<the>the )?{EARLIER_DAYS}(?P<day>{ORDINAL})"
    r"(?: (?:day )?(?:of )?(?:the )??(?P<month>the|this|next) month)?(?! of\b)"
)
def _day_of_month(match: Match, context: Context) -> date | None:
    today = context.today
    if not match["month"]:
        before, after = context.before(match.start()), context.text[match.end() :]
        if not CLAUSE_GOES_ON.match(after) or after.startswith("-"):
            return None
        # "The 1st and 2nd drafts".
        other = re.match(rf",? (?:and|or|to) (?:the )?{ORDINAL}\b", after)
        if other and not (_MONTH_FOLLOWS.match(after, other.end()) or CLAUSE_GOES_ON.match(after, other.end())):
            return None
        if not match["day"][0].isdigit():
            if not (match["the"] and (match["weekday"] or BY.search(before))):
                return None
        elif not (match["weekday"] or match["the"] or LEAD.search(before)):
            return None
    steps = {"this": [0], "next": [1]}.get(match["month"], [0, 1, 2])
    months = [cal.add_months(today, step) for step in steps]
    days = cal.real_dates((month.year, month.month, day_number(match["day"])) for month in months)
    if match["weekday"]:
        days = [day for day in days if day.weekday() == weekday_number(match["weekday"])] or days
    return next((day for day in days if day >= today), days[0] if days else None)


@_rule(rf"(?P<weekday>{WEEKDAY}) (?:the )?(?P<day>\d\d)(?=$|[,.?!]| at )")
def _weekday_and_number(match: Match, context: Context) -> date | None:
    days = (cal.coming(context.today, weekday_number(match["weekday"])) + timedelta(weeks=n) for n in range(5))
    return next((day for day in days if day.day == int(match["day"])), None)


@_rule(
    rf"(?:the )?(?P<nth>first|second|third|fourth|last|1st|2nd|3rd|4th) (?:(?P<weekday>{WEEKDAY})|week) "
    rf"(?:of|in) (?:(?P<month>{MONTH}){YEAR}|(?P<which>the|this|next) month)"
)
def _weekday_of_month(match: Match, context: Context) -> date | None:
    today = context.today
    weekday = weekday_number(match["weekday"]) if match["weekday"] else cal.FRIDAY
    month: date | None = cal.add_months(today, steps_ahead(match["which"]))
    if match["month"]:
        month = cal.nearest(today, month_number(match["month"]), 28, year_of(match, today))
    if month is None:
        return None
    if match["nth"] == "last":
        return cal.coming(cal.month_end(month) - timedelta(days=6), weekday)
    return cal.coming(month.replace(day=1), weekday) + timedelta(weeks=day_number(match["nth"]) - 1)


@_rule(rf"(?P<name>{'|'.join(HOLIDAYS)}|thanksgiving)(?:['’]?s)?(?: day| (?P<eve>eve))?")
def _holiday(match: Match, context: Context) -> date | None:
    led = LEAD.search(before := context.before(match.start())) or before.endswith(("side of ", "day after "))
    if not (led and CLAUSE_GOES_ON.match(context.text, match.end())):
        return None
    if match["name"] == "thanksgiving":
        # The US holiday, on the fourth Thursday of November.
        earliest = cal.nearest(context.today, 11, 22)
        return earliest and cal.coming(earliest, weekday_number("thursday"))
    day = cal.nearest(context.today, *HOLIDAYS[match["name"]])
    return day and day - timedelta(days=bool(match["eve"]))
