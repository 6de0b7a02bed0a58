"""The tray app at rest, with the worker gone. Target: 120 MB, and under 0.1% of a core."""

import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import psutil

from tests.benchmarks.bench import Bench, Figures, caching_bytecode, environment, program, write_mails

MAILS = 20
# Long enough to hold one tick.
REST_SECONDS = 310
SETTLE_SECONDS = 900
LOOK_SECONDS = 5
FIND_TRAY = """from PySide6.QtWidgets import QApplication, QSystemTrayIcon
qt = QApplication([])
raise SystemExit(not QSystemTrayIcon.isSystemTrayAvailable())"""


def measure(bench: Bench) -> Figures:
    if subprocess.run([sys.executable, "-c", FIND_TRAY], capture_output=True, check=False).returncode:
        return {"skipped": "There is no system tray, so the app would open its window. Under Xvfb, start `trayer`."}
    # A first start caches the bytecode.
    _rest(bench, LOOK_SECONDS)
    return _rest(bench, bench.sized(REST_SECONDS))


def _rest(bench: Bench, seconds: int) -> Figures:
    """The app first indexes some mail and learns from a correction, so that it holds all that those load."""
    # The first index run is long enough ago for the tray to start another.
    now = datetime.now(UTC) - timedelta(hours=1)
    with bench.app("tray", now, inference=False) as app:
        first, later = bench.mails()[:MAILS], bench.mails()[MAILS : 2 * MAILS]
        app.sources.import_paths([write_mails(bench.scratch / "tray-mails", first, now - timedelta(days=1), now)])
        app.run(["index"])
        app.corrections.set_status([app.memory.open_items().owed[0].id], "dismissed")
        # The tray's own index run learns again, to cover these.
        app.sources.import_paths(later)
        variables = environment(app.home) | caching_bytecode(bench.scratch / "bytecode")
        tray = psutil.Popen([program("subconscious-desktop"), "--hidden"], env=variables)
        try:
            deadline = time.monotonic() + SETTLE_SECONDS
            while app.status().unread or tray.children():
                if time.monotonic() > deadline or tray.poll() is not None:
                    raise SystemExit("The tray app did not come to rest.")
                time.sleep(LOOK_SECONDS)
            used = sum(tray.cpu_times()[:2])
            time.sleep(seconds)
            used, memory = sum(tray.cpu_times()[:2]) - used, tray.memory_full_info()
        finally:
            tray.terminate()
            tray.wait()
    return {
        "resident, MB": round(memory.rss / 1e6),
        "of which its own, MB": round(memory.uss / 1e6),
        "% of a core": round(100 * used / seconds, 3),
    }
