"""Finds the new messages that an open-ended task waits for, and escalates if it wants advice. `run` calls it.

A message that repeats the task's words fires it. The local model judges the shortlist of the rest. While the model
rests they wait, and without one that can be trusted the nearest are listed as possible matches, which never notify.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from subconscious.core.domain.approval import Action
from subconscious.core.domain.job import Run
from subconscious.core.domain.message import Message
from subconscious.core.inference.gateway import ModelResting, Unanswerable, find_model
from subconscious.core.inference.questions import Trigger, matches_task
from subconscious.core.runtime.context import Context
from subconscious.core.store.tasks.examples import ExampleStore
from subconscious.core.store.tasks.tasks import TaskStore, judged_key
from subconscious.core.tasks.evaluate.escalation import Escalation
from subconscious.core.tasks.evaluate.finding import Finding, Line, nothing
from subconscious.core.tasks.evaluate.judged.own_words import OwnWords
from subconscious.core.tasks.evaluate.judged.passages import for_model, with_heading
from subconscious.core.tasks.evaluate.judged.scoring import Candidate, Scorer
from subconscious.core.tasks.evaluate.model_calls import Asker, require_running
from subconscious.core.tasks.evaluate.report import build_report, rough_tokens
from subconscious.core.tasks.evaluate.situation import Situation, due_key
from subconscious.core.tasks.parse.plan import Plan
from subconscious.core.tasks.parse.wording import asks_for
from subconscious.core.text.words import counted, key_words
from subconscious.models.language import Question

# The score that puts a message before the model, which about one real mail in five reaches, and the score that makes
# it a possible match without a model.
SHORTLISTED, POSSIBLE = 0.05, 0.3
# Until this share of the day's model time is used, the nearest few of a run are judged whatever their scores. So in a
# quiet inbox, the model reads everything.
SPARE_SHARE, NEAREST = 0.15, 10
# Of the messages that were there before the task, the model judges this many at most.
MAX_OLD = 25
# The chance of a match that is logged, that notifies, that notifies although the message is an unlikely one, and that a
# grant covers. They are chances at even odds, and most of a shortlist is no match.
LOGGED, NOTIFIED, NOTIFIED_IF_UNLIKELY, GRANTED = 0.5, 0.75, 0.87, 0.9
EXPECTED_TOKENS = 64

WITHOUT_MODEL = "Without a model to judge, only a message that repeats the task's words counts as a sure match."

_EXPECTED = (
    "The user set up an alert. List varied words and short phrases that a message which fires it might use, without the"
    " alert's own words."
)
_EXPECTED_EXAMPLES = (
    (
        "Tell me if a payment fails",
        "declined, bounced, card rejected, insufficient funds, unpaid, could not be charged, bank, transaction error,"
        " overdrawn, didn't go through",
    ),
    (
        "Let me know when someone praises my work",
        "brilliant, impressed, loved it, well done, great job, congratulations, fantastic, kudos, thank you, nailed it",
    ),
)


def model_caveat(context: Context) -> str | None:
    """Say why no model judges the tasks, and what follows from that. A model that merely rests will do so later."""
    inference, name = context.inference, context.settings.model
    if not context.settings.inference:
        return f"Inference is off. {WITHOUT_MODEL}"
    # A model that was chosen, or has gone missing, is waited for.
    if find_model(name) is None and not inference.error():
        return f"No language model is installed. {WITHOUT_MODEL}"
    return f"{distrust} {WITHOUT_MODEL}" if (distrust := inference.distrust()) else None


def plan_to_run(context: Context, plan: Plan) -> Plan:
    """With no model to judge it, "Alert me about any data leak" is a watch for those words."""
    if plan.fallback_terms and model_caveat(context):
        return replace(plan, kind="watch", terms=plan.fallback_terms)
    return plan


class Judge:
    def __init__(self, situation: Situation, run: Run, local: Callable[[], Asker], deep: Callable[[], Asker]) -> None:
        self._situation = situation
        self._task = situation.task
        self._run = run
        self._local = local
        self._deep = deep
        self._examples = ExampleStore(situation.context.store.db).of_task(self._task.id)
        self._own_words = OwnWords(situation, self._examples)
        self._writes = bool(situation.plan.writes.asked)
        self._advises = asks_for("advice", self._task.title)
        self._lines: list[Line] = []
        # The messages that the model or the task's own words have settled.
        self._settled: list[Message] = []
        self._caveat = model_caveat(situation.context)
        self._remarks = [self._caveat] if self._caveat else []

    def conclude(self, unaddressed: Action | None) -> Finding:
        """`unaddressed` is a write that the words ask for without saying where to, which the deep model may advise."""
        situation = self._situation
        messages = list(filter(self._is_open_question, situation.new))
        due = situation.coming_due() if asks_for("items", self._task.title) else None
        if not (messages or due):
            build_report(situation, (), 0, items=False)
            return replace(nothing(), remarks=self._remarks)
        try:
            judged = self._read(messages, None if due is None else situation.lines(due))
        except ModelResting as why:
            # A scheduled result, a write or advice is made once, from all of its messages.
            if self._task.schedule.timed or self._writes or self._advises or not self._settled:
                raise
            return self._so_far(str(why), len(messages))
        if not self._lines:
            finding = nothing(f"Read {counted(len(messages), 'message')}, and found nothing for this task.")
        elif unaddressed or (self._advises and judged):
            finding = Escalation(situation, self._deep(), self._sure_first()).conclude(unaddressed)
        else:
            finding = self._found()
        told = {due_key(concept): concept.message_id for concept in due or ()}
        return replace(finding, remarks=[*finding.remarks, *self._remarks], told=told)

    def _is_open_question(self, message: Message) -> bool:
        return (
            (not message.from_me or message.traits.document)
            and judged_key(message) not in self._situation.told
            and all(each.message.id != message.id for each in self._examples)
            and self._own_words.verdict(message) is not False
        )

    def _read(self, messages: Sequence[Message], due: Sequence[Line] | None) -> bool:
        """Collect the matches, and return whether a model judged them. `due` is None unless the task covers items."""
        repeats = {each.id: line for each in messages if (line := self._own_words.repeated(each))}
        # Nothing is sent on the strength of words alone.
        if not self._writes:
            self._lines += repeats.values()
            self._settled += [line.message for line in self._lines]
        asker = self._asker()
        scored = [Candidate(line, 1) for line in repeats.values() if self._writes]
        scored += self._scored([each for each in messages if each.id not in repeats], asker)
        lines, count = [*self._lines, *(each.line for each in scored)], asker.count if asker else rough_tokens
        report = build_report(self._situation, lines, len(messages), count)
        # A scheduled run covers all open items. Other runs cover only what has changed.
        items = report.open if due is not None and self._task.schedule.timed else due or ()
        items = [line for line in items if judged_key(line.message) not in self._situation.told]
        for candidate in (*self._shortlist(scored, asker), *(Candidate(line, POSSIBLE) for line in items)):
            chance = self._chance(asker, candidate) if asker else None
            if chance is None or chance >= LOGGED or candidate.line.message.id in repeats:
                self._lines.append(replace(candidate.line, unsure=not self._is_sure(candidate, chance or 0)))
            self._settled.append(candidate.line.message)
        return asker is not None

    def _is_sure(self, candidate: Candidate, chance: float) -> bool:
        line = candidate.line
        if self._task.grants:
            # A model that says yes to everything must not be able to send everything.
            is_near = candidate.score >= POSSIBLE or bool(self._situation.plan.topic & key_words(line.shown()))
            return chance >= GRANTED and is_near
        is_unlikely = candidate.score < SHORTLISTED or self._own_words.is_unlikely(line.message)
        return chance >= (NOTIFIED_IF_UNLIKELY if is_unlikely else NOTIFIED)

    def _asker(self) -> Asker | None:
        """Return None if there is no model to trust. A task that sends anything waits until there is one to ask."""
        asker = self._local() if self._writes or not self._caveat else None
        return None if self._caveat else asker

    def _scored(self, messages: Sequence[Message], asker: Asker | None) -> list[Candidate]:
        """Nearest first."""
        if not messages:
            return []
        scorer = Scorer(self._situation, self._expected_words(asker), self._examples)
        scored = []
        for message in messages:
            require_running(self._run)
            scored.append(scorer.candidate(message))
        return sorted(scored, key=lambda each: -each.score)

    def _shortlist(self, scored: Sequence[Candidate], asker: Asker | None) -> list[Candidate]:
        spare = NEAREST if asker and self._situation.context.inference.share_used() < SPARE_SHARE else 0
        bar = SHORTLISTED if asker else POSSIBLE
        chosen = [each for place, each in enumerate(scored) if each.score >= bar or place < spare]
        old = [each for each in chosen if (each.line.message.seq or 0) <= self._task.added_seq]
        if len(old) > MAX_OLD:
            self._remarks.append(f"Of the messages from before the task, only the nearest {MAX_OLD} were considered.")
        beyond = {each.line.message.id for each in old[MAX_OLD:]}
        return [each for each in chosen if each.line.message.id not in beyond]

    def _expected_words(self, asker: Asker | None) -> str:
        """Return the words that the model expects in a match. They are stored, so it is asked once for each task."""
        context = self._situation.context
        tasks, model = TaskStore(context.store.db), context.settings.model
        words = tasks.expected_words(self._task.id, model)
        if words is None and asker:
            asked = Question(
                instructions=_EXPECTED, examples=_EXPECTED_EXAMPLES, text=self._task.title, max_tokens=EXPECTED_TOKENS
            )
            words = asker.ask(asked, ()).text
            tasks.set_expected_words(self._task.id, model, words)
        return words or ""

    def _chance(self, asker: Asker, candidate: Candidate) -> float | None:
        """Return None if the model can't answer this one."""
        situation, lines = self._situation, [candidate.line, *(each.line for each in candidate.examples)]
        examples = [(with_heading(situation, each.line), each.wanted) for each in candidate.examples]
        trigger = Trigger(self._task.title, situation.plan.condition)
        asked = matches_task(trigger, candidate.line.message.writer, for_model(situation, candidate.line), examples)
        try:
            judgement = asker.judge(asked, [line.message.id for line in lines])
        except Unanswerable:
            return None
        return judgement.chance if judgement else None

    def _sure_first(self) -> list[Line]:
        return sorted(self._lines, key=lambda line: line.unsure)

    def _found(self) -> Finding:
        unsure = sum(line.unsure for line in self._lines)
        counts = ((len(self._lines) - unsure, "message"), (unsure, "possible result"))
        headline = " and ".join(counted(number, noun) for number, noun in counts if number)
        return Finding(headline=f"{headline} for this task:", lines=self._sure_first())

    def _so_far(self, why: str, total: int) -> Finding:
        """Report what was found before the model had to rest. The other messages wait for the next run."""
        build_report(self._situation, self._sure_first(), total, items=False)
        finding = self._found() if self._lines else Finding(state="cancelled", headline="Waiting.")
        told = {judged_key(each): each.id for each in self._settled}
        return replace(finding, remarks=[f"{why} The other messages wait."], told=told, unfinished=True, waiting=why)
