"""Real processes are killed at seeded moments in the middle of their work, which is then taken up again."""

import math
import random
import shutil
from contextlib import closing, suppress
from datetime import timedelta

import psutil
import pytest

from subconscious.core.app import App, restore_database
from subconscious.core.base.clock import Clock
from subconscious.core.base.home import Home
from subconscious.core.recall.agent_notes import remember
from subconscious.core.store.db.database import Database, remove_with_side_files
from subconscious.core.store.db.migrate import MIGRATIONS, migrate
from subconscious.models import catalogue
from subconscious.models.install import download
from subconscious.models.reader.schema import READ_AHEAD
from subconscious.models.worker import Worker
from tests.support.days import Days
from tests.support.fakes import FakeWorker
from tests.support.harness import World
from tests.support.servers.hub_server import HubServer
from tests.support.trials import victims
from tests.support.trials.moving_clock import MovingClock
from tests.support.trials.office import NOW, assert_sound, contents, furnished, holders, open_app
from tests.support.trials.victims import Victim

KILLS = {"index": 50, "tick": 35, "rumination": 25, "approval": 35, "migration": 25, "download": 30}
KILLS |= {"backup": 15, "restore": 25, "erasure": 15, "corrections": 20, "scrub": 20, "restore of a copy": 15}
KILLS |= {"reading ahead": 8}


@pytest.fixture
def office(home, tmp_path, monkeypatch):
    with furnished(home, tmp_path, monkeypatch) as office:
        yield office


@pytest.fixture
def kills(full, count, request):
    """Yields once after each kill that landed inside the work. One that came too late is not counted."""
    total = request.config.getoption("--kills", default=None) or (sum(KILLS.values()) if full else 0)

    def trials(phase, rewind, *work):
        chance, landed = random.Random(phase), 0
        rewind()
        seconds = Victim(*work).finish()
        while landed < (math.ceil(total * KILLS[phase] / sum(KILLS.values())) or 2):
            rewind()
            moment = chance.uniform(0, seconds)
            if Victim(*work).kill_after(moment):
                landed += 1
                yield
                count(f"kills: during {phase}")
                # It drifts upward, so that a quick first run doesn't keep the kills from the work's end.
                seconds *= 1.03
            else:
                seconds = (seconds + moment) / 2

    return trials


def taken_up(app, *jobs):
    """No lock is left behind: the run neither waits nor finds an engine."""
    assert not app.engine.is_running()
    assert not [problem for outcome in app.run(jobs).values() for problem in outcome.problems]


def assert_each_left_once(office, app, writes, count):
    arrivals, statuses = office.arrivals(), [each.status for each in app.tasks.sent(0)]
    count("kills: actions that reached a server", len(arrivals))
    count("kills: actions that reached it twice", arrivals.total() - len(arrivals))
    count("kills: actions cut off and shown as unknown", statuses.count("unknown"))
    assert set(arrivals.values()) == {1}
    assert statuses.count("sent") + statuses.count("unknown") == len(statuses) == writes
    assert writes - 1 <= statuses.count("sent") <= len(arrivals) <= writes


def test_index(office, kills, count):
    # After 28 the sentences come round again, and would count as repeats.
    office.talk(28)
    office.save()
    with office.open() as app:
        taken_up(app, "index")
        expected = contents(app)
    assert len(expected[0]) == len(expected[1]) == 28
    for _ in kills("index", office.rewind, victims.job, NOW, "index"):
        assert_sound(office.home)
        with office.open() as app:
            count("kills: index runs that had stored only a part", ([], []) != contents(app) != expected)
            taken_up(app, "index")
            assert contents(app) == expected


def test_index_with_the_real_reader_working_ahead(office, full, kills, count):
    if not full:
        pytest.skip("only with --full")
    office.talk(READ_AHEAD + 8)
    office.save()
    with closing(App(office.home, Clock(NOW), Worker())) as app:
        taken_up(app, "index")
        expected = contents(app)
    assert len(expected[0]) == READ_AHEAD + 8 and expected[1]
    for _ in kills("reading ahead", office.rewind, victims.really_indexing, NOW):
        assert_sound(office.home)
        with closing(App(office.home, Clock(NOW), Worker())) as app:
            count("kills: real readers that had read only a part", 0 < app.status().unread < app.status().messages)
            taken_up(app, "index")
            assert contents(app) == expected


def test_tick(office, kills, count):
    with office.open() as app:
        office.forwarding(app, granted=True)
        office.posting(app)
        office.invoices(4)
        office.talk(3)
        taken_up(app, "index")
    office.save()
    for _ in kills("tick", office.rewind, victims.job, NOW, "tick"):
        assert_sound(office.home)
        with office.open() as app:
            # The first says which write was cut off, if one was.
            assert all("unknown whether" in problem for problem in app.run(["tick"])["tick"].problems)
            taken_up(app, "tick")
            assert_each_left_once(office, app, 5, count)
            assert "in_progress" not in [entry.state for entry in app.tasks.log(0)]


