import gzip
import logging
import ssl
from datetime import timedelta

import pytest
import trustme

from subconscious.core.base.logs import log_to_file
from subconscious.core.sources.calendar_sync import web
from subconscious.core.sources.calendar_sync.feed import FeedCollector
from tests.conftest import START
from tests.support.calendars import Diary, agenda, invitation, meeting, titles
from tests.support.collecting import Waits
from tests.support.servers.feed_server import FeedServer, calendar, event


def on(day, title, *lines):
    return event(title, START + timedelta(days=day), *lines)


def sync(app):
    app.run(["index"])
    return app.sources.named("work").error


@pytest.fixture
def feed(app):
    with FeedServer() as server:
        server.events = [on(0, "Review"), on(1, "Lunch")]
        app.sources.add("calendar", "work", {}, secret=server.address)
        yield server


def test_the_commands_add_test_and_read_it_and_never_show_the_address(cli, app, home, memory_keyring, caplog):
    log_to_file(home)
    caplog.set_level(logging.DEBUG)
    with FeedServer() as server:
        link = f"{server.address[:30]}\r\n {server.address[30:]}"
        server.events = [on(0, "Review", f"URL:{link}", f"DESCRIPTION:Subscribe at {link}")]
        server.answer_with(None, 302, "", {"Location": server.address})
        shown = [cli.json("source", "add", "calendar", "--name", "work", "--secret-stdin", stdin=f" {server.address} ")]
        assert cli.json("source", "test") == [{"name": "work", "ok": True, "error": None}]
        shown.append(cli.json("run", "index"))
        [meeting] = agenda(app)
        assert (meeting["title"], meeting["start"], meeting["source"]) == ("Review", START.isoformat(), "work")
        server.revoke()
        shown += [cli(*command, "--json") for command in (["run", "index"], ["source", "test"], ["doctor"])]
    shown += [cli.json(*command) for command in (["source", "list"], ["status"], ["privacy"], ["messages"])]
    assert [each["host"] for each in cli.json("privacy")["hosts"]] == ["127.0.0.1"]
    assert "was reset" in cli("status").out
    assert list(memory_keyring.passwords.values()) == [server.address]
    assert server.token not in f"{shown} {caplog.text}"
    files = [path for path in home.folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if server.token.encode() in path.read_bytes()] == []


def test_a_bad_address_adds_nothing(cli, memory_keyring):
    result = cli("source", "add", "calendar", "--name", "work", "--secret-stdin", stdin="http://example.org/wombat.ics")
    assert result.code and "https://" in result.err and "wombat" not in result.err
    assert (cli.json("source", "list"), memory_keyring.passwords) == ([], {})


@pytest.mark.parametrize(("validator", "status"), [("ETag", 304), ("Last-Modified", 304), (None, 200)])
def test_nothing_new_stores_nothing_and_loads_no_model(app, feed, worker, monkeypatch, validator, status):
    feed.validator = validator
    assert (sync(app), titles(app)) == (None, ["Lunch", "Review"])
    with monkeypatch.context() as idle:
        for name in ("read", "compare", "title", "model"):
            idle.setattr(worker, name, None)
        batches = FeedCollector(app.context.source_config(app.sources.named("work"))).collect()
        assert not any(batch.items or batch.withdrawn or batch.cursor for batch in batches)
        assert (sync(app), feed.statuses[-1]) == (None, status)
        assert not app.status().jobs["index"].problems
    feed.events.append(on(2, "Dentist"))
    assert (sync(app), titles(app)) == (None, ["Dentist", "Lunch", "Review"])


def test_moved_and_deleted_events_follow_the_feed(app, feed):
    sync(app)
    feed.events = [on(1, "Review")]
    sync(app)
    assert [(each["title"], each["start"][:10]) for each in agenda(app)] == [("Review", "2026-03-11")]
    feed.events = []
    assert (sync(app), titles(app)) == (None, [])


def test_an_invitation_does_not_bring_back_a_deleted_event_unless_it_is_newer(app, feed, tmp_path):
    def shown():
        sync(app)
        return [each.status for each in diary.events()], len(app.today().owed) + len(app.today().picks)

    diary, entry = Diary(app, tmp_path).add(invitation(meeting())), meeting() + "\r\n"
    for events, expected in (([entry], (["confirmed"], 1)), ([], ([], 0))) * 2:
        feed.events = events
        assert shown() == expected
    assert len(diary.events(sources=["mail"])) == 1
    diary.add(invitation(meeting(sequence=1)))
    assert shown() == (["confirmed"], 1)


def test_a_cancelled_event_that_leaves_the_feed_still_shows_as_cancelled(app, feed, tmp_path):
    feed.events = [meeting() + "\r\n"]
    sync(app)
    diary = Diary(app, tmp_path).add(invitation(meeting()), invitation(meeting(sequence=1), method="CANCEL"))
    feed.events = []
    sync(app)
    assert diary.starts() == ["03-16 10:00 cancelled"]


