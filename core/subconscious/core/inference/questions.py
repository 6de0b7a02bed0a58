"""Words the fixed yes/no questions that `Model.judge` asks for tasks and clashes.

The thresholds in `calibrations.json` hold for these very words, so measure again after changing them. The instructions
and examples are read once and cached. Only `text` costs time, and only it may hold the user's words.
"""

from collections.abc import Sequence
from typing import NamedTuple

from subconscious.core.domain.reports.model_check import Relation, Topic
from subconscious.core.text.quoting import quoted
from subconscious.models.language import Question

YES, NO = "Yes", "No"
MAX_TASK_CHARACTERS = 200
MAX_MESSAGE_CHARACTERS = 400
MAX_STATEMENT_CHARACTERS = 240
MAX_EXAMPLE_CHARACTERS = 120
MAX_EXAMPLES = 4


class YesNo(NamedTuple):
    # Each topic has a threshold of its own.
    topic: Topic
    question: Question


_TASK = "The user set up an alert. Say whether the message is what the alert is waiting for. Answer Yes or No."
_TASK_EXAMPLES = (
    ("Tell me if a payment fails", "Your card was declined.", YES),
    ("Tell me if a payment fails", "Your payment is due in May.", NO),
    ("Watch for late deliveries", "The delivery came a day early.", NO),
    ("Watch for late deliveries", "sorry, the desks won't ship for another month", YES),
)
_CLASH = "You compare two quotes from someone's messages. Answer Yes or No."
_RELATIONS: dict[Relation, tuple[str, tuple[tuple[str, str, str], ...]]] = {
    "same": (
        "Do A and B give different figures for the very same thing?",
        (
            ("We ordered 30 laptops from Vero.", "Vero is sending the 25 computers.", YES),
            ("We ordered 30 laptops from Vero.", "Vero is sending the 25 monitors.", NO),
            ("The Oslo shop opens on 2 May.", "The Bergen shop opens on 9 May.", NO),
            ("The Oslo shop opens on 2 May.", "opening day in oslo is may 9", YES),
        ),
    ),
    "undoes": (
        "Does B go against A?",
        (
            ("We'll keep the Friday newsletter.", "I've stopped the weekly newsletter.", YES),
            ("We'll keep the Friday newsletter.", "I've stopped the Friday standup.", NO),
            ("No dogs in the office.", "I'm leaving my puppy at home.", NO),
            ("No dogs in the office.", "bringing my puppy to work tomorrow", YES),
        ),
    ),
    "needs": (
        "Does A need the thing that B is about?",
        (
            ("We'll film with the drone in June.", "Our drone permit lapses in May.", YES),
            ("We'll film with the drone in June.", "Our parking permit lapses in May.", NO),
            ("I'll paint the hall on Monday.", "Your books will arrive on Friday.", NO),
            ("I'll paint the hall on Monday.", "Your paint will arrive the Friday after.", YES),
        ),
    ),
}


def matches_task(task: str, message: str, examples: Sequence[tuple[str, bool]] = ()) -> YesNo:
    """Is this passage what the standing task waits for? `examples` are passages that the user marked, newest last."""
    shown = tuple((_task_text(title, passage), answer) for title, passage, answer in _TASK_EXAMPLES)
    text = _task_text(task, message, examples[-MAX_EXAMPLES:])
    return YesNo("task", Question(instructions=_TASK, examples=shown, text=text, choices=(YES, NO)))


def clashes(relation: Relation, first: str, second: str) -> YesNo:
    """Do two statements clash, given that code has found their figures or dates at odds?

    For "same", both give a figure for one thing. For "undoes", `first` is the decision. For "needs", `first` is the
    plan, and `second` says that something ends, or when it will be ready.
    """
    asked, examples = _RELATIONS[relation]
    shown = tuple((_pair_text(one, other, asked), answer) for one, other, answer in examples)
    text = _pair_text(first, second, asked)
    return YesNo(relation, Question(instructions=_CLASH, examples=shown, text=text, choices=(YES, NO)))


def _task_text(task: str, message: str, examples: Sequence[tuple[str, bool]] = ()) -> str:
    # The message comes last, so that a task's next question reuses the rest.
    marked = (
        f"{'Wanted' if wanted else 'Not wanted'}: {quoted(passage, MAX_EXAMPLE_CHARACTERS)}\n"
        for passage, wanted in examples
    )
    return (
        f"Alert: {quoted(task, MAX_TASK_CHARACTERS)}\n{''.join(marked)}"
        f"Message: {quoted(message, MAX_MESSAGE_CHARACTERS)}\nShould the alert fire?"
    )


def _pair_text(first: str, second: str, asked: str) -> str:
    return f"A: {quoted(first, MAX_STATEMENT_CHARACTERS)}\nB: {quoted(second, MAX_STATEMENT_CHARACTERS)}\n{asked}"
