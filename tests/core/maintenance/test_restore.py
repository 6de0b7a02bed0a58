"""A backup holds all but the secrets, and a restore keeps what no source can bring back."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from subconscious.core.app import restore_database
from subconscious.core.base.home import Home
from subconscious.core.domain.search import Filter
from subconscious.core.domain.thread_lifecycle import State
from subconscious.core.recall.agent_notes import remember
from subconscious.core.store.rumination.threads import Earlier, ThreadStore
from tests.support.harness import OMAR, World
from tests.support.trials.office import holders, open_app

FORMAT_6 = Path(__file__).parent.parent / "store" / "data" / "format_6.db.gz"
LEASE = "Can you send me the signed lease?"


def wreck(app):
    app.context.store.db.close()
    app.home.database.write_bytes(b"garbage " * 1000)
    return app.status().problems["restored"]


def standing(world):
    return {item.quote: (item.status, item.corrected, item.snoozed_until) for item in world.items()}


@pytest.fixture
def backed_up(app, world):
    """With enough messages that a few more bring no new backup."""
    for task in ("send the report", "book a van", "water those ferns", "call our plumber"):
        world.receive(f"Could you {task}?", sender=OMAR)
    for _ in range(20):
        world.receive("Hello.", sender=OMAR)
    app.run()
    world.advance(minutes=5)


@pytest.fixture
def elsewhere(tmp_path):
    return Home(tmp_path / "elsewhere")


def test_a_new_home_gets_the_settings_and_no_secret(app, world, elsewhere, tmp_path):
    world.receive(LEASE)
    world.index()
    app.set_setting("exclude", OMAR.address)
    app.home.settings.write_text(app.home.settings.read_text() + "# my password: hunter2\n")
    app.context.secret("work").set("hunter2")
    copy = app.backup(tmp_path / "mine.db")
    assert b"hunter2" not in copy.read_bytes()
    assert "saved no settings" not in restore_database(elsewhere, app.context.clock, copy)
    with open_app(elsewhere) as new:
        assert new.settings == app.settings
        assert World(new).receive("Left out.", sender=OMAR, remote_id="<new@example.com>") is None
        new.run(["index"])
        assert [(item.quote, item.owner) for item in World(new).items()] == [(LEASE, "me")]


def test_what_was_set_after_the_backup_stays(app, tmp_path):
    app.set_setting("exclude", "old@example.com")
    app.set_setting("retention_days", 30)
    copy = app.backup(tmp_path / "mine.db")
    app.set_setting("exclude", "new@example.com")
    app.set_setting("retention_days", 0)
    restore_database(app.home, app.context.clock, copy)
    assert (app.settings.exclude, app.settings.retention_days) == (("new@example.com", "old@example.com"), 0)


def test_an_old_backup_restores_with_its_user_and_says_what_it_lacks(app, elsewhere, tmp_path):
    (tmp_path / "old.db").write_bytes(gzip.decompress(FORMAT_6.read_bytes()))
    assert "saved no settings" in restore_database(elsewhere, app.context.clock, tmp_path / "old.db")
    with open_app(elsewhere) as new:
        assert (new.status().messages, "alex@example.org" in new.settings.me) == (23, True)


def test_an_automatic_backup_brings_back_only_a_settings_file_that_is_lost(app, backed_up):
    settings = app.settings
    app.home.settings.write_text("timezone = 'UTC'\n")
    wreck(app)
    assert app.settings.me == ()
    app.home.settings.unlink()
    wreck(app)
    assert app.settings == settings


def test_a_changed_setting_is_reason_for_the_next_days_backup(app, world):
    app.run()
    app.set_setting("exclude", OMAR.address)
    world.advance(days=1)
    app.run()
    assert "automatic-2.db" in holders(app.home, OMAR.address)


def test_corrections_outlast_two_restores(app, world, backed_up):
    done, dismissed, snoozed, undone = (item.id for item in world.items())
    app.memory.set_status(done, "done")
    app.memory.set_status(dismissed, "dismissed")
    app.memory.snooze(snoozed, "next Monday")
    app.memory.set_status(undone, "done")
    app.corrections.undo()
    expected = standing(world)
    for _ in range(2):
        assert "corrections and the agents' notes were kept" in wreck(app)
        assert standing(world) == expected
    assert "corrections.json" not in holders(app.home, "report")


def test_a_tasks_examples_outlast_a_restore_and_go_with_their_message(app, world, backed_up):
    def collect():
        return world.receive(LEASE, "post", remote_id="<lease@example.com>")

    task, old = app.tasks.add("Warn me if a delivery is late"), app.memory.messages()[0]
    app.tasks.teach(task.id, old.id, False)
    app.tasks.teach(task.id, collect().id, True)
    wreck(app)
    assert [(each.message.id, each.wanted) for each in app.tasks.examples(task.id)] == [(old.id, False)]
    collect()
    assert [each.wanted for each in app.tasks.examples(task.id)] == [True, False]
    app.sources.remove("post", erase=True)
    assert [each.message.id for each in app.tasks.examples(task.id)] == [old.id]
    assert not holders(app.home, "<lease@example.com>")


def test_a_correction_waits_for_its_message_to_be_collected_again(app, world, backed_up):
    def collect():
        world.receive(LEASE, remote_id="<lease@example.com>")
        world.index()

    collect()
    app.memory.set_status(world.items()[-1].id, "dismissed")
    assert "automatic-1.db" not in holders(app.home, LEASE)
    wreck(app)
    wreck(app)
    assert LEASE not in standing(world)
    collect()
    assert standing(world)[LEASE] == ("dismissed", True, None)
    app.memory.set_status(world.items()[-1].id, "open")
    app.context.store.messages.read_again(app.context.now())
    world.index()
    assert standing(world)[LEASE] == ("open", False, None)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_reopened_item_is_closed_only_by_a_later_reply(app, world, worker, backed_up, order):
    start, thread = app.context.now(), {"conversation": "lease", "subject": "Lease"}
    worker.verdicts |= {"Here it is.": "delivered", "Here it really is.": "delivered"}
    steps = [
        lambda: world.receive(LEASE, remote_id="<a@example.com>", timestamp=start, **thread),
        lambda: world.send("Here it is.", remote_id="<b@example.com>", timestamp=start + timedelta(hours=1), **thread),
    ]
    world.advance(hours=2)
    for step in steps:
        step()
    world.index()
    assert standing(world)[LEASE][0] != "open"
    app.memory.set_status(world.items()[-1].id, "open")
    wreck(app)
    for number in order:
        steps[number]()
        app.engine.run_now(["index"])
    assert standing(world)[LEASE][0] == "open"
    world.send("Here it really is.", **thread)
    app.engine.run_now(["index"])
    assert standing(world)[LEASE][0] != "open"


def test_a_dismissed_thread_stays_dismissed(app, world):
    threads, now, message = ThreadStore(app.context.store.db), app.context.now(), world.receive("Hello.")

    def thread(anchor):
        state = State(tier="preconscious", cycles=1, absences=0, last_evidence=now, ended_reason=None, shown=False)
        number = threads.add(state, signal="concern", title=anchor, text=anchor, topic=[], score=4, started=now)
        app.context.store.db.insert(
            "evidence",
            thread_id=number,
            message_id=message.id,
            quote="Hello.",
            role="sign",
            author="Dana",
            timestamp=now,
            noticed=now,
        )
        threads.anchor([anchor], Earlier(number, False), now)
        return number

    old, liked = thread("old"), thread("liked")
    app.upkeep.maintain()
    app.rumination.dismiss(old)
    app.rumination.feedback(liked, "good_catch")
    app.rumination.feedback(thread("new"), "not_useful")
    for _ in range(2):
        wreck(app)
        assert {each.title: (each.ended_reason, each.feedback) for each in app.rumination.threads()} == {
            "old": ("dismissed", None),
            "liked": (None, "good_catch"),
        }
        assert [threads.anchored([name]).dismissed for name in ("old", "liked", "new")] == [True, False, True]


def test_agents_notes_are_kept_until_they_are_erased(app, world, backed_up):
    def notes():
        return [(each.body, each.timestamp, each.agent_written, each.from_me, each.to_me) for each in found()]

    def found():
        return app.memory.messages(Filter(sources=[source.id]))

    source = remember(app.context, "The staging server is called Zanzibar.")
    expected = notes()
    for _ in range(2):
        wreck(app)
        assert notes() == expected != []
    assert app.memory.search("Zanzibar")
    app.sources.remove(source.name, erase=True)
    assert holders(app.home, "anzibar") == []
    wreck(app)
    assert notes() == []


def test_the_imports_to_repeat_are_named(app, tmp_path):
    def imported(name, lines):
        (tmp_path / name).write_text("".join(f"- Line {number} of {name}\n" for number in range(lines)))
        assert app.sources.import_paths([tmp_path / name], name="papers").new == lines

    imported("early.md", 3)
    app.run()
    imported("late.md", 1)
    app.sources.import_paths([tmp_path / "early.md"], name="papers")
    assert wreck(app).endswith(f"Import these again: {tmp_path / 'late.md'} (into papers).")


def test_a_lost_list_is_not_reported_as_kept(app, backed_up):
    (app.home.backups / "corrections.json").write_text("garbage")
    assert "must be repeated" in wreck(app)


def read_only(folder):
    """Returns how to start a command for which the folder is read-only. Permissions alone don't stop root."""
    if os.name == "nt":
        pytest.skip("POSIX permissions")
    if os.geteuid():
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o500 if path.is_dir() else 0o400)
        return []
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
    prefix = ["unshare", "-rm", "sh", "-c", script, folder]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("root can't make a read-only mount here")
    return prefix


