"""Parses the timestamp at the start of each message, whatever the phone's locale. `transcript` calls it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from subconscious.core.base.clock import DateOrder
from subconscious.core.base.errors import SourceError

# WhatsApp came out in 2009, which is 2552 in the Buddhist calendar and 1388 in the Persian one.
YEARS = range(2009, 2052)
BUDDHIST_OFFSET = 543
PERSIAN_YEARS = range(1388, 1430)
# Messages that were sent offline appear out of order, but not by more than this.
MAX_STEP_BACK = timedelta(days=2)

ORDERS = ("dmy", "mdy", "ymd")
FIX_DATE = "Correct it, or export the chat again."

_DATE = re.compile(r"(?<![\d:.])(\d{1,4})([-/.年년]) ?(\d\d?)[-/.月월] ?(\d{1,4})(?!\d)[日일]?")
_TIME = re.compile(r"(?<!\d)(\d\d?)(?:[:.]| h )(\d\d)(?:[:.](\d\d))?(?!\d)")
_PUNCTUATION = re.compile(r"[\s.,،'\u200c]")
# Words around a date or time that do not change it, such as "at" and the name of the era.
_FILLER = re.compile(r"(?<!\w)(?:at|às|à|um|klo?|uhr|h|hs|г|ч|р|be|ap|พ\.ศ|น|ه\u200d?\.ش)(?!\w)")
# Words for AM and PM, without dots and spaces.
_MORNING = frozenset(
    """am vorm dop de fm ap öö sa pg πμ дп
    ص صباحًا قبلازظهر पूर्वाह्न 上午 凌晨 清晨 早上 午前 오전 damanhã damadrugada""".split()  # noqa: SIM905
)
_AFTERNOON = frozenset(
    """pm nachm odp du em ip ös ch ptg μμ пп
    م مساءً بعدازظهر अपराह्न 下午 中午 傍晚 晚上 午後 오후 datarde danoite""".split()  # noqa: SIM905
)
_EAST_ASIAN = re.compile(r"[\u4e00-\u9fff\uac00-\ud7af]")


@dataclass(frozen=True, slots=True)
class Stamp:
    # The date as it is written, and its three numbers in that order.
    spelling: str
    numbers: tuple[int, int, int]
    year_first: bool
    time: time
    # The format, which is constant for one phone and so separates timestamps from dates inside a message.
    shape: tuple[str, bool, bool, bool, bool]

    def read(self, order: str) -> datetime | None:
        parts = dict(zip("ymd" if self.year_first else order, self.numbers, strict=True))
        day = _calendar_date(parts["y"], parts["m"], parts["d"])
        return datetime.combine(day, self.time) if day else None


def parse_stamp(text: str) -> Stamp | None:
    day = _DATE.search(text)
    if not day:
        return None
    rest = f"{text[: day.start()]} {text[day.end() :]}"
    clock = _TIME.search(rest)
    if not clock:
        return None
    words = _FILLER.sub("", _PUNCTUATION.sub("", rest[: clock.start()]).casefold())
    words += _PUNCTUATION.sub("", _FILLER.sub("", rest[clock.end() :].casefold()))
    hour, minute, second = (int(number or 0) for number in clock.groups())
    if words in _AFTERNOON and hour < 12:
        hour += 12
    elif words in _MORNING and hour == 12:
        hour = 0
    if (words and words not in _MORNING and words not in _AFTERNOON) or hour > 23 or max(minute, second) > 59:
        return None
    return Stamp(
        spelling=day[0],
        numbers=(int(day[1]), int(day[3]), int(day[4])),
        year_first=len(day[1]) == 4 or (len(day[4]) < 4 and day.start() == 0 and _is_east_asian(day[0], rest)),
        time=time(hour, minute, second),
        shape=(day[2], "," in text, bool(clock[3]), bool(words), len(day[4]) == 4),
    )


def _is_east_asian(day: str, rest: str) -> bool:
    """East Asian locales put even a two-digit year first: "26. 3. 9. 오후 4:05"."""
    return bool(_EAST_ASIAN.search(day) or (" " in day and _EAST_ASIAN.search(rest)))


def read_times(stamps: Sequence[tuple[int, Stamp]], spoken: Sequence[bool], given: DateOrder | None) -> list[datetime]:
    """The local time of each (line number, stamp). Only `spoken` lines are expected to be in order."""
    readings: dict[str, list[datetime]] = {}
    misfits: dict[str, tuple[int, Stamp]] = {}
    for order in ORDERS:
        times = []
        for number, stamp in stamps:
            if (moment := stamp.read(order)) is None:
                misfits[order] = number, stamp
                break
            times.append(moment)
        else:
            readings[order] = times
    ordered = [order for order, times in readings.items() if _in_order(times, spoken)]
    # A leading two-digit year is rare, so it is assumed only if no other order fits.
    fitting = [o for o in ordered if o != "ymd"] or ordered or [o for o in readings if o != "ymd"]
    if not fitting:
        (first, early), (last, late) = sorted((misfits["dmy"], misfits["mdy"]), key=lambda misfit: misfit[0])
        clash = f"does not go with {early.spelling} on line {first}"
        cause = "is no date of a known calendar" if first == last else clash
        raise SourceError(f"Line {last} has the date {late.spelling}, which {cause}.", FIX_DATE)
    if given and given not in fitting and fitting != ["ymd"]:
        cause = "Its messages would run backwards"
        if given in misfits:
            cause = f"Line {misfits[given][0]} has the date {misfits[given][1].spelling}, which is impossible"
        raise SourceError(f"{cause} with --date-order {given}.", f"Use --date-order {fitting[0]}, or leave it out.")
    if given in fitting:
        return readings[str(given)]
    for (number, stamp), one, other in zip(stamps, readings[fitting[0]], readings[fitting[-1]], strict=True):
        if one != other:
            raise SourceError(
                f"Its dates, such as {stamp.spelling} on line {number}, could be day first or month first.",
                "Say which with --date-order dmy or --date-order mdy.",
            )
    return readings[fitting[0]]


def _in_order(times: list[datetime], spoken: Sequence[bool]) -> bool:
    said = (moment for moment, counts in zip(times, spoken, strict=True) if counts)
    return all(earlier - later <= MAX_STEP_BACK for earlier, later in pairwise(said))


def _calendar_date(year: int, month: int, day: int) -> date | None:
    if year in PERSIAN_YEARS:
        return _from_persian(year, month, day)
    if year < 100:
        year += 2000 if 2000 + year < YEARS.stop else 2500
    if year - BUDDHIST_OFFSET in YEARS:
        year -= BUDDHIST_OFFSET
    try:
        return date(year, month, day) if year in YEARS else None
    except ValueError:
        return None


def _from_persian(year: int, month: int, day: int) -> date | None:
    """Six months of 31 days, then months of 30, with eight leap days in 33 years."""
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    leap_days = (8 * year + 21) // 33 - (8 * 1403 + 21) // 33
    into_year = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return date(2024, 3, 20) + timedelta(days=365 * (year - 1403) + leap_days + into_year)