def test_approval(office, kills, count):
    with office.open() as app:
        office.forwarding(app, granted=False)
        app.tasks.add("Send daily summary to #team on Slack", sources=["chat"])
        office.invoices(3)
        office.talk(3)
        taken_up(app, "index", "tick")
    office.save()
    for _ in kills("approval", office.rewind, victims.approving, NOW):
        assert_sound(office.home)
        with office.open() as app:
            taken_up(app, "tick")
            for card in app.tasks.approvals(open_only=True):
                app.tasks.approve(card.id)
            assert_each_left_once(office, app, 4, count)


def test_rumination(app, world, home, tmp_path, kills):
    def thoughts(app):
        threads = [
            (each.title, each.state.tier, each.state.cycles, len(each.evidence)) for each in app.rumination.threads(0)
        ]
        return threads, [each.text for each in app.rumination.insights(0)]

    def rewind():
        remove_with_side_files(home.database)
        shutil.copy(tmp_path / "saved.db", home.database)

    Days(world).zero_spend(zeros=2)
    world.note("Hosting spend: $0")
    world.advance(hours=12)
    world.source("notes", last_success=app.context.now())
    world.index()
    now, before = app.context.now(), thoughts(app)
    app.backup(tmp_path / "saved.db")
    taken_up(app, "ruminate")
    expected = thoughts(app)
    assert expected != before
    app.close()
    for _ in kills("rumination", rewind, victims.job, now, "ruminate"):
        assert_sound(home)
        with open_app(home, now) as again:
            assert thoughts(again) in (before, expected)
            taken_up(again, "ruminate")
            assert thoughts(again) == expected


def test_migration(office, tmp_path, kills):
    office.talk(24)
    with office.open() as app:
        taken_up(app, "index")
        expected = contents(app)
    current = office.home.database.rename(tmp_path / "current.db")
    shutil.rmtree(office.home.backups)
    (tmp_path / "first").mkdir()
    shutil.copy(min(MIGRATIONS.glob("*.sql")), tmp_path / "first")
    with closing(Database(office.home.database)) as db:
        migrate(db, None, tmp_path / "first")
        db.execute("ATTACH ? AS current", [str(current)])
        for table in ("state", "sources", "messages", "copies", "concepts"):
            columns = ", ".join(db.values("SELECT name FROM pragma_table_info(?, 'main')", [table]))
            db.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM current.{table}")
    office.save()
    for _ in kills("migration", office.rewind, victims.opening, NOW):
        with office.open() as app:
            assert contents(app) == expected
            assert "restored" not in app.status().problems
        assert_sound(office.home)
        assert [path.name for path in office.home.backups.glob("*.db*")] == ["before-upgrade-from-1.db"]


def test_download(tmp_path, monkeypatch, kills, count):
    entry, content = catalogue.CATALOGUE["smollm2-360m"], random.Random(0).randbytes(12_000_000)
    folder = tmp_path / "models"
    monkeypatch.setattr(catalogue, "models_folder", lambda: folder)
    with HubServer() as hub:
        for name, value in {
            "HF_ENDPOINT": hub.url,
            "no_proxy": "127.0.0.1",
            "HF_TOKEN": "",
            "HF_HUB_OFFLINE": "",
        }.items():
            monkeypatch.setenv(name, value)
        hub.publish(entry.gguf, content)
        for _ in kills(
            "download", lambda: shutil.rmtree(folder, ignore_errors=True), victims.downloading, folder, entry.name
        ):
            if path := catalogue.installed_path(entry.name):
                assert path.read_bytes() == content
            hub.requests.clear()
            download.get(entry.name, lambda progress: None)
            count("kills: downloads that resumed in the middle", any("Range" in each for each in hub.requests))
            assert catalogue.installed_path(entry.name).read_bytes() == content
            assert not list(folder.glob("*.partial/*"))


def test_backup(office, kills):
    office.talk(12)
    with office.open() as app:
        taken_up(app, "index")
        office.talk(1)
        taken_up(app, "index")
    office.save()
    later = NOW + timedelta(days=2)
    for _ in kills("backup", office.rewind, victims.backing_up, later):
        with open_app(office.home, later) as app:
            app.upkeep.maintain()
        for path in office.home.backups.glob("*.db*"):
            with closing(Database(path)) as copy:
                assert (copy.check(), copy.value("SELECT count(*) FROM messages")) in ((None, 12), (None, 13))
        assert [path.name for path in sorted(office.home.backups.glob("*.db*"))] == ["automatic-1.db", "automatic-2.db"]