@pytest.mark.parametrize("left", ["closed", "with its log", "by an older version"])
def test_a_read_only_home_is_backed_up(app, world, elsewhere, tmp_path, left):
    world.receive(LEASE)
    if left != "with its log":
        app.close()
    if left == "by an older version":
        app.home.database.write_bytes(gzip.decompress(FORMAT_6.read_bytes()))
    folder, out = shutil.copytree(app.home.folder, tmp_path / "read-only"), tmp_path / "out"
    assert (folder / "subconscious.db-wal").exists() == (left == "with its log")
    prefix = read_only(folder)
    assert subprocess.run([*prefix, "touch", folder / "probe"], capture_output=True, check=False).returncode
    main = [sys.executable, "-c", "from subconscious.core.cli.entry import main; main()"]
    done = subprocess.run(
        [*prefix, *main, "backup", out / "mine.db", "--json"],
        env=os.environ | {"SUBCONSCIOUS_HOME": str(folder)},
        capture_output=True,
        check=False,
    )
    assert (done.stderr, json.loads(done.stdout)) == (b"", {"path": str(out / "mine.db")})
    assert [path.name for path in out.iterdir()] == ["mine.db"]
    restore_database(elsewhere, app.context.clock, out / "mine.db")
    with open_app(elsewhere) as new:
        assert (new.status().messages, new.settings) == (23 if left == "by an older version" else 1, app.settings)
