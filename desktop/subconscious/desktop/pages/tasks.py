"""The main window's Tasks page lists the user's tasks and the built-in ones."""

from subconscious.core.app import App
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Empty, Listing, Navigator, grouped
from subconscious.desktop.details.tasks import task_row
from subconscious.desktop.pages.page import ListPage
from subconscious.desktop.widgets.actions import KeyButton


class TasksPage(ListPage):
    title = "Tasks"
    icon = "task"

    def __init__(self, window: Navigator) -> None:
        super().__init__(window)
        self.tools.addWidget(KeyButton(Command.ADD_TASK.label, Command.ADD_TASK.key, window.add_task))

    def load(self, app: App) -> Listing:
        tasks, now = app.tasks.all(), app.now()
        rows = grouped(
            ("Yours", [task_row(task, now) for task in tasks if not task.system]),
            ("Built in", [task_row(task, now) for task in tasks if task.system]),
        )
        advice = "Say in plain words what to watch for."
        empty = Empty("No tasks yet", advice, Command.ADD_TASK.does(lambda window: window.add_task()))
        return Listing(rows, empty, f"Looked at every {app.settings.tick_minutes} minutes. {advice}")
