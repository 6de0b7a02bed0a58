"""Tells which language a text is in. The worker picks its reader by it, and the index its dates.

`training.language_id` learns the languages from the folders of conversations, so this knows none by name but English.
"""

import re
from functools import cache, lru_cache
from itertools import chain

from subconscious.models.linear import WEIGHTS, LinearModel

ENGLISH = "en"
# The class of the languages that no reader was taught. The English one makes nothing of them.
OTHER = "other"
LANGUAGES_PATH = WEIGHTS / "languages.bin"
READ_CHARACTERS = 400
# Terse English is common, and the English reader is the better one, so another language has to be this likely.
SURE = 0.7

_WORD = re.compile(r"[^\W\d_]+|[¿¡]")
_ADDRESS = re.compile(r"\S*[@/]\S*")


def language_features(text: str) -> list[str]:
    """Words and their runs of letters. Names say little of a language, so a capitalised word is marked as one."""
    words = _WORD.findall(_ADDRESS.sub(" ", text[:READ_CHARACTERS]))
    return [*map(str.lower, words), *chain.from_iterable(map(_runs, words))]


@lru_cache(maxsize=1024)
def _runs(word: str) -> tuple[str, ...]:
    padded = f"{'^' if word[0].isupper() else '<'}{word.lower()}>"
    return tuple(padded[start : start + size] for size in (2, 3, 4) for start in range(len(padded) - size + 1))


def language_of(text: str) -> str:
    """A two-letter code. Text in doubt, or in a language that is not read, counts as English."""
    return _language_of(text[:READ_CHARACTERS])


@lru_cache(maxsize=256)
def _language_of(text: str) -> str:
    """Several steps of indexing ask about the same message."""
    chances = _model().probabilities(language_features(text))
    likeliest = max(chances, key=chances.__getitem__)
    return likeliest if likeliest != OTHER and chances[ENGLISH] + chances[OTHER] <= 1 - SURE else ENGLISH


@cache
def _model() -> LinearModel:
    return LinearModel.load(LANGUAGES_PATH)
