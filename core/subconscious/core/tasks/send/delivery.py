"""Picks the account for a write and sends it. Only the gate calls `deliver`."""

import uuid
from typing import TYPE_CHECKING

from subconscious.core.base.errors import NotSentError
from subconscious.core.domain.approval import Action, Approval, Write
from subconscious.core.domain.message import Message
from subconscious.core.domain.source import Source
from subconscious.core.runtime.context import Context
from subconscious.core.tasks.send.thread import slack_thread

if TYPE_CHECKING:  # the mail libraries are slow to import
    from subconscious.core.sources.mail.sending.compose import OutgoingMail


def accounts_for(context: Context, action: Action) -> list[Source]:
    """Return the live accounts for this action, oldest first."""
    kind = "slack" if action == "slack.post" else "imap"
    sends = action in ("mail.send", "mail.forward")
    live = [source for source in reversed(context.store.sources.all()) if source.live and source.kind == kind]
    return [source for source in live if not sends or "smtp_host" in source.options] or live


def choose_account(
    context: Context, action: Action, about: int | None, chosen: tuple[int, ...] | None
) -> Source | None:
    """Prefer the account that received the message, then the task's. Never guess between Slack workspaces."""
    accounts = accounts_for(context, action)
    message = context.store.messages.get(about) if about else None
    accounts = (
        [source for source in accounts if message and source.id == message.source_id]
        or [source for source in accounts if source.id in (chosen or ())]
        or accounts
    )
    return accounts[0] if len(accounts) == 1 or (accounts and action != "slack.post") else None


def checked_destination(addresses: str) -> str:
    """Return a list of addresses, with commas, as it will be sent. Raises `NotSentError` for any other text."""
    from subconscious.core.sources.mail.sending.compose import recipients

    return ", ".join(recipients(addresses.strip(", ").split(",")))


def outgoing_mail(write: Write, parent: Message | None, *, by_user: bool) -> "OutgoingMail":
    from subconscious.core.sources.mail.sending.compose import OutgoingMail

    return OutgoingMail(
        to=tuple(write.destination.split(", ")) if by_user else (write.destination,),
        subject=write.subject,
        text=write.text,
        message_id=f"<{uuid.uuid4().hex}@subconscious.invalid>",
        in_reply_to=parent.remote_id if parent else "",
        references=tuple(parent.metadata.get("references", ())) if parent else (),
        marked=not by_user,
    )


def deliver(context: Context, write: Approval) -> None:
    """Raises `NotSentError` if it certainly didn't leave. After any other failure, it may have."""
    store = context.store
    parent = store.messages.get(write.about) if write.about and write.action != "mail.forward" else None
    account = store.sources.named(write.account) if write.account else None
    if write.reply and not (parent and account and account.live):
        raise NotSentError("The account that this was drafted for is gone.", "Skip the card, and draft it again.")
    if not write.account:
        account = choose_account(context, write.action, write.about, None)
    if account is None or not account.live:
        if not account and accounts_for(context, write.action):
            raise NotSentError("Several Slack workspaces are connected.", "Give the task one of them as a source.")
        service = "Slack workspace" if write.action == "slack.post" else "mail account"
        raise NotSentError(f"No {service} is connected to send this.", "Add one with `subconscious source add`.")
    config = context.source_config(account)
    if write.action == "slack.post":
        from subconscious.core.sources.slack.post import post

        post(config, write.destination, write.text, slack_thread(parent) if write.reply and parent else "")
        return
    from subconscious.core.sources.mail.sending.outgoing import save_draft, send

    mail = outgoing_mail(write, parent, by_user=write.reply is not None)
    (save_draft if write.action == "mail.draft" else send)(config, mail)
