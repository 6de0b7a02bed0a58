"""Rewrites the outlines of Logseq and Org as plain Markdown, with tasks as checkboxes. `notes.parse` calls it."""

import re
from collections.abc import Iterator
from pathlib import Path

_OPEN = "TODO|DOING|NOW|LATER|WAIT|WAITING|STARTED|IN-PROGRESS"
_CLOSED = "DONE|CANCELED|CANCELLED"
_TASK = re.compile(rf"(?P<bullet>\s*[-*+] +)(?:#{{1,6}} )?(?:{_OPEN}|(?P<closed>{_CLOSED})) +(?P<text>\S.*)")
_BULLET = re.compile(r"\s*[-*+](?: |$)")
_PRIORITY = re.compile(r"\[#[A-C]\] ?")
_PLANNING = re.compile(r"\s*(?:SCHEDULED|DEADLINE|CLOSED): [<\[]")
_PROPERTY = re.compile(r"\s*(?:- )?(?P<key>[\w./-]{1,60})::(?: |$)")
# Logseq writes these itself. Outside a graph, any other is a Dataview field, and the user's own text.
_OWN_PROPERTY = re.compile(r"id|collapsed|heading|background-color|logseq\..*")
_DATE_PROPERTIES = ("due", "deadline", "scheduled")
_DRAWER = re.compile(r"\s*(?:- )?(?::(?:LOGBOOK|PROPERTIES):|#\+BEGIN_(?:SRC|QUERY|COMMENT|EXPORT)\b.*)\s*", re.I)
_DRAWER_END = re.compile(r"\s*(?::END:|#\+END_\w+)\s*", re.I)
_DIRECTIVE = re.compile(r"\s*(?:- )?#\+\w")
_FENCE_BULLET = re.compile(r"^(\s*)- (?=```)")
# References to blocks, and macros such as queries and embeds.
_REFERENCE = re.compile(r"\(\([0-9a-f-]{36}\)\)|\{\{[^{}]{1,300}\}\}")
_ORG_HEADLINE = re.compile(r"(\*{1,30}) +(.*)")
_ORG_TAGS = re.compile(r" :[\w@:]{1,200}:$")
_ORG_LINK = re.compile(r"\[\[[^\[\]]{1,300}\]\[([^\[\]]{1,300})\]\]")


def outline_as_markdown(text: str, path: Path) -> str:
    """Task markers count in any note, since a page may be imported without its graph."""
    in_graph = any((folder / "logseq" / "config.edn").is_file() for folder in path.parents)
    lines = list(_without_drawers(text.splitlines()))
    if path.suffix.lower() == ".org":
        lines = list(map(_org_as_bullet, lines))
    if in_graph:
        lines = [_REFERENCE.sub("", line) for line in _without_templates(lines)]
    return "\n".join(_with_checkboxes(lines, in_graph=in_graph))


def _with_checkboxes(lines: list[str], *, in_graph: bool) -> Iterator[str]:
    in_task = False
    for line in lines:
        if task := _TASK.fullmatch(line):
            in_task = True
            yield f"{task['bullet']}[{'x' if task['closed'] else ' '}] {_PRIORITY.sub('', task['text'])}"
            continue
        in_task = in_task and not _BULLET.match(line)
        field = _PROPERTY.match(line)
        if _PLANNING.match(line) or (field and field["key"] in _DATE_PROPERTIES):
            # Indented, it is a part of the task above it.
            yield f"  {line}" if in_task else line
        elif not (_DIRECTIVE.match(line) or (field and (in_graph or in_task or _OWN_PROPERTY.fullmatch(field["key"])))):
            yield _FENCE_BULLET.sub(r"\1", line)


def _without_drawers(lines: list[str]) -> Iterator[str]:
    """Leave out logbooks, Org's properties and code. An unclosed drawer is left as text."""
    held: list[str] = []
    for line in lines:
        if held and _DRAWER_END.fullmatch(line):
            held = []
        elif _DRAWER.fullmatch(line):
            yield from held
            held = [line]
        elif held:
            held.append(line)
        else:
            yield line
    yield from held


def _without_templates(lines: list[str]) -> list[str]:
    """A block with the property "template" is a form, and so are the blocks within it."""
    kept: list[str] = []
    start = depth = 0
    template: int | None = None
    for line in lines:
        if _BULLET.match(line):
            start, depth = len(kept), len(line) - len(line.lstrip())
            template = template if template is not None and depth > template else None
        if template is None and kept and line.lstrip().startswith("template:: "):
            template = depth
            del kept[start:]
        if template is None:
            kept.append(line)
    return kept


def _org_as_bullet(line: str) -> str:
    line = _ORG_LINK.sub(r"\1", line)
    headline = _ORG_HEADLINE.fullmatch(line.rstrip())
    return "\t" * (len(headline[1]) - 1) + f"- {_ORG_TAGS.sub('', headline[2])}" if headline else line
