"""Tasks that take judgement. The local model says which messages bear on one, and then what to do."""

import re
from collections.abc import Callable
from dataclasses import replace

from subconscious.core.records import Message
from subconscious.core.tasks.asking import Asker
from subconscious.core.tasks.escalation import Escalation
from subconscious.core.tasks.finding import Finding, Line, nothing
from subconscious.core.tasks.records import Action
from subconscious.core.tasks.report import build_report
from subconscious.core.tasks.situation import EXCERPT_SOURCE_CHARACTERS, Situation, due_key
from subconscious.core.tasks.wording import shortened
from subconscious.core.words import counted, key_words
from subconscious.models.language import Question

# The decision and the phrasing are about the best few.
MAX_WEIGHED = 4

# Such a task is about the open items too, and a date that draws near is news to it.
_ITEMS = re.compile(
    r"\b(?:due|overdue|deadlines?|owe|open|outstanding|items?|to-?dos?|promised?|waiting|forg[eo]t\w*|priorit\w+|focus)\b",
    re.IGNORECASE,
)

_BEARS = "Say whether the message is one that the task is about. Answer yes or no."
_BEARS_EXAMPLES = (
    ("Task: Tell me if a delivery is late\nMessage: Noor: “The chairs won't come until May.”", "yes"),
    ("Task: Tell me if a delivery is late\nMessage: Ivo: “Shall we have lunch on Friday?”", "no"),
    ("Task: Keep track of who is away\nMessage: Noor: “The new logo is attached.”", "no"),
    ("Task: Keep track of who is away\nMessage: Ivo: “I'm on leave all next week.”", "yes"),
)
_UNRELATED = "Is the message about something other than the task? Answer yes or no."
_DECIDE = (
    "Choose how to do the task. act: passing the messages on is enough. "
    "escalate: it needs research, advice or a judgement. noop: the messages are unrelated."
)
_DECIDE_EXAMPLES = (
    ("Task: Tell me if a delivery is late\nNoor: “The chairs won't come until May.”", "act"),
    (
        "Task: Work out why a delivery is late and what I should do\nNoor: “The chairs won't come until May.”",
        "escalate",
    ),
    ("Task: Keep track of who is away\nNoor: “The new logo is attached.”", "noop"),
    ("Task: Keep track of who is away\nIvo: “I'm on leave all next week.”", "act"),
)


def judge(
    situation: Situation, local: Callable[[], Asker], deep: Callable[[], Asker], unaddressed: Action | None
) -> Finding:
    """`unaddressed` is a write that the words ask for without saying where to, which the deep model may advise."""
    messages = [each for each in situation.new if not each.from_me or each.source_type in ("note", "notion")]
    about_items = bool(_ITEMS.search(situation.task.title))
    due = situation.coming_due() if about_items else []
    if not (messages or due):
        build_report(situation, (), 0, items=False)
        return nothing()
    asker, title = local(), situation.task.title
    best = (_excerpt(situation, message) for message in situation.ranked(messages))
    report = build_report(situation, best, len(messages), asker.count)
    # On a schedule the user expects the whole picture. Between times, only what has changed.
    opened = [line for line in report.open if (about_items and situation.task.schedule.timed) or line.concept in due]
    bearing = _bearing(situation, asker, [*report.new, *opened])
    decision = _decide(asker, title, bearing[:MAX_WEIGHED]) if bearing else "noop"
    if decision == "noop":
        finding = nothing(f"Read {counted(len(report.new) + len(opened), 'message')}, and found nothing for this task.")
    elif decision == "escalate" or unaddressed:
        finding = Escalation(situation, deep(), bearing).conclude(unaddressed)
    else:
        lines = [line if line.unsure else shortened(asker, line) for line in bearing[:MAX_WEIGHED]] + bearing[
            MAX_WEIGHED:
        ]
        finding = Finding(headline=f"{counted(len(lines), 'message')} for this task:", lines=lines)
    unread = f"Not read: {counted(report.left_out, 'lower-ranked message')} beyond the context budget."
    return replace(
        finding,
        remarks=[*finding.remarks, *[unread] * bool(report.left_out)],
        told={due_key(concept): concept.message_id for concept in due},
    )


def _excerpt(situation: Situation, message: Message) -> Line:
    """The sentence that shares most words with the task, if any does."""
    wanted = situation.plan.topic
    sentences = situation.sentences(message, EXCERPT_SOURCE_CHARACTERS)
    best = max(sentences, key=lambda sentence: len(wanted & key_words(sentence)), default="")
    return Line(message, best) if wanted & key_words(best) else Line(message, situation.opening(message))


def _bearing(situation: Situation, asker: Asker, lines: list[Line]) -> list[Line]:
    """The sure ones first.

    A small model says yes to most things. So a yes counts as sure only if the message shares a word with
    the task, or the model also says no to the opposite question.
    """

    def ask(line: Line, instructions: str, examples: tuple[tuple[str, str], ...] = ()) -> bool:
        text = f"Task: {situation.task.title}\nMessage: {line.shown()}"
        question = Question(instructions=instructions, examples=examples, text=text, choices=("yes", "no"))
        return asker.ask(question, [line.message.id]).text == "yes"

    chosen = [line for line in lines if ask(line, _BEARS, _BEARS_EXAMPLES)]
    topic = situation.plan.topic
    checked = [
        replace(line, unsure=bool(topic) and not topic & key_words(line.shown()) and ask(line, _UNRELATED))
        for line in chosen
    ]
    return sorted(checked, key=lambda line: line.unsure)


def _decide(asker: Asker, title: str, lines: list[Line]) -> str:
    """A small model's noop is too fickle to silence a message that surely bears on the task."""
    choices = ("act", "escalate", "noop") if all(line.unsure for line in lines) else ("act", "escalate")
    text = "\n".join([f"Task: {title}", *(line.shown() for line in lines)])
    question = Question(instructions=_DECIDE, examples=_DECIDE_EXAMPLES, text=text, choices=choices)
    return asker.ask(question, [line.message.id for line in lines]).text
