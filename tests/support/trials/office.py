"""A home with live sources and real servers to send to, for the fault trials."""

import shutil
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from email.message import EmailMessage

from subconscious.core.app import App
from subconscious.core.base.clock import Clock
from subconscious.core.base.errors import StoreError
from subconscious.core.base.logs import log
from subconscious.core.cli.light.invocation import Invocation
from subconscious.core.cli.main import run
from subconscious.core.domain.search import Filter
from subconscious.core.store.db.database import Database
from tests.support.fakes import FakeWorker
from tests.support.servers.slack_server import SlackServer
from tests.support.servers.smtp import smtp_server

NOW = datetime.fromisoformat("2026-03-10T09:00:00+00:00")
ME, PASSWORD = "alex@example.org", "a-password"
PATIENCE_SECONDS = 120
BOOKS = "books@example.org"
THINGS = ("budget", "roadmap", "contract", "floor plan", "forecast", "audit", "brochure")
SENTENCES = (
    "Could you send the {} for site {} by Friday?",
    "I'll finish the {} for site {} tomorrow.",
    "We decided to drop the {} for site {}.",
    "I am worried about the {} for site {}.",
)


def open_app(home, now=NOW):
    """With `now` None, on the real clock."""
    return closing(App(home, Clock(now), FakeWorker()))


def contents(app):
    """What two runs over the same sources must agree on, ids aside."""
    messages = {message.id: message.remote_id for message in app.memory.messages(limit=0)}
    concepts = [
        (messages[each.message_id], each.kind, each.quote, each.status, each.owner or "", str(each.due))
        for each in app.memory.concepts(Filter(), 0)
        if each.kind != "person"
    ]
    return sorted(messages.values()), sorted(concepts)


def assert_sound(home):
    with closing(Database(home.database)) as db:
        assert db.values("PRAGMA integrity_check") == ["ok"]
        assert not db.rows("PRAGMA foreign_key_check")
        for table, index in (("messages", "message_search"), ("concepts", "concept_search")):
            db.execute(f"INSERT INTO {index} ({index}) VALUES ('integrity-check')")
            assert sorted(db.values(f"SELECT rowid FROM {index}")) == sorted(
                db.values(f"SELECT search_id FROM {table}")
            )


def holders(home, word):
    """The files of the home in which the word can be found."""
    return [path.name for path in home.folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


def until(holds):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(StoreError):
            if holds():
                return
        time.sleep(0.05)
    raise AssertionError("It never came to pass.")


class Office:
    """Mail arrives in a watched folder and leaves by SMTP. Chat comes from, and goes to, a Slack server."""

    def __init__(self, home, folder, slack, smtp, now):
        self.home, self.slack, self.smtp, self.now = home, slack, smtp, now
        self.environment = {"SUBCONSCIOUS_SECRET_CHAT": slack.token, "SUBCONSCIOUS_SECRET_POST": PASSWORD}
        # Loading the world's certificates would take most of each sending, and so draw most of the kills.
        self.environment["SSL_CERT_FILE"] = smtp.ca_file
        self._inbox, self._saved = folder / "inbox", folder / "saved"
        self._inbox.mkdir()
        self._dana = slack.add_user("Dana Reyes")
        slack.add_channel("#team")
        self.written = 0

    def open(self):
        return open_app(self.home, self.now)

    def command(self, capsys, *arguments):
        """Runs `subconscious` in this process. Returns its exit code, its output and its errors."""
        capsys.readouterr()
        # A new process would not have the last one's log, with what it could not write.
        while log.handlers:
            with suppress(OSError):
                log.handlers.pop().close()
        code = run(list(map(str, arguments)), Invocation(lambda home, clock: App(home, Clock(self.now), FakeWorker())))
        return code, *capsys.readouterr()

    def furnish(self):
        self.home.create()
        self.home.settings.write_text(f"timezone = 'UTC'\nme = ['Alex Kim', '{ME}']\ninference = false\n")
        # Added earlier, so that what arrives is news.
        with open_app(self.home, self._moment() - timedelta(days=1)) as app:
            app.sources.add("folder", "mail", {"path": str(self._inbox)})
            app.sources.add("slack", "chat", {"base_url": self.slack.url})
            options = {"user": ME, "host": self.smtp.options()["smtp_host"], "port": self.smtp.port}
            app.sources.add("imap", "post", options | self.smtp.options())
            # It only sends.
            app.sources.set("post", "paused", True)

    def mail(self, subject, body):
        self.written += 1
        mail = EmailMessage()
        mail["From"], mail["To"], mail["Subject"] = "Omar Haddad <omar@example.net>", ME, subject
        mail["Date"], mail["Message-ID"] = self._moment(), f"<{self.written}@example.net>"
        mail.set_content(body)
        (self._inbox / f"{self.written}.eml").write_bytes(mail.as_bytes())

    def chat(self, text):
        self.written += 1
        self.slack.say("#sites", self._dana, text, at=self._moment())

    def talk(self, messages):
        for _ in range(messages):
            number = self.written
            text = SENTENCES[number % len(SENTENCES)].format(THINGS[number % len(THINGS)], number)
            self.chat(text) if number % 3 else self.mail(f"Site {number}", text)

    def invoices(self, count):
        for _ in range(count):
            self.mail(f"Invoice {self.written}", f"Here is invoice {self.written}, for {self.written + 90} euros.")

    def forwarding(self, app, granted):
        return app.tasks.add(
            f"Forward invoices to {BOOKS}", sources=["mail"], allow=[f"mail.forward:{BOOKS}"] * granted
        )

    def posting(self, app):
        return app.tasks.add("Send daily summary to Slack", sources=["chat"], allow=["slack.post:#team"])

    def arrivals(self):
        """How often each mail, by its subject, and each post, by its text, has reached a server."""
        mails = [str(each.message["Subject"]) for each in self.smtp.arrived]
        return Counter(mails + [each["text"] for each in self.slack.posted])

    def save(self):
        shutil.copytree(self.home.folder, self._saved)

    def rewind(self):
        """To the home that was saved, with nothing sent."""
        for path in self.home.folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(self._saved, self.home.folder, dirs_exist_ok=True)
        self.smtp.arrived.clear()
        self.slack.posted.clear()
        self.slack.messages[self.slack.channel_id("#team")].clear()

    def _moment(self):
        return (self.now or datetime.now().astimezone()) - timedelta(hours=3) + timedelta(seconds=self.written)


@contextmanager
def furnished(home, folder, monkeypatch, now=NOW):
    with SlackServer("Alex Kim", ME, page_size=8) as slack, smtp_server({ME: PASSWORD}) as smtp:
        office = Office(home, folder, slack, smtp, now)
        for name, value in office.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("certifi.where", lambda: smtp.ca_file)
        office.furnish()
        yield office
