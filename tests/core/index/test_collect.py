import threading
from dataclasses import replace
from datetime import timedelta
from unittest.mock import patch

import pytest

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.job import Run
from subconscious.core.domain.message import Item, Party
from subconscious.core.index.job import IndexJob
from subconscious.core.sources.protocol import MAX_ITEM_CHARACTERS, Batch
from tests.support.harness import ALEX, DANA, OMAR


@pytest.fixture
def add(app, world, monkeypatch):
    """Adds a live source that collects with the given generator function."""
    scripts = {}

    def collector(kind, config):
        return type("Collector", (), {"collect": staticmethod(lambda: scripts[config.options["name"]](config))})

    def add(name, script):
        scripts[name] = script
        world.source(name, "slack", options={"name": name}, last_success=None)

    monkeypatch.setattr("subconscious.core.index.collect.open_collector", collector)
    return add


def item(config, body, **fields):
    made = Item(source_type="slack", remote_id=body, sender=DANA, recipients=(ALEX,), timestamp=config.now, body=body)
    return replace(made, **fields)


def test_a_broken_or_hanging_source_affects_no_other(app, world, add):
    release = threading.Event()

    def hanging(config):
        release.wait(30)
        yield Batch(items=[item(config, "Too late.")])

    def broken(config):
        raise SourceError("The token was revoked.", "Reconnect it.")

    app.set_setting("source_timeout_seconds", 1)
    add("hanging", hanging)
    add("broken", broken)
    add("fine", lambda config: [Batch(items=[item(config, "Please sign the form.")])])
    problems = app.run(["index"])["index"].problems
    release.set()
    assert [problem.partition(":")[0] for problem in problems] == ["broken", "hanging"]
    assert [each.quote for each in world.items()] == ["Please sign the form."]
    states = {source.name: (bool(source.last_success), bool(source.error)) for source in app.sources.all()}
    assert states == {"fine": (True, False), "broken": (False, True), "hanging": (False, True)}


def test_the_cursor_stays_at_what_was_stored_and_the_error_clears_on_recovery(app, add):
    cursors = []

    def script(config):
        cursors.append(config.cursor)
        yield Batch(items=[item(config, "One.")], cursor={"page": 1})
        if len(cursors) == 1:
            raise SourceError("The connection dropped.")

    add("flaky", script)
    assert app.run(["index"])["index"].problems == ["flaky: The connection dropped."]
    assert app.run(["index"])["index"].problems == []
    assert (cursors, app.sources.named("flaky").error, len(app.memory.messages())) == ([{}, {"page": 1}], None, 1)


