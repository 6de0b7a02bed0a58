"""Sends mail and saves drafts for `tasks.send.delivery`.

`NotSentError` means that nothing was sent or saved. `MaybeSentError` means that the outcome is unknown.
"""

from email.utils import parseaddr
from typing import Literal

from imapclient import DRAFT, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientError

from subconscious.core.base.errors import MaybeSentError, NotSentError, SourceError, UserError
from subconscious.core.base.logs import log
from subconscious.core.sources.mail.imap.folders import Folders
from subconscious.core.sources.mail.imap.session import imap_session, is_refusal
from subconscious.core.sources.mail.network import account_options
from subconscious.core.sources.mail.presets import preset_of
from subconscious.core.sources.mail.sending.compose import OutgoingMail, checked_address, compose, recipients
from subconscious.core.sources.mail.sending.smtp import submit
from subconscious.core.sources.protocol import SourceConfig


def send(config: SourceConfig, mail: OutgoingMail) -> None:
    try:
        options = account_options(config)
        if "smtp_host" not in options:
            raise NotSentError("This account has no server for sending.", "Give it one with --smtp-host.")
        if not mail.to:
            raise NotSentError("The mail has no recipient.", "Give it one.")
        sender = _sender(config, options["user"])
        raw = compose(mail, sender, config.now.astimezone(config.zone))
        submit(config, options, sender, recipients(mail.to), raw)
    except SourceError as error:
        raise NotSentError(error.problem, error.remedy) from error
    preset = preset_of(options)
    # Such a server's own copy can appear after a search for it, which would leave two.
    if preset and preset.files_sent and options["smtp_host"] == preset.smtp_host:
        return
    try:
        _store_in_folder(config, "sent", mail.message_id, raw)
    except Exception as error:  # The mail has gone, and reporting a failure could get it sent twice.
        cause = error if isinstance(error, UserError) else type(error).__name__
        log.warning("A mail was sent, but no copy was filed in Sent. %s", cause)


def save_draft(config: SourceConfig, mail: OutgoingMail) -> None:
    """Saving the same Message-ID again changes nothing."""
    try:
        sender = _sender(config, account_options(config)["user"])
        _store_in_folder(config, "drafts", mail.message_id, compose(mail, sender, config.now.astimezone(config.zone)))
    except SourceError as error:
        raise NotSentError(error.problem, error.remedy) from error


def _sender(config: SourceConfig, login: str) -> str:
    """Return the login if it is an address, or else the one address of the user's that matches it."""
    if "@" in login:
        return checked_address(login)
    own = {parseaddr(entry)[1].lower() for entry in config.me if "@" in entry}
    fitting = {address for address in own if address.partition("@")[0] == login.lower()} or own
    if len(fitting) != 1:
        raise NotSentError(
            f"It is not clear which address the login {login} sends from.",
            "Use the full address as --user, or give it with --me.",
        )
    return checked_address(fitting.pop())


def _store_in_folder(config: SourceConfig, role: Literal["sent", "drafts"], message_id: str, raw: bytes) -> None:
    with imap_session(config) as client:
        found = Folders(client).find(role)
        folder = found[0].name if found else _create(client, role.capitalize())
        client.select_folder(folder, readonly=True)
        if client.search(["UNDELETED", "HEADER", "Message-ID", message_id]):
            return
        try:
            client.append(folder, raw, [SEEN, DRAFT] if role == "drafts" else [SEEN], config.now)
        except (OSError, IMAPClientError) as error:
            if is_refusal(error):
                raise NotSentError(
                    f"The server would not store the mail in {folder}.", "Check that the mailbox is not full."
                ) from None
            raise MaybeSentError(
                f"The connection broke off while the mail was being stored in {folder}.",
                "Look there to see whether it arrived.",
            ) from None


def _create(client: IMAPClient, name: str) -> str:
    # Some servers keep every folder under a prefix such as "INBOX.".
    personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
    folder = f"{personal[0][0]}{name}" if personal else name
    client.create_folder(folder)
    client.subscribe_folder(folder)
    return folder
