"""Works out when a task runs next, for the task service. Times of day are local, across daylight saving changes."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo

from cronsim import CronSim

# Ticks drift by a few seconds, which must not delay an interval task by a whole tick.
SLACK = timedelta(minutes=1)
# How many minutes before a meeting the user is told, unless a task says otherwise.
USUAL_LEAD = 10
HALF_DAY = timedelta(hours=12)


@dataclass(frozen=True)
class Schedule:
    """A schedule with no cron, interval, one-off time or meeting runs at every tick."""

    words: str = "every tick"
    crons: tuple[str, ...] = ()
    # The least time from one run to the next.
    minutes: int = 0
    # The ISO time of a task that runs once.
    once: str = ""
    # No time or day was named, so the first run doesn't wait.
    starts_at_once: bool = False
    # It runs this many minutes before each meeting that has any of `guests`, and the words of `titled` in its title.
    before: int = 0
    guests: tuple[str, ...] = ()
    titled: str = ""
    # Events that name nobody else count as meetings too.
    alone: bool = False
    # The ISO time from which a task waits for an answer. It looks at every tick, and `once` is when it stops waiting.
    waits_from: str = ""

    @property
    def timed(self) -> bool:
        return bool(self.crons or self.minutes or self.once or self.before)

    def next_run(self, counted_from: datetime, rounds: int, zone: tzinfo) -> datetime | None:
        """`counted_from` is the last run or, before the first, when the task was added. Meetings aren't known here."""
        if self.once:
            return None if rounds else datetime.fromisoformat(self.once).astimezone(zone)
        if self.before or not self.timed:
            return None
        if self.starts_at_once and not rounds:
            return counted_from.astimezone(zone)
        after = counted_from.astimezone(UTC) + timedelta(minutes=self.minutes if rounds else 0)
        if not self.crons:
            return (after - SLACK).astimezone(zone)
        if self.starts_at_once:
            # A first run before the usual hour was that day's run.
            after = datetime.combine(after.astimezone(zone).date(), time(23, 59), zone)
        elif rounds and (local := counted_from.replace(tzinfo=zone)) > after and self.period(after, zone) > HALF_DAY:
            # The user has travelled west, so the hour of today's run would occur a second time.
            after = local
        return self._after(after, zone)

    def is_due(self, counted_from: datetime, rounds: int, now: datetime, zone: tzinfo) -> bool:
        """A task is due only once, however many runs were missed."""
        if self.waits_from:
            return not rounds
        moment = self.next_run(counted_from, rounds, zone)
        return not self.timed or (moment is not None and moment.timestamp() <= now.timestamp())

    def period(self, now: datetime, zone: tzinfo) -> timedelta:
        """About how long it is from one run to the next."""
        first = self._after(now, zone)
        second = first and self._after(first, zone)
        return timedelta(minutes=self.minutes) + (second - first if first and second else timedelta())

    def _after(self, moment: datetime, zone: tzinfo) -> datetime | None:
        # Compare timestamps, because the two passes of the hour that repeats in autumn are equal as datetimes.
        runs = (CronSim(cron, moment.astimezone(zone)) for cron in self.crons)
        coming = (next((each for each in times if each.timestamp() > moment.timestamp()), None) for times in runs)
        return min(filter(None, coming), key=datetime.timestamp, default=None)