def test_scheduled_runs_back_off_from_a_failing_source(app, world, add):
    attempts = []

    def broken(config):
        attempts.append(config.now)
        raise SourceError("No network.")

    add("broken", broken)
    for _ in range(8):
        app.engine.run_each(["index"], manual=False)
        world.advance(minutes=30)
    assert [(attempt - attempts[0]) // timedelta(minutes=30) for attempt in attempts] == [0, 1, 3, 7]


@pytest.fixture
def long_sync(app, add, monkeypatch):
    """Syncs a week of mail, calls `meanwhile` once that has been read, and then syncs the older mail."""
    monkeypatch.setattr("subconscious.core.index.job.GATHER_SECONDS", 0.01)

    def sync(week, older, meanwhile):
        reports, previewed, run = [], threading.Event(), Run(report=lambda progress: report(progress))

        def report(progress):
            if progress.startswith("Collecting") and reports and reports[-1].startswith("Reading"):
                meanwhile(run)
                previewed.set()
            reports.append(progress)

        def mails(config, rows):
            for days, body, fields in rows:
                yield item(config, body, source_type="mail", timestamp=config.now - timedelta(days=days), **fields)

        def script(config):
            if not config.cursor:
                reached = config.now - timedelta(days=8)
                yield Batch(items=list(mails(config, week)), cursor={"page": 1}, left=len(older), reached=reached)
                previewed.wait(30)
            yield Batch(items=list(mails(config, older)))

        add("mail", script)
        return IndexJob(app.context, lambda: None, lambda run: []).run(run).summary, reports

    return sync


def test_the_newest_week_is_on_today_while_a_long_sync_goes_on(app, world, long_sync):
    week, early = [(2, "Please sign the form.", {}), (8, "Please book the hall.", {})], []
    summary, reports = long_sync(week, [(40, "Please pay the bill.", {})], lambda run: early.extend(app.today().owed))
    assert [each.quote for each in early] == ["Please sign the form."]
    assert "Collecting from mail: 2 of 3" in reports and summary.startswith("Read 3 messages, found 3 items")
    assert world.items()[-1].id == early[0].id and not app.status().unread


@pytest.mark.parametrize("interrupted", [False, True])
def test_the_newest_week_is_judged_again_by_the_older_mail(app, world, worker, long_sync, interrupted):
    impostor, ask = Party(DANA.name, "dana@example.test"), "Can you spare ten minutes?"
    worker.audiences[ask] = "pitch"
    week = [(2, "Hello.", {"sender": impostor}), (1, ask, {"sender": OMAR})]
    older = [(20, "Good morning.", {}), (40, "Thanks for the quote.", {"sender": ALEX, "recipients": (OMAR,)})]
    long_sync(week, older, lambda run: interrupted and run.stop.set())
    if interrupted:
        world.index()
    assert [each.sender for each in app.memory.messages() if each.warning] == [impostor]
    assert [each.quote for each in world.items()] == [ask]


def test_what_the_user_did_during_a_long_sync_stays(app, world, long_sync):
    reply = {"conversation": "lease", "sender": ALEX, "recipients": (DANA,)}
    week = [(3, "Please sign the form.", {}), (2, "Can you send the lease?", {"conversation": "lease"})]

    def correct(run):
        assert [each.status for each in world.items()] == ["open", "done"]
        for each, status in zip(world.items(), ("dismissed", "open"), strict=True):
            app.memory.set_status(each.id, status)

    long_sync([*week, (1, "Here it is.", reply)], [(40, "Hello.", {})], correct)
    assert [each.status for each in world.items()] == ["dismissed", "open"]


def test_a_paused_source_is_left_alone(app, world, add):
    add("paused", lambda config: [Batch(items=[item(config, "One.")])])
    app.sources.set("paused", "paused", "true")
    world.index()
    assert app.memory.messages() == []


def test_what_predates_the_source_is_history_and_the_account_says_who_i_am(app, world, add):
    def script(config):
        old = item(config, "Old.", timestamp=config.now - timedelta(hours=1))
        yield Batch(items=[old, item(config, "New.")], me=["akim@work.example"])

    add("team", script)
    world.index()
    assert {message.body: message.history for message in app.memory.messages()} == {"Old.": True, "New.": False}
    assert "akim@work.example" in app.settings.me


def test_an_oversized_item_is_named_and_the_rest_are_stored(app, add):
    huge = "x" * (MAX_ITEM_CHARACTERS + 1)
    add("team", lambda config: [Batch(items=[item(config, huge, remote_id="big"), item(config, "Small.")])])
    (problem,) = app.run(["index"])["index"].problems
    assert "big" in problem and [message.body for message in app.memory.messages()] == ["Small."]


@pytest.mark.parametrize("late", ["batch", "error", "end"])
def test_a_collector_left_behind_by_a_stopped_run_changes_nothing(app, add, late):
    run, release, threads = Run(False, report=lambda progress: None), threading.Event(), []

    def script(config):
        if threads:
            raise SourceError("The newer error.")
        threads.append(threading.current_thread())
        run.stop.set()
        release.wait(30)
        if late == "error":
            raise SourceError("The older error.")
        if late == "batch":
            yield Batch(items=[item(config, "Too late.")], cursor={"page": 1})

    add("slow", script)
    with patch("subconscious.core.index.job.GATHER_SECONDS", 0.01):
        IndexJob(app.context, lambda: None, lambda run: []).run(run)
    app.run(["index"])
    release.set()
    threads[0].join()
    source = app.sources.named("slow")
    assert (source.error, source.failures, app.context.store.sources.cursor(source.id)) == ("The newer error.", 1, {})


def test_a_cursor_that_was_reset_during_a_collection_stays_reset(app, add):
    def script(config):
        yield Batch(items=[item(config, "One.")], cursor={"page": 1})
        app.sources.set("team", "exclude", "")
        yield Batch(items=[item(config, "Two.")], cursor={"page": 2})

    add("team", script)
    source = app.sources.set("team", "exclude", "#random")
    assert app.run(["index"])["index"].problems == ["team: It was changed or removed while it was read."]
    assert (app.context.store.sources.cursor(source.id), app.sources.named("team").error) == ({}, None)
