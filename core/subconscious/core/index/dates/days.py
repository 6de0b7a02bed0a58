"""The ways to name a day, each a pattern and the function that resolves it.

Patterns read lower-case text with single spaces.
"""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta

from subconscious.core.calendar_words import MONTH, ORDINALS, WEEKDAY, month_number, weekday_number
from subconscious.core.index.dates import arithmetic as cal
from subconscious.core.index.dates.vocabulary import (
    AMOUNTS,
    BY,
    CLAUSE_GOES_ON,
    COUNTED,
    DAY,
    HOLIDAYS,
    LABEL,
    LEAD,
    NEXT,
    ON,
    ORDINAL,
    PART,
    SPAN,
    YEAR,
    Context,
)

# One reading of 3/4 wins if it is at most SOON_DAYS ahead and the other is past or CLEAR_DAYS later.
SOON_DAYS = 60
CLEAR_DAYS = 50


Match = re.Match[str]
Resolver = Callable[[Match, Context], date | None]
RULES: list[tuple[re.Pattern[str], Resolver]] = []


def _rule(pattern: str) -> Callable[[Resolver], Resolver]:
    def register(resolver: Resolver) -> Resolver:
        # The guards keep a phrase out of addresses, paths, file names, prices and longer numbers.
        whole = rf"(?<![\w/@#$£€=])(?<!\w\.)(?<!\d[-:,])(?:{pattern})(?![\w@]|[./:]\d|\.[a-z]{{2,4}}\b)"
        RULES.append((re.compile(whole), resolver))
        return resolver

    return register


def _day(word: str) -> int:
    if word[0].isdigit():
        return int(word.rstrip("stndrh"))
    return ORDINALS.index(word.replace("-", " ")) + 1


def _year(match: Match, today: date) -> int | None:
    if years := match.groupdict().get("years"):
        return today.year + (years == "next")
    if not match["year"]:
        return None
    year = int(match["year"].lstrip("'’"))
    if year >= 100:
        return year
    return min((century + year for century in (1900, 2000)), key=lambda full: abs(full - today.year))


def _steps(word: str | None) -> int:
    return int(bool(word and word.endswith(("next", "nxt", "following"))))


def _part(match: Match) -> str:
    word = match["part"] or match["edge"] or ""
    if word in ("start", "beginning", "first day", "early"):
        return "start"
    return "middle" if word.startswith("mid") else "end"


