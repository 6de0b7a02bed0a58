"""Finds recurring lines and senders that have stopped arriving. `cycle.py` calls it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from subconscious.core.domain.insight import Thread
from subconscious.core.rumination import themes
from subconscious.core.rumination.candidate import FAIR, FIRM, WEAK, Candidate, Grounds, because, cite
from subconscious.core.rumination.lines import Line, are_pitches, digest
from subconscious.core.rumination.nearby_lines import surroundings
from subconscious.core.rumination.patterns.rhythm import MIN_KEPT, MIN_OCCURRENCES, Rhythm, rhythm_of
from subconscious.core.rumination.patterns.series import Shape, gather
from subconscious.core.rumination.recent import NEWS_WINDOW, Recent
from subconscious.core.text.quoting import day_name, plain_name, quoted
from subconscious.core.text.subjects import marks_reply
from subconscious.core.text.words import counted

QUOTED_OCCURRENCES = 3
# How much later than its usual time of day a line may arrive.
GRACE = timedelta(hours=4)
# Misses in a row that are more than chance: from a machine, and from a person.
MACHINE_MISSES, HUMAN_MISSES = 2, 3
# After HABIT regular occurrences, LONG_SILENCE misses matter whatever the subject is.
HABIT, LONG_SILENCE = 7, 4
# The share of words that two reports from one template have in common.
TEMPLATE_LIKENESS = 0.6
OPENING_CHARACTERS, OPENING_LINES = 400, 6
# Matches "Day 7 of 7", which marks a series that has reached its planned end.
_LAST_OF_COUNT = re.compile(r"\b(\d{1,4}) ?(?:of|/) ?\1\b(?!/)")


@dataclass(frozen=True)
class _Recurrence:
    # One a day, oldest first.
    lines: list[Line]
    topic: frozenset[str]
    # Whether the series is everything from one sender, whatever the wording.
    sender: bool = False


class Stopped:
    def __init__(self, recent: Recent) -> None:
        self._recent = recent
        self._latest_report = {
            (first.channel, themes.shape_words(first.message.subject)): first.day
            for first, *_ in recent.lines_by_message.values()
        }
        recurring = list(self._recurring_lines())
        # Skip a sender whose messages are nearly all one recurring line, since that line covers them.
        days = {each.lines[-1]: len(each.lines) for each in recurring}
        senders = [each for each in self._senders() if days.get(each.lines[-1], 0) < MIN_KEPT * len(each.lines)]
        # If several stop together, the first names the finding, so subjects are sorted before body rows.
        self._recurrences = sorted([*recurring, *senders], key=lambda each: _is_row(each.lines[-1]))

    def candidates(self) -> Iterator[Candidate]:
        for recurrence in self._recurrences:
            last = recurrence.lines[-1]
            # A row that stops along with its whole report is not a separate finding.
            if last.day >= self._recent.now.date() or (
                _is_row(last) and not (recurrence.sender or self._report_continues(last))
            ):
                continue
            if rhythm_of([line.day for line in recurrence.lines]) and not are_pitches(recurrence.lines):
                lines = [line for line in recurrence.lines if not self._recent.is_ours(line)]
                rhythm = rhythm_of([line.day for line in lines])
                if rhythm and (found := self._candidate(replace(recurrence, lines=lines), rhythm)):
                    yield found

    def settled(self, thread: Thread) -> Line | None:
        """Return the line that resumed the series.

        It must be indexed, since an unread one could be a failure notice.
        """
        last = [each for each in thread.evidence if each.role == "sign"][-1]
        following = [
            later
            for recurrence in self._recurrences
            for line, later in pairwise(recurrence.lines)
            if (line.message.id, line.text) == (last.message_id, last.quote) and self._recent.is_indexed(later)
        ]
        return max(following, key=lambda line: line.when, default=None)

    def _recurring_lines(self) -> Iterator[_Recurrence]:
        # A similarly worded failure notice doesn't count as an occurrence of the success.
        for channel in self._recent.repeating:
            entries = (
                (Shape(themes.shape_words(line.text), line.says("trouble")), line.day, line)
                for lines in channel
                for line in lines
                if _may_recur(line)
            )
            for series in gather(entries, MIN_OCCURRENCES):
                yield _Recurrence(series.members, _usual_topic(series.members))

    def _senders(self) -> Iterator[_Recurrence]:
        days: dict[str, dict[date, Line]] = defaultdict(dict)
        for first, *_ in self._recent.lines_by_message.values():
            message = first.message
            if not message.from_me and not message.traits.document:
                days[message.sender.label if not message.bulk else first.channel][first.day] = first
        for lines in days.values():
            if len(lines) >= MIN_OCCURRENCES:
                members = list(lines.values())
                topic = themes.topic_words(members[-1].message.sender.name) | _usual_topic(members)
                yield _Recurrence(members, topic, sender=True)

    def _candidate(self, recurrence: _Recurrence, rhythm: Rhythm) -> Candidate | None:
        recent, lines, last = self._recent, recurrence.lines, recurrence.lines[-1]
        missed = rhythm.missed(self._last_full_day(lines))
        if not missed or recent.now.date() - missed[0] > NEWS_WINDOW or len(missed) < _min_misses_to_log(rhythm):
            return None
        onset = datetime.combine(missed[0], last.when.timetz())
        around = surroundings(recent, recurrence.topic, set(lines), last, onset)
        subject = f"Word from {plain_name(last.author)}" if recurrence.sender else quoted(last.text, 70)
        origin = "" if recurrence.sender or last.message.from_me else f" from {plain_name(last.author)}"
        text = (
            f"{subject}{origin} came {rhythm.name} until {day_name(last.day)}, "
            f"and has been missed {counted(len(missed), 'time')} since."
        )
        source = recent.sources[last.message.source_id]
        ended = self._says_last(last) and not _mostly(self._says_last, lines)
        matters = self._matters(recurrence)
        return Candidate(
            signal="stopped",
            anchors=frozenset({digest("stopped", last.channel, last.day)}),
            title=f"{subject} has stopped",
            text=text + around.context_text,
            topic=recurrence.topic,
            cited=[
                *cite("sign", lines[-QUOTED_OCCURRENCES:]),
                *cite("change", [around.change]),
                *cite("mention", [around.announced, around.remark, around.failure]),
            ],
            grounds=Grounds(
                strength=_strength(last, rhythm, len(missed)),
                pattern=f"came {rhythm.count} times, {rhythm.name}, then missed {len(missed)}",
                stakes=because(matters, "it looks like a job or report that is relied on"),
                urgency=because(_is_broken_habit(recurrence, rhythm, len(missed)), "it never lapsed like this before"),
                independent=because(around.related and matters, "a related change came just before")
                or because(around.failure, "failures are reported in its place"),
                known=because(around.announced or ended, "the stop was announced")
                or because(around.remark, "you have remarked on it"),
                doubt=self._doubt(recurrence, missed),
            ),
            missed=len(missed),
            missed_live=source.live and onset >= source.added,
        )

    def _says_last(self, line: Line) -> bool:
        said = self._recent.lines_by_message[line.message.id][:OPENING_LINES] if line.message.traits.mail else [line]
        return any(_LAST_OF_COUNT.search(each.text) or themes.tells_of(each.text, "intended") for each in said)

    def _last_full_day(self, lines: list[Line]) -> date:
        """Return the last day whose line would have arrived by now. A log may be written until midnight."""
        last = lines[-1]
        heard = self._recent.collected_until(last.message)
        usual = time.max if last.message.traits.notebook else max(line.when.time() for line in lines[-HABIT:])
        late = datetime.combine(heard.date(), usual, heard.tzinfo) + GRACE
        return heard.date() if heard >= late else heard.date() - timedelta(days=1)

    def _matters(self, recurrence: _Recurrence) -> bool:
        lines, message = recurrence.lines, recurrence.lines[-1].message
        if recurrence.sender:
            return message.bulk and _are_about(lines, "job")
        if _are_about(lines, "everyday") and not message.bulk:
            return False
        if message.bulk and _is_templated(lines):
            # A row that is missing from a continuing report matters only if the row itself is about a job.
            return not _is_row(lines[-1]) or _is_job(lines)
        return _is_job(lines)

    def _report_continues(self, row: Line) -> bool:
        """Whether the row's report has arrived since then, without the row."""
        subject = themes.shape_words(row.message.subject)
        return self._latest_report[row.channel, subject] > row.day

    def _doubt(self, recurrence: _Recurrence, missed: list[date]) -> str:
        lines, message = recurrence.lines, recurrence.lines[-1].message
        if all(line.says("trouble") for line in lines):
            return "an end to failures is good news"
        if message.bulk:
            templated, job = _is_templated(lines), _are_about(lines, "job")
            reads_as_news = _are_about(lines, "news") or not (templated or job)
            return because(reads_as_news and not (templated and job), "it reads like a newsletter")
        if message.traits.mail and 2 * len({line.message.conversation for line in lines}) <= len(lines):
            return because(not _is_templated(lines), "it was one conversation, which may simply be over")
        if not message.traits.notebook or message.agent_written:
            return ""
        own = {line.message.id for line in lines}
        written = {
            line.day
            for line in self._recent.between(lines[0].when, self._recent.now)
            if line.channel == lines[0].channel
            and line.message.id not in own
            and not line.message.metadata.get("long_term")
            and (line.day <= lines[-1].day or not self._recent.is_ours(line))
        }
        # A file with nothing else in it is the job's own log, so it stops when the job does.
        alone = 2 * sum(line.day in written for line in lines) < len(lines) and _are_about(lines, "job")
        return because(not alone and not any(day >= missed[0] for day in written), "no notes were written at all")


