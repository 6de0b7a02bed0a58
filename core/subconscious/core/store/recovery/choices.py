"""Saves what no source can bring back next to the backups. `Store` calls it on commit, and a restore reads it.

A backup is up to a day old. Without these files, restoring it would share a source again, revive a grant,
send a mail twice, or lose a correction, a mute, a lesson, a typed item or an agent's note. Apart from those notes
and what the user typed, they hold no text of a message.
"""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

from subconscious.core.base.errors import DamagedError
from subconscious.core.base.home import lock, replacing, translate_disk_full
from subconscious.core.store.db.database import WATCHED_TABLES, Database, Row
from subconscious.core.store.db.state import StateStore

# A state key that the database and the files both hold. Its value is the database's id and its count of changes.
MARK = "choices"
KEPT_WRITES = 2000
# Older corrections, notes and imports are in the backups.
KEPT_ROWS = 2000

_SOURCES = """SELECT id, name, kind, options, added, since, paused, share, agent_written, remote_ok, exclude, removed
              FROM sources ORDER BY id"""
_TASKS = """SELECT id, title, system, enabled, schedule, source_ids, grants, added_seq, rounds, counted_from,
                plan, senders
            FROM tasks WHERE system = '' ORDER BY id"""
_SYSTEM_TASKS = "SELECT id, enabled FROM tasks WHERE system != '' ORDER BY id"
_LAST_IDS = "SELECT name, seq FROM sqlite_sequence WHERE name IN ('sources', 'tasks', 'approvals') ORDER BY name"
# A destination that is not in the task's description or grant came from a message, so it is left out.
_WRITES = f"""SELECT id, task_id, task_title, key, fingerprint, under_grant, status, timestamp, expires, settled,
                  settled_at, action,
                  iif(instr(task_title || coalesce(under_grant, ''), destination), destination, '') AS destination
              FROM approvals WHERE status NOT IN ('pending', 'failed') ORDER BY id DESC LIMIT {KEPT_WRITES}"""
_NEWEST = f"ORDER BY id DESC LIMIT {KEPT_ROWS}"
# Each of these files is rewritten when its table changes.
_LISTS = {
    "writes": _WRITES,
    # Clearing thousands of stale items must not push out an edit.
    "corrections": f"""SELECT key, status, corrected, snoozed_until, overruled_at, edits FROM corrections
                       WHERE id IN (SELECT id FROM corrections {_NEWEST})
                           OR id IN (SELECT id FROM corrections WHERE edits IS NOT NULL {_NEWEST}) ORDER BY id DESC""",
    "mutes": "SELECT who, pattern, since FROM mutes ORDER BY id DESC",
    "task_examples": """SELECT task_id, source_type, remote_id, variant, wanted, span_start, span_end, timestamp
                        FROM task_examples ORDER BY id DESC""",
    "lessons": f"""SELECT key, action_id, kind, at FROM lessons
                   WHERE key IS NULL OR id IN (SELECT id FROM lessons {_NEWEST}) ORDER BY id DESC""",
    "verdicts": f"SELECT anchor, at, feedback, ended_reason FROM verdicts {_NEWEST}",
    "remembered": f"SELECT source_id, remote_id, timestamp, body FROM messages WHERE id IN remembered {_NEWEST}",
    "imports": f"SELECT source_id, path, last_message FROM imports {_NEWEST}",
}
# Every other file is named after its table.
_TABLES = {"writes": "approvals"}


class ChoiceFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def exist(self) -> bool:
        return self._path("choices").exists()

    def choices(self) -> Row | None:
        return cast(Row | None, _read(self._path("choices")))

    def rows(self, name: str) -> list[Row] | None:
        """Return one of the lists, newest first."""
        return cast(list[Row] | None, _read(self._path(name)))

    def lock(self) -> AbstractContextManager[object]:
        return lock(self._folder / "choices.lock")

    def match(self, db: Database) -> bool:
        choices = self.choices()
        complete = all(self._path(name).exists() for name in _LISTS)
        return complete and choices is not None and choices[MARK] == StateStore(db).get(MARK)

    def are_ahead_of(self, db: Database) -> bool:
        """Whether the database has lost commits, which SQLite allows silently when its log is damaged."""
        # The files follow each commit, so they are read first.
        choices, mark = self.choices(), StateStore(db).get(MARK)
        return bool(choices and mark and choices[MARK][0] == mark[0] and choices[MARK][1] > mark[1])

    @contextmanager
    def recording(self, db: Database, tables: Collection[str] = WATCHED_TABLES) -> Iterator[None]:
        """Enter it in a transaction, and leave it after the commit. If there is no room, nothing is committed."""
        state, earlier = StateStore(db), self.choices() or {}
        mark = state.get(MARK)
        choices = {
            MARK: mark,
            "sources": db.rows(_SOURCES),
            "tasks": db.rows(_TASKS),
            "system_tasks": db.rows(_SYSTEM_TASKS),
            "last_ids": db.rows(_LAST_IDS),
        }
        with ExitStack() as committed:
            lists = {
                name: db.rows(sql)
                for name, sql in _LISTS.items()
                if _TABLES.get(name, name) in tables or earlier.get(MARK) != mark or not self._path(name).exists()
            }
            if lists or choices != earlier:
                committed.enter_context(self.lock())
                db.require_current()
                if self.are_ahead_of(db):
                    raise DamagedError(db.path)
                for stray in self._folder.glob(".*.json.*"):
                    stray.unlink()
                choices[MARK] = [mark[0], mark[1] + 1] if mark else [os.urandom(8).hex(), 1]
                state.set(MARK, choices[MARK])
                # Left in reverse order, so the mark is the last to change.
                with translate_disk_full():
                    for name, content in {"choices": choices, **lists}.items():
                        committed.enter_context(replacing(self._path(name), json.dumps(content).encode()))
            yield

    def rewrite(self, db: Database) -> None:
        with ExitStack() as committed, db.transaction():
            committed.enter_context(self.recording(db))

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.json"


def _read(path: Path) -> Any:
    """Return the file's JSON, or None if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
