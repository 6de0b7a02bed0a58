"""The tray app at rest, with the worker gone. Target: 120 MB, and under 0.1% of a core."""

import os
import sys
import time
from datetime import UTC, datetime, timedelta

import psutil

from tests.benchmarks.bench import Bench, Figures, environment, program, write_mails

MAILS = 20
# Long enough to hold one tick.
REST_SECONDS = 310
SETTLE_SECONDS = 900
LOOK_SECONDS = 5


def measure(bench: Bench) -> Figures:
    """The app first indexes some mail and learns from a correction, so that it holds all that those load."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        return {"skipped": "There is no screen."}
    # The first index run is long enough ago for the tray to start another.
    now = datetime.now(UTC) - timedelta(hours=1)
    with bench.app("tray", now, inference=False) as app:
        first, later = bench.mails()[:MAILS], bench.mails()[MAILS : 2 * MAILS]
        app.sources.import_paths([write_mails(bench.scratch / "tray-mails", first, now - timedelta(days=1), now)])
        app.run(["index"])
        app.corrections.set_status([app.memory.open_items().owed[0].id], "dismissed")
        # The tray's own index run learns again, to cover these.
        app.sources.import_paths(later)
        tray = psutil.Popen([program("subconscious-desktop"), "--hidden"], env=environment(app.home))
        try:
            deadline = time.monotonic() + SETTLE_SECONDS
            while app.status().unread or tray.children():
                if time.monotonic() > deadline or tray.poll() is not None:
                    raise SystemExit("The tray app did not come to rest.")
                time.sleep(LOOK_SECONDS)
            used, seconds = sum(tray.cpu_times()[:2]), bench.sized(REST_SECONDS)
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
