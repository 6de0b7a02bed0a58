"""Work for the kill trials, done in a process of its own that is forked from one with everything imported."""

import multiprocessing
import os
import time
from contextlib import closing
from functools import cache

import certifi

from subconscious.core.app import App, restore_database
from subconscious.core.base.clock import Clock
from subconscious.core.base.home import Home
from subconscious.core.recall.agent_notes import remember
from subconscious.models import catalogue
from subconscious.models.install import download
from subconscious.models.reader.schema import Line
from subconscious.models.worker import Worker
from tests.support.fakes import FakeWorker
from tests.support.trials.moving_clock import MovingClock
from tests.support.trials.office import PATIENCE_SECONDS, open_app

_LAZY = (
    "index.job",
    "tasks.service",
    "tasks.tick",
    "rumination.service",
    "scheduler.engine",
    "maintenance.privacy",
    "maintenance.restore",
    "sources.folder",
    "sources.slack.collector",
    "sources.slack.post",
    "sources.mail.sending.outgoing",
    "store.memory.search",
)

_processes = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
if os.name != "nt":
    _processes.set_forkserver_preload(["pytest", __name__, *(f"subconscious.core.{name}" for name in _LAZY)])


class Victim:
    """`work` is given a function to call when it begins, and then the arguments."""

    def __init__(self, work, *arguments):
        self._pipe, theirs = _processes.Pipe(duplex=False)
        self.process = _processes.Process(target=_live, args=(theirs, dict(os.environ), work, arguments))
        self.process.start()
        theirs.close()
        assert self._pipe.poll(PATIENCE_SECONDS)
        self._pipe.recv()
        self._began = time.monotonic()

    def finish(self):
        """Returns the seconds that the work took."""
        assert self._pipe.poll(PATIENCE_SECONDS)
        self._pipe.recv()
        seconds = time.monotonic() - self._began
        self.process.join()
        return seconds

    def kill_after(self, seconds):
        """Returns whether it was still at work."""
        self._pipe.poll(seconds)
        self.process.kill()
        self.process.join()
        assert self.process.exitcode != 1, "It failed by itself."
        try:
            self._pipe.recv()
        except (EOFError, BrokenPipeError):
            return True
        return False


def _live(pipe, environment, work, arguments):
    os.environ.update(environment)
    if roots := environment.get("SSL_CERT_FILE"):
        certifi.where = lambda: roots
    work(lambda: pipe.send("began"), *arguments)
    pipe.send("ended")


def job(begin, now, name):
    with open_app(Home(), now) as app:
        engine = app.engine
        begin()
        assert not engine.run_now([name])[name].problems


def really_indexing(begin, now):
    """With the real worker, which is loaded first so that the kills fall in the reading."""
    with closing(App(Home(), Clock(now), Worker())) as app:
        app.context.inference.try_reader()
        begin()
        assert not app.run(["index"])["index"].problems


def approving(begin, now):
    with open_app(Home(), now) as app:
        cards = app.tasks.approvals(open_only=True)
        begin()
        for card in cards:
            app.tasks.approve(card.id)


def opening(begin, now):
    """Which upgrades or restores."""
    begin()
    with open_app(Home(), now):
        pass


def backing_up(begin, now):
    with open_app(Home(), now) as app:
        begin()
        app.upkeep.maintain()


def erasing(begin, now, source):
    with open_app(Home(), now) as app:
        begin()
        app.sources.remove(source, erase=True)


def correcting(begin, now, concepts):
    """Dismisses each item, and leaves a note after each."""
    with open_app(Home(), now) as app:
        begin()
        for number, concept in enumerate(concepts):
            app.memory.set_status(concept, "dismissed")
            remember(app.context, f"Note {number}.")


def tidying(begin, now):
    """Collects, erases what was deleted or has expired, scrubs and backs up. The clock passes for the real one."""
    with closing(App(Home(), MovingClock(now), FakeWorker())) as app:
        begin()
        assert not app.run(["index"])["index"].problems


def restoring(begin, now, copy):
    begin()
    restore_database(Home(), Clock(now), copy)


def downloading(begin, folder, name):
    catalogue.models_folder = lambda: folder
    begin_once = cache(begin)
    download.get(name, lambda progress: begin_once())


def reading(begin):
    """With the real worker, until it is killed."""
    worker = Worker()
    worker.read([[Line("Hello.")]])
    begin()
    while True:
        worker.read([[Line("Could you send the budget by Friday?")] * 50])
