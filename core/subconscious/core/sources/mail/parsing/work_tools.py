"""Recognises the notifications of work tools, and reads their headers and their link. `mail.parse` calls it."""

import re
from collections.abc import Sequence
from email.message import Message
from typing import Any
from urllib.parse import urlsplit

from subconscious.core.domain.message import Party
from subconscious.core.sources.mail.parsing.bulk import has_list_headers
from subconscious.core.sources.mail.parsing.headers import header
from subconscious.core.sources.mail.parsing.markup import value_at
from subconscious.core.text.domains import registered_domain

MAX_CHARACTERS = 100

# The addresses that hosted services send their users' activity from, under those users' names.
_SERVICES = re.compile(
    r"notifications@github\.com|gitlab@(?:mg\.)?gitlab\.com|(?:jira|confluence)@[\w-]+\.atlassian\.net"
    r"|[\w.+-]+@bitbucket\.org|notifications@(?:\w+\.)?linear\.app|comments-noreply@docs\.google\.com"
    r"|drive-shares-\w+-noreply@google\.com|dse\w*@(?:\w+\.)?docusign\.net|no-reply@asana\.com"
)
_TOOL_HEADERS = ("x-github-reason", "x-gitlab-project", "x-gitlab-notificationreason", "x-jira-fingerprint")
_STATE_HEADERS = (
    "x-github-pullrequeststatus",
    "x-github-issuestate",
    "x-gitlab-mergerequest-state",
    "x-gitlab-issue-state",
)
# GitHub's and GitLab's reasons. Every other one means that the user only watches.
_REASONS = {
    "review_requested": "review",
    "approval_requested": "review",
    "assign": "assigned",
    "assigned": "assigned",
    "author": "author",
    "mention": "mentioned",
    "mentioned": "mentioned",
    "team_mention": "joined",
    "comment": "joined",
    "your_activity": "own",
    "own_activity": "own",
}
# "Dana Reyes via Linework" or "Dana Reyes (Linework)".
_ON_BEHALF = re.compile(r"\S+ \S.* (?:via \S.*|\(.+\))")
# "#12", "!57" or "ENG-318".
_NUMBER = re.compile(r"[#!](\d+)\b|\b([A-Z][A-Z\d]+-\d+)\b")
_HOUSEKEEPING = re.compile(r"unsubscribe|/settings|/notifications|preferences", re.IGNORECASE)


def work_tool(message: Message, sender: Party, bulk: bool) -> dict[str, Any] | None:
    """Return the metadata of a work tool's mail, or None for any other.

    `certain` is set if its headers or address show it, and `hosted` if the address is a known service's.
    """
    hosted = bool(_SERVICES.fullmatch(sender.address))
    certain = hosted or any(name in message for name in _TOOL_HEADERS)
    if has_list_headers(message) or not (certain or (bulk and _ON_BEHALF.fullmatch(sender.name[:MAX_CHARACTERS]))):
        return None
    stated = (header(message, "x-github-reason") or header(message, "x-gitlab-notificationreason")).lower()
    # GitLab gives no reason to those who merely take part.
    reason = _REASONS.get(stated, "watching") if stated else "joined" if "x-gitlab-project" in message else ""
    actor, user = (header(message, f"x-github-{name}").lower()[:MAX_CHARACTERS] for name in ("sender", "recipient"))
    values = {
        "certain": certain,
        "hosted": hosted,
        "reason": "own" if actor and actor == user else reason,
        "actor": actor,
        "user": user,
        "closed": any(header(message, name).lower() in ("merged", "closed") for name in _STATE_HEADERS),
    }
    return {"certain": certain} | {key: value for key, value in values.items() if value}


def tool_link(sender: Party, subject: str, nodes: Sequence[dict[str, Any]], links: Sequence[str]) -> str:
    """Return Gmail's action link, or else the link to what the subject names, or else the first.

    Anyone can put a link in a comment, so only an https link at the sender's own domain will do.
    """
    paths = [f"{action}.{field}" for action in ("potentialAction", "action") for field in ("url", "target")]
    actions = [link for node in nodes if _is_at(link := value_at(node, *paths), sender)]
    own = [link for link in links if _is_at(link, sender) and not _HOUSEKEEPING.search(urlsplit(link).path)]
    numbers = {"".join(each) for each in _NUMBER.findall(subject)}
    named = [link for link in own if not numbers.isdisjoint(urlsplit(link).path.split("/"))]
    return next(iter([*actions, *named, *own]), "")


def _is_at(link: str, sender: Party) -> bool:
    # Browsers read a backslash as a slash, and so would go to another host than the one that is checked here.
    found = re.fullmatch(r"https://([a-zA-Z\d.-]+)(?::\d+)?/[!-\[\]-~]{1,2000}", link)
    return bool(found and registered_domain(found[1]) == registered_domain(sender.address))
