"""The words that date patterns are built from, and the text they are matched against."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

Order = Literal["dmy", "mdy"]

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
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
AMOUNTS = {**NUMBERS, "twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90, "a": 1, "an": 1}
ORDINAL_WORDS = re.findall(
    r"\w+",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
)
ORDINAL_WORDS += [f"twenty {word}" for word in ORDINAL_WORDS[:9]] + ["thirtieth", "thirty first"]
HOLIDAYS = {"christmas": (12, 25), "xmas": (12, 25), "new year": (1, 1), "halloween": (10, 31)}

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|{'|'.join(ORDINAL_WORDS[::-1]).replace(' ', '[ -]')})"
DAY = rf"(?P<day>{ORDINAL}|\d\d?)"
YEAR = r"(?:(?:, ?| of |[ /-])(?P<year>(?:19|20)\d\d|['’]\d\d)\b|,? (?:of )?(?P<years>this|next) year)?"
ON = rf"(?:(?:(?:this coming|this|next) )?(?P<weekday>{WEEKDAY})\b\.?,? ?(?:- )?\(?)?"
NEXT = r"(?:this coming|this|(?:the )?(?:next|nxt|coming|upcoming|following|current))"
PART = (
    r"(?:(?:the )?(?:very )?(?P<part>end|close|start|beginning|middle|last day|first day|rest) (?:of )?"
    r"|(?P<edge>early|mid|late|later)[ -]?(?:in )?)"
)
_AMOUNT = rf"(?:\d{{1,3}}(?:\.5)?|half an?|(?:a )?couple(?: of)?|(?:a )?few|{'|'.join(AMOUNTS)})"
SPAN = (
    rf"(?:{_AMOUNT}(?: ?[-–] ?| to | or ))?(?P<amount>{_AMOUNT})(?: \(\d+\))? ?(?:more )?"
    r"(?P<working>business |working |work ?)?(?:calendar )?"
    r"(?P<unit>min(?:ute)?|hour|hr|(?<=\d)h|day|week|wk|fortnight|month|year)s?"
)
LEAD = re.compile(r"\b(?:by|on|before|until|till?|due|for|than|this|next|to|from|eod|cob|through|deadline(?: is)?):? $")
BY = re.compile(r"\b(?:by|before|until|till|due|than|deadline(?: is)?):? $")
LABEL = re.compile(
    r"(?:\b(?:version|ver|v|release|room|rm|suite|order|invoice|ticket|page|pages|section|chapter|step"
    r"|part|no|ext|item|score|scored|rated|ratio|size|split|about|python|build|flight|apt|unit)\.? |#)$"
)
COUNTED = re.compile(
    r" ?(?:%|(?:of|inch|inches|cups?|miles?|hours?|days?|weeks?|people|done|full|percent|split|majority"
    r"|tests?|times|stars?|support|items?|units?)\b)"
)
# What may follow "the 12th" when it is a day, and not "the 12th floor".
CLAUSE_GOES_ON = re.compile(
    r"$| ?[^\w ]| (?:at|by|or|and|so|if|to|for|please|pls|as|because|but|in|on|with|when|then|instead|is"
    r"|we|i|you|latest|around|though|thanks|unless|otherwise|before|after|from|eod"
    r"|cob|works?|would|will|\d+)\b"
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
