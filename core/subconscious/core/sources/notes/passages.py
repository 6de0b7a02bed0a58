"""Splits text into passages for the note and Notion readers, so that editing one line changes only one passage."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

# A line of this length may have been cut by a hard wrap. Others were ended on purpose.
WRAP_WIDTHS = range(40, 121)
# A longer run of such lines is a list without bullets, and each line stands alone.
MAX_WRAPPED_LINES = 12

_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}(?!.*~)")
_HEADING = re.compile(r"(#{1,6})(?:\s+|$)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_BULLET = re.compile(r"(?:[-*+•◦–]|\d{1,3}[.)])(?:\s+|$)|-(?=\[)")
_CHECKBOX = re.compile(r"\[([ xX✓✔/>!?-]?)\](?![(\[:])\s*|([☐☑☒])\ufe0f?\s*")
_CLOSED_MARKS = frozenset("xX✓✔-☑☒")
# Obsidian's Tasks plugin appends this on ticking or cancelling.
_CLOSED_ON = re.compile(r" ?[✅❌] ?\d{4}-\d\d-\d\d")
_YAML_KEY = re.compile(r"[\w -]{1,60}:(?:\s|$)")
_PLUGIN_KEY = re.compile(r"[a-z][\w-]{0,60}:(?:\s|$)")
_YAML_LINE = re.compile(rf"{_YAML_KEY.pattern}|\s|- ")
_DANGLING_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "that", "the", "to", "with"]
)


@dataclass(frozen=True)
class Passage:
    """A list item, checkbox, table row or paragraph."""

    # Depends only on the text, and on how many equal passages come before it.
    key: str
    text: str
    # The nearest heading above.
    heading: str
    # None where there is no checkbox, else whether it is ticked.
    checkbox: bool | None
    # All the headings above the passage, outermost first.
    outline: tuple[str, ...] = ()


@dataclass
class _Block:
    lines: list[str]
    checkbox: bool | None
    outline: tuple[str, ...]
    listed: bool


def split_passages(markdown: str) -> list[Passage]:
    """Return the passages in order, without front matter, code, comments and markers."""
    passages = []
    seen: Counter[str] = Counter()
    for block in _blocks(_prose_lines(markdown)):
        whole = block.listed or len(block.lines) <= MAX_WRAPPED_LINES
        for text in [" ".join(block.lines)] if whole else block.lines:
            text = " ".join(text.split())
            if block.checkbox is not None:
                text = _CLOSED_ON.sub("", text).replace("~~", "").strip()
            if not any(character.isalnum() for character in text):
                continue
            digest = text_key(text)
            seen[digest] += 1
            key = digest if seen[digest] == 1 else f"{digest}-{seen[digest]}"
            heading = block.outline[-1] if block.outline else ""
            passages.append(Passage(key, text, heading, block.checkbox, block.outline))
    return passages


def text_key(*parts: str) -> str:
    """Return a short, stable hash of the text."""
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


def _prose_lines(markdown: str) -> list[str]:
    """Blank out code blocks and comments. An unclosed one is left as text."""
    lines = _without_front_matter(markdown.removeprefix("\ufeff").splitlines())
    start, closer = 0, ""
    for number, line in enumerate(lines):
        bare = line.lstrip("> \t").rstrip()
        if not closer:
            if fence := _FENCE.match(bare[:200]):
                start, closer = number, fence[0]
                continue
            if not bare.startswith(("<!--", "%%")):
                continue
            start, closer = number, "%%" if bare.startswith("%%") else "-->"
            bare = bare[2:]
        if closer in ("%%", "-->") and closer in bare:
            lines[start : number + 1] = [""] * (number - start) + [bare.partition(closer)[2]]
            closer = ""
        elif bare.startswith(closer) and not bare.strip(closer[0]):
            lines[start : number + 1] = [""] * (number + 1 - start)
            closer = ""
    return lines


def _without_front_matter(lines: list[str]) -> list[str]:
    start = next((number for number, line in enumerate(lines) if line.strip()), len(lines))
    if start == len(lines) or lines[start].strip() != "---":
        return lines
    end = next((number for number in range(start + 1, len(lines)) if lines[number].rstrip() in ("---", "...")), start)
    inside = lines[start + 1 : end]
    # Text between two rules may open with a blank line too, so then every line must look like YAML.
    written = [line for line in inside if line.strip()]
    spaced = written and _PLUGIN_KEY.match(written[0]) and all(map(_YAML_LINE.match, written))
    return lines[end + 1 :] if spaced or (inside and _YAML_KEY.match(inside[0])) else lines


def _blocks(lines: list[str]) -> Iterator[_Block]:
    headings: dict[int, str] = {}
    block: _Block | None = None
    previous = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        text = line.lstrip("> \t\xa0").rstrip()
        bullet = _BULLET.match(text)
        content = text[bullet.end() :] if bullet else text
        box = _CHECKBOX.match(content)
        listed = bool(bullet or box)
        level, title = (0, "") if listed else _heading(text, following.strip(), opens=block is None)
        plain = text and not (listed or level or text.startswith("|") or _UNDERLINE.fullmatch(text))
        if block and plain and ((block.listed and line[0].isspace()) or _wraps(previous, text)):
            block.lines.append(text)
        else:
            if block:
                yield block
            block = None
            if level:
                headings = {depth: name for depth, name in headings.items() if depth < level}
                headings[level] = title
            elif text:
                ticked = (box[1] or box[2]) in _CLOSED_MARKS if box else None
                content = content[box.end() :] if box else content.strip("|")
                block = _Block([content], ticked, tuple(headings.values()), listed)
        previous = text
    if block:
        yield block


def _heading(text: str, following: str, *, opens: bool) -> tuple[int, str]:
    """The level and title of a heading, or level 0."""
    if marks := _HEADING.match(text):
        title = text[marks.end() :]
        bare = title.rstrip("#")
        return len(marks[1]), bare.strip() if bare.endswith(" ") else title
    # People also type a rule straight under a sentence, which Markdown would make a heading.
    if opens and text and _UNDERLINE.fullmatch(following) and abs(len(following) - len(text)) <= 3:
        return 1 if following[0] == "=" else 2, text
    return 0, ""


def _wraps(line: str, following: str) -> bool:
    """Whether a sentence runs on from `line` into `following`."""
    if len(line) not in WRAP_WIDTHS or line.endswith((".", "!", "?", ":", "|")):
        return False
    return following[0].islower() or line.endswith(",") or line.split()[-1] in _DANGLING_WORDS
