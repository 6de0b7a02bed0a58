"""Finds recurring figures that went to zero or jumped, with any change noted just before. `cycle.py` calls it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import median

from subconscious.core.domain.insight import Thread
from subconscious.core.domain.thread_lifecycle import FADE_AFTER
from subconscious.core.rumination import themes
from subconscious.core.rumination.candidate import FAIR, FIRM, Candidate, Grounds, because, cite
from subconscious.core.rumination.lines import Line, are_pitches, digest
from subconscious.core.rumination.nearby_lines import surroundings
from subconscious.core.rumination.patterns.figures import Figure, cells_of, figures_in
from subconscious.core.rumination.patterns.series import Series, Shape, gather
from subconscious.core.rumination.patterns.shifts import MAX_USUAL, MIN_USUAL, Shift, Usual, find_shift
from subconscious.core.rumination.recent import Recent
from subconscious.core.text.quoting import day_name, quoted
from subconscious.core.text.words import counted

QUOTED_READINGS = 2
# A reading of STARK times the usual level is not a blip, given at least WELL_KNOWN usual readings.
STARK, WELL_KNOWN = 4, 5
# If readings are this many days apart, one odd reading is reported without waiting for a second.
SELDOM_DAYS = 5
# Spending less than this on lunch or coffee doesn't matter.
PETTY_CASH = 100
# A remark needs this many extra words, since one may be just a rewording.
REMARK_WORDS = 2


@dataclass(frozen=True, slots=True)
class _Reading:
    line: Line
    figure: Figure


class Figures:
    def __init__(self, recent: Recent) -> None:
        self._recent = recent
        self._series = [each for channel in recent.repeating for each in gather(self._readings(channel), MIN_USUAL + 1)]

    def candidates(self) -> Iterator[Candidate]:
        for series in self._series:
            lines = [each.line for each in series.members]
            if self._recent.now - lines[-1].when > FADE_AFTER or are_pitches(lines):
                continue
            readings = [each for each in series.members if not self._recent.is_ours(each.line)]
            # Weekends often have a level of their own.
            for view in (readings, [each for each in readings if not _on_weekend(each)]):
                if shift := find_shift([each.figure.value for each in view], str(series.shape.sort or "")):
                    yield self._candidate(series, view, shift)
                    break

    def settled(self, thread: Thread) -> Line | None:
        """Return the latest reading if every figure that shifted in the thread's first sign is back to normal."""
        first = next(each for each in thread.evidence if each.role == "sign")
        back = []
        for series in self._series:
            readings = series.members
            places = [(each.line.message.id, each.line.text) for each in readings]
            if (first.message_id, first.quote) in places[1:]:
                onset = places.index((first.message_id, first.quote))
                values = [each.figure.value for each in readings]
                usual = Usual(values[max(onset - MAX_USUAL, 0) : onset], str(series.shape.sort or ""))
                if usual.departure(values[onset]):
                    back.append(None if usual.departure(values[-1]) else readings[-1].line)
        return back[0] if back and all(back) else None

    def _readings(self, channel: list[list[Line]]) -> Iterator[tuple[Shape, date, _Reading]]:
        """Yield a channel's readings, oldest first."""
        messages = [lines for lines in channel if self._recent.is_indexed(lines[0])]
        columns = self._columns(messages)
        for lines in messages:
            message = lines[0].message
            if message.metadata.get("checkbox") is False:
                continue
            heading = themes.shape_words(message.subject or message.metadata.get("heading", ""))
            seen: Counter[object] = Counter()
            for line in lines:
                for figure in figures_in(line.text, columns.get(line, ())):
                    words = themes.shape_words(figure.label) or heading
                    # "None" and a bare 0 may stand for any unit.
                    sort = figure.measure if figure.value or figure.measure else None
                    seen[words, figure.measure] += 1
                    setting = heading, seen[words, figure.measure]
                    yield Shape(words, sort, setting), line.day, _Reading(line, figure)

    def _columns(self, messages: list[list[Line]]) -> dict[Line, list[str]]:
        """Map each table row to its column headings, which were stored before it."""
        latest: dict[str, list[str]] = {}
        columns = {}
        for lines in sorted(messages, key=lambda lines: lines[0].message.id):
            message = lines[0].message
            for line in (line for line in lines if "|" in line.text):
                columns[line] = latest.get(message.conversation, [])
                if not figures_in(line.text) and line.when == self._recent.local(message.timestamp):
                    latest[message.conversation] = cells_of(line.text)
        return columns

    def _candidate(self, series: Series[_Reading], readings: Sequence[_Reading], shift: Shift) -> Candidate:
        before, run = readings[: shift.onset], readings[shift.onset :]
        first, last, message = run[0], run[-1], run[0].line.message
        typical = min(before[-MAX_USUAL:], key=lambda each: abs(each.figure.value - shift.usual.level))
        label = _name_in(typical.figure.label) or message.subject or message.metadata.get("heading", "")
        topic = themes.topic_words(label) & series.core or themes.topic_words(label)
        own = {each.line for each in series.members}
        around = surroundings(self._recent, topic, own, before[-1].line, first.line.when)
        name, since = quoted(label, 60), day_name(first.line.day)
        verb = {"zero": "has gone to zero", "up": "has jumped", "down": "has dropped"}[shift.direction]
        now = "has read zero" if shift.direction == "zero" else f"{verb} to {last.figure.spelling}"
        text = f"{name} {now} since {since}, where it used to be about {typical.figure.spelling}."
        about = f"{label} {message.subject}"
        money = series.shape.sort == "money"
        petty = themes.is_about(label, "everyday") and not (money and shift.usual.level >= PETTY_CASH)
        trivial = petty or (message.bulk and _is_advertising(first.line))
        matters = money or message.bulk or themes.is_about(about, "job", "money", "stakes") or themes.is_unwanted(label)
        return Candidate(
            signal="figure",
            anchors=frozenset({digest("figure", first.line.mark), digest("figure", message.remote_id)}),
            title=f"{name} {verb}",
            text=text + around.context_text,
            topic=topic,
            cited=[
                *cite("usual", [each.line for each in before[-QUOTED_READINGS:]]),
                *cite("change", [around.change]),
                *cite("sign", [first.line, *(each.line for each in run[-QUOTED_READINGS:])]),
                *cite("mention", [around.announced, around.remark]),
            ],
            grounds=Grounds(
                strength=_strength(before, run, shift, around.related),
                pattern=f"{counted(len(run), 'reading')} far from the {len(shift.usual.values)} before",
                stakes=because(matters and not trivial, "it measures money, a job or a risk"),
                urgency=because(len(run) > QUOTED_READINGS and not trivial, "it is lasting"),
                independent=because(around.related and not trivial, "a related change came just before"),
                known=because(around.announced, "it was announced")
                or because(around.remark or _remarked_in_passing(run, before), "you have remarked on it"),
                doubt=_doubt(label, before, run, shift),
            ),
        )


