"""Reads a database row's properties, whose names and types the user chose. `items` and `listing` call it.

`training.sources.train` teaches the models that tell from a name what its property holds.
"""

import re
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

from subconscious.core.sources.notes.kanban import lane_features, names_finished_lane
from subconscious.core.sources.notion.people import People
from subconscious.core.sources.web_api import Json
from subconscious.core.text.words import storable
from subconscious.models.linear import WEIGHTS, LinearModel

# A name is taken to say what its property holds from this chance on.
LIKELY = 0.75

# A model took names such as "Outline finished" for the whole task's, which would hide an open one.
_DONE_BOX = re.compile(r"\W*(done|completed?|finished|closed|resolved|cancell?ed|archived|won.t do)\W*", re.I)

_load = cache(LinearModel.load)


def plain(rich_text: list[Json]) -> str:
    return storable("".join(part["plain_text"] for part in rich_text).strip())


def title(page: Json) -> str:
    titles = [plain(value["title"]) for value in _of_type(page, "title").values()]
    return "".join(titles) or "Untitled"


def describe(row: Json, people: People) -> str:
    """The title, then a line for each property that someone filled in."""
    values = ((name, _format_property(value, people)) for name, value in row["properties"].items())
    return "\n".join([title(row), *(f"{name}: {text}" for name, text in values if text)])


def assignees(row: Json) -> list[Json]:
    return _pick(row, "people", "assignee", "bystander").get("people") or []


def task_metadata(row: Json, database: Json, people: People) -> Json:
    """`checkbox`, `assignee` and `due`, or nothing for a row that is not a task."""
    assigned = assignees(row)
    finished = _finished(row, database)
    if finished is None and not (assigned and any(_meaning("date", name) == "due" for name in _of_type(row, "date"))):
        return {}
    metadata: Json = {"checkbox": bool(finished)}
    if assigned:
        metadata["assignee"] = "me" if any(map(people.is_me, assigned)) else people.party(assigned[0]).label
    if date := _pick(row, "date", "due", "history").get("date"):
        metadata["due"] = _normalise_date(date.get("end") or date["start"], date.get("time_zone"))
    return metadata


def _finished(row: Json, database: Json) -> bool | None:
    """Whether the row is done, or None if it has no status or done checkbox."""
    signs = [value["checkbox"] for name, value in _of_type(row, "checkbox").items() if _DONE_BOX.fullmatch(name)]
    for name, value in row["properties"].items():
        kind = value.get("type")
        if kind == "status" or (kind == "select" and _meaning(kind, name) == "status"):
            option = value[kind] or {}
            schema = database.get("properties", {}).get(name, {})
            # Whatever its language, a status has three fixed groups, and the last is Complete.
            groups = (schema.get("status") or {}).get("groups") or []
            held = [option.get("id") in group.get("option_ids", ()) for group in groups]
            signs.append(held[-1] if any(held) else names_finished_lane(option.get("name", "")))
    return any(signs) if signs else None


def _of_type(row: Json, kind: str) -> dict[str, Json]:
    return {name: value for name, value in row["properties"].items() if value.get("type") == kind}


def _pick(row: Json, kind: str, wanted: str, ruled_out: str) -> Json:
    """The property whose name says that it holds what is wanted or, failing that, the only one not ruled out."""
    meanings = [(_meaning(kind, name), value) for name, value in _of_type(row, kind).items()]
    named = [value for meaning, value in meanings if meaning == wanted]
    others = [value for meaning, value in meanings if meaning != ruled_out]
    return named[0] if named else others[0] if len(others) == 1 else {}


@lru_cache(maxsize=1024)
def _meaning(kind: str, name: str) -> str:
    chances = _load(weights_of(kind)).probabilities(lane_features(name))
    return next((meaning for meaning, chance in chances.items() if chance >= LIKELY), "other")


def weights_of(kind: str) -> Path:
    return WEIGHTS / f"notion_{kind}.linear"


def _normalise_date(iso: str, zone: str | None) -> str:
    moment = datetime.fromisoformat(iso)
    if "T" not in iso:
        return moment.date().isoformat()
    return (moment.replace(tzinfo=ZoneInfo(zone)) if zone and not moment.tzinfo else moment).isoformat()


def _format_property(value: Json, people: People) -> str:
    kind = value.get("type", "")
    content = value.get(kind)
    if content is None:
        return ""
    match kind:
        case "rich_text":
            return plain(content)
        case "status" | "select":
            return str(content["name"])
        case "multi_select":
            return ", ".join(option["name"] for option in content)
        case "people":
            return ", ".join(people.party(user).label for user in content)
        case "date":
            return " to ".join(filter(None, (content["start"], content.get("end"))))
        case "checkbox":
            return "yes" if content else "no"
        case "number" | "url" | "email" | "phone_number":
            return str(content)
    # Computed properties change without anyone having said anything.
    return ""
