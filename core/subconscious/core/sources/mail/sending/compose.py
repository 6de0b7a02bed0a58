"""Validates an outgoing mail and encodes it as bytes for `outgoing`, or as a link for a mail program."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime
from urllib.parse import quote, urlencode

from subconscious.core.base.errors import NotSentError
from subconscious.core.sources.mail.limits import MAX_SUBJECT_CHARACTERS

MAX_ADDRESS_CHARACTERS = 254
MAX_RECIPIENTS = 100
MAX_REFERENCES = 20

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@[a-z0-9-]+(?:\.[a-z0-9-]+)*")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,900}>")
# Headers are written as given. The default decodes and refolds them, which breaks long ids and lets an
# encoded line break in a subject start a new header.
_POLICY = policy.SMTP.clone(cte_type="7bit", refold_source="none")


@dataclass(frozen=True)
class OutgoingMail:
    to: tuple[str, ...]
    subject: str
    text: str
    # With its angle brackets, like the two below.
    message_id: str
    in_reply_to: str = ""
    references: tuple[str, ...] = ()
    # It says that this app wrote it, so it is never read as evidence. The user's own answer doesn't.
    marked: bool = True


def checked_address(address: str) -> str:
    """One bare address, with its domain in ASCII."""
    local, _, domain = address.strip().rpartition("@")
    if len(address) <= MAX_ADDRESS_CHARACTERS and "=?" not in local:
        try:
            encoded = domain.lower().encode("idna")
            # The codec rewrites some letters, such as ß, and that would be somebody else's domain.
            unchanged = domain.isascii() or encoded.decode("idna") == domain.lower()
        except UnicodeError:
            unchanged = False
        if unchanged and _ADDRESS.fullmatch(checked := f"{local}@{encoded.decode()}"):
            return checked
    raise NotSentError(
        f"{address[:MAX_ADDRESS_CHARACTERS]!r} is not an address that mail can be sent with.",
        "Give one plain address, like name@example.org.",
    )


def recipients(addresses: Sequence[str]) -> list[str]:
    if len(addresses) > MAX_RECIPIENTS:
        raise NotSentError(f"The mail has more than {MAX_RECIPIENTS} recipients.", "Send it to fewer.")
    return list(dict.fromkeys(map(checked_address, addresses)))


def compose(mail: OutgoingMail, sender: str, written: datetime) -> bytes:
    if not _MESSAGE_ID.fullmatch(mail.message_id):
        raise NotSentError("The mail's Message-ID is malformed.", "Create the mail again.")
    if len(mail.subject) > MAX_SUBJECT_CHARACTERS:
        raise NotSentError(f"The subject is over {MAX_SUBJECT_CHARACTERS} characters.", "Shorten it.")
    parent = _usable_id(mail.in_reply_to)
    thread = list(filter(_usable_id, dict.fromkeys((*mail.references, parent))))
    message = EmailMessage(_POLICY)
    try:
        headers = {
            "From": sender,
            "To": ",\n ".join(recipients(mail.to)),
            "Subject": _subject(mail.subject),
            "Date": format_datetime(written),
            "Message-ID": mail.message_id,
            "In-Reply-To": parent,
            "References": "\n ".join(thread[:1] + thread[1:][1 - MAX_REFERENCES :]),
            "X-Subconscious": "1" if mail.marked else "",
        }
        for name, value in headers.items():
            if value:
                message.set_raw(name, value)
        message.set_content(mail.text, cte="quoted-printable")
    except UnicodeError:
        raise NotSentError("The mail holds a broken character.", "Edit it and try again.") from None
    return message.as_bytes()


def mailto_link(mail: OutgoingMail) -> str:
    """As in RFC 6068. Every character that could start another field is escaped, in the addresses too."""
    fields = {
        "subject": " ".join(mail.subject.splitlines()),
        "In-Reply-To": _usable_id(mail.in_reply_to),
        "body": "\r\n".join(mail.text.splitlines()),
    }
    query = urlencode({name: value for name, value in fields.items() if value}, quote_via=quote, errors="replace")
    return f"mailto:{','.join(quote(address, safe='@') for address in recipients(mail.to))}?{query}"


def _usable_id(message_id: str) -> str:
    """These ids come from other people's mail. One that is malformed or made up costs the threading, not the reply."""
    return message_id if _MESSAGE_ID.fullmatch(message_id) and not message_id.endswith("@no-id.invalid>") else ""


def _subject(text: str) -> str:
    line = " ".join(text.splitlines()).strip()
    is_plain = line.isascii() and line.isprintable() and "=?" not in line and len(line) < 900
    return line if is_plain else Header(line, "utf-8", header_name="Subject").encode()
