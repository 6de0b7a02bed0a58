"""Servers that stall, trickle or drop at a random byte, and a locked keyring: real clients under the real scheduler."""

import random
import threading
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import keyring
import pytest
from keyring.errors import KeyringLocked

from subconscious.core.base import secrets
from subconscious.core.domain.job import Run
from subconscious.core.domain.search import Filter
from subconscious.models import catalogue
from subconscious.models.endpoint import Endpoint
from subconscious.models.install import download
from subconscious.models.language import ModelError
from tests.support.mails import mail
from tests.support.scheduler import scheduler
from tests.support.servers.caldav_server import CalDavServer
from tests.support.servers.dovecot import PASSWORD, dovecot
from tests.support.servers.faulty_link import FAULTS, FaultyLink
from tests.support.servers.feed_server import FeedServer, event
from tests.support.servers.hub_server import HubServer
from tests.support.servers.notion_server import NotionServer
from tests.support.servers.openai_server import OpenAIServer
from tests.support.servers.slack_server import SlackServer
from tests.support.servers.smtp import smtp_server

ME = "alex@example.org"
BRIEF_SECONDS = 0.25


@contextmanager
def impatient(monkeypatch):
    with monkeypatch.context() as brief:
        for module in ("mail.imap.session", "mail.sending.smtp", "slack.client", "notion.client", "calendar_sync.web"):
            brief.setattr(f"subconscious.core.sources.{module}.NETWORK_TIMEOUT_SECONDS", BRIEF_SECONDS)
        brief.setattr("subconscious.core.sources.mail.network.STEP_SECONDS", 2 * BRIEF_SECONDS)
        yield


