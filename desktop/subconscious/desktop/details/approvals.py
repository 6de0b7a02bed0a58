"""Builds rows and details for approvals. The Approval Needed and Today pages and the dialogs call it."""

from datetime import datetime

from subconscious.core.app import App, one_line, printable
from subconscious.core.domain.approval import DRAFTS, SLACK_SELF, Approval, Grant, Write
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Block, Detail, Ref, Row, facts, section
from subconscious.desktop.details.messages import evidence, open_original_action
from subconscious.desktop.formatting import capital, for_window, moment, stamp
from subconscious.desktop.theme import Tone

_VERBS = {
    "slack.post": "Post to {} in Slack",
    "mail.draft": "Draft a mail to {}",
    "mail.send": "Send a mail to {}",
    "mail.forward": "Forward a mail to {}",
    "text.copy": "Copy a message for {}",
}
STATUSES: dict[str, tuple[str, Tone]] = {
    "pending": ("Needs your approval", "accent"),
    "sending": ("Being sent", "accent"),
    "sent": ("Sent", "good"),
    "skipped": ("Skipped", "muted"),
    "expired": ("Expired", "muted"),
    "withdrawn": ("Withdrawn", "muted"),
    "failed": ("Not sent", "bad"),
    "unknown": ("May have been sent", "warning"),
}


def headline(write: Write | Grant) -> str:
    if isinstance(write, Approval) and write.reply:
        return one_line(f"{'Nudge' if write.reply.purpose == 'nudge' else 'Reply to'} {write.destination}")
    destination = {DRAFTS: "anyone", SLACK_SELF: "yourself"}.get(write.destination, write.destination)
    return one_line(_VERBS[write.action].format(destination))


def approval_row(card: Approval, now: datetime) -> Row:
    note, tone = STATUSES[card.status]
    return Row(
        headline(card),
        Ref("approval", card.id),
        "approval",
        note=note,
        tone=tone,
        detail=one_line(card.subject or card.text, 200),
        side=stamp(card.timestamp, now),
        faint=not card.open,
    )


def approval_facts(card: Approval, now: datetime) -> list[Block]:
    warnings = [*card.flags, *([for_window(card.note)] if card.note else [])]
    return [
        *(Block("text", printable(warning), tone="bad" if card.open else "warning") for warning in warnings),
        *facts(
            ("Why", printable(card.reason)),
            ("To", one_line(card.destination)),
            ("Through", card.account),
            ("Task", None if card.reply else card.task_title),
            ("Drafted by", ("The local model" if card.reply.by_model else "A template") if card.reply else None),
            ("Expires", capital(moment(card.expires, now)) if card.open else None),
        ),
    ]


def approval_evidence(app: App, card: Approval) -> list[Block]:
    return section("Evidence", evidence(app, ((each.message_id, each.quote, "") for each in card.evidence)))


def approval_detail(app: App, ref: Ref) -> Detail:
    card = app.tasks.approval(ref.id)
    status, tone = STATUSES[card.status]
    content = [Block("quote", printable(card.text), one_line(card.subject))] if card.text or card.subject else []
    blocks = [
        Block("text", status, tone=tone),
        Block("title", headline(card)),
        *approval_facts(card, app.now()),
        *section("Content", content),
        *approval_evidence(app, card),
    ]
    actions = [
        Command.REVIEW.does(lambda window: window.review(card.id)),
        Command.SKIP.does(lambda window: window.perform(lambda app: app.tasks.skip(card.id), "Skipped.")),
    ]
    about = app.memory.message(card.evidence[0].message_id) if len(card.evidence) == 1 else None
    return Detail(blocks, [*(actions if card.open else []), *open_original_action(about)])
