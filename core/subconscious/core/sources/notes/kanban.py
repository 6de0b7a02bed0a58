"""Ticks the cards in the finished and archived lanes of an Obsidian Kanban board. `notes.parse` calls it.

`training.sources.train` teaches the model that reads a lane's name.
"""

import re
from functools import cache

from subconscious.core.base.clock import DateOrder
from subconscious.core.text.words import fold
from subconscious.models.linear import WEIGHTS, LinearModel, text_features

LANES_FILE = WEIGHTS / "kanban_lanes.linear"
# An open card that is taken for finished is lost from sight, so the model must be this sure.
MIN_FINISHED = 0.75
MAX_NAME_CHARACTERS = 100
MAX_FRONT_MATTER_CHARACTERS = 4000

_BOARD = re.compile(r"^kanban-plugin: *\S", re.M)
_LANE = re.compile(r"#{1,6} +(.*)")
# The plugin writes "Complete" in bold, in the user's language, above the cards of a lane that completes them.
_COMPLETE = re.compile(r"\*\*[^*]{1,30}\*\*")
_ARCHIVE = "***"
_CARD = re.compile(r"^(\s*[-*+] )(?:\[.?\] )?")
_LINE_BREAK = re.compile(r"<br ?/?>")
_DATE_FORMAT = re.compile(r'"date-format": ?"([DM])')

_load = cache(LinearModel.load)


def is_board(text: str) -> bool:
    return bool(_BOARD.search(text, 0, MAX_FRONT_MATTER_CHARACTERS))


def board_date_order(text: str) -> DateOrder | None:
    """The order that the board's settings give to the dates on its cards."""
    setting = _DATE_FORMAT.search(text)
    return None if setting is None else "dmy" if setting[1] == "D" else "mdy"


def board_as_markdown(text: str) -> str:
    lines = []
    finished = False
    previous = ""
    for line in _LINE_BREAK.sub(" ", text).splitlines():
        if lane := _LANE.fullmatch(line):
            finished = previous == _ARCHIVE or names_finished_lane(lane[1])
        if _COMPLETE.fullmatch(line.rstrip()) and _LANE.fullmatch(previous):
            finished = True
        else:
            lines.append(_CARD.sub(r"\1[x] ", line) if finished else line)
        previous = line.strip() or previous
    return "\n".join(lines)


def names_finished_lane(name: str) -> bool:
    return _load(LANES_FILE).probabilities(lane_features(name))["finished"] >= MIN_FINISHED


def lane_features(name: str) -> list[str]:
    """Emoji and numbers, such as a lane's limit of cards, are ignored."""
    return text_features(re.sub(r"\d", "", fold(name[:MAX_NAME_CHARACTERS])))