def trials(full, size, seed):
    """Each fault, with the byte of the replies at which it strikes."""
    chance = random.Random(seed)
    # Something must be left to trickle.
    return [(fault, chance.randrange(size * 3 // 4)) for fault in FAULTS for _ in range(3 if full else 1)]


@pytest.fixture(scope="module")
def imap():
    with dovecot() as server:
        yield server


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(app, stack, request, tmp_path_factory):
    """Adds a source of that name behind a faulty link. Returns the link, a way to write there, and the server."""
    app.set_setting("inference", False)
    app.set_setting("cycles_per_day", 0)
    now = app.context.now

    def connect(kind, name, **options):
        if kind == "imap":
            server = request.getfixturevalue("imap")
            user = server.add_user(options.get("user"))
            link = stack.enter_context(FaultyLink(server.tls_port))
            options |= server.options(user) | {"port": link.port}
            app.sources.add(kind, name, options, secret=server.password(user))
            return link, lambda text: server.deliver(user, mail(to=user, body=text, date=now()), arrived=now()), server
        if kind == "calendar":
            server = stack.enter_context(FeedServer())
            link = stack.enter_context(FaultyLink(urlsplit(server.url).port))
            app.sources.add(kind, name, {}, secret=link.url + server.path)
            return link, lambda text: server.events.append(event(text, now())), server
        if kind == "caldav":
            server = stack.enter_context(CalDavServer(tmp_path_factory.mktemp("radicale")))
            link = stack.enter_context(FaultyLink(server.port))
            server.add_calendar("Work")
            app.sources.add(kind, name, {"url": f"{link.url}/alex/", "user": server.user}, secret=server.password)
            return link, lambda text: server.put("Work", text, event(text, now())), server
        server = stack.enter_context({"slack": SlackServer, "notion": NotionServer}[kind]("Alex Kim", ME))
        link, ana = stack.enter_context(FaultyLink(urlsplit(server.url).port)), server.add_user("Ana Ruiz")
        app.sources.add(kind, name, {"base_url": link.url}, secret=server.token)
        if kind == "slack":
            return link, lambda text: server.say("#team", ana, text, at=now()), server
        return link, lambda text: server.add_page(text, text, by=ana, at=now()), server

    return connect


def stored(app, source, text):
    where = Filter(sources=[app.sources.named(source).id])
    return sum(text in message.text for message in app.memory.messages(where, 0))


@pytest.mark.parametrize(
    "kind", [pytest.param("imap", marks=pytest.mark.dovecot), "slack", "notion", "calendar", "caldav"]
)
def test_collecting(app, connect, kind, tmp_path, monkeypatch, full, count):
    link, write, _ = connect(kind, "remote")
    app.sources.add("folder", "notes", {"path": str(tmp_path)})
    write("The first words.")
    with scheduler(app, monkeypatch) as running:
        link.heal()
        write("The second words.")
        running.advance(minutes=30)
        for number, (fault, after) in enumerate(trials(full, link.passed, kind), 1):
            text = f"The van number {number} is booked."
            write(text)
            (tmp_path / f"{number}.md").write_text(text, encoding="utf-8")
            link.fail(fault, after)
            app.set_setting("source_timeout_seconds", 1 if fault == "trickle" else 120)
            with impatient(monkeypatch):
                running.advance(minutes=30)
            app.set_setting("source_timeout_seconds", 120)
            running.advance(minutes=5)
            problems = app.status().problems
            assert "unforeseen" not in problems[f"source:{app.sources.named('remote').id}"]
            assert stored(app, "notes", text) == 1
            link.heal()
            running.advance(minutes=30)
            running.advance(minutes=5)
            assert (app.status().problems, stored(app, "remote", text)) == ({}, 1)
            assert sum(told.startswith("remote") for told in running.told()) == number
            count(f"servers: {kind} faults while collecting, named once, with nothing lost or doubled")


@pytest.mark.parametrize("service", [pytest.param("smtp", marks=pytest.mark.dovecot), "slack"])
def test_sending(app, world, connect, stack, request, service, monkeypatch, full, count):
    if service == "smtp":
        smtp = stack.enter_context(smtp_server({ME: PASSWORD}, authority=request.getfixturevalue("imap").authority))
        link = stack.enter_context(FaultyLink(smtp.port))
        connect(
            "imap",
            "account",
            user=ME,
            smtp_host=smtp.options()["smtp_host"],
            smtp_port=link.port,
            smtp_security="starttls",
        )
        words, grant, arrived = "Forward invoices to books@example.org", "mail.forward:books@example.org", smtp.arrived
    else:
        link, write, slack = connect("slack", "account")
        write("Hello.")
        words, grant, arrived = "When a mail mentions an invoice, post it to #team", "slack.post:#team", slack.posted
    app.set_setting("actions_per_day", 100)
    # So that only the sending meets the fault.
    app.sources.set("account", "paused", "true")
    world.source("work")
    task = app.tasks.add(words, sources=["work"], allow=[grant])
    with scheduler(app, monkeypatch) as running:
        world.receive("Here is the invoice.", subject="Invoice")
        running.index()
        running.advance(minutes=5)
        assert len(arrived) == 1, app.tasks.log(1, task=task.id)[0].result
        # The confirmation, which is the hard case, lies somewhere in the last bytes.
        late = [("drop", link.passed - back) for back in ((45, 70) if full else (45,))]
        for number, (fault, after) in enumerate([*trials(full, link.passed, service), *late]):
            before = len(arrived)
            world.receive(f"Here is the invoice for week {number}.", subject=f"Invoice {number}")
            running.index()
            link.fail(fault, after)
            with impatient(monkeypatch):
                running.advance(minutes=5)
            (entry,) = app.tasks.log(1, task=task.id)
            confirmed = entry.state == "act" and len(arrived) > before
            assert (confirmed or entry.state == "failed") and "unforeseen" not in entry.result
            link.heal()
            running.advance(2, minutes=5)
            doubted = "unknown whether" in entry.result
            assert len(arrived) - before in ((0, 1) if doubted else (1,))
            count(f"servers: {service} faults while sending, " + ("reported as unknown" if doubted else "sent once"))
            count("servers: messages sent twice", len(arrived) - before > 1)


def test_a_deep_endpoint(app, world, stack, worker, monkeypatch, full, count):
    def answer(body):
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
        choices = schema.get("properties", {}).get("answer", {}).get("enum")
        return (choices[-1] if choices else "The delivery is late.") + " " * 200

    link = stack.enter_context(FaultyLink(urlsplit(stack.enter_context(OpenAIServer(answer)).url).port))
    app.set_setting("deep_endpoint", link.url)
    app.set_setting("cycles_per_day", 0)
    task = app.tasks.add("Work out why a delivery is late and what I should do")
    post = Endpoint._post
    with scheduler(app, monkeypatch) as running:
        for number, (fault, after) in enumerate(trials(full, 400, "endpoint")):
            world.receive(f"Delivery {number} is late.")
            running.index()
            link.fail(fault, after)
            with monkeypatch.context() as brief:
                brief.setattr(Endpoint, "_post", lambda self, request, seconds: post(self, request, BRIEF_SECONDS))
                running.advance(minutes=5)
            assert "The model server" in app.status().problems["model"]
            assert app.context.inference.why_resting(Run()) is None
            link.heal()
            running.advance(minutes=5)
            assert (app.status().problems, app.tasks.log(1, task=task.id)[0].state) == ({}, "escalate")
            count("servers: deep endpoint faults, named, with the task done afterwards")


def test_the_model_hub(stack, tmp_path, monkeypatch, full, count):
    entry, content = catalogue.CATALOGUE["smollm2-360m"], random.Random(0).randbytes(1500)
    hub = stack.enter_context(HubServer())
    hub.publish(entry.gguf, content)
    link = stack.enter_context(FaultyLink(urlsplit(hub.url).port))
    monkeypatch.setenv("HF_ENDPOINT", link.url)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setattr(catalogue, "models_folder", lambda: tmp_path)
    monkeypatch.setattr("subconscious.models.install.hub.RETRY_SECONDS", (0,))
    for fault, after in trials(full, 2500, "hub"):
        catalogue.model_path(entry.name).unlink(missing_ok=True)
        link.fail(fault, after)
        # A body that trickles is a slow download, which only the user may end.
        timer = threading.Timer(1, (cancel := threading.Event()).set)
        timer.start()
        with monkeypatch.context() as brief, pytest.raises(ModelError, match="resume"):
            brief.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "")
            brief.setattr("subconscious.models.install.hub.DEFAULT_TIMEOUT_SECONDS", BRIEF_SECONDS)
            download.get(entry.name, lambda progress: None, cancel)
        timer.cancel()
        assert catalogue.installed_path(entry.name) is None
        link.heal()
        download.get(entry.name, lambda progress: None)
        assert catalogue.installed_path(entry.name).read_bytes() == content
        count("servers: model hub faults, named, and the download completed afterwards")


@pytest.mark.parametrize("manner", ["refuses", "prompts", "crashes"])
def test_a_locked_keyring(app, world, connect, memory_keyring, manner, monkeypatch, full, count):
    if manner != "prompts" and not full:
        pytest.skip("only with --full")
    _, write, slack = connect("slack", "chat")
    write("Hello.")
    world.source("work")
    task = app.tasks.add(
        "When a mail mentions an invoice, post it to #team", sources=["work"], allow=["slack.post:#team"]
    )
    unlocked, prompts = threading.Event(), []

    def get_password(service, name):
        prompts.append(name)
        if manner == "prompts":
            unlocked.wait()
        elif not unlocked.is_set():
            raise KeyringLocked if manner == "refuses" else LookupError
        return memory_keyring.passwords.get((service, name))

    with scheduler(app, monkeypatch) as running:
        monkeypatch.setattr(keyring, "get_password", get_password)
        write("The van is booked.")
        world.receive("Here is the invoice.")
        try:
            with monkeypatch.context() as brief:
                brief.setattr(secrets, "UNLOCK_SECONDS", 0.1)
                running.advance(6, minutes=30)
                assert "keyring" in "".join(app.status().problems.values())
                assert "keyring" in next(each for each in app.doctor() if each.name == "source chat").detail
            assert "keyring" in app.tasks.log(1, task=task.id)[0].result and not slack.posted
            assert len(running.told()) == 2 and (manner != "prompts" or len(prompts) == 1)
        finally:
            unlocked.set()
        running.advance(hours=4)
        assert (app.status().problems, stored(app, "chat", "The van"), len(slack.posted)) == ({}, 1, 1)
        count("keyring: locked spells named, after which all was collected and sent once")
