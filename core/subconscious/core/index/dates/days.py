"""The ways to name a day, each a pattern and the function that resolves it.

Patterns read lower-case text with single spaces.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from subconscious.core.index.dates import arithmetic as cal

Order = Literal["dmy", "mdy"]
# One reading of 3/4 wins if it is at most SOON_DAYS ahead and the other is past or CLEAR_DAYS later.
SOON_DAYS = 60
CLEAR_DAYS = 50

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
NUMBERS = dict(
    zip(
        re.findall(
            r"\w+",
            "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen",
        ),
        range(1, 16),
        strict=True,
    )
)
_AMOUNTS = {**NUMBERS, "twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90, "a": 1, "an": 1}
_ORDINAL_WORDS = re.findall(
    r"\w+",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
)
_ORDINAL_WORDS += [f"twenty {word}" for word in _ORDINAL_WORDS[:9]] + ["thirtieth", "thirty first"]
_HOLIDAYS = {"christmas": (12, 25), "xmas": (12, 25), "new year": (1, 1), "halloween": (10, 31)}

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
_ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|{'|'.join(_ORDINAL_WORDS[::-1]).replace(' ', '[ -]')})"
_DAY = rf"(?P<day>{_ORDINAL}|\d\d?)"
_YEAR = r"(?:(?:, ?| of |[ /-])(?P<year>(?:19|20)\d\d|['’]\d\d)\b|,? (?:of )?(?P<years>this|next) year)?"
_ON = rf"(?:(?:(?:this coming|this|next) )?(?P<weekday>{WEEKDAY})\b\.?,? ?(?:- )?\(?)?"
_NEXT = r"(?:this coming|this|(?:the )?(?:next|nxt|coming|upcoming|following|current))"
_PART = (
    r"(?:(?:the )?(?:very )?(?P<part>end|close|start|beginning|middle|last day|first day|rest) (?:of )?"
    r"|(?P<edge>early|mid|late|later)[ -]?(?:in )?)"
)
_AMOUNT = rf"(?:\d{{1,3}}(?:\.5)?|half an?|(?:a )?couple(?: of)?|(?:a )?few|{'|'.join(_AMOUNTS)})"
_SPAN = (
    rf"(?:{_AMOUNT}(?: ?[-–] ?| to | or ))?(?P<amount>{_AMOUNT})(?: \(\d+\))? ?(?:more )?"
    r"(?P<working>business |working |work ?)?(?:calendar )?"
    r"(?P<unit>min(?:ute)?|hour|hr|(?<=\d)h|day|week|wk|fortnight|month|year)s?"
)
_LEAD = re.compile(
    r"\b(?:by|on|before|until|till?|due|for|than|this|next|to|from|eod|cob|through|deadline(?: is)?):? $"
)
_BY = re.compile(r"\b(?:by|before|until|till|due|than|deadline(?: is)?):? $")
_LABEL = re.compile(
    r"(?:\b(?:version|ver|v|release|room|rm|suite|order|invoice|ticket|page|pages|section|chapter|step"
    r"|part|no|ext|item|score|scored|rated|ratio|size|split|about|python|build|flight|apt|unit)\.? |#)$"
)
_COUNTED = re.compile(
    r" ?(?:%|(?:of|inch|inches|cups?|miles?|hours?|days?|weeks?|people|done|full|percent|split|majority"
    r"|tests?|times|stars?|support|items?|units?)\b)"
)
# What may follow "the 12th" when it is a day, and not "the 12th floor".
_CLAUSE_GOES_ON = re.compile(
    r"$| ?[^\w ]| (?:at|by|or|and|so|if|to|for|please|pls|as|because|but|in|on|with|when|then|instead|is"
    r"|we|i|you|latest|though|thanks|unless|otherwise|before|after|from|eod|cob|works?|would|will|\d+)\b"
)


@dataclass(frozen=True)
class Context:
    """A sentence in lower case and as typed (at the same offsets), and when it was written."""

    text: str
    typed: str
    written: datetime
    order: Order | None

    @property
    def today(self) -> date:
        return self.written.date()

    def before(self, position: int) -> str:
        return self.text[max(0, position - 80) : position]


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


def _weekday(word: str) -> int:
    return _WEEKDAYS.index(word[:3])


def _month(word: str) -> int:
    return _MONTHS.index(word[:3]) + 1


def _day(word: str) -> int:
    if word[0].isdigit():
        return int(word.rstrip("stndrh"))
    return _ORDINAL_WORDS.index(word.replace("-", " ")) + 1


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
    rf"(?:(?P<lead>this|next) week,? (?:on |by )?|(?P<which>{_NEXT}) )?(?P<weekday>{WEEKDAY})"
    r"(?:,? (?:of )?(?P<week>this|next) week| (?P<extra>week(?=\W*$)|after next))?"
)
def _named_weekday(match: Match, context: Context) -> date | None:
    word, today = match["weekday"], context.today
    weekday, week = _weekday(word), match["lead"] or match["week"]
    if word in ("sat", "sun", "wed", "weds", "mon") and not week:
        typed = context.typed[match.start("weekday") : match.end("weekday")]
        led = match["which"] or _LEAD.search(context.before(match.start()))
        timed = re.match(
            r" (?:at |@ ?)?\d\d?(?::\d\d| ?[ap]m)| (?:morning|am|pm|eod)\b", context.text[match.end() :]
        )
        named = re.match(r" [A-Z][a-z]", context.typed[match.end() :])
        ends = _CLAUSE_GOES_ON.match(context.text, match.end())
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


@_rule(rf"{_ON}(?P<month>{MONTH})(?:\.? ?|-)(?:the )?(?:\d\d? ?[-–] ?)?{_DAY}{_YEAR}")
@_rule(rf"{_ON}(?:the )?(?:\d\d? ?[-–] ?)?{_DAY}(?: day)?(?: of |[ /-])?(?P<month>{MONTH}){_YEAR}")
def _month_and_day(match: Match, context: Context) -> date | None:
    before, after = context.before(match.start()), context.text[match.end() :]
    if not (match["weekday"] or match["year"] or " of " in match[0]):
        verb = match["month"] in ("may", "march") and context.typed[match.start("month")] == "m"
        if verb and not _LEAD.search(before) and re.match(r" (?!at\b)[a-z]", after):
            return None
        if _LABEL.search(before) and match.start("day") == match.start() and match["day"].isdigit():
            return None
        if match.end("day") == match.end() and match["day"].isdigit() and _COUNTED.match(after):
            return None
    return cal.nearest(context.today, _month(match["month"]), _day(match["day"]), _year(match, context.today))


@_rule(
    rf"{_ON}(?P<year>(?:19|20)\d\d)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:t(?=\d)|\b)(?!-\d)"
)
def _year_first(match: Match, context: Context) -> date | None:
    if _LABEL.search(context.before(match.start())):
        return None
    return cal.nearest(context.today, int(match["month"]), int(match["day"]), int(match["year"]))


@_rule(rf"{_ON}(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?:(?P=mark)(?P<year>(?:19|20)?\d\d))?(?!-\d)")
def _numeric(match: Match, context: Context) -> date | None:
    a, b, today = int(match["a"]), int(match["b"]), context.today
    if not _looks_like_a_date(match, context):
        return None
    year = _year(match, today)
    readings = {"mdy": cal.nearest(today, a, b, year), "dmy": cal.nearest(today, b, a, year)}
    days = sorted({day for day in readings.values() if day})
    if match["weekday"]:
        days = [day for day in days if day.weekday() == _weekday(match["weekday"])] or days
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
    if _LABEL.search(before):
        return False
    if year:
        return len(year) == 4 or match["mark"] == "/" or bool(match["weekday"] or _BY.search(before))
    if _COUNTED.match(after) or re.match(r" ?[ap]\.?m\b", after):
        return False
    if match["mark"] != "/":
        # "by 14.03." is a date; "by 3.11" and "Friday 2-4" are not.
        padded = len(match["a"]) == len(match["b"]) == 2 and a > 12 >= b
        return match["mark"] == "." and padded and after.startswith(".") and bool(_BY.search(before))
    if match["weekday"]:
        return True
    if match[0] == "24/7":
        return bool(_BY.search(before))
    if match[0] in ("1/2", "1/3", "2/3", "1/4", "3/4", "1/8", "1/1"):
        scaled = re.search(r"\b(?:cut|reduce|increase|shrink|grow|raise|lower|drop|down|up)\b.* by $", before)
        return not scaled and bool(_BY.search(before) or before.endswith(" on "))
    return bool(_LEAD.search(before) or (max(a, b) > 12 and _CLAUSE_GOES_ON.match(after)))


@_rule(
    rf"{_ON}(?P<the>the )?(?P<day>{_ORDINAL})"
    r"(?: (?:of )?(?P<month>the|this|next) month)?(?! of\b)"
)
def _day_of_month(match: Match, context: Context) -> date | None:
    today = context.today
    if not match["month"]:
        before = context.before(match.start())
        if not _CLAUSE_GOES_ON.match(context.text, match.end()) or context.text[match.end() :][:1] == "-":
            return None
        if not match["day"][0].isdigit():
            if not (match["the"] and (match["weekday"] or _BY.search(before))):
                return None
        elif not (match["weekday"] or match["the"] or _LEAD.search(before)):
            return None
    steps = {"this": [0], "next": [1]}.get(match["month"], [0, 1, 2])
    months = [cal.add_months(today, step) for step in steps]
    days = cal.real_dates((month.year, month.month, _day(match["day"])) for month in months)
    if match["weekday"]:
        days = [day for day in days if day.weekday() == _weekday(match["weekday"])] or days
    return next((day for day in days if day >= today), days[0] if days else None)


@_rule(
    rf"(?:the )?(?P<nth>first|second|third|fourth|last|1st|2nd|3rd|4th) (?:(?P<weekday>{WEEKDAY})|week) "
    rf"(?:of|in) (?:(?P<month>{MONTH}){_YEAR}|(?P<which>the|this|next) month)"
)
def _weekday_of_month(match: Match, context: Context) -> date | None:
    today = context.today
    weekday = _weekday(match["weekday"]) if match["weekday"] else cal.FRIDAY
    month: date | None = cal.add_months(today, _steps(match["which"]))
    if match["month"]:
        month = cal.nearest(today, _month(match["month"]), 28, _year(match, today))
    if month is None:
        return None
    if match["nth"] == "last":
        return cal.coming(cal.month_end(month) - timedelta(days=6), weekday)
    return cal.coming(month.replace(day=1), weekday) + timedelta(weeks=_day(match["nth"]) - 1)


@_rule(
    rf"{_PART}?(?:(?P<which>{_NEXT}) |the )?(?P<unit>week-?end|week|wk|month|quarter|year)"
    r"(?P<tail> after next|(?:['’]s)?[ -]end)?"
)
def _period(match: Match, context: Context) -> date | None:
    unit, today, before = match["unit"], context.today, context.before(match.start())
    weekend = unit.endswith("end")
    if not (match["which"] or match["part"] or match["edge"] or match["tail"]):
        led = re.search(r"\b(?:over|by|at|on|during|before|after|for|until) $", before)
        if not (led if weekend else before.endswith("within ")):
            return None
    if (
        match["tail"]
        and match["tail"].endswith("end")
        and not re.search(r"\b(?:by|before|at|until) $", before)
    ):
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
    rf"{_PART}?(?:(?P<which>this|next) )?(?:(?P<month>{MONTH})|q(?P<quarter>[1-4])"
    rf"|(?:the )?(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th) quarter){_YEAR}(?!\.? ?\d)"
)
def _named_period(match: Match, context: Context) -> date | None:
    today, before = context.today, context.before(match.start())
    led = re.search(r"\b(?:by|in|before|until|till|due|during|for|to|than|through) $", before)
    if not (match["part"] or match["edge"] or match["which"] or led):
        return None
    if not _CLAUSE_GOES_ON.match(context.text, match.end()):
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
    month = _month(match["month"]) if match["month"] else 3 * _day(match["quarter"] or match["nth"]) - 2
    year = _year(match, today)
    if year is None:
        year = today.year + (
            month + months <= today.month or (match["which"] == "next" and month <= today.month)
        )
    first = date(year, month, 1)
    if before.endswith("before ") and not (match["part"] or match["edge"]):
        return first - timedelta(days=1)
    return _in_months(first, months, match, today)


@_rule(rf"(?:with)?in (?:about |around |roughly |under |less than |another |just )?{_SPAN}(?:['’]? time)?")
@_rule(rf"(?:(?:with)?in|over) the (?:next|coming) {_SPAN}")
@_rule(rf"(?:(?:with)?in )?{_SPAN} (?:from (?:now|(?P<base>today|tomorrow|{WEEKDAY})))")
@_rule(rf"(?=a week){_SPAN} (?:on )?(?P<base>today|tomorrow|{WEEKDAY})")
def _from_now(match: Match, context: Context) -> date | None:
    # "Within 30 days of delivery" counts from something else.
    if re.match(r" (?:of|after|before|prior|from(?! now)|or less of)\b", context.text[match.end() :]):
        return None
    word, unit, day = match["amount"], match["unit"], context.today
    vague = next((n for key, n in (("half", 0.5), ("couple", 2), ("few", 3)) if key in word), None)
    amount = vague or _AMOUNTS.get(word) or float(word)
    if unit[0] == "h" or unit.startswith("min"):
        minutes = amount * (60 if unit[0] == "h" else 1)
        return datetime.fromtimestamp(context.written.timestamp() + minutes * 60, context.written.tzinfo)
    if (base := match.groupdict().get("base")) and base != "today":
        day += timedelta(days=1)
        day = day if base == "tomorrow" else cal.coming(day, _weekday(base))
    if unit in ("month", "year"):
        months, rest = divmod(amount * (12 if unit == "year" else 1), 1)
        return cal.add_months(day, int(months)) + timedelta(days=int(rest * 30))
    if match["working"] and unit == "day":
        return cal.add_working_days(day, int(amount))
    return day + timedelta(days=int(amount * {"day": 1, "fortnight": 14}.get(unit, 7)))


@_rule(r"(?:with)?in the (?:next )?hour")
def _within_the_hour(match: Match, context: Context) -> date:
    return datetime.fromtimestamp(context.written.timestamp() + 3600, context.written.tzinfo)


@_rule(rf"(?P<name>{'|'.join(_HOLIDAYS)})(?:['’]?s)?(?: day| (?P<eve>eve))?")
def _holiday(match: Match, context: Context) -> date | None:
    if not (_LEAD.search(context.before(match.start())) and _CLAUSE_GOES_ON.match(context.text, match.end())):
        return None
    day = cal.nearest(context.today, *_HOLIDAYS[match["name"]])
    return day and day - timedelta(days=bool(match["eve"]))
