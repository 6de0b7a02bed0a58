"""A month under the real scheduler, with fake models: what should stay flat does.

It lowers the limits on both logs so that a month reaches them. `--full` prints the sizes of prompts, logs and backups.
An insight that belongs to a thread is kept with it, and is never pruned.

Memory is not quite flat, because a cycle holds more messages as the sources fill and Python keeps the pages it has
used. docs/contributing/faults.md has that figure.
"""

import json
import os
import subprocess
import sys

from subconscious.core.base.settings import Settings
from subconscious.core.rumination import cycle
from subconscious.core.runtime import notices
from subconscious.core.tasks import tick
from tests.support.trials.busy_month import ENTRIES_A_DAY, LOG_BYTES_A_DAY, QUIET_STEP

MB = 1024**2
# The allocator's and SQLite's caches fill in the first days.
MEMORY_SLACK = 12 * MB
# The database's own limit on its write-ahead log at rest.
WAL_BYTES = 16 * MB
KEPT = {"activity": tick.LOG_KEPT, "notices": notices.KEPT, "insights": cycle.LOG_KEPT}


def test_memory_is_flat_and_logs_prompts_and_backups_are_bounded(pytestconfig, tmp_path, full, count):
    # Days, messages a day, and minutes between steps.
    size = (30, 300, 240) if full else (3, 20, 360)
    command = [sys.executable, "-m", "tests.support.trials.busy_month", *map(str, size)]
    environment = os.environ | {"PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}
    measured = tmp_path / "days.jsonl"
    with measured.open("wb") as output:
        subprocess.run(command, env=environment, cwd=pytestconfig.rootpath, stdout=output, check=True)
    *days, later = map(json.loads, measured.read_bytes().splitlines())
    week = max(len(days) // 4, 1)

    def peak(measure, some=days):
        return max(day[measure] for day in some)

    first, last, end = days[:week], days[-week:], days[-1]
    assert end["rows"]["messages"] == size[0] * size[1]
    assert [problem for day in days for problem in day["problems"]] == []
    assert peak("memory", last) <= peak("memory", first) + MEMORY_SLACK
    assert peak("handles", last) <= peak("handles", first) + 2
    assert peak("threads", last) <= peak("threads", first) + 1
    assert 0 < peak("prompt") <= 2 * Settings().context_budget
    # The lower bounds show that each limit was reached. A tick prunes first, and then adds an entry for each task.
    assert size[0] * LOG_BYTES_A_DAY <= peak("logs") <= 2 * size[0] * LOG_BYTES_A_DAY
    assert 0 <= end["rows"]["activity"] - size[0] * ENTRIES_A_DAY <= end["rows"]["tasks"]
    assert peak("wal") <= WAL_BYTES
    assert 0 < peak("backups") <= 2
    assert peak("backup_bytes") <= 2.2 * peak("database")
    assert later["rows"]["jobs"] == 3
    # Most of these are kept for longer than a month, so their end shows only afterwards.
    for table, kept in KEPT.items():
        assert end["rows"][table] and later["days_kept"][table] <= (kept + QUIET_STEP).days, table
    assert peak("files", last) <= peak("files", days[: week + 1]) + 1
    count("thirty days: messages", end["rows"]["messages"])
    count("thirty days: resident MB, most in the first week", peak("memory", first) // MB)
    count("thirty days: resident MB, most in the last week", peak("memory", last) // MB)
    count("thirty days: tokens of the largest prompt, first week", peak("prompt", first))
    count("thirty days: tokens of the largest prompt, last week", peak("prompt", last))
    for measure, title in {"logs": "logs", "wal": "WAL", "database": "database", "backup_bytes": "backups"}.items():
        count(f"thirty days: KB of {title}, at most", peak(measure) // 1024)
    count("thirty days: backups, at most", peak("backups"))
    for table in ("activity", "notices", "insights", "jobs"):
        count(f"thirty days: rows of {table} after them", end["rows"][table])
        count(f"thirty days: rows of {table} 200 quiet days later", later["rows"][table])
