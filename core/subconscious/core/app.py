"""Provides `App`, the facade that the command line, the desktop and the MCP server call.

Each part is imported when it is first used, so a search doesn't pay for the mail libraries. All of it may
be called from any thread; whatever reaches a model, the network or the keyring blocks.

Front ends import only this module and the domain's records, so the few helpers that they need from the lower
layers are exported here.
"""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from subconscious.core.base import network_log
from subconscious.core.base.allocator import release_free_memory
from subconscious.core.base.clock import Clock, iso, parse_past
from subconscious.core.base.errors import DamagedError, UserError
from subconscious.core.base.home import Home
from subconscious.core.base.logs import explain, log, log_to_file
from subconscious.core.base.once import once
from subconscious.core.base.settings import DECLARED, Between, Settings, known_key
from subconscious.core.base.settings_file import SettingsFile
from subconscious.core.maintenance.upkeep import Upkeep
from subconscious.core.recall.memory import Memory
from subconscious.core.sources.kinds import SOURCE_KINDS
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import counted, one_line, printable

if TYPE_CHECKING:
    from subconscious.core.domain.job import Job, JobName, Outcome, Run
    from subconscious.core.domain.reports.agenda import Brief, Days
    from subconscious.core.domain.reports.status import Check, Status
    from subconscious.core.maintenance.agent_clients.service import Agents
    from subconscious.core.maintenance.model_manager import ModelManager
    from subconscious.core.maintenance.privacy import Privacy
    from subconscious.core.maintenance.source_manager import SourceManager
    from subconscious.core.recall.agenda.history import EventHistory
    from subconscious.core.recall.agent_tools import AgentTools
    from subconscious.core.recall.ask.service import Ask
    from subconscious.core.recall.corrections.service import Corrector
    from subconscious.core.recall.learning.service import Learning
    from subconscious.core.recall.preconscious import Thought
    from subconscious.core.recall.today import Today
    from subconscious.core.rumination.service import Rumination
    from subconscious.core.runtime.notices import Notices
    from subconscious.core.scheduler.engine import Engine
    from subconscious.core.tasks.reply.service import Replies
    from subconscious.core.tasks.service import Tasks
    from subconscious.models.worker import Worker

__all__ = [
    "DECLARED",
    "SOURCE_KINDS",
    "App",
    "Between",
    "Clock",
    "Home",
    "Settings",
    "UserError",
    "back_up_if_read_only",
    "chosen_model",
    "counted",
    "explain",
    "iso",
    "known_key",
    "log",
    "log_to_file",
    "one_line",
    "parse_past",
    "printable",
    "release_free_memory",
    "restore_database",
    "sample_home",
    "split_subject",
]  # fmt: skip


