"""Asks the language model about the few clashes that code and the reader leave in doubt. `watch` calls it."""

from collections.abc import Sequence
from dataclasses import replace

from subconscious.core.domain.job import Run
from subconscious.core.inference.gateway import ModelResting, Unanswerable
from subconscious.core.inference.questions import clashes
from subconscious.core.rumination.clashes.belief import LEAST_DOUBT
from subconscious.core.rumination.clashes.clash import Clash, Doubt
from subconscious.core.rumination.clashes.readings import with_tie
from subconscious.core.rumination.clashes.scene import SHORT_MESSAGE
from subconscious.core.rumination.lines import Line, digest
from subconscious.core.runtime.context import Context
from subconscious.core.store.rumination.facts import FactStore
from subconscious.core.text.subjects import split_subject
from subconscious.models.language import ModelError
from subconscious.models.linear import log_odds, sigmoid

# The rest wait for the next look.
MAX_QUESTIONS = 6
# A model is less often right about these pairs than about the cases that set its odds, so they count for this share.
TRUST = 0.5
# The chance that a clash must have once they are added to its own.
CONFIRMED = 0.62


class Judge:
    def __init__(self, context: Context, run: Run) -> None:
        self._context = context
        self._run = run
        self._store = FactStore(context.store.db)
        self._left = MAX_QUESTIONS
        self.problems: list[str] = []

    def judged(self, found: Sequence[Clash], near_only: bool) -> list[Clash]:
        """Return the clashes, less the doubts that the model lifts. Each question is asked once, likeliest first."""
        now = self._context.now()
        settled = {anchor for each in found if not (each.doubt or each.known) for anchor in each.anchors}
        result = []
        for clash in sorted(found, key=lambda each: -each.doubt.chance if each.doubt else 0):
            worth_asking = (
                not clash.known and settled.isdisjoint(clash.anchors) and (clash.is_near(now) or not near_only)
            )
            is_lifted = clash.doubt and self._is_confirmed(clash.doubt, worth_asking)
            result.append(
                replace(clash, doubt=None, pattern=f"{clash.pattern}, as the model confirmed") if is_lifted else clash
            )
        return result

    def _is_confirmed(self, doubt: Doubt, may_ask: bool) -> bool:
        key = digest(doubt.question, doubt.first.mark, doubt.second.mark)
        confirmed = self._store.judgement(key)
        if confirmed is None and may_ask and self._left and not self._run.stop.is_set():
            confirmed = self._ask(doubt)
            if confirmed is not None:
                self._store.add_judgement(key, confirmed, self._context.now())
        return bool(confirmed)

    def _ask(self, doubt: Doubt) -> bool | None:
        """Return None if the model can't say now, or is of no use for this question."""
        question = clashes(doubt.question, *_statements(doubt))
        try:
            model = self._context.inference.local(self._run)
            judgement = model.judge(question, [doubt.first.message.id, doubt.second.message.id])
        except Unanswerable:
            return False
        except (ModelResting, ModelError) as error:
            self._left = 0
            self.problems += [f"Doubtful clashes were not judged. {error}"] if isinstance(error, ModelError) else []
            return None
        if judgement is None:
            return None
        self._left -= 1
        before, said = (log_odds(each, clamp=LEAST_DOUBT) for each in (doubt.chance, judgement.chance))
        return sigmoid(before + TRUST * said) >= CONFIRMED


def _statements(doubt: Doubt) -> tuple[str, str]:
    """The model reads slowly, so only a plan is shown with a second sentence."""
    first, second, body = doubt.first, doubt.second, doubt.first.message.body
    is_tied = doubt.question == "needs" and len(body) <= SHORT_MESSAGE
    text = with_tie(first.text, body, second.text) if is_tied else first.text
    return _under_subject(first, text), _under_subject(second, second.text)


def _under_subject(line: Line, text: str) -> str:
    subject = split_subject(line.message.subject)[0] if line.message.traits.mail else ""
    return f"{subject}: {text}" if subject and subject not in text else text
