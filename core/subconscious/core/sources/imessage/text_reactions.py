"""Recognises a reaction that arrived over SMS as text, such as: Liked “See you at six”. The collector calls it.

In every language it is an earlier message of the chat in quotation marks, with a few words around it. A model, which
`training.sources.train` teaches, tells those words from a person's own, as in: Please forward "See you at six" to Bo.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from subconscious.core.text.words import fold
from subconscious.models.linear import WEIGHTS, LinearModel, text_features

FRAMES_FILE = WEIGHTS / "text_reactions.linear"
# No phone writes more than this before or after the quotation.
MAX_FRAME_CHARACTERS = 70
# Words around a quoted message are a reaction unless the model is this sure that a person typed them.
MIN_TYPED = 0.6
# The quoted message may have been deleted. Then the model must be this sure, and the quotation longer than a title.
MAX_TYPED_UNMATCHED, MIN_WORDS_UNMATCHED = 0.05, 4

# An apostrophe within a word is no quotation mark.
_MARK = re.compile(r"""["“”„«»‹›「」『』]|(?<!\w)['‘’‚]|['‘’](?!\w)""")
_INVISIBLE = re.compile(r"[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufe0f]")
_CUT_SHORT = re.compile(r" ?(?:…|\.\.\.)$")
_PLAIN_MARKS = str.maketrans("“”‘’", "\"\"''")

_load = cache(LinearModel.load)


class TextReaction(NamedTuple):
    # The guid of the quoted message, if the chat still has it.
    target: str | None
    thumbs_up: bool


def find_reaction(text: str, earlier: Callable[[], Mapping[str, str]]) -> TextReaction | None:
    """`earlier` gives the texts of the chat's messages before this one, newest first, by their guid."""
    if not (splits := list(_splits(_plain(text)))):
        return None
    messages = {guid: _plain(each) for guid, each in earlier().items()}
    for frame, quoted in splits:
        if target := next((guid for guid, each in messages.items() if _quotes(quoted, each)), None):
            chances = _chances(frame)
            return TextReaction(target, chances["thumbs_up"] > 0.5) if chances["typed"] < MIN_TYPED else None
    frame, quoted = splits[0]
    is_plain = len(quoted.split()) >= MIN_WORDS_UNMATCHED and _chances(frame)["typed"] < MAX_TYPED_UNMATCHED
    return TextReaction(None, thumbs_up=False) if is_plain else None


def frame_features(frame: str) -> list[str]:
    """The quotation stands as "_". Emoji and punctuation count too."""
    frame = fold(_plain(frame))
    return [*text_features(frame), *(f"<{each}>" for each in frame if not (each.isascii() and each.isalnum()))]


def _chances(frame: str) -> dict[str, float]:
    return _load(FRAMES_FILE).probabilities(frame_features(frame))


def _splits(text: str) -> Iterator[tuple[str, str]]:
    """Each way to part the text into a frame and a quotation, longest first. Both may have quotation marks too."""
    opening = [mark.start() for mark in _MARK.finditer(text, 0, MAX_FRAME_CHARACTERS)]
    closing = [mark.start() for mark in _MARK.finditer(text, max(0, len(text) - MAX_FRAME_CHARACTERS))]
    for start in opening[:5]:
        for end in closing[:-6:-1]:
            frame = f"{text[:start]} _ {text[end + 1 :]}"
            if (quoted := text[start + 1 : end].strip()) and frame.strip(" _"):
                yield frame, quoted


def _quotes(quoted: str, message: str) -> bool:
    opening = _CUT_SHORT.sub("", quoted)
    return quoted == message or (opening not in ("", quoted) and message.startswith(opening))


def _plain(text: str) -> str:
    """SMS may flatten quotation marks and line breaks, and Android adds invisible characters."""
    return " ".join(_INVISIBLE.sub("", text).translate(_PLAIN_MARKS).split())
