"""Finds the lines that look like messages but were pasted into one from another chat. `transcript` calls it.

An export doesn't mark them. The signs are their time, their format, their sender, and a colon that introduces them.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from subconscious.core.base.clock import DateOrder
from subconscious.core.sources.whatsapp.stamps import MAX_STEP_BACK, ORDERS, Stamp

# The only message of a group's member may be this late, and still be theirs.
MAX_DELAY = timedelta(hours=3)


class Line(NamedTuple):
    stamp: Stamp
    # It is empty for a notice.
    author: str
    text: str
    # Whether its stamp is written as this phone writes them.
    usual: bool

    @property
    def introduces(self) -> bool:
        return bool(self.author) and self.text.rstrip().endswith((":", "："))


def find_pasted(lines: Sequence[Line], title: str, given: DateOrder | None) -> set[int]:
    """Return their positions. `title` is the chat's name, or empty if it is known to be a group."""
    readings = []
    for order in [given] if given else ORDERS:
        readings.append(reading := _Reading(lines, title, order))
        if not reading.oddities:
            break
    return min(readings, key=lambda reading: reading.oddities).pasted


class _Reading:
    """The pasted lines if the dates are in this order, and how much that order leaves to be explained."""

    def __init__(self, lines: Sequence[Line], title: str, order: str) -> None:
        self._lines = lines
        self._times = [line.stamp.read(order) for line in lines]
        self._members = self._find_members(title)
        self._direct = title in self._members and len(self._members) == 2
        self._end = max(
            (time for time, line in zip(self._times, lines, strict=True) if time and line.usual), default=None
        )
        self._last_end = max((place for place, time in enumerate(self._times) if time == self._end), default=0)
        self.pasted: set[int] = set()
        self.oddities = 0
        self._walk()

    def _find_members(self, title: str) -> set[str]:
        """Those who wrote something later than all before it, which can't have been copied, and unannounced."""
        members = {title} & {line.author for line in self._lines if line.author}
        latest: datetime | None = None
        introduced = False
        for line, time in zip(self._lines, self._times, strict=True):
            if not (line.author and line.usual and time):
                continue
            if line.author in members or ((latest is None or time > latest) and not introduced):
                members.add(line.author)
                latest, introduced = max(latest or time, time), line.introduces
        return members

    def _walk(self) -> None:
        # The time of the last real message, and whether it announces a paste or already holds one.
        sent: datetime | None = None
        expected = False
        said: set[Line] = set()
        for place, (line, time) in enumerate(zip(self._lines, self._times, strict=True)):
            if sent and self._is_pasted(place, sent, expected or line in said):
                self.pasted.add(place)
                self.oddities += 1
                expected = True
            elif time is None:
                self.oddities += len(self._lines)
            elif line.author:
                self.oddities += 2 * bool(sent and sent - time > MAX_STEP_BACK)
                sent, expected = time, line.introduces
                said.add(line)

    def _is_pasted(self, place: int, sent: datetime, expected: bool) -> bool:
        line, time = self._lines[place], self._times[place]
        stranger = bool(line.author) and line.author not in self._members
        if stranger and (self._direct or not line.usual):
            return True
        if time is None:
            return stranger or expected or not line.usual
        if not line.usual and not timedelta() <= time - sent <= MAX_STEP_BACK:
            # Another phone may put the day and the month the other way round.
            return expected or any((line.stamp.read(order) or sent) < sent for order in ("dmy", "mdy"))
        # Seconds are ignored, since messages that cross are often out of order by a few.
        if time >= sent - timedelta(minutes=1):
            return expected and stranger and time < sent
        if expected or not line.author:
            return expected
        # A chat that never comes back to where it was has a wrong date, which `read_times` reports.
        return sent - time > MAX_DELAY if stranger else sent - time > MAX_STEP_BACK and place < self._last_end
