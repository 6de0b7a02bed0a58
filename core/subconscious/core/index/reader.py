"""Reads stored messages: spots their sentences and stores the concepts, each message all or nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from subconscious.core.context import Context
from subconscious.core.errors import StoreError
from subconscious.core.index.extract import Extractor
from subconscious.core.index.loops.linker import Linker
from subconscious.core.index.people import appearances
from subconscious.core.index.voices import Sentence, read_sentences
from subconscious.core.jobs import Run
from subconscious.core.logs import explain
from subconscious.core.records import Filter, Message
from subconscious.core.words import counted
from subconscious.models.language import ModelError
from subconscious.models.spotter import Spot

BATCH_MESSAGES = 16
# Recent messages are read before an imported archive.
RECENT = timedelta(days=30)


class Reader:
    """One index run's reading."""

    def __init__(self, context: Context, run: Run) -> None:
        self._context = context
        self._store = context.store
        self._run = run
        self.read = 0
        self._linker = Linker(context)
        # By message id. These are tried again at the next run.
        self.problems: dict[int, str] = {}

    @property
    def found(self) -> int:
        return self._linker.found

    def read_backlog(self, where: Filter) -> None:
        """Raises `ModelError` if the spotter can't run at all. What is unread then stays so."""
        self._follow_identity()
        where = replace(where, until=self._context.horizon())
        for part in (replace(where, since=self._context.now() - RECENT), where):
            while not self._run.stop.is_set() and (
                messages := self._store.messages.unread(part, BATCH_MESSAGES, skip=self.problems.keys())
            ):
                self._run.report(f"Reading {counted(self._store.messages.count_unread(), 'message')}")
                self._read_batch(messages)
            self._link_stale()

    def _link_stale(self) -> None:
        """Messages whose past has changed: an older one was read after them, or one was erased."""
        while not self._run.stop.is_set() and (stale := self._linker.next_stale(skip=self.problems.keys())):
            message, reading = stale
            try:
                with self._store.db.transaction():
                    if self._store.messages.is_unchanged(message):
                        self._linker.link_again(message, reading)
            except StoreError:
                raise
            except Exception as error:
                self._fail(message, error)

    def _follow_identity(self) -> None:
        """Owners depend on who the user is, so a change of that has the messages it bears on read again."""
        agents = [source.id for source in self._store.sources.all() if source.agent_written]
        current = [list(self._context.settings.me), agents]
        if self._store.state.get("identity") != current:
            identity = self._context.identity
            self._store.messages.relate_again(identity.relate, lambda message: identity.is_named_in(message.body))
            self._store.state.set("identity", current)

    def _read_batch(self, messages: Sequence[Message]) -> None:
        """If a batch fails, each of its messages is tried alone, to find the one at fault."""
        try:
            self._read(messages)
        except StoreError:
            raise
        except Exception as error:
            if isinstance(error, ModelError):
                self._require_spotter()
            if len(messages) > 1:
                for message in filter(self._store.messages.is_unchanged, messages):
                    self._read_batch([message])
                return
            self._fail(messages[0], error)

    def _fail(self, message: Message, error: Exception) -> None:
        problem = f"Message {message.id} of {message.source} could not be read. {explain(error)}"
        self._store.messages.mark_failed(message.id, problem)
        self.problems[message.id] = problem

    def _require_spotter(self) -> None:
        """Raises if the fault is the spotter's and not a message's."""
        try:
            self._context.inference.try_spotter()
        except ModelError as error:
            self._store.state.set("spotter_failure", str(error))
            raise

    def _read(self, messages: Sequence[Message]) -> None:
        identity = self._context.identity
        sentences = {
            message.id: [] if message.bulk or message.own_output else read_sentences(message, identity)
            for message in messages
        }
        texts = list(dict.fromkeys(each.text for group in sentences.values() for each in group if each.readable))
        spots = dict(zip(texts, self._context.inference.worker.spot(texts), strict=True)) if texts else {}
        if spots and self._store.state.get("spotter_failure"):
            self._store.state.set("spotter_failure", None)
        for message in messages:
            with self._store.db.transaction():
                if self._store.messages.is_unchanged(message):
                    self._keep(message, sentences[message.id], spots)
                    self._store.messages.mark_read(message)
                    self.read += 1

    def _keep(self, message: Message, sentences: list[Sentence], spots: dict[str, Spot]) -> None:
        identity = self._context.identity
        theirs = [
            each for each in sentences if not self._context.echoes.is_echo(each.text, message.timestamp, message.id)
        ]
        if sentences and not theirs:
            self._store.messages.mark_own_output(message)
        elif not (message.bulk or message.own_output):
            order = self._context.settings.due_order
            spotted = [(each, spots[each.text]) for each in theirs if each.readable]
            self._store.people.record(message.id, appearances(message, theirs, identity), message.conversation)
            said = [each.text for each in theirs if not each.voice.forwarded]
            self._linker.keep(message, said, Extractor(message, identity, order).drafts(spotted))
