"""Looks after the database: restores it when it is damaged, backs it up, and finishes an erasure."""

import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from subconscious.core.clock import Clock
from subconscious.core.context import Context
from subconscious.core.errors import DamagedError, UserError
from subconscious.core.home import Home
from subconscious.core.store.connections import successor_of

if TYPE_CHECKING:
    from subconscious.core.restore import Restorer
    from subconscious.models.worker import Worker

POLL_SECONDS = 2.0
# Looking for damage can read the whole file, so a restore that failed is not tried at every poll.
RETRY_SECONDS = 60.0
TEND_SECONDS = 10 * 60.0


class Upkeep:
    """Opens a home, whatever state its database is in. The hook, which must not wait, opens a plain `Context`."""

    def __init__(self, home: Home, clock: Clock, worker: "Worker | None") -> None:
        self._home = home
        self._clock = clock
        self._news: list[str] = []
        self._stopping = threading.Event()
        try:
            self.context = Context(home, clock, worker)
        except DamagedError:
            self._tell(self._restorer().mend())
            self.context = Context(home, clock, worker)
        self._store = self.context.store
        # What still works should: `status` names the problem, and a full disk can still be searched.
        with suppress(UserError):
            self.mend()

    def take_news(self) -> list[str]:
        """Of the restores that this process has made."""
        news, self._news = self._news, []
        return news

    def is_suspect(self) -> bool:
        return self._store.db.suspicion.exists() or successor_of(self._home.database).exists()

    def mend(self) -> bool:
        """Returns whether the database was restored. Cheap while there is no sign of damage."""
        db = self._store.db
        if not self._home.folder.exists():
            return False
        if not self.is_suspect():
            with suppress(DamagedError):
                if self._store.choices.match(db):
                    return False
                return self._tell(self._restorer().reconcile(db))
        told = self._tell(self._restorer().mend(db.let_go))
        # This thread holds nothing of the old file, so it starts afresh.
        db.close()
        return told or (not self._store.choices.match(db) and self._tell(self._restorer().reconcile(db)))

    def tend(self) -> None:
        """Does what is due. It may take as long as a copy of the database does."""
        from subconscious.core.backups import Backups
        from subconscious.core.erasure import finish_erasure

        self.mend()
        try:
            finish_erasure(self.context)
            Backups(self.context).take_if_due()
        except DamagedError:
            self.mend()

    def watch(self, tending: bool) -> None:
        """Until `stop`, restores when any thread or process has met damage. With `tending` it does all of `tend`."""
        threading.Thread(target=self._watch, args=[tending], name="upkeep", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _watch(self, tending: bool) -> None:
        from subconscious.core.logs import explain, log

        next_tending, retry, last_problem = 0.0, 0.0, None
        while not self._stopping.is_set():
            try:
                if successor_of(self._home.database).exists() or (self.is_suspect() and time.monotonic() >= retry):
                    retry = time.monotonic() + RETRY_SECONDS
                    self.mend()
                    retry = next_tending = 0.0
                if tending and time.monotonic() >= max(next_tending, retry):
                    next_tending = time.monotonic() + TEND_SECONDS
                    self.tend()
                    last_problem = None
            except Exception as error:
                if (problem := explain(error)) != last_problem:
                    log.warning("%s", problem)
                last_problem = problem
            self._stopping.wait(POLL_SECONDS)

    def _restorer(self) -> "Restorer":
        from subconscious.core.restore import Restorer

        return Restorer(self._home, self._clock)

    def _tell(self, story: str | None) -> bool:
        if story:
            self._news.append(story)
        return bool(story)