def _may_recur(line: Line) -> bool:
    """Whether a line can be in a series. To-dos can't, nor a personal mail's body, whose greetings always recur."""
    message = line.message
    if message.metadata.get("checkbox") is False:
        return False
    if message.traits.mail and not message.bulk:
        return not _is_row(line) and not marks_reply(line.text)
    return True


def _is_row(line: Line) -> bool:
    return line.message.traits.mail and line.text != line.message.subject.strip()


def _usual_topic(lines: list[Line]) -> frozenset[str]:
    counts = Counter(word for line in lines for word in line.topic)
    return frozenset(word for word, count in counts.items() if 2 * count > len(lines))


def _min_misses_to_log(rhythm: Rhythm) -> int:
    return MACHINE_MISSES if len(rhythm.weekdays) > 3 else 1


def _strength(last: Line, rhythm: Rhythm, missed: int) -> int:
    machine = last.message.bulk or last.message.agent_written
    daily_misses = MACHINE_MISSES if machine else HUMAN_MISSES
    needed = daily_misses if len(rhythm.weekdays) > 3 else 1 if rhythm.period >= 7 else 2
    if missed <= rhythm.longest_lapse:
        return WEAK
    return FIRM if missed >= needed + rhythm.longest_lapse else FAIR


def _is_broken_habit(recurrence: _Recurrence, rhythm: Rhythm, missed: int) -> bool:
    message = recurrence.lines[-1].message
    # People in a group come and go, and so do notes of meals and walks.
    if message.group if recurrence.sender else _are_about(recurrence.lines, "everyday"):
        return False
    return rhythm.count >= HABIT and rhythm.kept >= 0.9 and missed >= LONG_SILENCE + rhythm.longest_lapse


def _opening(line: Line) -> str:
    message = line.message
    if not message.traits.mail:
        return line.text
    return f"{message.text[:OPENING_CHARACTERS]} {message.text[OPENING_CHARACTERS:][-OPENING_CHARACTERS:]}"


def _mostly(holds: Callable[[Line], bool], lines: list[Line]) -> bool:
    """The latest lines stand for their series."""
    return 2 * sum(map(holds, lines[-HABIT:])) > len(lines[-HABIT:])


def _are_about(lines: list[Line], *matters: themes.Matter) -> bool:
    return _mostly(lambda line: themes.is_about(_opening(line), *matters), lines)


def _is_job(lines: list[Line]) -> bool:
    return _mostly(
        lambda line: themes.is_about(line.text if line.message.bulk else _opening(line), "job", "money", "stakes"),
        lines,
    )


def _is_templated(lines: list[Line]) -> bool:
    bodies = [themes.shape_words(line.message.body[:OPENING_CHARACTERS]) for line in lines[-HABIT:]]
    alike = [len(one & other) >= TEMPLATE_LIKENESS * len(one | other) for one, other in pairwise(bodies)]
    return 2 * sum(alike) > len(alike)