def _name_in(label: str) -> str:
    """Drop what trails after the last word that names something, as in "Card takings today came to"."""
    words = label.split()
    last = max((number for number, word in enumerate(words) if themes.topic_words(word)), default=len(words))
    return " ".join(words[: last + 1])


def _on_weekend(reading: _Reading) -> bool:
    return reading.line.day.weekday() >= 5


def _is_advertising(line: Line) -> bool:
    return themes.is_about(line.message.text, "news") and not themes.is_about(line.message.subject, "job")


def _strength(before: Sequence[_Reading], run: Sequence[_Reading], shift: Shift, after_change: bool) -> int:
    """One odd reading may be a blip, and a look-alike line may not be a reading at all."""
    if len(run) > 1:
        return FIRM
    known = themes.shape_words(run[0].figure.label) in {themes.shape_words(each.figure.label) for each in before}
    seldom = median((b.line.day - a.line.day).days for a, b in pairwise(before)) >= SELDOM_DAYS
    stark = len(before) >= WELL_KNOWN and run[0].figure.value >= STARK * shift.usual.level > 0
    return FIRM if known and (seldom or (stark and (after_change or run[0].figure.measure == "money"))) else FAIR


def _remarked_in_passing(run: Sequence[_Reading], before: Sequence[_Reading]) -> bool:
    """Whether the user's entry is longer than any earlier one, which suggests that it gives a reason."""

    def length(reading: _Reading) -> int:
        return len(themes.shape_words(reading.line.message.body))

    return run[0].line.message.from_me and max(map(length, run)) >= max(map(length, before)) + REMARK_WORDS


def _doubt(label: str, before: Sequence[_Reading], run: Sequence[_Reading], shift: Shift) -> str:
    if shift.direction != "up" and themes.is_unwanted(label):
        return "less of it is good news"
    # A shift on a weekend proves nothing unless an earlier weekend was at the usual level.
    weekends = [each for each in before if _on_weekend(each)]
    if all(map(_on_weekend, run)) and all(shift.usual.departure(each.figure.value) for each in weekends):
        return "it may only be the weekend"
    return ""
