"""Builds calendars and invitations for tests, and imports them."""

import itertools
from datetime import date, timedelta

from subconscious.core.agenda.view import Agenda
from subconscious.core.domain.search import Filter
from tests.conftest import START
from tests.support.mails import mail

NORA = "Nora Quist <nora@example.com>"
ALEX = "Alex Kim <alex@example.org>"
ORGANISER = "ORGANIZER;CN=Nora Quist:mailto:nora@example.com"
FAILED_CHECKS = "mx.example.org; spf=fail smtp.mailfrom=example.com; dmarc=fail header.from=example.com"

_numbers = itertools.count(1)


def attendee(answer="NEEDS-ACTION", address="alex@example.org", name="Alex Kim"):
    return f"ATTENDEE;CN={name};PARTSTAT={answer}:mailto:{address}"


def vevent(*lines, **values):
    """An hour's stock review on Monday 16 March 2026. A line or keyword replaces a default, and None drops it."""
    defaults = {"UID": "stock-1", "SUMMARY": "Stock review", "DTSTAMP": "20260309T090000Z"}
    defaults |= {"DTSTART": "20260316T100000Z", "DURATION": "PT1H"}
    defaults |= {name.upper().replace("_", "-"): value for name, value in values.items()}
    given = {line.partition(":")[0].partition(";")[0] for line in lines}
    if "DTEND" in given | defaults.keys():
        defaults["DURATION"] = None
    own = [f"{name}:{value}" for name, value in defaults.items() if value is not None and name not in given]
    return "\r\n".join(["BEGIN:VEVENT", *own, *lines, "END:VEVENT"])


def meeting(*lines, answer="NEEDS-ACTION", organiser=ORGANISER, **values):
    """Nora's meeting with Alex."""
    return vevent(organiser, attendee(answer), *lines, **values)


def calendar(*parts, method=None):
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", *([f"METHOD:{method}"] if method else [])]
    return "\r\n".join([*head, *parts, "END:VCALENDAR", ""]).encode()


def invitation(*events, method="REQUEST", sender=NORA, **fields):
    """A mail with the calendar as an attachment."""
    defaults = {"to": NORA if sender == ALEX else ALEX, "subject": "Stock review", "body": "The details are attached."}
    defaults |= {"date": "Mon, 09 Mar 2026 09:00:00 +0000", "message_id": f"<invitation-{next(_numbers)}@example.com>"}
    return mail(sender, attachments=[("invite.ics", calendar(*events, method=method))], **defaults | fields)


class Diary:
    """Imports calendars and mails into an app, and reads its agenda."""

    def __init__(self, app, folder):
        self.app = app
        self.folder = folder

    @property
    def agenda(self):
        return Agenda(self.app.context)

    def load(self, data, source=None, name=None):
        is_mail = b"Message-ID" in data
        path = self.folder / (name or f"{next(_numbers)}.{'eml' if is_mail else 'ics'}")
        path.write_bytes(data)
        return self.app.sources.import_paths([path], source or ("mail" if is_mail else "calendar"))

    def add(self, *files, source=None):
        for data in files:
            assert self.load(data, source).problems == []
        return self

    def events(self, first="2026-03-01", last="2026-04-30", sources=None):
        where = Filter(sources=None if sources is None else [self.app.sources.named(name).id for name in sources])
        return self.agenda.agenda(date.fromisoformat(first), date.fromisoformat(last), where)

    def starts(self, *span, **where):
        """When each event starts, followed by its status unless that is confirmed."""
        return [
            f"{each.start.isoformat()[5:16].replace('T', ' ')} {each.status}".removesuffix(" confirmed")
            for each in self.events(*span, **where)
        ]

    def only(self, *span, **where):
        (event,) = self.events(*span, **where)
        return event


def titles(app):
    return sorted(message.subject for message in app.memory.messages(limit=0))


def agenda(app):
    return [each.json() for each in Agenda(app.context).agenda(START.date(), START.date() + timedelta(days=1))]
