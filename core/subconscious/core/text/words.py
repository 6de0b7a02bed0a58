"""Cleans, shortens, splits and stems text for the store, the collectors and the jobs."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # most commands stem nothing
    from Stemmer import Stemmer

# Invisible, and a word break to SQLite's tokenizer.
SEPARATOR = "\u2063"

STOP_WORDS = frozenset(
    """a about after again all also am an and any anyone anything are as at be been before being both but by
    can could did do does doing don't for from get got had has have he her here hers him his how i i'd i'll
    i'm i've if in into is isn't it it's its just let let's me more my no nor not of off on once only or other
    our ours out over please she should so some such than that that's the their them then there these they
    this those to too up us very was we we'll we're we've were what when where which while who whom whose why
    will with would you you'll you're you've your yours""".split()  # noqa: SIM905
)

# Scripts that are written without spaces, and Hangul, whose words take particles. The pattern is slow to compile,
# so it is compiled on first use.
_UNSPACED = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]"
# Accents outside the Latin script, and letters with a stroke, which SQLite leaves as they are.
_UNACCENTED = str.maketrans("øØłŁđĐıёЁάέήίόύώ", "oOlLdDiеЕαεηιουω")
_WORD = re.compile(r"\w+(?:'\w+)?")
# English grammar's negators. They serve only as a check on a model, and never to read a message.
_NEGATOR = r"\b(?:no|not|never|none|nobody|nothing|neither|cannot|(?:do|does|did|must|should)nt)\b|n't\b"
# A terminal's colour codes, links and titles go whole, and then any other control character.
_CONTROLS = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\x1b\([0AB]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)
# Tag characters can spell out hidden text. They are kept only in the flags of England, Scotland and Wales.
_INVISIBLE = (
    r"(\U0001f3f4\U000e0067\U000e0062(?:\U000e0065\U000e006e\U000e0067|\U000e0073\U000e0063\U000e0074"
    r"|\U000e0077\U000e006c\U000e0073)\U000e007f)"
    r"|[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\u3164"
    r"\ufe00-\ufe0e\ufeff\uffa0\ufff9-\ufffc\ufffe\uffff\U000e0000-\U000e0fff]"
)
# One joiner after a letter is spelling in Persian, Indic and some other scripts, and builds emoji.
_STRAY_JOINER = r"(?<![\u0600-\u0dff\u1000-\u109f\u1780-\u18af\u2190-\u2bff\ufe0f\U0001f000-\U0001faff])[\u200c\u200d]"
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\u2028\u2029]")
# A stemmer keeps state while it works.
_STEMMING = threading.Lock()


def searchable(text: str) -> str:
    """Each character of an unspaced script becomes a word, so that any run of them is a phrase."""
    if text.isascii():
        return text
    return re.sub(_UNSPACED, rf"{SEPARATOR}\g<0>{SEPARATOR}", text.translate(_UNACCENTED))


def storable(text: str) -> str:
    """Replace lone surrogates, which JSON and file names can hold but the store's UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """Remove colour codes and the characters that are invisible, control a terminal or reorder what is shown."""
    if text.isascii() and text.isprintable():
        return text
    text = _CONTROLS.sub("", text)
    return text if text.isascii() else re.sub(_STRAY_JOINER, "", re.sub(_INVISIBLE, r"\1", text))


def printable_lines(text: str) -> str:
    """Like `printable`, but every kind of line break is kept, as a newline."""
    return printable(_LINE_BREAK.sub("\n", text))


def caseless(name: str) -> str:
    """Return a key that is equal for names that look alike but for case. macOS writes "é" as two characters."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", printable(name)).casefold())


def one_line(text: str, limit: int | None = None) -> str:
    """Put the text on one line. If it is longer than `limit`, cut it at a word and add an ellipsis."""
    line = printable(" ".join(text.split()))
    if limit is None or len(line) <= limit:
        return line
    return (line[:limit].rpartition(" ")[0] or line[: limit - 1]) + "…"


def fold(text: str) -> str:
    """Return the text in lower case, without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return letters if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c))


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def places_of(part: str, text: str) -> Iterator[int]:
    """Yield each place where the part starts. On a long text, this is much quicker than a pattern."""
    place = -1
    while (place := text.find(part, place + 1)) >= 0:
        yield place


@cache
def _stemmer() -> "Stemmer":
    from Stemmer import Stemmer

    return Stemmer("english", 0)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """The Snowball stem of a lower-case English word, which its other forms share."""
    with _STEMMING:
        return str(_stemmer().stemWord(word))


def key_words(text: str) -> set[str]:
    """Return the stems of the text's words, without stop words."""
    return {stem(word) for word in words_of(text) if word not in STOP_WORDS and len(word) > 1}


def has_negation(text: str) -> bool:
    return bool(re.search(_NEGATOR, fold(text)))


def negated_words(text: str) -> list[str]:
    """For each negation, return the stem of the first key word after it, or "" if it has none."""
    following = map(words_of, re.split(rf"{_NEGATOR}|\bwithout\b", fold(text))[1:])
    return [next((stem(word) for word in words if word not in STOP_WORDS), "") for words in following]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
