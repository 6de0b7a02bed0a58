"""Builds raw mails for tests."""

import hashlib
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime


def mail(
    sender="Anna Berg <anna@example.com>",
    to="Sam Reed <sam@example.org>",
    subject="Budget",
    body="Could you send me the budget by Friday?",
    date="Mon, 02 Mar 2026 09:30:00 +0100",
    message_id="",
    html=None,
    attachments=(),
    **headers,
):
    """A mail as it travels, with CRLF line endings.

    None leaves a header out. `date` is a datetime or a header's text. Without `message_id`, equal
    arguments give equal ids. Other keywords become headers: `in_reply_to` is In-Reply-To.
    `html` is an alternative to `body`, or stands alone if that is None. `attachments` holds
    (file name, bytes) pairs.
    """
    if isinstance(date, datetime):
        date = format_datetime(date)
    if message_id == "":
        digest = hashlib.sha256(repr((sender, to, subject, body, date, html)).encode()).hexdigest()
        message_id = f"<{digest[:20]}@example.com>"
    message = EmailMessage(SMTP)
    fields = {"from": sender, "to": to, "subject": subject, "date": date, "message_id": message_id} | headers
    for name, value in fields.items():
        if value is not None:
            name = name.replace("_", "-").title().replace("-Id", "-ID")
            value = ", ".join(value) if isinstance(value, list | tuple) else value
            message.set_raw(name, value if value.isascii() else SMTP.header_factory(name, value))
    if body is None:
        message.set_content(html or "", subtype="html")
    else:
        message.set_content(body)
        if html is not None:
            message.add_alternative(html, subtype="html")
    for name, content in attachments:
        message.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes(policy=SMTP.clone(refold_source="none"))


def mbox(*mails):
    """The mails as one mbox file."""
    escaped = (raw.replace(b"\r\n", b"\n").replace(b"\nFrom ", b"\n>From ") for raw in mails)
    return b"".join(b"From MAILER-DAEMON Mon Mar  2 08:30:00 2026\n" + raw + b"\n" for raw in escaped)
