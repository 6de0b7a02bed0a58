"""What only macOS or Windows needs, with the platform's name faked and its documented behaviour imitated."""

import io
import logging
import os
import ssl
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import truststore

from subconscious.core.base import home, logs
from subconscious.core.cli.light import invocation
from subconscious.core.store.db import connections
from subconscious.models import network
from tests.support.trials.office import holders

WINDOWS = SimpleNamespace(platform="win32")


def test_a_childs_pipe_is_not_its_standard_input():
    code = """import os; from subconscious.models.pipe import ParentPipe
pipe = ParentPipe(); pipe.send([pipe.receive().decode(), os.read(0, 1).decode()]); pipe.receive()"""
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdin.write(b"hello\n")
        child.stdin.flush()
        assert child.stdout.readline() == b'["hello\\n", ""]\n'


@pytest.mark.parametrize("earlier", [None, "Cache", home.DATABASE, home.SETTINGS])
def test_a_new_home_on_windows_is_outside_appdata_and_an_old_one_stays(tmp_path, monkeypatch, earlier):
    monkeypatch.setattr(home, "sys", WINDOWS)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *names, **options: tmp_path)
    if earlier:
        (tmp_path / earlier).touch()
    assert home.default_folder() == (Path.home() / ".subconscious" if earlier in (None, "Cache") else tmp_path)


def test_on_windows_the_write_ahead_log_is_there_for_a_packaged_app_to_share(tmp_path, monkeypatch):
    monkeypatch.setattr(connections, "sys", WINDOWS)
    (path := tmp_path / "a.db").touch()
    connection = connections.connect(path)
    connection.execute("PRAGMA journal_mode = WAL; CREATE TABLE a (b)").fetchall()
    connection.close()
    assert {each.name for each in tmp_path.glob("a.db*")} == {"a.db", "a.db-wal", "a.db-shm"}


def test_the_log_rotates_while_another_process_has_it_open(tmp_path, monkeypatch):
    def refuse(*paths):
        raise PermissionError

    monkeypatch.setattr(logs, "MAX_BYTES", 200)
    monkeypatch.setattr(logs.log, "handlers", [])
    monkeypatch.setattr(os, "rename", refuse)
    place = home.Home(tmp_path)
    logs.log_to_file(place)
    with place.log.open("a", encoding="utf-8") as other:
        for number in range(20):
            logs.log.log(logging.INFO, "line %d", number)
        other.write("from the other\n")
    logs.log.handlers[0].close()
    assert place.log.read_text(encoding="utf-8").endswith("line 19\nfrom the other\n")
    assert "line 0" not in place.log.read_text(encoding="utf-8")
    assert place.log.with_suffix(".log.1").stat().st_mode == place.log.stat().st_mode


def test_pipes_carry_utf_8_on_windows(monkeypatch):
    given, written, errors = (
        io.TextIOWrapper(io.BytesIO(each), "cp1252") for each in ("\ufeffпароль".encode(), b"", b"")
    )
    monkeypatch.setattr(
        invocation, "sys", SimpleNamespace(platform="win32", stdin=given, stdout=written, stderr=errors)
    )
    invocation._set_up_streams()
    print(given.read(), end="", file=written, flush=True)
    assert written.buffer.getvalue().decode() == "пароль"


def test_macos_checks_certificates_against_the_keychain(monkeypatch):
    monkeypatch.setattr(network, "sys", SimpleNamespace(platform="darwin"))
    context = network.tls_context()
    assert isinstance(context, truststore.SSLContext)
    assert (context.verify_mode, context.check_hostname) == (ssl.CERT_REQUIRED, True)


def test_a_kept_write_ahead_log_holds_nothing_that_could_enter_a_copy_put_in_place(tmp_path, monkeypatch):
    monkeypatch.setattr(connections, "sys", WINDOWS)

    def run(sql):
        with closing(connections.connect(path)) as connection:
            return connection.execute(sql).fetchall()

    (path := tmp_path / "a.db").touch()
    run("PRAGMA journal_mode = WAL; CREATE TABLE a (b); INSERT INTO a VALUES ('older')")
    copy = path.read_bytes()
    run("UPDATE a SET b = 'newer'")
    path.write_bytes(copy)
    assert run("SELECT b FROM a") == [("older",)]


def test_a_restore_and_an_erasure_with_a_kept_write_ahead_log(app, world, monkeypatch):
    monkeypatch.setattr(connections, "sys", WINDOWS)
    app.context.store.db.close()
    world.receive("Zanzibar is lovely.")
    app.upkeep.maintain()
    app.context.store.db.close()
    app.home.database.write_bytes(b"garbage " * 1000)
    assert "restored" in app.status().problems and len(app.memory.messages()) == 1
    assert not list(app.home.folder.glob(f"{connections.pending_restore_path(app.home.database).name}*"))
    app.sources.remove("work", erase=True)
    assert not holders(app.home, "Zanzibar")