def _in_months(first: date, months: int, match: Match, today: date) -> date:
    """The named part of the month, quarter or year that begins on `first`."""
    last = cal.month_end(cal.add_months(first, months - 1))
    if _part(match) == "start":
        day = first + timedelta(days=9 * months if match["edge"] else 0)
    elif _part(match) == "middle":
        day = cal.add_months(first, months // 2).replace(day=15 if months % 2 else 1)
    else:
        return last
    return day if day >= today or last < today else last


@_rule(r"today|tonight|tonite|this (?:morning|afternoon|evening|arvo|lunchtime|pm)|2day")
def _today(match: Match, context: Context) -> date:
    return context.today


@_rule(r"(?P<after>(?:the )?day after )?(?:tomm?orr?ow|tmrw?|tmw|tomoz?|2morrow|2moro)|overnight(?=\W*$)")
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
        if named or not (timed or (led and ends) or typed in ("Mon", "Wed", "Weds")):
            return None
    if week:
        return cal.in_week(today, weekday, _steps(week))
    if match["extra"] == "after next":
        return cal.in_week(today, weekday, 2)
    if _steps(match["which"]):
        return cal.in_week(today, weekday, 1)
    day = cal.coming(today if match["which"] == "this" else today + timedelta(days=1), weekday)
    return day + timedelta(weeks=bool(match["extra"]))


@_rule(rf"{ON}(?P<month>{MONTH})(?:\.? ?|[-/]|, (?=\d\d?[snrt]))(?:the )?(?:\d\d? ?[-–] ?)?{DAY}{YEAR}")
@_rule(rf"{ON}(?:the )?(?:\d\d? ?[-–] ?)?{DAY}(?: day)?(?: of |[ /-])?(?P<month>{MONTH}){YEAR}")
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
    return cal.nearest(context.today, month_number(match["month"]), _day(match["day"]), _year(match, context.today))


@_rule(
    rf"{ON}(?P<year>(?:19"
    rf"|20)\d\d)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:t(?=\d)|\b)(?!-\d)"
)
def _year_first(match: Match, context: Context) -> date | None:
    if LABEL.search(context.before(match.start())):
        return None
    return cal.nearest(context.today, int(match["month"]), int(match["day"]), int(match["year"]))


@_rule(rf"{ON}(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?:(?P=mark)(?P<year>(?:19|20)?\d\d))?(?!-\d)")
def _numeric(match: Match, context: Context) -> date | None:
    a, b, today = int(match["a"]), int(match["b"]), context.today
    if not _looks_like_a_date(match, context):
        return None
    year = _year(match, today)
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
        scaled = re.search(r"\b(?:cut|reduce|increase|shrink|grow|raise|lower|drop|down|up)\b.* by $", before)
        return not scaled and bool(BY.search(before) or before.endswith(" on "))
    return bool(LEAD.search(before) or (max(a, b) > 12 and CLAUSE_GOES_ON.match(after)))


@_rule(
    rf"{ON}(?P<the>the )?(?P<day>{ORDINAL})"
    r"(?: (?:day )?(?:of )?(?:the )??(?P<month>the|this|next) month)?(?! of\b)"
)
def _day_of_month(match: Match, context: Context) -> date | None:
    today = context.today
    if not match["month"]:
        before = context.before(match.start())
        if not CLAUSE_GOES_ON.match(context.text, match.end()) or context.text[match.end() :][:1] == "-":
            return None
        if not match["day"][0].isdigit():
            if not (match["the"] and (match["weekday"] or BY.search(before))):
                return None
        elif not (match["weekday"] or match["the"] or LEAD.search(before)):
            return None
    steps = {"this": [0], "next": [1]}.get(match["month"], [0, 1, 2])
    months = [cal.add_months(today, step) for step in steps]
    days = cal.real_dates((month.year, month.month, _day(match["day"])) for month in months)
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
    month: date | None = cal.add_months(today, _steps(match["which"]))
    if match["month"]:
        month = cal.nearest(today, month_number(match["month"]), 28, _year(match, today))
    if month is None:
        return None
    if match["nth"] == "last":
        return cal.coming(cal.month_end(month) - timedelta(days=6), weekday)
    return cal.coming(month.replace(day=1), weekday) + timedelta(weeks=_day(match["nth"]) - 1)


@_rule(
    rf"{PART}?(?:(?P<which>{NEXT}) |the )?(?P<unit>week-?end|week|wk|month|quarter|year)"
    r"(?P<tail> after next|(?:['’]s)?[ -]end)?"
)
def _period(match: Match, context: Context) -> date | None:
    unit, today, before = match["unit"], context.today, context.before(match.start())
    weekend = unit.endswith("end")
    if not (match["which"] or match["part"] or match["edge"] or match["tail"]):
        led = re.search(r"\b(?:over|by|at|on|during|before|after|for|until) $", before)
        if not (led if weekend else before.endswith("within ")):
            return None
    if match["tail"] and match["tail"].endswith("end") and not re.search(r"\b(?:by|before|at|until) $", before):
        return None
    steps = 2 if match["tail"] == " after next" else _steps(match["which"])
    if weekend:
        if before.endswith("before "):
            return cal.coming(today, cal.FRIDAY)
        return cal.in_week(today, 0, steps + 1) - timedelta(days=not before.endswith("after "))
    if unit in ("week", "wk"):
        weekday = {"start": int(bool(match["edge"])), "middle": 2, "end": cal.FRIDAY}[_part(match)]
        day = cal.in_week(today, weekday, steps)
        if day >= today:
            return day
        return cal.coming(today, cal.FRIDAY if match["which"] and today.weekday() <= cal.FRIDAY else weekday)
    months = {"month": 1, "quarter": 3, "year": 12}[unit]
    first = date(today.year, (today.month - 1) // months * months + 1, 1)
    steps = steps or int(_part(match) == "start" and not match["which"])
    return _in_months(cal.add_months(first, steps * months), months, match, today)


@_rule(r"eo(?P<unit>[wmqy])")
def _end_of(match: Match, context: Context) -> date:
    today = context.today
    if match["unit"] == "w":
        return cal.coming(today, cal.FRIDAY)
    months = {"m": 1, "q": 3, "y": 12}[match["unit"]]
    return cal.month_end(cal.add_months(today, -today.month % months))


@_rule(
    rf"{PART}?(?:(?P<which>this|next) )?(?:(?P<month>{MONTH})|q(?P<quarter>[1-4])"
    rf"|(?:the )?(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th) quarter){YEAR}(?!\.? ?\d)"
)
def _named_period(match: Match, context: Context) -> date | None:
    today, before = context.today, context.before(match.start())
    led = re.search(r"\b(?:by|in|before|until|till|due|during|for|to|than|through) $", before)
    if not (match["part"] or match["edge"] or match["which"] or led):
        return None
    if not CLAUSE_GOES_ON.match(context.text, match.end()):
        return None
    if before.endswith(" to ") and context.typed[match.start() : match.end()] == "march":
        return None
    # "Send it to Jan", "reviewed by April": these months are people too.
    person = match[0] in ("jan", "april", "may", "june", "august", "mar")
    if (
        person
        and re.search(r"(?:\bto|\bfor|ed by) $", before)
        and not re.search(r"\b(?:mov|push|postpon|delay)", before)
    ):
        return None
    months = 1 if match["month"] else 3
    month = month_number(match["month"]) if match["month"] else 3 * _day(match["quarter"] or match["nth"]) - 2
    year = _year(match, today)
    if year is None:
        year = today.year + (month + months <= today.month or (match["which"] == "next" and month <= today.month))
    first = date(year, month, 1)
    if before.endswith("before ") and not (match["part"] or match["edge"]):
        return first - timedelta(days=1)
    return _in_months(first, months, match, today)


@_rule(rf"(?:with)?in (?:about |around |roughly |under |less than |another |just )?{SPAN}(?:['’]? time)?")
@_rule(rf"(?:(?:with)?in|over) the (?:next|coming) {SPAN}")
@_rule(rf"(?:(?:with)?in )?{SPAN} (?:from now|hence)")
def _from_now(match: Match, context: Context) -> date | None:
    # "Within 30 days of delivery" counts from something else.
    if re.match(r" (?:of|after|before|prior|from(?! now)|or less of)\b", context.text[match.end() :]):
        return None
    return shifted(context.written, match)


def shifted(start: date, span: Match, sign: int = 1) -> date:
    """`start` moved by a match of SPAN. Hours and minutes move only what has a time of day."""
    word, unit, day = span["amount"], span["unit"], date.fromordinal(start.toordinal())
    vague = next((n for key, n in (("half", 0.5), ("couple", 2), ("few", 3)) if key in word), None)
    amount = sign * (vague or AMOUNTS.get(word) or float(word))
    if unit[0] == "h" or unit.startswith("min"):
        minutes = amount * (60 if unit[0] == "h" else 1)
        if isinstance(start, datetime):
            return _later(start, minutes)
        return day + timedelta(days=int(minutes / (24 * 60)))
    if unit in ("month", "year"):
        months, rest = divmod(amount * (12 if unit == "year" else 1), 1)
        return cal.add_months(day, int(months)) + timedelta(days=int(rest * 30))
    if span["working"] and unit == "day":
        return cal.add_working_days(day, int(amount))
    return day + timedelta(days=int(amount * {"day": 1, "fortnight": 14}.get(unit, 7)))


@_rule(r"(?:with)?in the (?:next )?hour")
def _within_the_hour(match: Match, context: Context) -> date:
    return _later(context.written, 60)


def _later(moment: datetime, minutes: float) -> datetime:
    # Through UTC, so that a change of clocks is counted.
    return (moment.astimezone(UTC) + timedelta(minutes=minutes)).astimezone(moment.tzinfo)


@_rule(rf"(?P<name>{'|'.join(HOLIDAYS)})(?:['’]?s)?(?: day| (?P<eve>eve))?")
def _holiday(match: Match, context: Context) -> date | None:
    if not (LEAD.search(context.before(match.start())) and CLAUSE_GOES_ON.match(context.text, match.end())):
        return None
    day = cal.nearest(context.today, *HOLIDAYS[match["name"]])
    return day and day - timedelta(days=bool(match["eve"]))
