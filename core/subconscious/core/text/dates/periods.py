"""Defines the rules that turn a period, such as "next week" or "in two days", into a date. `phrases` applies them."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import partial

from subconscious.core.text.calendar_words import MONTH, WEEKDAY, month_number
from subconscious.core.text.dates import arithmetic as cal
from subconscious.core.text.dates.rule import Match, Rule, day_number, rule, steps_ahead, year_of
from subconscious.core.text.dates.vocabulary import AMOUNTS, CLAUSE_GOES_ON, NEXT, PART, SPAN, YEAR, Context

# "The week of March 23" is not this week.
_NAMED_WEEK = re.compile(rf" (?:of|commencing|beginning) (?:{MONTH}|{WEEKDAY}|the \d|\d)")

PERIOD_RULES: list[Rule] = []
_rule = partial(rule, PERIOD_RULES)


def _part(match: Match) -> str:
    word = match["part"] or match["edge"] or ""
    if word in ("start", "beginning", "first day", "early"):
        return "start"
    return "middle" if word.startswith(("mid", "first half")) else "end"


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


@_rule(
    rf"{PART}?(?:(?P<which>{NEXT}) |the )?(?:work(?:ing)? ?)?(?P<unit>week-?end|week|month|quarter|year)"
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
    if unit == "week" and _NAMED_WEEK.match(context.text, match.end()):
        return None
    steps = 2 if match["tail"] == " after next" else steps_ahead(match["which"])
    if weekend:
        if before.endswith("before "):
            return cal.in_week(today, cal.FRIDAY, steps) if steps else cal.coming(today, cal.FRIDAY)
        return cal.in_week(today, 0, steps + 1) - timedelta(days=not before.endswith("after "))
    if unit == "week":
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
    postponed = re.search(r"\b(?:mov|push|postpon|delay)", before)
    if person and re.search(r"(?:\bto|\bfor|ed by) $", before) and not postponed:
        return None
    months = 1 if match["month"] else 3
    month = month_number(match["month"]) if match["month"] else 3 * day_number(match["quarter"] or match["nth"]) - 2
    year = year_of(match, today)
    if year is None:
        year = today.year + (month + months <= today.month or (match["which"] == "next" and month <= today.month))
    first = date(year, month, 1)
    if before.endswith("before ") and not (match["part"] or match["edge"]):
        return first - timedelta(days=1)
    return _in_months(first, months, match, today)


@_rule(
    rf"(?:with)?in (?:about |approx\.? |~|like |around |roughly |under |less than |another |just )?"
    rf"{SPAN}(?:(?:['’]s?)? time)?"
)
@_rule(rf"(?:(?:with)?in|over) the (?:next|coming) {SPAN}")
@_rule(rf"(?:(?:with)?in )?{SPAN} (?:from now|hence)")
@_rule(rf"eta(?::| is)? ~?{SPAN}")
def _from_now(match: Match, context: Context) -> date | None:
    # "Within 30 days of delivery" counts from something else, but "of this notice" from today.
    if re.match(
        r" (?:of(?! (?:the date of )?this )|after|before|prior|from(?! now)|or less of)\b", context.text[match.end() :]
    ):
        return None
    return shifted(context.written, match)


def shifted(start: date, span: Match, sign: int = 1) -> date:
    """`start` moved by a match of SPAN. Hours and minutes move only what has a time of day."""
    word, unit, day = span["upper"] or span["amount"], span["unit"], date.fromordinal(start.toordinal())
    vague = next((n for key, n in (("half", 0.5), ("couple", 2), ("few", 3)) if key in word), None)
    amount = sign * (vague or AMOUNTS.get(word) or float(word)) + sign * bool(span["and_half"]) / 2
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
    return day + timedelta(days=int(amount * {"d": 1, "day": 1, "fortnight": 14}.get(unit, 7)))


@_rule(r"(?:with)?in the (?:next )?hour")
def _within_the_hour(match: Match, context: Context) -> date:
    return _later(context.written, 60)


def _later(moment: datetime, minutes: float) -> datetime:
    # Adding in UTC accounts for a daylight saving change.
    return (moment.astimezone(UTC) + timedelta(minutes=minutes)).astimezone(moment.tzinfo)