class App:
    def __init__(self, home: Home | None = None, clock: Clock | None = None, worker: "Worker | None" = None) -> None:
        self.upkeep = Upkeep(home or Home(), clock or Clock(), worker)
        self.context = self.upkeep.context
        self.home = self.context.home
        self.memory = Memory(self.context)
        network_log.listen(self._log_host)

    @once
    def sources(self) -> "SourceManager":
        from subconscious.core.maintenance.source_manager import SourceManager

        return SourceManager(self.context)

    @once
    def models(self) -> "ModelManager":
        from subconscious.core.maintenance.model_manager import ModelManager

        return ModelManager(self.context)

    @once
    def tasks(self) -> "Tasks":
        from subconscious.core.tasks.service import Tasks

        return Tasks(self.context)

    @once
    def rumination(self) -> "Rumination":
        from subconscious.core.rumination.service import Rumination

        return Rumination(self.context)

    @once
    def agents(self) -> "Agents":
        from subconscious.core.maintenance.agent_clients.service import Agents

        return Agents(self.context)

    @once
    def ask(self) -> "Ask":
        from subconscious.core.recall.ask.service import Ask

        return Ask(self.context)

    @once
    def corrections(self) -> "Corrector":
        from subconscious.core.recall.corrections.service import Corrector

        return Corrector(self.context)

    @once
    def learning(self) -> "Learning":
        from subconscious.core.recall.learning.service import Learning

        return Learning(self.context)

    @once
    def replies(self) -> "Replies":
        from subconscious.core.tasks.reply.service import Replies

        return Replies(self.context)

    @once
    def event_history(self) -> "EventHistory":
        from subconscious.core.recall.agenda.history import EventHistory

        return EventHistory(self.context)

    @once
    def agent_tools(self) -> "AgentTools":
        from subconscious.core.recall.agent_tools import AgentTools

        return AgentTools(self.context)

    @once
    def privacy(self) -> "Privacy":
        from subconscious.core.maintenance.privacy import Privacy

        return Privacy(self.context, lambda: self.tasks.sent(limit=0))

    @once
    def engine(self) -> "Engine":
        from subconscious.core.scheduler.engine import Engine

        return Engine(self.context, self._job)

    @property
    def notices(self) -> "Notices":
        return self.context.notices

    @property
    def settings(self) -> Settings:
        return self.context.settings

    @property
    def is_sample(self) -> bool:
        from subconscious.core.sample.home import is_sample

        return is_sample(self.home)

    def now(self) -> datetime:
        """In the user's time zone."""
        return self.context.now()

    def set_setting(self, key: str, value: Any) -> None:
        self.context.settings_file.set(key, value)

    def today(self) -> "Today":
        from subconscious.core.recall.today import today

        return today(self.context, self.tasks.approvals(0, open_only=True), self.rumination.threads(0))

    def agenda(self, first: date | str | None = None, last: date | str | None = None) -> "Days":
        """Both days are included, and may be typed words. By default, today and tomorrow."""
        from subconscious.core.recall.agenda.calendar_view import CalendarView

        return CalendarView(self.context, shared_only=False).days(first, last)

    def brief(self, event_id: str, limit: int | None = None) -> "Brief":
        """What to know before a meeting. `limit` bounds each list, and 0 is all."""
        from subconscious.core.domain.reports.agenda import BRIEF_LINES
        from subconscious.core.recall.agenda.brief import brief
        from subconscious.core.recall.agenda.calendar_view import CalendarView

        view = CalendarView(self.context, shared_only=False)
        return brief(self.context, view, view.event(event_id), BRIEF_LINES if limit is None else limit)

    def preconscious(self) -> "tuple[list[Thought], str]":
        """The thoughts that agents are given, and the text that they get them in."""
        from subconscious.core.recall.preconscious import block_of, preconscious

        thoughts = preconscious(self.context)
        return thoughts, block_of(thoughts)

    def replay_sample(self, progress: Callable[[str], None] = lambda day: None) -> list[str]:
        """Fills a `sample_home` with the fictional week. Returns what failed."""
        from subconscious.core.sample.replay import replay

        return replay(self.context, self.run, progress)

    def run(self, jobs: "Sequence[JobName] | None" = None) -> "dict[JobName, Outcome]":
        """Run these jobs now, or all. If the database turns out to be damaged, it is restored and they run again."""
        from subconscious.core.domain.job import JOB_NAMES

        jobs = JOB_NAMES if jobs is None else jobs
        self.upkeep.repair()
        outcomes = None
        with suppress(DamagedError):
            outcomes = self.engine.run_now(jobs)
        if self.upkeep.repair() or outcomes is None:
            outcomes = self.engine.run_now(jobs)
        if not self.engine.is_running():
            # `status` reports why a backup could not be made.
            with suppress(UserError):
                self.upkeep.maintain()
        return outcomes

    def serve(self, each_turn: Callable[[], None] = lambda: None) -> None:
        """Run the scheduler and the database's upkeep. Blocks until `stop_serving`."""
        self.upkeep.watch(maintaining=True)
        ended = threading.Event()
        threading.Thread(target=self.models.add_reranker, args=[ended], name="re-ranker", daemon=True).start()
        threading.Thread(target=self.models.finish_download, args=[ended], name="download", daemon=True).start()
        try:
            self.engine.serve(each_turn)
        finally:
            ended.set()
            self.upkeep.stop()

    def is_served(self) -> bool:
        """Whether any process is the engine of this home."""
        return self.engine.is_running()

    def stop_serving(self) -> None:
        self.engine.stop()

    def watch_for_damage(self) -> None:
        """For a long-lived process that doesn't `serve`: restores the database in the background until `close`."""
        self.upkeep.watch(maintaining=False)

    def repair_if_damaged(self) -> None:
        if self.upkeep.is_suspect():
            self.upkeep.repair()

    def take_restore_notes(self) -> list[str]:
        """A sentence on each restore that this process has made since the last call."""
        return self.upkeep.take_news()

    def status(self) -> "Status":
        with suppress(DamagedError):
            return self._status()
        self.upkeep.repair()
        return self._status()

    def _status(self) -> "Status":
        from subconscious.core.maintenance.health import status

        found = status(self.context, self.engine.is_running())
        if found.model_distrust:
            from subconscious.core.tasks.system import unjudged_tasks

            found.problems.update(unjudged_tasks(self.context))
        return found

    def doctor(self) -> "list[Check]":
        from subconscious.core.maintenance.health import doctor

        return list(doctor(self.context, self.upkeep.repair))

    def change_token(self) -> object:
        """Return a value that changes when another thread or process writes. Always call it from the same thread."""
        settings = self.home.settings
        return self.context.store.db.version(), settings.stat().st_mtime_ns if settings.exists() else None

    def backup(self, path: Path) -> Path:
        from subconscious.core.maintenance.backups import Backups

        return Backups(self.context).copy_to(path)

    def close(self) -> None:
        self.upkeep.stop()
        network_log.stop_listening(self._log_host)
        self.context.stop_models()
        self.context.store.db.close()

    def _log_host(self, host: str) -> None:
        self.context.store.privacy.add_host_lookup(host, self.context.now())

    def _job(self, name: "JobName") -> "Job":
        if name == "index":
            from subconscious.core.index.job import IndexJob
            from subconscious.core.recall.preconscious import write_buffer_file

            return IndexJob(self.context, lambda: write_buffer_file(self.context), self._after_reading)
        return self.tasks if name == "tick" else self.rumination

    def _after_reading(self, run: "Run") -> Sequence[str]:
        self.learning.follow_index()
        return self.rumination.look_for_clashes(run)


def chosen_model(home: Home) -> str:
    """The `model` setting, read without opening the home."""
    return SettingsFile(home.settings).current.model


def sample_home(folder: Path | None = None) -> Home:
    from subconscious.core.sample.home import fresh_home

    return fresh_home(folder)


def back_up_if_read_only(home: Home, clock: Clock, path: Path) -> Path | None:
    """Back up a home that no `App` can open, since it can't be written to. Returns None for any other home."""
    from subconscious.core.maintenance.backups import copy_read_only, is_read_only

    if not is_read_only(home):
        return None
    return copy_read_only(home, clock.now(SettingsFile(home.settings).current.zone), path)


def restore_database(home: Home, clock: Clock, copy: Path | None) -> str:
    """Restore a backup, or start empty if `copy` is None. It takes no `App`, since the database may not open."""
    from subconscious.core.maintenance.restore import Restorer

    home.create()
    restorer = Restorer(home, clock)
    return restorer.restore_copy(copy) if copy else restorer.start_empty()
