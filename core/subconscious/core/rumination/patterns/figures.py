"""Parses the figures in a line, each with its unit and label, for the `figure` signal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from subconscious.core.text.calendar_words import MONTH

MAX_FIGURES = 12

_MONTH = rf"{MONTH}\b"
# Digits that aren't measurements: links, dates, times, versions and identifiers.
_NOT_A_FIGURE = re.compile(
    rf"""https?://\S+ | \b\d{{4}}-\d\d-\d\d(?:T[\d:.+Z-]+)?
    | \b(?!\d{{1,3}}(?:\.\d{{3}}){{2}})(?<![\d.])\d{{1,4}}([/.-])\d{{1,3}}\1\d{{1,4}}(?:\.\d+)?\b
    | \b\d\d?:\d\d(?::\d\d)?(?:\ ?[ap]m\b)? | \b\d\d?(?:\.\d\d)?\ ?[ap]m\b | \b\d+(?:st|nd|rd|th)\b
    | (?<![\d.,$€£])\b\d\d?\ {_MONTH}(?:,?\s{{1,3}}20\d\d\b)?
    | \b{_MONTH}\.?\ \d\d?(?:st|nd|rd|th)?\b(?![.,]\d)(?:,?\s{{1,3}}20\d\d\b)?
    | \#\ ?\d+ | \b\d{{8,}}[a-z]\b | \bv\d[\d.]* | (?<![\w-])(?!usd|eur|gbp)[a-z]{{1,12}}[-_]?\d[\w-]*
    | \b(?:no\.|nr\.?|number|id|ref|version|build|issue|invoice|ticket|order|room|sprint|week|day|episode)
      \ \d+\b(?![.,]\d)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CURRENCY = r"[$€£¥₹]|\b(?:usd|eur|gbp|chf|cad|aud|nzd|sek|nok|dkk|pln|inr|jpy|kr)(?![a-z])"
