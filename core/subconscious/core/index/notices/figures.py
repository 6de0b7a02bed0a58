"""Finds a notice's due date and amount, which often stand apart from the sentence that asks. `items` calls it."""

import calendar
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property

from subconscious.core.base.clock import DateOrder
from subconscious.core.domain.message import Message
from subconscious.core.index.reader_input import MAX_CHARACTERS
from subconscious.core.text.amounts import Amount, amounts_in, find_amounts
from subconscious.core.text.dates import DateFigure, Due, dates_in, find_due
from subconscious.core.text.dates.due import LIMITS, claim_of, is_ahead
from subconscious.core.text.sentences import sentence_spans
from subconscious.models.reader.figure_roles import roles_of
from subconscious.models.reader.language_id import ENGLISH, language_of

MAX_ROWS = 80
# A table's label, or its row of headings, has at most this many words.
LABEL_WORDS = 10
# The role of a date has to be this likely before it makes an item that the reader did not find.
SURE_ROLE = 0.75
# A sentence that asks for something is likely to name the sum, so a doubtful one counts there.
ASKED_SUM = 0.25

# As in "13/Mar/26" or "13-Mar-2026".
_SLASHED = re.compile(r"\b(\d\d?)[/-]([A-Za-z]{3})[/-](?:20)?(\d\d)\b")
# "04/27" is a day, or a card's month and year.
_MONTH_AND_YEAR = re.compile(r"(?<![\d/])(0[1-9]|1[0-2]) ?/ ?(?:20)?(\d\d)\b(?!/)")


