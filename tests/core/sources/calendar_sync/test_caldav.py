"""Against a real Radicale. Where other servers differ from it, its answers are edited."""

import re
from datetime import timedelta

import pytest

from subconscious.core.base.errors import SignInError, SourceError, UserError
from subconscious.core.index.intake import Intake
from subconscious.core.sources.calendar_sync import caldav_collector as collector
from subconscious.core.sources.calendar_sync import web
from tests.conftest import START
from tests.support.calendars import agenda, titles
from tests.support.servers.caldav_server import CalDavServer
from tests.support.servers.feed_server import event

ALL = ["Dentist", "Lunch", "Review"]
TASK = "BEGIN:VTODO\r\nUID:milk\r\nDTSTAMP:20260301T080000Z\r\nSUMMARY:Buy milk\r\nEND:VTODO\r\n"


def put(server, name, title, day=0, *lines):
    server.put(name, title, event(title, START + timedelta(days=day), *lines))


def sync(app):
    app.run(["index"])
    return app.sources.named("dav").error


def add(app, server, path="", **options):
    app.sources.add("caldav", "dav", {"url": server.url + path, "user": server.user}, secret=server.password, **options)


def without(*names):
    return lambda text: re.sub(rf"<((?:\w+:)?(?:{'|'.join(names)}))>.*?</\1>", "", text)


@pytest.fixture
def server(tmp_path, request):
    methods = set()
    with CalDavServer(tmp_path / "radicale", **getattr(request, "param", {})) as server:
        for name in ("Work", "Home"):
            server.add_calendar(name)
        server.add_calendar("Chores", "VTODO")
        server.put("Chores", "milk", TASK)
        put(server, "Work", "Review")
        put(server, "Work", "Lunch", 1)
        put(server, "Home", "Dentist", 1)
        yield server
        methods |= {each.method for each in server.requests}
    assert methods <= {"PROPFIND", "REPORT"}


def test_the_commands_add_test_and_read_it_and_only_read(cli, app, server):
    options = ["--name", "dav", "--url", server.url, "--user", "alex", "--secret-stdin"]
    added = cli.json("source", "add", "caldav", *options, stdin=server.password)
    assert added["options"] == {"url": f"{server.url}/", "user": "alex"}
    assert cli.json("source", "test") == [{"name": "dav", "ok": True, "error": None}]
    assert cli.json("run", "index")["index"]["problems"] == []
    assert sorted(each["title"] for each in agenda(app)) == ALL
    assert {(each["source_type"], each["place"]) for each in cli.json("messages")} == {
        ("calendar", "Work"),
        ("calendar", "Home"),
    }
    assert {each.method for each in server.requests} == {"PROPFIND", "REPORT"}
    assert not any("chores" in each.path for each in server.requests)
    assert [each["host"] for each in cli.json("privacy")["hosts"]] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("server", "path", "expected"),
    [
        ({}, "/alex", ALL),
        ({}, "/alex/home", ["Dentist"]),
        ({"user": "alex@example.org"}, "", ALL),
        ({"prefix": "/remote.php/dav"}, "", ALL),
        ({"prefix": "/cloud/remote.php/dav"}, "/cloud", ALL),
        ({"prefix": "/remote.php/dav"}, "/index.php/apps/calendar/", ALL),
    ],
    indirect=["server"],
)
def test_discovery(app, server, path, expected):
    add(app, server, path)
    assert (sync(app), titles(app)) == (None, expected)


@pytest.mark.parametrize(("path", "cause"), [("/alex/hom", "no CalDAV"), ("/alex/chores", "no calendar of events")])
def test_a_wrong_calendar_does_not_become_the_whole_account(app, server, path, cause):
    add(app, server, path)
    assert cause in sync(app)
    assert titles(app) == []


def test_the_accounts_addresses_are_the_users(app, server):
    put(server, "Work", "Review", 0, "ORGANIZER:mailto:ana@example.net", "ATTENDEE;PARTSTAT=DECLINED:mailto:a@kim.org")
    server.rewrite = lambda text: re.sub(r"(<C:calendar-user-address-set>)", r"\1<href>MAILTO:a%40kim.org</href>", text)
    add(app, server)
    sync(app)
    assert app.context.settings.me == ("Alex Kim", "alex@example.org", "a@kim.org")
    assert agenda(app)[0]["response"] == "declined"