def test_restore(office, kills):
    office.talk(12)
    with office.open() as app:
        office.forwarding(app, granted=True)
        taken_up(app, "index")
        office.invoices(1)
        taken_up(app, "index", "tick")
        remember(app.context, "The crane is blue.")
        office.chat("Could you order the gravel?")
        taken_up(app, "index")
        # The first item is in the backup, and the second is not.
        for words in ("roadmap", "gravel"):
            item = next(each for each in app.memory.concepts(limit=0) if words in each.quote)
            app.memory.set_status(item.id, "dismissed")
        expected = contents(app)
        assert len(list(office.home.backups.glob("automatic-*"))) == 1
    office.home.database.write_bytes(b"garbage " * 1000)
    office.save()
    for _ in kills("restore", office.rewind, victims.opening, NOW):
        with office.open() as app:
            taken_up(app, "index", "tick")
            assert (contents(app), office.arrivals(), "restored" in app.status().problems) == (expected, {}, True)
        assert_sound(office.home)
        assert holders(office.home, "garbage garbage") == ["damaged-1.db"]


def test_erasure(office, kills):
    office.talk(18)
    with office.open() as app:
        taken_up(app, "index")
        expected = contents(app)
    office.save()
    for _ in kills("erasure", office.rewind, victims.erasing, NOW, "chat"):
        assert_sound(office.home)
        with office.open() as app:
            app.upkeep.maintain()
            if app.context.store.sources.named("chat"):
                assert contents(app) == expected
            else:
                assert (app.status().messages, holders(office.home, "Dana")) == (6, [])
            assert app.status().last_backup


def test_corrections(office, kills):
    def kept(app):
        notes = [each.body for each in app.memory.messages(limit=0) if each.agent_written]
        return sorted(notes), [each.id for each in app.memory.concepts(limit=0) if each.status == "dismissed"]

    office.talk(12)
    with office.open() as app:
        taken_up(app, "index")
        items = [each.id for each in app.memory.concepts(limit=0) if each.kind != "person"][:6]
    office.save()
    for number, _ in enumerate(kills("corrections", office.rewind, victims.correcting, NOW, items)):
        committed = shutil.copytree(office.home.folder, office.home.folder.with_name(f"{office.home.folder.name}-copy"))
        with open_app(Home(committed)) as app:
            notes, dismissed = kept(app)
        shutil.rmtree(committed)
        assert dismissed == items[: len(dismissed)] and len(dismissed) - len(notes) in (0, 1)
        # Every other time, the database is lost with the crash. Only the change that was cut off may then be missing.
        if reopened := number % 2:
            with office.open():
                assert_sound(office.home)
        remove_with_side_files(office.home.database)
        with office.open() as app:
            notes_after, dismissed_after = kept(app)
        assert (notes_after, dismissed_after) == (notes[: len(notes_after)], dismissed[: len(dismissed_after)])
        assert len(notes + dismissed) - len(notes_after + dismissed_after) <= (not reopened)
        assert_sound(office.home)


def test_scrub(office, tmp_path, kills):
    note, later = tmp_path / "inbox" / "2026-03-09.md", NOW + timedelta(days=2)
    note.write_text("- Water the plants\n- I will call Quzzanzibark tomorrow.\n")
    office.talk(12)
    with office.open() as app:
        World(app).receive("Could you call Quzzanzibark?", timestamp=NOW - timedelta(days=30))
        taken_up(app, "index")
        app.set_setting("retention_days", 20)
    note.write_text("- Water the plants\n")
    office.save()
    for _ in kills("scrub", office.rewind, victims.tidying, later):
        assert_sound(office.home)
        with closing(App(office.home, MovingClock(later), FakeWorker())) as app:
            taken_up(app, "index")
            assert (app.status().messages, holders(office.home, "zzanzibark")) == (13, ["automatic-1.db"])


def test_restore_of_a_copy(office, tmp_path, kills):
    def empty_home():
        shutil.rmtree(office.home.folder, ignore_errors=True)

    office.talk(12)
    with office.open() as app:
        taken_up(app, "index")
        expected, copy = (contents(app), app.settings), app.backup(tmp_path / "mine.db")
    for _ in kills("restore of a copy", empty_home, victims.restoring, NOW, copy):
        with office.open() as app:
            # The messages never come without the settings.
            whole = (contents(app), app.settings) == expected
            assert whole or contents(app) == ([], [])
        if not whole:
            restore_database(office.home, Clock(NOW), copy)
        with office.open() as app:
            assert (contents(app), app.settings) == expected
        assert_sound(office.home)


def test_the_real_worker_ends_with_its_killed_parent(full, count):
    chance = random.Random(0)
    for _ in range(5 if full else 1):
        victim = Victim(victims.reading)
        workers = psutil.Process(victim.process.pid).children(recursive=True)
        assert victim.kill_after(chance.uniform(0, 0.3)) and workers
        for _ in range(600):
            # Where nothing reaps orphans, an ended one stays as a zombie.
            if not (orphans := [each for each in psutil.wait_procs(workers, 0.05)[1] if _is_alive(each)]):
                break
        count("kills: of a process with the real worker")
        count("kills: workers left behind", len(orphans))
        assert not orphans


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