class Figures:
    def __init__(self, message: Message, order: DateOrder | None) -> None:
        self._message = message
        self._order = order
        self.language = language_of(message.body)
        body = message.body[:MAX_CHARACTERS]
        self.rows = [body[start:end] for start, end in sentence_spans(body, self.language == ENGLISH)[:MAX_ROWS]]
        self._claims: Sequence[Mapping[str, str]] = message.metadata.get("schema", ())

    def date_in(self, text: str) -> Due | None:
        written = self._message.timestamp
        if card := self._card_expiry(text):
            return card if is_ahead(card.value, written) else None
        if (slashed := _SLASHED.search(text)) and (
            due := find_due(slashed.expand(r"\1 \2 20\3"), written, self._order)
        ):
            return Due(due.value, slashed[0])
        return find_due(text, written, self._order, self.language)

    def _card_expiry(self, text: str) -> Due | None:
        found = _MONTH_AND_YEAR.search(text)
        if not found or not 0 <= (year := 2000 + int(found[2])) - self._message.timestamp.year <= 1:
            return None
        [roles] = roles_of("slash", text, [found.span()], subject=self._message.subject)
        last = date(year, int(found[1]), calendar.monthrange(year, int(found[1]))[1])
        return Due(last, found[0]) if roles.among("month") else None

    def dates_of(self, text: str, label: str = "") -> list[DateFigure]:
        message = self._message
        return dates_in(text, message.timestamp, self._order, self.language, label, message.subject)

    @cached_property
    def dates(self) -> list[list[DateFigure]]:
        """Each row's dates that are still ahead, read with the row's label."""
        found = (self.dates_of(row, self._label(number)) for number, row in enumerate(self.rows))
        return [[each for each in row if is_ahead(each.value, self._message.timestamp)] for row in found]

    def _label(self, number: int) -> str:
        """A row that has only figures takes its meaning from the words above it."""
        above, row = self.rows[number - 1] if number else "", self.rows[number]
        has_own = re.match(r"\D{2,}:|[^\W\d]+ [^\W\d]+ [^\W\d]+", row)
        return above if is_table_row(above) and not re.search(r"\d", above) and not has_own else ""

    def due(self, asking: Sequence[str]) -> Due | None:
        """`asking` has the sentences that the reader labelled, the item's quote first."""
        return next(filter(None, self._dates(asking)), None)

    def _dates(self, asking: Sequence[str]) -> Iterator[Due | None]:
        yield from (found[1] for claim in self._claims if (found := self.claimed_date(claim.get("due", ""))))
        # "Your bill for 1 to 31 March" has a date too, so one that is a limit comes first.
        yield from map(self._limit_in, asking)
        yield self.tabled_date
        yield from (due for text in asking if (due := self.date_in(text)) and not self._is_stamp(due))
        yield from map(self._limit_in, (self._message.subject, *self.rows))
        below = (self.dates[n] for n in range(1, len(self.rows)) if self.rows[n - 1] in asking and self._label(n))
        yield from (each for row in below for each in row if claim_of(each.roles) and not self._is_stamp(each))

    def _limit_in(self, text: str) -> Due | None:
        limits = [each for each in self.dates_of(text) if each.roles.among(*LIMITS)]
        ahead = (each for each in limits if is_ahead(each.value, self._message.timestamp))
        return self.date_in(text) or next(ahead, None) if limits or self._card_expiry(text) else None

    @cached_property
    def tabled_date(self) -> Due | None:
        """The date that a table gives as a limit. Under a row of headings, it is the latest."""
        for row, dates in zip(self.rows, self.dates, strict=True):
            if is_table_row(row) and (limits := [each for each in dates if each.roles.among(*LIMITS)]):
                return self._card_expiry(row) or max(limits, key=lambda each: each.value.toordinal())
        return None

    def sure_limits(self) -> Iterator[tuple[str, str]]:
        """Yield each table row that surely sets a limit and each row that surely dates a charge, with that role."""
        for row, dates in zip(self.rows, self.dates, strict=True):
            for role in LIMITS if is_table_row(row) else ("charge",):
                if any(each.roles.chance(role) >= SURE_ROLE and not self._is_stamp(each) for each in dates):
                    yield row, role

    def binds_nobody(self, text: str) -> bool:
        """Whether it has dates, and each is surely an offer's or one that no longer holds."""
        dates = self.dates_of(text)
        return bool(dates) and all(each.roles.chance("optional", "former") >= SURE_ROLE for each in dates)

    def _is_stamp(self, due: Due) -> bool:
        """The day of writing, in figures, says when the notice was issued."""
        return due.value.toordinal() == self._message.timestamp.toordinal() and bool(re.search(r"\d", due.phrase))

    def claimed_date(self, stated: str) -> tuple[str, Due] | None:
        """Return the row that shows a date that the JSON-LD states. What the user can't see counts for nothing."""
        for row in (*self.rows, self._message.subject) if stated else ():
            for order in (self._order, "dmy", "mdy"):
                due = find_due(row, self._message.timestamp, order, self.language)
                if due and due.value.isoformat()[:10] == stated[:10]:
                    return row, due
        return None

    def claimed_amount(self, stated: str) -> tuple[str, Amount] | None:
        values = [each.value for each in find_amounts(stated) or find_amounts(f"${stated}")]
        rows = (*self.rows, self._message.subject)
        return next(((row, each) for row in rows for each in find_amounts(row) if each.value in values), None)

    def amount(self, asking: Sequence[str]) -> Amount | None:
        return next((each for each in self._amounts(asking) if each and each.value), None)

    def _amounts(self, asking: Sequence[str]) -> Iterator[Amount | None]:
        subject = self._message.subject
        yield from (found[1] for claim in self._claims if (found := self.claimed_amount(claim.get("amount", ""))))
        yield from (sum_to_pay(text, ASKED_SUM) for text in asking)
        rows = [(row, amounts_in(row, self._label(number), subject)) for number, row in enumerate(self.rows)]
        # Under a row of headings, the total is the last sum.
        tabled = [each for row, found in rows if is_table_row(row) for each in found[::-1]]
        prose = [each for row, found in rows if not is_table_row(row) for each in found]
        for sums, role in ((tabled, "pay"), (amounts_in(subject) + prose, "pay"), (tabled + prose, "total")):
            likely = [each for each in sums if each[1].among("pay", "total") and each[1].best == role]
            yield from (amount for amount, _ in sorted(likely, key=lambda each: -round(each[1].chance(role), 1)))


def is_table_row(text: str) -> bool:
    return 0 < len(text.split()) <= LABEL_WORDS and not text.endswith((".", "!", "?"))


def sum_to_pay(sentence: str, least: float = 0.5) -> Amount | None:
    likely = [(roles.chance("pay"), amount) for amount, roles in amounts_in(sentence) if roles.chance("pay") > least]
    return max(likely)[1] if likely else None
