"""Takes the unread messages through `steps` for `IndexJob`, oldest first, and keeps one that fails from the rest.

The reader is given the next messages early, and works on them while this process interprets and stores the present one.
"""

from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from subconscious.core.base.errors import StoreError
from subconscious.core.base.logs import explain
from subconscious.core.domain.job import Run
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.core.index.replies.linker import Linker
from subconscious.core.index.replies.plan import plan_for
from subconscious.core.index.steps.interpret import events_of, interpret
from subconscious.core.index.steps.prepare import Prepared, prepare
from subconscious.core.index.steps.record import Recorder
from subconscious.core.index.upgrade import Upgrade
from subconscious.core.inference.gateway import HARMLESS_TEXT
from subconscious.core.runtime.context import Context
from subconscious.core.runtime.pace import Pace
from subconscious.core.store.memory.replies import Reading
from subconscious.core.text.words import counted
from subconscious.models.language import ModelError
from subconscious.models.reader.schema import READ_AHEAD, Pair, Quote

BATCH_MESSAGES = READ_AHEAD // 2
# Recent messages are read before an imported archive.
RECENT = timedelta(days=30)


class Backlog:
    """Reads the unread messages during one index run."""

    def __init__(self, context: Context, run: Run) -> None:
        self._context = context
        self._store = context.store
        self._run = run
        self.read = 0
        self._linker = Linker(context)
        self._recorder = Recorder(context, self._linker)
        # Error messages by message id. These messages are retried on the next run.
        self.problems: dict[int, str] = {}

    @property
    def found(self) -> int:
        return self._linker.found

    def read_all(self, where: Filter) -> None:
        """Raises `ModelError` if the reader can't run at all. The remaining messages then stay unread."""
        self._store.messages.end_preview(where.sources)
        self._read_all(where)

    def preview(self, sources: Collection[int], since: datetime) -> None:
        """Read the newest messages of sources that are still collecting.

        Who is known, and who only poses as them, shows in the older mail. So `read_all` reads these again.
        """
        self._store.messages.begin_preview(sources)
        read = self.read
        self._read_all(Filter(sources=sources, since=since))
        self.read = read

    def _read_all(self, where: Filter) -> None:
        self._reread_if_identity_changed()
        Upgrade(self._context).begin()
        where, pace = replace(where, until=self._context.horizon()), Pace()
        recent = self._context.now() - RECENT
        for part in (replace(where, since=max(recent, where.since or recent)), where):
            self._read_part(part, where, pace)
            while not self._run.stop.is_set() and (stale := self._linker.next_stale(skip=self.problems.keys())):
                self._or_record_failure(stale[0], partial(self._link_again, *stale))

    def _read_part(self, part: Filter, where: Filter, pace: Pace) -> None:
        waiting: deque[Prepared] = deque()
        while not self._run.stop.is_set():
            skip = [*self.problems, *(each.message.id for each in waiting)]
            if messages := self._store.messages.unread(part, READ_AHEAD - len(waiting), skip):
                waiting += self._prepared(messages)
            elif not waiting:
                return
            left = self._store.messages.count_unread(where.since)
            self._run.report(f"Reading {counted(left, 'message')}{pace.time_left(self.read, left)}")
            for _ in range(min(BATCH_MESSAGES, len(waiting))):
                if not self._run.stop.is_set():
                    self._read_or_retry(waiting.popleft())

    def _prepared(self, messages: list[Message]) -> list[Prepared]:
        """Prepare the messages, and have the reader start on them."""
        ready: list[Prepared] = []

        def add(message: Message) -> None:
            ready.append(prepare(self._context, message))

        for message in messages:
            self._or_record_failure(message, partial(add, message))
        # Whatever is wrong with the reader will show when a message has its turn.
        with suppress(ModelError):
            self._context.inference.worker.read_ahead([each.lines for each in ready])
        return ready

    def _read_or_retry(self, prepared: Prepared) -> None:
        """A later message may have crashed the reader, which then starts again with no other work."""
        if self._failure(partial(self._read, prepared)) and (message := self._store.messages.get(prepared.message.id)):
            self._or_record_failure(message, lambda: self._read(prepare(self._context, message)))

    def _read(self, prepared: Prepared) -> None:
        [labels] = self._context.inference.worker.read([prepared.lines])
        if prepared.lines:
            self._clear_reader_failure()
        self.read += self._recorder.record(interpret(self._context, prepared, labels))

    def _link_again(self, message: Message, reading: Reading) -> None:
        """An earlier message was erased, or was read after this one."""
        plan = plan_for(self._context, message, reading)
        self._recorder.relink(message, plan, events_of(self._context, message, plan))
        self._clear_reader_failure()

    def _reread_if_identity_changed(self) -> None:
        """Item owners depend on who the user is, so the affected messages are reread when that setting changes."""
        agents = [source.id for source in self._store.sources.all() if source.agent_written]
        current = [list(self._context.settings.me), agents]
        if self._store.state.get("identity") != current:
            identity = self._context.identity
            self._store.messages.recheck_user_identity(
                identity.relate, lambda message: identity.is_named_in(message.body)
            )
            self._store.state.set("identity", current)

    def _or_record_failure(self, message: Message, work: Callable[[], None]) -> None:
        if error := self._failure(work):
            problem = f"Message {message.id} of {message.source} could not be read. {explain(error)}"
            self._store.messages.mark_failed(message.id, problem)
            self.problems[message.id] = problem

    def _failure(self, work: Callable[[], None]) -> Exception | None:
        """Do the work, and return its error if a message may be to blame. A broken store or reader raises."""
        try:
            work()
        except StoreError:
            raise
        except Exception as error:
            if isinstance(error, ModelError):
                self._require_reader()
            return error
        return None

    def _require_reader(self) -> None:
        """Test the reader on harmless text, and raise if the reader itself is broken and no message is to blame."""
        inference = self._context.inference
        try:
            inference.try_reader()
            inference.worker.compare([Pair("request", HARMLESS_TEXT, "", [HARMLESS_TEXT], "doer")])
            inference.worker.title([Quote(HARMLESS_TEXT)])
        except ModelError as error:
            self._store.state.set("spotter_failure", str(error))
            raise

    def _clear_reader_failure(self) -> None:
        if self._store.state.get("spotter_failure"):
            self._store.state.set("spotter_failure", None)
