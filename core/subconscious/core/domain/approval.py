"""Defines the grants, writes and approval cards that tasks create and front ends show."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

from subconscious.core.base.clock import iso

# The actions that write outside this machine. `notify` doesn't, and needs no grant.
Action = Literal["slack.post", "mail.draft", "mail.send", "mail.forward", "text.copy"]
# What a task can be granted. The user carries out `text.copy`, which is a reply in a channel that can't be written to.
ACTIONS: tuple[Action, ...] = tuple(each for each in get_args(Action) if each != "text.copy")
# A `failed` card certainly wasn't sent, and may be approved again. An `unknown` one may have been.
ApprovalStatus = Literal["pending", "sending", "sent", "skipped", "expired", "withdrawn", "failed", "unknown"]
# The destination of a grant for drafts to anyone, and the user's own Slack conversation.
DRAFTS = "Drafts"
SLACK_SELF = "@me"
# The task of a card that the user asked for.
NO_TASK = 0

Purpose = Literal["reply", "nudge"]
# The app carries out the first two. With the others, the text leaves through another program.
Way = Literal["send", "draft", "open", "copy"]
WAY_LABELS: dict[Way, str] = {
    "send": "Send",
    "draft": "Save as Draft",
    "open": "Open in Mail Program",
    "copy": "Copy Text",
}


class Reply(NamedTuple):
    """What a card has besides, if Reply or Nudge made it."""

    purpose: Purpose
    concept_id: int
    # The first is the default.
    ways: tuple[Way, ...]
    # Other addresses in the thread's headers, which the user may prefer or add.
    others: tuple[str, ...]
    by_model: bool
    # A `mailto:` link that holds the draft, or else the conversation's own link, if it has one.
    link: str
    # The subject and text before any edit. These are the app's words, so they make and close no item.
    drafted: str

    def json(self) -> dict[str, Any]:
        return {
            "purpose": self.purpose,
            "concept": self.concept_id,
            "ways": list(self.ways),
            "others": list(self.others),
            "by_model": self.by_model,
            "link": self.link or None,
        }


@dataclass(frozen=True)
class Grant:
    """An action and where it goes. As text, it is what `--allow` and `Tasks.add` take."""

    action: Action
    destination: str

    def __str__(self) -> str:
        return f"{self.action}:{self.destination}"

    def json(self) -> dict[str, Any]:
        return {"action": self.action, "destination": self.destination}


@dataclass(frozen=True)
class Evidence:
    quote: str
    message_id: int

    def json(self) -> dict[str, Any]:
        return {"quote": self.quote, "message": self.message_id}


@dataclass(frozen=True, kw_only=True)
class Write:
    """The exact content that would be sent, and the reason for it."""

    action: Action
    destination: str
    subject: str
    text: str
    reason: str
    evidence: tuple[Evidence, ...] = ()
    # Warnings, each a sentence, to show above the content.
    flags: tuple[str, ...] = ()
    # The message that it forwards or answers.
    about: int | None = None

    def json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "destination": self.destination,
            "payload": {"subject": self.subject, "text": self.text},
            "reason": self.reason,
            "evidence": [each.json() for each in self.evidence],
            "flags": list(self.flags),
        }


@dataclass(frozen=True, kw_only=True)
class Approval(Write):
    """An approval card or, if `granted`, a write that a grant allowed without one."""

    id: int
    task: int
    task_title: str
    status: ApprovalStatus
    granted: bool
    # The source that it is sent through, where one was connected.
    account: str | None
    timestamp: datetime
    expires: datetime
    settled: datetime | None
    # Why it failed, was withdrawn or is unknown.
    note: str | None
    # Its messages were erased, and its content with them. Such approvals appear only in the list of sent writes.
    erased: bool
    reply: Reply | None = None

    @property
    def open(self) -> bool:
        """Whether Go ahead and Skip apply."""
        return self.status in ("pending", "failed") and not self.granted

    def json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "task": self.task or None,
            **super().json(),
            "status": self.status,
            "granted": self.granted,
            "account": self.account,
            "timestamp": iso(self.timestamp),
            "expires": iso(self.expires),
            "settled": iso(self.settled),
            "note": self.note,
            "reply": self.reply and self.reply.json(),
        }