def test_nothing_new_fetches_nothing_and_loads_no_model(app, server, worker, monkeypatch):
    add(app, server, "/alex/")
    sync(app)
    server.requests.clear()
    for name in ("read", "compare", "title", "model"):
        monkeypatch.setattr(worker, name, None)
    assert (sync(app), app.status().jobs["index"].problems) == (None, ())
    assert [(each.method, each.path) for each in server.requests] == [("PROPFIND", "/alex/")] * 2


@pytest.mark.parametrize("manner", ["token", "expired token", "truncated", "ctag", "etags"])
def test_only_changes_are_fetched(app, server, manner):
    hidden = {"ctag": ["sync-token"], "etags": ["sync-token", "getctag"]}
    if manner in hidden:
        server.rewrite = without(*hidden[manner])
    put(server, "Work", "Unchanged", 5)
    add(app, server)
    sync(app)
    server.fetched()
    put(server, "Work", "Review", 1)
    put(server, "Work", "Café & 50% #1")
    server.delete("Work", "Lunch")
    if manner == "expired token":
        server.expire_tokens()
    if manner == "truncated":
        entry = "<response><href>./</href><status>HTTP/1.1 507 Insufficient Storage</status></response>"
        short = f'<multistatus xmlns="DAV:">{entry}</multistatus>'
        server.intercept = lambda request: (207, {}, short) if "sync-collection" in request.body else None
    assert sync(app) is None
    assert any(each.path == "/alex/work/" and each.method == "PROPFIND" for each in server.requests) == (
        manner != "token"
    )
    assert server.fetched() == ["Café & 50% #1", "Review"]
    days = {each["title"]: each["start"][8:10] for each in agenda(app)}
    assert days == {"Café & 50% #1": "10", "Review": "11", "Dentist": "11"}


def test_a_deletion_that_the_token_missed_is_found_by_the_next_days_listing(app, cli, server):
    add(app, server)
    sync(app)
    server.delete("Work", "Lunch")
    server.intercept = lambda request: (207, {}, '<multistatus xmlns="DAV:"/>') if "sync-coll" in request.body else None
    assert (sync(app), titles(app)) == (None, ALL)
    cli.json("--now", (START + timedelta(days=1)).isoformat(), "run", "index")
    assert titles(app) == ["Dentist", "Review"]


def test_calendars_that_vanish_are_renamed_or_trade_an_event(app, server):
    add(app, server)
    sync(app)
    [before] = [each.id for each in app.memory.messages() if each.subject == "Dentist"]
    server.delete("Home")
    put(server, "Work", "Dentist", 1)
    server.rename("Work", "Office")
    assert sync(app) is None
    assert [each.place for each in app.memory.messages()] == ["Office"] * 3
    assert before in [each.id for each in app.memory.messages()]
    server.add_calendar("Empty")
    server.delete("Work")
    assert (sync(app), titles(app)) == (None, [])


def test_an_account_that_shows_no_calendar_withdraws_nothing(app, server):
    add(app, server)
    sync(app)
    server.delete("Home")
    server.delete("Work")
    assert "no calendar" in sync(app)
    assert titles(app) == ALL


def test_an_excluded_calendar_is_not_asked_for_and_comes_back(app, server):
    add(app, server)
    sync(app)
    app.sources.set("dav", "exclude", "HOME")
    server.requests.clear()
    assert (sync(app), titles(app)) == (None, ALL)
    assert not any("home" in each.path for each in server.requests)
    assert app.sources.erase_excluded("dav") == 1
    server.delete("Work", "Lunch")
    app.sources.set("dav", "exclude", "")
    assert (sync(app), titles(app)) == (None, ["Dentist", "Review"])