# Maps a unit's spelling to what it measures and its size in the base unit.
_UNITS = {
    spelling: (measure, scale)
    for spellings, measure, scale in (
        ("% percent", "percent", 1.0),
        ("dollars euros pounds", "money", 1),
        ("bytes", "size", 1),
        ("kb kib", "size", 1e3),
        ("mb mib", "size", 1e6),
        ("gb gib", "size", 1e9),
        ("tb tib", "size", 1e12),
        ("ms", "time", 0.001),
        ("s sec secs second seconds", "time", 1),
        ("min mins minute minutes", "time", 60),
        ("h hr hrs hour hours", "time", 3600),
        ("wh", "energy", 1),
        ("kwh", "energy", 1e3),
        ("mwh", "energy", 1e6),
        ("°c °f °", "degrees", 1),
    )
    for spelling in spellings.split()
}
_FIGURE = re.compile(
    rf"""(?<![\w.])(?P<minus>[-−](?=\S))?(?:(?P<before>{_CURRENCY})\ ?)?
    (?P<digits>\d{{1,3}}(?:[\ \u00a0\u202f'’]\d{{3}}(?!\d)){{1,4}}(?:[.,]\d{{1,2}})?
      | \d{{1,12}}(?:[.,]\d{{1,6}}){{0,4}})(?!\d)
    (?P<scale>(?:k|m|bn)\b)?
    (?:\ ?(?:(?P<after>{_CURRENCY})(?!\d) | (?P<unit>{"|".join(sorted(_UNITS, key=len, reverse=True))})(?![a-z])))?
    | \b(?P<nothing>zero|nil|none|nothing|no(?=\ [a-z]))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_HOLD_FIGURE = re.compile(r"\d|\b(?:zero|nil|none|nothing|no)\b", re.IGNORECASE)
_SCALES = {"k": 1e3, "m": 1e6, "bn": 1e9}
_CLAUSE_END = re.compile(r"[,;] |[|·•()\t]| [-–—/] | (?:and|but|with|vs\.?|versus|against|from) ", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_NAME = re.compile(r"[a-zA-Z]+[-_]?\d\d?")
_WORD = re.compile(r"[^\W\d_]{2}")


@dataclass(frozen=True, slots=True)
class Figure:
    value: float
    # "money", "percent", "size", "time", "energy", "degrees", or empty for a count.
    measure: str
    # As it was written.
    spelling: str
    # The words of its clause or, in a table, of its row and column.
    label: str


def figures_in(text: str, columns: Sequence[str] = ()) -> list[Figure]:
    """`columns` are the headings of the table that the line may be a row of."""
    if not _MAY_HOLD_FIGURE.search(text):
        return []
    masked = _NOT_A_FIGURE.sub(lambda found: "\0" * len(found[0]), text)
    cells = cells_of(text)
    figures = []
    lead = ""
    for start, end in _clauses(masked):
        found = list(_FIGURE.finditer(masked, start, end))
        # "No errors in 40 files" measures the files.
        found = [each for each in found if not each["nothing"]] or found[:1]
        if not found:
            lead = lead or _label(text, start, end, found)
            continue
        label = _label(text, start, end, found)
        if len(cells) > 1 and not _WORD.search(label):
            column = text.count("|", 0, start) - text.lstrip().startswith("|")
            heading = columns[column] if len(columns) == len(cells) and column < len(columns) else ""
            label = f"{lead} {heading}".strip()
        figures += _joined(found, label if _WORD.search(label) else lead)
    return figures[:MAX_FIGURES]


def cells_of(text: str) -> list[str]:
    return [cell.strip() for cell in text.strip().strip("|").split("|")]


def _clauses(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in _CLAUSE_END.finditer(text):
        yield from _fields(text, start, end.start())
        start = end.end()
    yield from _fields(text, start, len(text))


def _fields(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Split fields that only a space separates, as in "rows=412 skipped=3" or "412 rows 3 skipped"."""
    if not _DIGIT.search(text, start, end):
        return iter([(start, end)])
    found = [each for each in _FIGURE.finditer(text, start, end) if each["digits"]]
    cuts = []
    if all(text[start : each.start()].rstrip().endswith((":", "=")) for each in found):
        cuts = [each.end() for each in found[:-1]]
    elif not text[start : found[0].start()].strip():
        cuts = [later.start() for each, later in pairwise(found) if _WORD.search(text, each.end(), later.start())]
    return pairwise([start, *cuts, end])


def _label(text: str, start: int, end: int, found: Sequence[re.Match[str]]) -> str:
    edges = [start, *(edge for each in found for edge in each.span()), end]
    parts = (_words_in(text[first:last]) for first, last in zip(edges[::2], edges[1::2], strict=True))
    return " … ".join(filter(None, parts))


def _words_in(text: str) -> str:
    """Return the words of a label. A name such as db1 is kept, while dates and times are removed."""
    if _DIGIT.search(text):
        text = _NOT_A_FIGURE.sub(lambda each: each[0] if _NAME.fullmatch(each[0]) else " ", text)
    return " ".join(word for word in re.sub(r"[:=*~]", " ", text).split() if any(map(str.isalnum, word))).strip(".!")


def _joined(found: Sequence[re.Match[str]], label: str) -> list[Figure]:
    """Build the figures, joining a duration such as 4m 12s into one."""
    figures: list[Figure] = []
    for number, match in enumerate(found):
        figure = _figure(match, label)
        if number and figures[-1].measure == figure.measure == "time" and match.start() - found[number - 1].end() < 2:
            whole = figures.pop()
            figure = replace(figure, value=whole.value + figure.value, spelling=f"{whole.spelling} {figure.spelling}")
        figures.append(figure)
    return figures


def _figure(match: re.Match[str], label: str) -> Figure:
    if match["nothing"]:
        return Figure(0, "", "zero", label)
    measure, scale = _UNITS.get((match["unit"] or "").lower(), ("", 1))
    if match["before"] or match["after"]:
        measure, scale = "money", 1
    if match["scale"] == "m" and not measure:
        measure, scale = "time", 60
    else:
        scale *= _SCALES.get((match["scale"] or "").lower(), 1)
    return Figure(_value(match["digits"]) * scale * (-1 if match["minus"] else 1), measure, match[0], label)


def _value(digits: str) -> float:
    """Parse a number. The last separator is decimal, unless three digits follow it as in 1,200 and 1.200.000."""
    *groups, last = re.split(r"[.,]", re.sub(r"[^\d.,]", "", digits))
    marks = re.findall(r"[.,]", digits)
    thousands = len(last) == 3 and len(set(marks)) == 1 and (marks[0] == "," or len(marks) > 1) and groups[0] != "0"
    return float("".join(groups) + ("" if thousands or not groups else ".") + last)
