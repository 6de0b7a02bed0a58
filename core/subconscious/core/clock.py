"""The time, real or frozen, and times as users type them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from subconscious.core.errors import UserError


class Clock:
    """A frozen clock replays history: jobs leave items dated after it for a later run.

    A frozen time without an offset is read in the user's time zone.
    """

    def __init__(self, frozen: datetime | None = None) -> None:
        self.frozen = frozen

    def now(self, zone: tzinfo = UTC) -> datetime:
        return datetime.now(zone) if self.frozen is None else in_zone(self.frozen, zone)


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def parse_past(text: str, now: datetime) -> datetime:
    """An ISO date or time, or a number of days back such as `30d`."""
    try:
        if days := re.fullmatch(r"(\d{1,5}) ?d(?:ays?)?", text.strip(), re.IGNORECASE):
            return now - timedelta(days=int(days[1]))
        return in_zone(datetime.fromisoformat(text.strip()), now.tzinfo or UTC)
    except (ValueError, OverflowError):
        raise UserError(f"{text!r} is not a date.", "Write it like 2026-03-14, or 30d.") from None
