"""Reads what the receiving server found out about a mail's sender, and whether it is spam. `mail.parse` calls it."""

import re
from email.message import Message
from typing import Any, NamedTuple

from subconscious.core.domain.identity import share_domain
from subconscious.core.domain.message import Party
from subconscious.core.sources.mail.limits import MAX_HEADER_CHARACTERS
from subconscious.core.sources.mail.parsing.bulk import is_list_post
from subconscious.core.sources.mail.parsing.headers import header, headers, readable
from subconscious.core.sources.mail.parsing.parties import ADDRESS, parties
from subconscious.core.text.domains import firm_of

MAX_COMMENT_DEPTH = 4
MAX_REPORTS = 8

# Comments and quoted strings repeat what the sender wrote, so nothing in them is a result.
_ASIDE = re.compile(r'"(?:[^"\\]|\\.)*"|\((?:[^()\\]|\\.)*\)')
_QUOTED_ADDRESS = re.compile(r'"[^"@]*(@[\w.-]+)"')
_RESULT = re.compile(r"\s*(\w+)(?:/\d+)?\s*=\s*(\w+)")
_DOMAIN = re.compile(r"\b(?:header\.(?:from|d|i)|smtp\.mailfrom)\s*=\s*(?:\S*@)?([\w.-]+)")
_SPAM = {
    "x-spam-flag": r"^yes",
    "x-spam-status": r"^yes",
    "x-spam": r"^(?:yes|true)",
    "x-ms-exchange-organization-scl": r"^[5-9]",
    "x-forefront-antispam-report": r"\bsfv:(?:spm|sks|skb)\b",
    "x-gmail-labels": r"(?:^|,) ?spam(?:,|$)",
}


class _Result(NamedTuple):
    method: str
    outcome: str
    # Empty if the server doesn't say which domain it checked.
    domain: str


def server_checks(message: Message, sender: Party) -> dict[str, Any]:
    """Return the metadata keys `spam`, `checked`, `failed_checks`, `unconfirmed` and `via_list`."""
    spam = any(re.search(mark, header(message, name).lower()) for name, mark in _SPAM.items())
    results = _results(message)
    if not results:
        return {"spam": spam}
    outcomes = {(each.method, each.outcome) for each in results}
    passed = [each for each in results if each.outcome == "pass" and each.method in ("dmarc", "dkim", "spf")]
    confirmed = ("auth", "pass") in outcomes or any(
        share_domain(each.domain, sender.address) if each.domain else each.method == "dmarc" for each in passed
    )
    # A DMARC pass that confirms nothing was for another From address than the one that is shown.
    suspect = not outcomes.isdisjoint({("spf", "fail"), ("compauth", "fail"), ("dmarc", "pass")})
    failed = ("dmarc", "fail") in outcomes or not sender.address or (suspect and not confirmed)
    traced = ("dkim", "fail") in outcomes or any(each.method == "spf" for each in results)
    unconfirmed = traced and not (failed or confirmed)
    via_list = _list_address(message, [each.domain for each in passed]) if failed or unconfirmed else ""
    return {"spam": spam, "checked": traced, "failed_checks": failed, "unconfirmed": unconfirmed, "via_list": via_list}


def relayed_checks(message: Message, shown: Party) -> dict[str, Any] | None:
    """The checks on an author whom a list names, or None if the server could not confirm that the list sent it.

    The server checked only the list, so the author is as trustworthy as the list is.
    """
    checks, results = server_checks(message, shown), _results(message)
    # Google Groups notes what it found when the post reached it.
    if ("dmarc", "fail") in [each[:2] for each in _report(header(message, "x-original-authentication-results"))[1]]:
        return checks | {"failed_checks": True, "via_list": ""}
    if not results:
        return checks
    passed = [each.domain or shown.address for each in results if _proves_domain(each)]
    if checks["failed_checks"] or not _is_proven_list(shown.address, passed):
        return None
    return checks | {"checked": True, "unconfirmed": True, "via_list": _list_address(message, passed) or shown.address}


def _proves_domain(result: _Result) -> bool:
    return result.outcome == "pass" and result.method in (("dmarc", "dkim", "spf") if result.domain else ("dmarc",))


def _results(message: Message) -> list[_Result]:
    """Read the topmost header, which is the receiving server's, and any that continue it.

    Fastmail, iCloud and Proton split their results over several. The sender could have written those below the
    server's, so they never overrule a result, and nothing in them passes once SPF has been reported.
    """
    reports = list(map(_report, headers(message, "authentication-results")[:MAX_REPORTS]))
    results: list[_Result] = []
    for number, (server, found) in enumerate(reports):
        seen = {each.method for each in results}
        repeats = any(each.method in seen - {"dkim"} for each in found)
        if number and (repeats or not _same_operator(server, reports[0][0])):
            break
        results += [each for each in found if not ("spf" in seen and each.outcome == "pass")]
    return results


def _report(text: str) -> tuple[str, list[_Result]]:
    """Return the server's name, which Outlook leaves out, and its results."""
    text = (readable(text) if text.startswith("=?") else text[:MAX_HEADER_CHARACTERS]).lower()
    for _ in range(MAX_COMMENT_DEPTH):
        text = _ASIDE.sub(_quoted_domain, text)
    parts = text.split(";")
    results = [
        _Result(found[1], found[2], next(iter(_DOMAIN.findall(part)), ""))
        for part in parts
        if (found := _RESULT.match(part))
    ]
    return "" if "=" in parts[0] else parts[0].strip().partition(" ")[0], results


def _quoted_domain(aside: re.Match[str]) -> str:
    """Servers quote a whole address that holds "=", as the return addresses of lists do."""
    found = _QUOTED_ADDRESS.fullmatch(aside[0])
    return found[1] if found else ""


def _same_operator(first: str, second: str) -> bool:
    """Whether two servers are one, or are siblings like spf.icloud.com and dmarc.icloud.com."""
    parent = first.partition(".")[2]
    return bool(first) and (first == second or ("." in parent and parent == second.partition(".")[2]))


def _list_address(message: Message, passed: list[str]) -> str:
    """Lists break their posters' signatures. Anyone can add a list's headers, so its own domain must have passed."""
    if not (is_list_post(message) or "list-id" in message):
        return ""
    addresses = ADDRESS.findall(header(message, "list-post").lower())[:1] or [
        party.address for name in ("to", "cc") for party in parties(message, name)
    ]
    return next((address for address in addresses if _is_proven_list(address, passed)), "")


def _is_proven_list(address: str, passed: list[str]) -> bool:
    """A pass for a public provider proves only that one of its many users wrote the mail."""
    is_public = firm_of(address) == address and not address.endswith("@googlegroups.com")
    return not is_public and any(share_domain(address, each) for each in passed)
