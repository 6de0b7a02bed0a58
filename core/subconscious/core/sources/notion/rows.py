"""Reads a database row's properties, whose names and types the user chose. `items` and `listing` call it."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from subconscious.core.sources.notes.kanban import names_finished_lane
from subconscious.core.sources.notion.people import People
from subconscious.core.sources.web_api import Json
from subconscious.core.text.words import storable

_DONE_BOX = re.compile(r"\W*(done|completed?|finished|closed|resolved|cancell?ed|archived|won.t do)\W*", re.I)
_STATUS = re.compile(r"\b(status|state)\b", re.I)
_ASSIGNEE = re.compile(r"\b(assign\w*|owners?|responsible|who|lead|person|dri)\b", re.I)
_NOT_ASSIGNEE = re.compile(r"\b(review\w*|report\w*|request\w*|creat\w*|watch\w*|attend\w*|cc)\b", re.I)
_DUE = re.compile(r"\b(due|deadline|target)\b", re.I)
_NOT_DUE = re.compile(r"\b(start\w*|creat\w*|added|updated|last|completed|opened)\b", re.I)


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
    return _pick(_of_type(row, "people"), _ASSIGNEE, _NOT_ASSIGNEE).get("people") or []


def task_metadata(row: Json, database: Json, people: People) -> Json:
    """`checkbox`, `assignee` and `due`, or nothing for a row that is not a task."""
    dates = _of_type(row, "date")
    assigned = assignees(row)
    finished = _finished(row, database)
    if finished is None and not (assigned and any(map(_DUE.search, dates))):
        return {}
    metadata: Json = {"checkbox": bool(finished)}
    if assigned:
        metadata["assignee"] = "me" if any(map(people.is_me, assigned)) else people.party(assigned[0]).label
    if date := _pick(dates, _DUE, _NOT_DUE).get("date"):
        metadata["due"] = _normalise_date(date.get("end") or date["start"], date.get("time_zone"))
    return metadata


def _finished(row: Json, database: Json) -> bool | None:
    """Whether the row is done, or None if it has no status or done checkbox."""
    signs = [value["checkbox"] for name, value in _of_type(row, "checkbox").items() if _DONE_BOX.fullmatch(name)]
    for name, value in row["properties"].items():
        kind = value.get("type")
        if kind == "status" or (kind == "select" and _STATUS.search(name)):
            option = value[kind] or {}
            schema = database.get("properties", {}).get(name, {})
            # Whatever its language, a status has three fixed groups, and the last is Complete.
            groups = (schema.get("status") or {}).get("groups") or []
            held = [option.get("id") in group.get("option_ids", ()) for group in groups]
            signs.append(held[-1] if any(held) else names_finished_lane(option.get("name", "")))
    return any(signs) if signs else None


def _of_type(row: Json, kind: str) -> dict[str, Json]:
    return {name: value for name, value in row["properties"].items() if value.get("type") == kind}


def _pick(properties: dict[str, Json], likely: re.Pattern[str], unlikely: re.Pattern[str]) -> Json:
    """The property with a likely name or, failing that, the only one that is not ruled out."""
    named = [value for name, value in properties.items() if likely.search(name)]
    others = [value for name, value in properties.items() if not unlikely.search(name)]
    return named[0] if named else others[0] if len(others) == 1 else {}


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
