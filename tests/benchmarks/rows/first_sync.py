"""A year of mail from Dovecot, with the window open. Target: the newest week on Today in a minute, and no freeze."""

import gc
import os
import re
import time
from datetime import datetime, timedelta
from itertools import cycle, islice, pairwise

import keyring

from subconscious.core.app import App
from subconscious.core.domain.search import Filter
from subconscious.models.timeouts import started
from tests.benchmarks.bench import USER, Bench, Figures, milliseconds, redated
from tests.support.fakes import MemoryKeyring
from tests.support.servers.dovecot import Dovecot, dovecot

MAILS = 20_000
# A smaller run covers a shorter span, so that its week has as many mails.
SPAN, WEEK = timedelta(days=365), timedelta(days=7)
LOOK_SECONDS = 0.5
BEAT_MS = 20


def measure(bench: Bench) -> Figures:
    """The inboxes' mails are used as often as it takes, and the user sent one in five. Inference is off."""
    keyring.set_keyring(MemoryKeyring())
    with dovecot([USER[1]]) as server, bench.app("first_sync", inference=False) as app:
        now, span = app.now(), max(SPAN * bench.scale, 2 * WEEK)
        _deliver(bench, server, now - span, now)
        password = server.password(USER[1])
        app.sources.add("imap", "mail", server.options(USER[1]), secret=password, since=now - span - WEEK)
        return _with_window(app)


def _deliver(bench: Bench, server: Dovecot, start: datetime, end: datetime) -> None:
    count = bench.sized(MAILS)
    with server.client(USER[1]) as client:
        for number, (_, raw) in enumerate(islice(cycle(bench.inbox_mails()), count)):
            when = start + (end - start) * number / count
            client.append("INBOX" if number % 5 else "Sent", redated(raw, number, when, True).as_bytes(), (), when)


def _with_window(app: App) -> Figures:
    """Run the desktop app, whose engine starts the sync. A timer shows how long its window is kept waiting."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from subconscious.desktop.main import _collect_on_this_thread
    from subconscious.desktop.shell import Shell

    qt, beats = QApplication([]), []
    _collect_on_this_thread(qt)
    shell = Shell(app)
    shell.notifier.send = lambda notification: None
    shell.open_window()
    qt.processEvents()
    watching = started(lambda: _watch(app))
    timer = QTimer(qt, interval=BEAT_MS)
    timer.timeout.connect(lambda: qt.exit(0) if watching.done() else beats.append(time.perf_counter()))
    timer.start()
    shell.start()
    qt.exec()
    shell.close()
    gc.enable()
    delays = [max(later - earlier - BEAT_MS / 1000, 0) for earlier, later in pairwise(beats)]
    return watching.result() | {"the window was kept waiting": milliseconds(delays)}


def _watch(app: App) -> Figures:
    store, start, figures, reports = app.context.store, time.perf_counter(), {}, {}
    # The sync's week begins a moment later than this one would.
    week = app.now() - WEEK + timedelta(minutes=1)
    while True:
        time.sleep(LOOK_SECONDS)
        job, seconds = store.jobs.all().get("index"), round(time.perf_counter() - start, 1)
        if job and job.progress:
            reports.setdefault(re.sub(r"[\d,]+", "", job.progress), f"{seconds} s: {job.progress}")
        has_week = store.messages.ids(Filter(until=week), 1) and not store.messages.count_unread(week)
        if has_week and "newest week" not in figures:
            figures["newest week"] = {"seconds": seconds, "entries on Today": len(app.today().picks)}
        if store.sources.named("mail").last_success:
            figures.setdefault("collected, seconds", seconds)
        if job and job.finished and (job.problems or "collected, seconds" in figures):
            ending = {"all read, seconds": seconds, "summary": job.summary, "problems": job.problems}
            return figures | ending | {"the first report of each kind": list(reports.values())}
