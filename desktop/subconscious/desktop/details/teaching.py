"""Builds the actions that teach a judged task by example. `messages` and `tasks` call it."""

from collections.abc import Sequence
from functools import partial

from subconscious.core.app import App, one_line
from subconscious.core.domain.message import Message
from subconscious.core.domain.task import Example, Task
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Action, Navigator
from subconscious.desktop.formatting import joined
from subconscious.desktop.history import Step

LABEL_CHARACTERS = 70
# A longer menu wouldn't fit on the screen.
MAX_CHOICES = 25


def this_too_action(app: App, message_id: int) -> list[Action]:
    tasks = [each for each in app.tasks.all() if each.judged]
    choices = [
        Action(one_line(each.title, LABEL_CHARACTERS), partial(_teach, each, message_id, True)) for each in tasks
    ]
    return Command.THIS_TOO.offers(choices)


def not_this_action(app: App, task_id: int | None, messages: Sequence[Message]) -> list[Action]:
    """A result with several messages asks which one. Its task may have been removed since."""
    task = next((each for each in app.tasks.all() if each.id == task_id and each.judged), None)
    if task is None:
        return []
    refused = {each.message.id for each in app.tasks.examples(task.id) if not each.wanted}
    choices = [
        Action(f"[{place}] {_name(each)}", partial(_teach, task, each.id, False))
        for place, each in enumerate(messages, 1)
        if each.id not in refused
    ]
    if len(messages) == 1 and choices:
        return [Command.NOT_THIS.does(choices[0].run)]
    return Command.NOT_THIS.offers(choices[:MAX_CHOICES])


def forget_action(examples: Sequence[Example]) -> list[Action]:
    choices = [Action(joined(verdict(each), _name(each.message)), partial(_forget, each)) for each in examples]
    return Command.FORGET.offers(choices[:MAX_CHOICES])


def verdict(example: Example) -> str:
    return "This too" if example.wanted else "Not this"


def _name(message: Message) -> str:
    return one_line(message.subject or message.body[: 4 * LABEL_CHARACTERS], LABEL_CHARACTERS)


def _teach(task: Task, message_id: int, wanted: bool, window: Navigator) -> None:
    excerpt = window.excerpt()
    sentence = excerpt.text if excerpt and excerpt.message_id == message_id else ""

    def teach(app: App) -> Step:
        before = next((each for each in app.tasks.examples(task.id) if each.message.id == message_id), None)
        app.tasks.teach(task.id, message_id, wanted, sentence)
        said = f"“{one_line(task.title, LABEL_CHARACTERS)}” will {'look for' if wanted else 'pass over'} such messages."
        return Step(said, partial(_put_back, before) if before else lambda app: app.tasks.unteach(task.id, message_id))

    window.correct(teach)


def _forget(example: Example, window: Navigator) -> None:
    def forget(app: App) -> Step:
        return Step(
            "The example is forgotten.", partial(_put_back, app.tasks.unteach(example.task, example.message.id))
        )

    window.correct(forget)


def _put_back(example: Example, app: App) -> None:
    app.tasks.teach(example.task, example.message.id, example.wanted, example.sentence)
