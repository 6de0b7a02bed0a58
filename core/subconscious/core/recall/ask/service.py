"""Answers a question in two steps: the evidence at once, and then the local model's sentence. Facades call it."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import wait
from dataclasses import replace
from datetime import datetime, timedelta
from math import inf

from subconscious.core.base.errors import UserError
from subconscious.core.domain.job import Run
from subconscious.core.domain.reports.answer import DEFAULT_EVIDENCE, Answer
from subconscious.core.inference.gateway import ModelResting
from subconscious.core.recall.agent_text import freshness
from subconscious.core.recall.ask.events import on_calendar, when_is
from subconscious.core.recall.ask.evidence import find_evidence
from subconscious.core.recall.ask.facts import facts_of
from subconscious.core.recall.ask.records import Records
from subconscious.core.recall.ask.scope import Scope, scope_of
from subconscious.core.recall.ask.view import AskView
from subconscious.core.recall.ask.wording import quotation
from subconscious.core.recall.ask.writer import chance_of_answer, checked_sentence
from subconscious.core.runtime.context import Context
from subconscious.core.text.quoting import inert
from subconscious.core.text.words import one_line, storable
from subconscious.models.language import ModelError
from subconscious.models.reader.questions import Reading, read_question
from subconscious.models.timeouts import started

MAX_QUESTION_CHARACTERS = 500
# The strength that a quote needs to be given as the answer, and to be worth the model's time.
GOOD_QUOTE, WORTH_READING = 0.5, 0.4
# There is no answer if the model's odds that the quote holds one, times the quote's own odds to this power, are lower.
# Together they told best which of the tuning questions memory could answer. The odds are calibrated for each
# model, so these figures, which were tuned with SmolLM2, serve for all.
ANSWER_ODDS, STRENGTH_POWER = 9.9, 1.8
# Below these chances the model's sentence is not used, and the quote is the answer. A number or a date is checked
# exactly, but a small model's other sentences can be wrong in the quote's own words.
STATE_FIGURE, STATE_WORDS = 0.54, 0.997
# An older message that says "Thursday" means another Thursday.
SAME_WEEK = timedelta(days=7)
POLL_SECONDS = 0.05


class Ask:
    """With `shared_only` it sees what agents see. Safe to use from any thread."""

    def __init__(self, context: Context, *, shared_only: bool = False) -> None:
        self._context = context
        self._shared_only = shared_only
        # Questions take turns here, so that one that was cancelled while waiting never reaches the model.
        self._turn = threading.Lock()

    def is_question(self, text: str) -> bool:
        """Whether text in a search box is a question, as opposed to keywords."""
        text = text.strip()
        if len(text.split()) < 2 or len(text) > MAX_QUESTION_CHARACTERS:
            return False
        return text.endswith("?") or read_question(text).kind != "keywords"

    def answer(self, question: str, limit: int = DEFAULT_EVIDENCE, *, seconds: float = inf) -> Answer:
        """Both steps. After `seconds` in all, the model is no longer waited for."""
        end = time.monotonic() + seconds
        return self.finish(self.find(question, limit), seconds=end - time.monotonic())

    def find(self, question: str, limit: int = DEFAULT_EVIDENCE) -> Answer:
        """Answer without the language model. If the result is `pending`, pass it to `finish`. A limit of 0 is all."""
        question = _valid(question)
        view = AskView(self._context, shared_only=self._shared_only)
        reading, answer, since = read_question(question), Answer(question=question), None
        if reading.kind not in ("other", "keywords"):
            scope = scope_of(question, reading, view, self._context.now(), self._context.settings.due_order)
            answer = _exact(question, reading, scope, view, limit)
            if reading.kind == "agenda" and scope.period:
                since = datetime.combine(min(scope.period.first, scope.now.date()), scope.now.timetz()) - SAME_WEEK
        if answer.text is None:
            answer = self._from_passages(replace(answer, evidence=tuple(find_evidence(view, question, limit, since))))
        return replace(answer, notes=(*answer.notes, *self._gaps(view, answer)))

    def finish(self, answer: Answer, stop: threading.Event | None = None, *, seconds: float = inf) -> Answer:
        """Have the model answer. If it can't, `stop` is set or `seconds` pass, the best quote remains the answer."""
        if not answer.pending:
            return answer
        answer, given_up, end = replace(answer, pending=False), threading.Event(), time.monotonic() + seconds
        if stop and stop.is_set():
            return answer
        writing = started(lambda: self._write(answer, given_up))
        try:
            while not wait([writing], POLL_SECONDS).done:
                if stop and stop.is_set():
                    return answer
                if time.monotonic() > end:
                    return replace(answer, notes=(*answer.notes, "The model did not answer in time."))
            return writing.result()
        except (ModelResting, ModelError) as error:
            return replace(answer, notes=(*answer.notes, self._why_no_model(error)))
        finally:
            given_up.set()

    def _from_passages(self, answer: Answer) -> Answer:
        strength = answer.evidence[0].strength if answer.evidence else 0
        if strength >= GOOD_QUOTE:
            answer = self._quoted(answer)
        # The model reads one quote, and a short reply means nothing without its question.
        if any(each.replies_to for each in answer.evidence):
            return answer
        # Words that may be forged stay a quote. The model's sentence would make them sound like a fact.
        if strength < WORTH_READING or answer.evidence[0].warning or not self._context.settings.inference:
            return answer
        try:
            self._context.inference.local(Run())
        except (ModelResting, ModelError) as error:
            return replace(answer, notes=(*answer.notes, self._why_no_model(error)))
        return replace(answer, pending=True)

    def _write(self, answer: Answer, given_up: threading.Event) -> Answer:
        with self._turn:
            model, best = self._context.inference.local(Run()), answer.evidence[0]
            if given_up.is_set():
                return answer
            chance = chance_of_answer(model, answer.question, best)
            if chance is None:
                return answer
            if _odds(chance) * _odds(best.strength) ** STRENGTH_POWER < ANSWER_ODDS or given_up.is_set():
                return replace(answer, text=None, basis=None)
            sentence = checked_sentence(model, answer.question, best) if chance >= STATE_FIGURE else None
            if sentence and (chance >= STATE_WORDS or facts_of(sentence) - facts_of(answer.question)):
                return replace(answer, text=self._with_earlier(f"{sentence} [1]", answer), basis="model")
            return self._quoted(answer)

    def _quoted(self, answer: Answer) -> Answer:
        # A question goes before its reply.
        pair = sorted(enumerate(answer.evidence[:2], 1), key=lambda each: bool(each[1].replies_to))
        shown = pair if pair[-1][1].replies_to else pair[:1]
        text = "\nReply: ".join(quotation(each, number, self._context.now()) for number, each in shown)
        return replace(answer, text=self._with_earlier(text, answer), basis="quote")

    def _with_earlier(self, text: str, answer: Answer) -> str:
        now, numbered = self._context.now(), enumerate(answer.evidence, 1)
        return "\n".join([text, *(f"Earlier: {quotation(each, n, now)}" for n, each in numbered if each.outdated)])

    def _why_no_model(self, error: Exception) -> str:
        """An error can name the user's files, which agents aren't told."""
        return "The local model could not be used." if self._shared_only else f"The model was not used. {error}"

    def _gaps(self, view: AskView, answer: Answer) -> Iterator[str]:
        """Say what memory may be missing, so that a failure is never taken for "nothing"."""
        now, sources = self._context.now(), [each for each in view.sources if not each.removed]
        empty = answer.text is None or not answer.evidence
        if not view.sources:
            yield "No source is shared with agents." if self._shared_only else "No source has been added yet."
        yield from view.behind()
        for source in sources:
            if empty and source.snapshot:
                yield f"Something newer may be missing from {freshness(source, now)}."
            if answer.basis == "records" and view.has_unread(source):
                yield f"Some messages in {inert(source.name)} have not been read for items yet."


