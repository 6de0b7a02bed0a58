"""Runs the small models that read what a task's wording means. `training.tasks` fits them."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from subconscious.models.linear import WEIGHTS, LinearModel, text_features

# A task may wait for someone's silence, want advice, cover the open items, or ask for adverts and newsletters.
Wish = Literal["silence", "advice", "items", "adverts"]

# In doubt, a task asks for none of them.
LIKELY = 0.6
# What fires a task without the language model has to be clearer than that.
CLEARLY_STATED = 0.6
# Stands for a task's own words in a sentence.
OWN_WORDS = "THIS"

_TOKEN = re.compile(r"[^\s,;?!()]*[^\s,;?!().:]|\S")


class Role(NamedTuple):
    """A run of words that says "who" is awaited, "about" what, or by "when"."""

    name: str
    start: int
    end: int


@lru_cache(maxsize=256)
def asks_for(wish: Wish, task: str) -> bool:
    return _model(wish).probabilities(features(task))["yes"] > LIKELY


def is_stated(sentence: str, start: int, end: int) -> bool:
    """Whether the sentence says that this part of it is so, and doesn't deny it, suppose it or ask about it."""
    masked = f"{sentence[:start]}{OWN_WORDS}{sentence[end:]}"
    return _model("stated").probabilities(features(masked))["stated"] >= CLEARLY_STATED


def is_description(term: str) -> bool:
    """Whether messages would put it in other words, as "problems with the boiler", and not repeat it like a name."""
    return _model("terms").probabilities(term_features(term))["description"] > LIKELY


def roles_in(task: str) -> list[Role]:
    """Find the parts of a task that waits for silence, in their order."""
    found = list(_TOKEN.finditer(task))
    tokens = [each[0] for each in found]
    names: list[str] = []
    roles: list[Role] = []
    for token in found:
        chances = _model("roles").probabilities(role_features(tokens, names))
        name = max(chances, key=chances.__getitem__)
        roles.append(Role(name, roles.pop().start if names[-1:] == [name] else token.start(), token.end()))
        names.append(name)
    return [role for role in roles if role.name != "other"]


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def features(text: str) -> list[str]:
    """The words before a task's own words are listed again, since they say the most about them."""
    before, own_words, after = text.partition(OWN_WORDS)
    near = [f"before {word}" for word in before.casefold().split()[-4:]] + [f"then {after[:1]}"] if own_words else []
    return [*text_features(text), *near, *re.findall(r"\?", text)]


def term_features(term: str) -> list[str]:
    """Most of a term's words are new, so its outline is given too: the words' shapes and lengths."""
    words = term.split()
    shapes = list(map(_shape, words))
    outlines = (" ".join([*shapes[:at], word, *shapes[at + 1 :]]) for at, word in enumerate(words))
    lengths = (f"{at} of {len(words)} {shapes[at]} {min(len(word), 5)}" for at, word in enumerate(words))
    return [*text_features(term), *(f"outline {each}" for each in (" ".join(shapes), *outlines, *lengths))]


def role_features(tokens: Sequence[str], earlier: Sequence[str]) -> list[str]:
    """Describe the token that follows those whose roles are `earlier`."""
    place, last = len(earlier), earlier[-1] if earlier else "^"
    padded = ["^", "^", *tokens, "$", "$"][place : place + 5]
    words = [re.sub(r"\d+", "0", each.casefold()) for each in padded]
    shapes = list(map(_shape, padded))
    return [
        *(f"{at} {word}" for at, word in enumerate(words)),
        *(f"{at} {words[at]} {words[at + 1]}" for at in range(4)),
        *(f"after {last} {at} {words[at]}" for at in (1, 2, 3)),
        *(f"shape {at} {shapes[at]} {last}" for at in (2, 3)),
        *(f"had {role} {last} {words[1]}" for role in {*earlier}),
        f"after {last}",
    ]


def _shape(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", re.sub("[A-Z]", "A", re.sub(r"[^\WA-Z]", "a", word)))


def weights_of(model: str) -> Path:
    return WEIGHTS / f"task_{model}.linear"


@cache
def _model(name: str) -> LinearModel:
    return LinearModel.load(weights_of(name))
