"""Words the fixed yes/no questions that `Model.judge` asks for tasks and clashes.

The thresholds in `calibrations.json` hold for these very words, so measure again after changing them. The instructions
and examples are read once and cached. Only `text` costs time, and only it may hold the user's words.
"""

from collections.abc import Sequence
from typing import NamedTuple

from subconscious.core.domain.reports.model_check import Relation, Topic
from subconscious.core.text.quoting import inert, plain_name, quoted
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


class Trigger(NamedTuple):
    """What a task waits for. The model is asked about its `condition`, or about its whole title if it has none."""

    title: str = ""
    condition: str = ""


_TASK = (
    "You read my messages for me, and answer one question about each. A message may put it in quite other words. "
    "In the question, “my” and “we” mean me. In a message, they mean its sender. "
    "Adverts, news and general advice are not about my own affairs. Answer Yes or No."
)
_PAYMENT = Trigger(condition="a payment fails")
_SON = Trigger(condition="my son is in trouble")
_DELIVERIES = Trigger("Watch for late deliveries")
_PERMIT = Trigger(condition="the council approves our permit")
_WORK = Trigger(condition="someone is unhappy with my work")
_STRIKES = Trigger("Keep me posted on rail strikes")
_TASK_EXAMPLES = (
    (_PAYMENT, "Brightpay", "Order 88: Your card was declined.", YES),
    (_PAYMENT, "Money Tips", "Failed payments: Cards are often declined abroad. Here is what to do.", NO),
    (_SON, "Kim Ashe", "my son got detention again, so I'll be late", NO),
    (_SON, "Mr Hale", "Today: Leo was sent out of my class for fighting.", YES),
    (_DELIVERIES, "Trade Daily", "Ports: Storms delay deliveries across Asia.", NO),
    (_DELIVERIES, "Uma Rao", "sorry, the desks won't ship for another month", YES),
    (_PERMIT, "Planning Office", "Case 12: We have your permit application and will decide by June.", NO),
    (_PERMIT, "Jo Tan", "the bank approved our loan!", NO),
    (_WORK, "Ed Moss", "I had to redo most of your slides last night.", YES),
    (_STRIKES, "Morning Brief", "Travel: Train drivers will walk out on 4 May.", YES),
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


def matches_task(trigger: Trigger, sender: str, message: str, examples: Sequence[tuple[str, bool]] = ()) -> YesNo:
    """Is this passage what the standing task waits for? `examples` are passages that the user marked, newest last."""
    shown = tuple((_task_text(each, writer, passage), answer) for each, writer, passage, answer in _TASK_EXAMPLES)
    text = _task_text(trigger, sender, message, examples[-MAX_EXAMPLES:])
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


def _task_text(trigger: Trigger, sender: str, message: str, examples: Sequence[tuple[str, bool]] = ()) -> str:
    marked = (
        f"{'Wanted' if wanted else 'Not wanted'}: {quoted(passage, MAX_EXAMPLE_CHARACTERS)}\n"
        for passage, wanted in examples
    )
    # With the task first, Granite more often said yes to adverts and news on the task's subject.
    if trigger.condition:
        asked = f"Does this suggest that {inert(trigger.condition, MAX_TASK_CHARACTERS)}?"
    else:
        asked = f"I asked: {quoted(trigger.title, MAX_TASK_CHARACTERS)}. Is this a case of that?"
    return f"{''.join(marked)}Message from {plain_name(sender)}: {quoted(message, MAX_MESSAGE_CHARACTERS)}\n{asked}"


def _pair_text(first: str, second: str, asked: str) -> str:
    return f"A: {quoted(first, MAX_STATEMENT_CHARACTERS)}\nB: {quoted(second, MAX_STATEMENT_CHARACTERS)}\n{asked}"