def test_a_rolling_window_keeps_the_past_that_it_leaves_behind(app, feed):
    weekly = on(-400, "Weekly", "RRULE:FREQ=WEEKLY")
    feed.events = [weekly, on(-90, "Oldest"), on(-60, "Older"), on(-30, "Called off"), on(5, "Coming")]
    sync(app)
    feed.events = [weekly, on(-60, "Older")]
    assert (sync(app), titles(app)) == (None, ["Older", "Oldest", "Weekly"])
    feed.events = [on(-200, "Entered late"), on(-60, "Older")]
    assert (sync(app), titles(app)) == (None, ["Entered late", "Older", "Oldest"])


def test_a_deletion_is_found_after_the_cursor_was_lost(app, feed):
    sync(app)
    app.context.store.sources.save("work", cursor={})
    del feed.events[0]
    assert (sync(app), titles(app)) == (None, ["Lunch"])


def test_an_earlier_date_brings_what_was_passed_over(app, feed):
    feed.events.append(on(-30, "Old"))
    app.sources.set("work", "since", "2026-03-01")
    assert (sync(app), titles(app)) == (None, ["Lunch", "Review"])
    app.sources.set("work", "since", "2026-01-01")
    assert (sync(app), titles(app)) == (None, ["Lunch", "Old", "Review"])


def test_a_new_address_is_not_asked_about_the_old_ones_version(app, feed):
    feed.validator = "Last-Modified"
    sync(app)
    with FeedServer(validator="Last-Modified") as other:
        other.events = [on(0, "Other")]
        app.sources.reconnect("work", {}, other.address)
        assert (sync(app), titles(app)) == (None, ["Other"])


@pytest.mark.parametrize(
    ("status", "body", "headers", "cause"),
    [
        *((status, "", {}, "was reset") for status in (401, 403, 404, 410)),
        (200, "\ufeff\n<!DOCTYPE html><html>Sign in</html>", {}, "a web page"),
        (200, calendar(on(0, "Review"), on(1, "Lunch")).rpartition("BEGIN:VEVENT")[0], {}, "cut off"),
        (200, "", {}, "calendar"),
        (200, '{"error": "quota"}', {}, "calendar"),
        (200, "not gzip", {"Content-Encoding": "gzip"}, "broke off"),
        (429, "", {}, "limiting requests"),
        (500, "", {}, "error 500"),
        (302, "", {"Location": "/again"}, "without end"),
        (302, "", {"Location": "http://127.0.0.1:port/"}, "broke off"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_failure_is_named_and_withdraws_nothing(app, feed, status, body, headers, cause):
    sync(app)
    feed.answer_with(None, status, body, headers, times=None)
    assert cause in sync(app)
    assert titles(app) == ["Lunch", "Review"]
    feed.heal()
    assert sync(app) is None


def test_a_bad_event_is_named_until_it_changes_and_keeps_its_last_good_version(app, feed):
    sync(app)
    good = feed.events[0]
    feed.events[0] = good.replace("DTSTART:2026", "DTSTART:x")
    assert "Review" in sync(app) and "Review" in sync(app)
    feed.events.append(on(2, "Dentist"))
    assert "Review" in sync(app)
    assert titles(app) == ["Dentist", "Lunch", "Review"]
    feed.events[0] = good
    assert sync(app) is None


def test_a_pause_is_obeyed(app, feed, monkeypatch):
    waits = Waits(monkeypatch)
    feed.answer_with(None, 429, "", {"Retry-After": "3600"})
    assert "3600 seconds" in sync(app) and "limiting" in sync(app)
    assert len(feed.requests) == 1
    waits.sleep(3601)
    assert (sync(app), titles(app)) == (None, ["Lunch", "Review"])


def test_limits_of_size_and_time(app, feed, monkeypatch):
    packed = gzip.compress(b" " * 2**21)
    monkeypatch.setattr(web, "MAX_CALENDAR_BYTES", 2**20)
    feed.answer_with(None, 200, packed, {"Content-Encoding": "gzip"})
    assert "larger than 1 MB" in sync(app)
    feed.break_off()
    assert "broke off" in sync(app)
    monkeypatch.setattr(web, "NETWORK_TIMEOUT_SECONDS", 0.1)
    feed.hang()
    assert "in time" in sync(app)


def test_webcal_is_verified_https_and_never_drops_to_http(app, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    secure = FeedServer()
    secure._http.socket = context.wrap_socket(secure._http.socket, server_side=True)
    with secure, FeedServer() as plain:
        secure.events = [on(0, "Review")]
        app.sources.add("calendar", "work", {}, secret=secure.address.replace("http:", "WEBCAL:"))
        assert "not trusted" in sync(app)
        app.sources.reconnect("work", {"ca_file": tmp_path / "ca.pem"})
        assert (sync(app), titles(app)) == (None, ["Review"])
        secure.answer_with(None, 301, "", {"Location": plain.address})
        assert "unencrypted" in sync(app)
        assert plain.requests == []


def test_nothing_is_imported_into_it(cli, feed, tmp_path):
    (tmp_path / "a.ics").write_text(calendar(on(0, "Mine")))
    assert "another name" in cli("import", tmp_path / "a.ics", "--name", "work").err