def _odds(chance: float) -> float:
    return chance / max(1 - chance, 1e-3)


def _exact(question: str, reading: Reading, scope: Scope, view: AskView, limit: int) -> Answer:
    """An answer without text is left to the passages."""
    if reading.kind in ("agenda", "event"):
        return (on_calendar if reading.kind == "agenda" else when_is)(question, view, scope, limit)
    records = Records(question, view, scope, limit)
    answer = records.decisions() if reading.kind == "decided" else records.items(reading.kind)
    # A date or a decision may be in a message that made no item, and the question may have been misread.
    understood = reading.sure and scope.topic == reading.topic
    if answer.evidence or not scope.topic or (understood and reading.kind not in ("due", "decided")):
        return answer
    return Answer(question=question, notes=(answer.text,) if reading.sure and answer.text else ())


def _valid(question: str) -> str:
    if not isinstance(question, str):
        raise UserError("The question must be text.")
    if len(question.strip()) > MAX_QUESTION_CHARACTERS:
        raise UserError(
            f"The question is longer than {MAX_QUESTION_CHARACTERS} characters.", "Ask one thing at a time."
        )
    if not any(map(str.isalnum, question)):
        raise UserError("The question is empty.", 'Try "What do I owe Dana?" or "When does the lease end?".')
    return one_line(storable(question))
