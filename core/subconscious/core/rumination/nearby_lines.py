"""Finds what was said around the time that something stopped or shifted, for the `stopped` and `figure` signals."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from subconscious.core.domain.message import ME
from subconscious.core.rumination import themes
from subconscious.core.rumination.lines import Line
from subconscious.core.rumination.recent import Recent
from subconscious.core.text.quoting import day_name, plain_name, quoted

# How long before the last usual occurrence a change may have been noted, or a pause announced.
CHANGE_LEAD = timedelta(days=2)
NOTICE_LEAD = timedelta(days=7)


@dataclass(frozen=True)
class Surroundings:
    # A change noted just before, and whether its words relate it to the series.
    change: Line | None
    related: bool
    # A line saying that this would happen, or that its author would be away.
    announced: Line | None
    # The user's later remark about it.
    remark: Line | None
    # The latest failure notice that came instead of the usual line.
    failure: Line | None

    @property
    def context_text(self) -> str:
        """Sentences to append to the text of a finding."""
        instead = f" Since then it reads: {quoted(self.failure.text, 120)}" if self.failure else ""
        if self.change is None:
            return instead
        who = "You" if self.change.author == ME else plain_name(self.change.author)
        change = "a change" if self.related else "a change, perhaps unrelated,"
        return f"{instead} {who} noted {change} on {day_name(self.change.day)}: {quoted(self.change.text, 120)}"


def surroundings(recent: Recent, topic: frozenset[str], own: set[Line], last: Line, onset: datetime) -> Surroundings:
    """`own` are the lines of the series, `last` its last usual one, and `onset` when it first went wrong."""
    end_of_onset = onset.replace(hour=23, minute=59)

    def bearing(lines: Iterator[Line]) -> Iterator[Line]:
        return (line for line in lines if line not in own and (not line.message.bulk or line.topic & topic))

    money = themes.is_about(last.text, "money")
    # If a system went wrong, any system change may be the cause, even with no word in common.
    technical = money or last.message.bulk or themes.is_about(last.text, "job")
    changes = []
    for line in bearing(recent.changes(last.when - CHANGE_LEAD, end_of_onset)):
        related = bool(line.topic & topic or (money and themes.is_about(line.text, "money")))
        may_be_cause = related or (technical and themes.tells_of(line.text, "system"))
        if may_be_cause and not line.text.endswith("?") and not recent.is_ours(line):
            changes.append((related, line))
    related, change = max(changes, key=lambda pair: (pair[0], pair[1].when), default=(False, None))
    spoken = [line for line in recent.about(topic, last.when - NOTICE_LEAD, 1 + len(topic) // 3) if line not in own]
    announced = [line for line in spoken if themes.tells_of(line.text, "intended") and not line.says("trouble")]
    away = bearing(line for line in recent.absences if last.when - NOTICE_LEAD <= line.when <= end_of_onset)
    announced += [line for line in away if _explains_absence(line, last, topic) and not recent.is_ours(line)]
    since = [line for line in spoken if line.day >= onset.date()]
    failures = _failure_notices(since, last)
    remarks = [line for line in since if line.author == ME and line not in failures and is_remark(line)]
    return Surroundings(
        change, related, next(iter(announced), None), next(iter(remarks), None), next(reversed(failures), None)
    )


def _failure_notices(lines: list[Line], last: Line) -> list[Line]:
    """Find trouble lines that repeat on several days in the series' channel. They are log entries, not remarks."""
    alike: dict[frozenset[str], list[Line]] = defaultdict(list)
    for line in lines:
        if line.channel == last.channel and line.says("trouble"):
            alike[themes.shape_words(line.text)].append(line)
    return next((same for same in alike.values() if len({line.day for line in same}) > 1), [])


def _explains_absence(line: Line, last: Line, topic: frozenset[str]) -> bool:
    """Whether the line says that the series' author is away or the place is closed. Machines are never away."""
    if line.says("closed"):
        return bool(line.topic & topic or line.channel == last.channel or themes.is_about(last.text, "money"))
    if last.message.bulk or last.message.agent_written:
        return False
    named = last.author != ME and last.author.partition(" ")[0] in line.text
    own = line.says("away") and line.author == last.author
    return named or (own and not (last.author == ME and themes.is_about(last.text, "job")))


def is_remark(line: Line) -> bool:
    return line.says("trouble", "chase")
