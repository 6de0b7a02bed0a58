"""Lists every action's label and key. The buttons, the menus and the shortcuts are all built from this table."""

from collections.abc import Callable, Sequence
from enum import Enum

from subconscious.core.domain.approval import WAY_LABELS
from subconscious.desktop.content import Action, Navigator


class Command(Enum):
    """Two commands share a key only if they are never offered together. Tucked ones are in menus, without a button."""

    # These work anywhere in the window.
    ADD_ITEM = "Add Item…", "Ctrl+I"
    ADD_TASK = "Add Task…", "Ctrl+N"
    EXPORT = "Export Open Items…", "Ctrl+Shift+E"
    RUN_NOW = "Run Now", "Ctrl+R"
    SETTINGS = "Settings", "Ctrl+,"
    CLOSE = "Close Window", "Ctrl+W"
    QUIT = "Quit", "Ctrl+Q"
    UNDO = "Undo", "Ctrl+Z"
    FIND = "Find", "Ctrl+F"

    # These work within a page.
    NEXT_LIST = "Next List", "Right"
    PREVIOUS_LIST = "Previous List", "Left"
    BACK = "Back", "Esc"
    MORE = "More", "?"

    # These act on the selected items.
    DONE = "Done", "D"
    REOPEN = "Reopen", "R"
    REPLY = "Reply", "R"
    NUDGE = "Nudge", "R"
    # For where Reopen has the key.
    REPLY_ANYWAY = "Reply", "Shift+R", True
    KEEP = "Keep", "K"
    SNOOZE = "Snooze", "S"
    NEXT_WEEK = "Snooze to Next Week", "W", True
    SNOOZE_UNTIL = "Snooze Until…", "Shift+S", True
    UNTIL_REPLY = "Snooze Until They Reply", "U", True
    DISMISS = "Dismiss", "X"
    EDIT = "Edit", "E"
    MERGE = "Merge…", "G", True
    MUTE = "Mute", "M"
    MUTE_OTHER = "Mute Domain or Chat…", "Shift+M", True
    CLEAR_STALE = "Dismiss Them All", "C"
    KEEP_STALE = "Keep Them", "K"

    # These act on a message, a person or an insight.
    TRACK = "Track This", "T"
    THIS_TOO = "This Too…", "Y"
    OPEN_ORIGINAL = "Open Original", "O"
    THEIR_MESSAGES = "Search Their Messages", "F"
    GOOD_CATCH = "Good Catch", "G"
    NOT_USEFUL = "Not Useful", "X"

    # These act on an approval, a task, a task's result or a source.
    REVIEW = "Review…", "Return"
    SKIP = "Skip", "X"
    TURN_ON = "Turn On", "T"
    TURN_OFF = "Turn Off", "T"
    NOT_THIS = "Not This", "N"
    FORGET = "Forget an Example…", "F"
    REMOVE = "Remove…", "X"
    SHOW_SOURCES = "Show Sources", "Return"
    TEST = "Test", "T"
    RECONNECT = "Reconnect…", "R"
    PAUSE = "Pause", "P"
    RESUME = "Resume", "P"
    OPTIONS = "Options…", "O"
    ERASE = "Erase…", "X"

    # These are in the window of a reply. None is a single key, since some send it.
    SEND = WAY_LABELS["send"], "Ctrl+Return"
    SAVE_DRAFT = WAY_LABELS["draft"], "Ctrl+S"
    OPEN_IN_MAIL = WAY_LABELS["open"], "Ctrl+O"
    COPY_TEXT = WAY_LABELS["copy"], "Ctrl+Shift+C"
    DISCARD = "Discard", "Ctrl+Shift+D"

    def __init__(self, text: str, key: str, tucked: bool = False) -> None:
        self.label = text
        self.key = key
        self.tucked = tucked

    def does(self, run: Callable[[Navigator], object], label: str = "", *, in_full: str = "") -> Action:
        return Action(label or self.label, run, self.key, self.tucked, in_full)

    def offers(self, choices: Sequence[Action]) -> list[Action]:
        """Returns an action that opens a menu of the choices, or no action if there are none."""
        asking = f"{self.label.rstrip('…')}…"
        return [Action(asking, lambda _: None, self.key, self.tucked, choices=tuple(choices))] if choices else []