def test_a_first_sync_resumes_where_it_stopped(app, server, monkeypatch):
    monkeypatch.setattr(collector, "EVENTS_PER_REQUEST", 1)
    monkeypatch.setattr(collector, "CHECKPOINT_SECONDS", 0)
    add(app, server, "/alex/work/")
    source = app.sources.named("dav")
    for batch in collector.CalDavCollector(app.context.source_config(source)).collect():
        Intake(app.context, source).store(batch)
        if batch.items:
            break
    [first] = server.fetched()
    assert (sync(app), titles(app)) == (None, ["Lunch", "Review"])
    assert sorted([first, *server.fetched()]) == ["Lunch", "Review"]


def test_large_events_are_fetched_fewer_at_a_time(app, server, monkeypatch):
    for title in ("Lunch", "Review"):
        put(server, "Work", title, 0, "X-FILE:" + "x" * 20_000)
    monkeypatch.setattr(web, "MAX_CALENDAR_BYTES", 30_000)
    add(app, server)
    assert (sync(app), titles(app)) == (None, ALL)


@pytest.mark.parametrize("answer", [(500, {}, ""), (403, {}, ""), (207, {}, "<multistatus"), (200, {}, "<html/>")])
def test_one_failing_calendar_keeps_its_events_and_stops_no_other(app, server, answer):
    add(app, server)
    sync(app)
    app.context.store.sources.save("dav", cursor={})
    server.delete("Work", "Lunch")
    server.intercept = lambda request: answer if "home" in request.path else None
    assert sync(app).startswith("Home: ")
    assert titles(app) == ["Dentist", "Review"]
    server.intercept = lambda request: answer
    assert "unforeseen" not in sync(app)
    assert titles(app) == ["Dentist", "Review"]
    server.intercept = lambda request: None
    assert sync(app) is None


def test_an_event_that_is_not_sent_is_asked_for_again(app, server):
    add(app, server, "/alex/work/")
    server.rewrite = lambda text: re.sub(r"<C:calendar-data>[^<]*Lunch[^<]*</C:calendar-data>", "", text)
    assert "did not send 1" in sync(app)
    server.rewrite = str
    assert (sync(app), titles(app)) == (None, ["Lunch", "Review"])


def test_a_bad_event_is_named_until_it_changes_and_keeps_its_last_good_version(app, server):
    add(app, server)
    sync(app)
    put(server, "Work", "Lunch", 2)
    server.rewrite = lambda text: text.replace("END:VCALENDAR", "")
    assert "Lunch.ics in Work" in sync(app) and "Lunch.ics in Work" in sync(app)
    assert titles(app) == ALL
    server.rewrite = str
    put(server, "Work", "Lunch", 3)
    assert sync(app) is None


def test_a_wrong_password_is_tried_once_and_not_kept(app, server, memory_keyring):
    server.password = "wrong"
    with pytest.raises(SignInError, match="app password"):
        add(app, server, "/alex/", tested=True)
    assert (len(server.requests), memory_keyring.passwords, app.sources.all()) == (1, {}, [])


def test_a_server_that_asks_for_digest_gets_it(app, server):
    basic = []

    def digest_only(request):
        if not request.authorization.startswith('Digest username="alex"'):
            basic.append(request.authorization)
            return 401, {"WWW-Authenticate": 'Digest realm="dav", nonce="1", qop="auth"'}, ""
        request.authorization = basic[0]
        return None

    server.intercept = digest_only
    add(app, server)
    assert (sync(app), titles(app)) == (None, ALL)


@pytest.mark.parametrize("means", ["redirect", "link"])
def test_the_password_never_goes_to_another_site(app, server, tmp_path, means):
    with CalDavServer(tmp_path / "other") as other:
        if means == "redirect":
            server.intercept = lambda request: (307, {"Location": other.url}, "")
        else:
            server.rewrite = lambda text: text.replace("<href>/alex/work", f"<href>{other.url}/alex/work").replace(
                "<href>/alex/home", f"<href>{other.url}/alex/home"
            )
        add(app, server)
        assert f"another site, {other.url}" in sync(app)
        with pytest.raises(UserError, match="No password was given"):
            app.sources.reconnect("dav", {"url": other.url})
        assert other.requests == []


def test_a_server_that_is_down(app, server):
    add(app, server)
    server.__exit__()
    with pytest.raises(SourceError, match="could not be reached"):
        app.sources.test("dav")
