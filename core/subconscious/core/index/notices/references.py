"""Finds the numbers by which a firm tells its bills, orders and tickets apart. `follow_up` and `bookings` call it."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from subconscious.core.domain.message import Message
from subconscious.core.index.reader_input import MAX_CHARACTERS
from subconscious.models.reader.figure_roles import roles_of

MAX_REFERENCES = 12

# A label and its number, in lower case, as in ("invoice", "1042") and ("eng", "eng-318").
References = Sequence[Sequence[str]]

_MARKER = r"(?:(?:number|no|nr|n[°º]|ref|reference|id|code)\b\.?|#)"
_VALUE = r"(?=[A-Z-]{0,12}\d)[A-Z\d][A-Z\d/-]{1,30}(?<![/-])(?![\w%]|[.,:]\d)"
_LABELLED = re.compile(
    rf"(?i:\b(?P<word>[^\W\d]{{2,20}})\b(?P<marker>[ \t-]?{_MARKER})?)"
    rf"(?: is)?[\s:#]{{0,4}}(?P<value>{_VALUE})"
)
_PREFIXED = re.compile(r"(?<![\w/-])([A-Z]{2,8})-\d[\d-]{0,20}(?<!-)\b")
_DATE = re.compile(r"\d\d?|\d\d?[/-]\d\d?(?:[/-]\d{2,4})?|\d{4}-\d\d-\d\d")


def references_of(message: Message) -> list[list[str]]:
    text = message.text[:MAX_CHARACTERS]
    found = [
        (each["word"].lower(), each["value"].lower())
        for each in _LABELLED.finditer(text)
        if (each["marker"] or _role(each["word"]) != "other") and (not _DATE.fullmatch(each["value"]) or "#" in each[0])
    ]
    labelled = {value for _, value in found}
    found += [("#", each[0].lower()) for each in _PREFIXED.finditer(text) if each[0].lower() not in labelled]
    claims: Sequence[Mapping[str, str]] = message.metadata.get("schema", ())
    found += [
        (claim["kind"], claim["reference"].lower())
        for claim in claims
        if claim.get("reference", "\0") in text and claim["reference"].lower() not in labelled
    ]
    return [list(each) for each in dict.fromkeys(found)][:MAX_REFERENCES]


def names_another(earlier: References, later: References, text: str) -> bool:
    """Whether the later text lacks a number of the earlier one, and has another of the same sort in its place."""
    kept = {_sort(label, value) for label, value in earlier if _holds(text, value)}
    missing = {_sort(label, value) for label, value in earlier} - kept
    return any(_sort(label, value) in missing for label, value in later)


def names_same(earlier: References, text: str) -> bool:
    """Whether the text has a number that belongs to the earlier bill or booking alone."""
    return any((label == "#" or _role(label) == "single") and _holds(text, value) for label, value in earlier)


@lru_cache(1024)
def _role(label: str) -> str:
    """An invoice's number belongs to a "single" bill, while an account's is "standing", and is on all of them."""
    [roles] = roles_of("reference", f"{label} 0", [(len(label) + 1, len(label) + 2)])
    return roles.best


def _holds(text: str, value: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text[:MAX_CHARACTERS], re.IGNORECASE))


def _sort(label: str, value: str) -> tuple[str, str]:
    """A prefix tells the sort of number. A bare "reference" may be a bill's or a payment's, so its length counts."""
    if prefix := re.match(r"[a-z]+(?=-\d)", value):
        return "#", prefix[0]
    return label, "" if _role(label) == "single" else str(len(value))
