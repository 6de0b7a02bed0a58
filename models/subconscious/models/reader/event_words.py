"""Says who takes part in an event that a sentence speaks of, and which of its words name what.

`index.spoken`, the agenda and the date rules call it in their own process, and `training.time_marks` fits its
small models. They see only words, so they also serve for a table's row or a calendar's title.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Literal, NamedTuple, cast

from subconscious.models.linear import WEIGHTS, LinearModel, text_features
from subconscious.models.reader.encoding import tidy

# `docs/contributing/labelling.md` defines each of these.
Attendance = Literal["writer", "reader", "both", "unstated"]
Part = Literal["event", "place", "company", "person", "pronoun"]
NameTag = Literal["definite", "ours", "next", "topic", "generic", "outside"]

ATTENDANCE_PATH = WEIGHTS / "event_attendance.linear"
# A sentence about time away has a model of its own, since its names mean something else.
PARTS_PATHS = {False: WEIGHTS / "event_parts.linear", True: WEIGHTS / "event_absences.linear"}
NAMES_PATH = WEIGHTS / "event_names.linear"
OUTSIDE = "outside"
MAX_TOKENS = 80
# A run of words is a part only if they are this likely to be, on average.
SURE = 0.5
# So many of a token's first features are its spelling, its shapes and the word before it.
_OWN_FEATURES = 6

_TOKEN = re.compile(r"\w+(?:[-:/&.]\w+|['’](?![sS]\b)\w+)*|['’][sS]\b|\S")
_REPEATS = re.compile(r"(.)\1+")

_load = cache(LinearModel.load)


class Tagged(NamedTuple):
    word: str
    tag: NameTag


def attendance(sentence: str) -> Attendance:
    chances = _load(ATTENDANCE_PATH).probabilities(text_features(tidy(sentence)))
    return cast(Attendance, max(chances, key=chances.__getitem__))


def parts_of(sentence: str, part: Part, away: bool) -> list[str]:
    """The runs of words that play this part, the likeliest first."""
    return [text for found, text in _parts(tidy(sentence), away) if found == part]


def name_tags(phrase: str) -> Iterator[Tagged]:
    """Tag each word of a title, or of what follows "before". A `generic` one says only that it is an event."""
    tokens = tokens_in(phrase)
    for token, features in zip(tokens, token_features(tokens, cased=False), strict=True):
        chances = _load(NAMES_PATH).probabilities(features)
        yield Tagged(token[0], cast(NameTag, max(chances, key=chances.__getitem__)))


@lru_cache(maxsize=1024)
def generic_words(title: str) -> str:
    return " ".join(each.word for each in name_tags(title) if each.tag == "generic")


def tokens_in(text: str) -> list[re.Match[str]]:
    return list(_TOKEN.finditer(text))[:MAX_TOKENS]


def token_features(tokens: Sequence[re.Match[str]], cased: bool = True) -> Iterator[list[str]]:
    """Each token's own spelling and shape, and those of its neighbours."""
    words = ["^"] * 3 + [re.sub(r"\d", "0", each[0].casefold().replace("’", "'")) for each in tokens] + ["$"] * 4
    shapes = ["^"] * 3 + [_shape(each[0] if cased else each[0].lower()) for each in tokens] + ["$"] * 4
    for at in range(3, len(tokens) + 3):
        far, earlier, left, word, right, later, last = words[at - 3 : at + 4]
        before, shape, after = shapes[at - 1 : at + 2]
        yield [
            *(f"={word}", f"-{word[-3:]}", f"{word[:4]}-", f"#{shape}", f"#{before} {shape} {after}"),
            *(f"<{left}", f"<<{earlier}", f"<<<{far}", f">{right}", f">>{later}", f">>>{last}"),
            *(f"<{left} ={word}", f"={word} >{right}", f"<{earlier} {left}", f">{right} {later}", f"{left}|{right}"),
            *(f"<{left} #{shape}", f"#{shape} >{right}", f"<{earlier} #{before} {shape}", f"#{shape} {after} >{later}"),
            *(f"#{shape} >>{later} {last}", f"#{shape} >{right} _ {last}"),
            f"<{far} #{shapes[at - 2]} {before} {shape}",
            *(f"…{each}" for each in words[max(3, at - 6) : at]),
            *(f"{each}…" for each in words[at + 1 : at + 5]),
        ]


def with_next_tag(features: list[str], tag: str) -> list[str]:
    """A phrase is known by its last word, and grows to the left from there."""
    return [*features, f"»{tag}", *(f"»{tag} {each}" for each in features[:_OWN_FEATURES])]


def runs_of(model: LinearModel, text: str) -> list[tuple[str, str]]:
    """Each tagged run of words with its tag, the likeliest first."""
    tokens = tokens_in(text)
    chances, tags = list[dict[str, float]](), [OUTSIDE]
    for features in reversed(list(token_features(tokens))):
        chances.insert(0, model.probabilities(with_next_tag(features, tags[0])))
        tags.insert(0, max(chances[0], key=chances[0].__getitem__))
    runs = []
    for tag, group in groupby(range(len(tokens)), tags.__getitem__):
        places = list(group)
        chance = sum(chances[place][tag] for place in places) / len(places)
        if tag != OUTSIDE and chance >= SURE:
            runs.append((chance, tag, text[tokens[places[0]].start() : tokens[places[-1]].end()]))
    return [(tag, words) for _, tag, words in sorted(runs, reverse=True) if words[0].isalnum()]


@lru_cache(maxsize=64)
def _parts(text: str, away: bool) -> list[tuple[str, str]]:
    return runs_of(_load(PARTS_PATHS[away]), text)


def _shape(word: str) -> str:
    kinds = ("A" if each.isupper() else "a" if each.isalpha() else "0" if each.isdigit() else each for each in word)
    return _REPEATS.sub(r"\1", "".join(kinds))[:4]
