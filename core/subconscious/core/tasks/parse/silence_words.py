"""Parses a task that waits for someone's silence: who, about what and until when. `plan` and `proposal` call it."""

import re
from datetime import datetime, time, tzinfo
from typing import NamedTuple

from subconscious.core.base.clock import in_zone
from subconscious.core.base.errors import UserError
from subconscious.core.domain.schedule import Schedule
from subconscious.core.tasks.parse.phrases import Phrases
from subconscious.core.tasks.parse.schedule_words import PART, usual_time
from subconscious.core.tasks.parse.timing import SPAN
from subconscious.core.tasks.parse.wording import asks_for, roles_in
from subconscious.core.text.calendar_words import day_words
from subconscious.core.text.dates import find_due

# When "by Friday" runs out. At midnight, it would be too late to chase anyone.
CLOSE_OF_DAY, MIDNIGHT = time(17), time(23, 59)
# How long a task waits if it doesn't say.
USUAL_WAIT = "within 3 days"
_HINT = 'Write it as in "Tell me if Dana hasn\'t replied by Friday", or "within 3 days".'

DETERMINER = re.compile(r"(?i)^(?:my|the|our|an?) ")
# "The dentist's office" writes as the dentist.
_AROUND_NAME = re.compile(rf"{DETERMINER.pattern}|'s\b.*")


class Awaited(NamedTuple):
    people: tuple[str, ...]
    # One answer is not enough: the names were joined by "and".
    from_each: bool
    about: str
    until: str


def take_silence(phrases: Phrases) -> Awaited | None:
    """Take the words that say who, about what and until when."""
    roles = roles_in(phrases.rest) if asks_for("silence", phrases.rest) else []
    said = {role.name: phrases.as_typed(phrases.rest[role.start : role.end]).strip(".,") for role in reversed(roles)}
    if "who" not in said:
        return None
    for role in reversed(roles):
        # No gap is left, since "Dana replies" without its name would read as an order to reply.
        phrases.rest = f"{phrases.rest[: role.start]}it{phrases.rest[role.end :]}"
    people = tuple(_AROUND_NAME.sub("", name) for name in re.split(r"(?i),? (?:or|and) |, ", said["who"]))
    return Awaited(people, " and " in said["who"], DETERMINER.sub("", said.get("about", "")), said.get("when", ""))


def wait_until(words: str, now: datetime, zone: tzinfo) -> Schedule:
    # "For 3 days" and "after 3 days" end when "within 3 days" does.
    span = re.fullmatch(rf"(?i)(?:for|after|within|in) (.*{SPAN})", words)
    due = find_due(f"Please do it {f'within {span[1]}' if span else words}.", now)
    if due is None:
        raise UserError(f"{words!r} is not a time in the future.", _HINT)
    if isinstance(due.value, datetime):
        moments = [due.value]
    else:
        hour = now.time() if span else usual_time(words) if re.search(PART, words.lower()) else CLOSE_OF_DAY
        moments = [datetime.combine(due.value, each) for each in (hour, MIDNIGHT)]
    until = next((moment for each in moments if (moment := in_zone(each, zone)) > now), None)
    if until is None:
        raise UserError(f"{words!r} is not a time in the future.", _HINT)
    return Schedule(f"once, on {day_words(until, zone)}", once=until.isoformat(), waits_from=now.isoformat())
