"""Runs the small models that read what a task's wording means. `training.tasks` fits them."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from subconscious.models.linear import WEIGHTS, LinearModel, text_features

# A task may wait for someone's silence, want advice, cover the open items, or ask for adverts and newsletters.
Wish = Literal["silence", "advice", "items", "adverts"]
# What a word may be used as, which has to be known before the schedule and the destinations can be cut out:
# - "rhythm": "weekly" says when the task runs, and describes no noun.
# - "ban": the word after a negation is the verb that it forbids, and no noun as in "but not mail".
# - "order": a verb with no comma before it starts the main clause, and is no part of the condition.
# - "delivery": "on Slack" says where to tell the user, and not where to look.
Use = Literal["rhythm", "ban", "order", "delivery"]
# What a word does in a task:
# - "frame" words only ask to be told, and "soon" ones to be told at once.
# - A "source", a sender ("who"), a "term" or "me" narrows what is read. "mention" asks for any use of a term.
# - "urgent", "summary", "news", "open" and the names of the lists say what is wanted. A "note" is a reminder's text.
# - "except" negates or leaves out, and only the language model can apply what is "judged".
# Missing either of those last two would widen a task, so they win from this chance on.
WARY = 0.35
# Any word can play these parts, and any other only if it was taught that. So an unknown word is never ignored.
FREE_PARTS = ("term", "who", "note", "judged")

# In doubt, a task asks for none of them.
LIKELY = 0.6
# What fires a task without the language model has to be clearer than that.
CLEARLY_STATED = 0.6
# Stands for a task's own words in a sentence.
OWN_WORDS = "THIS"
# The words that the model of parts knows, each with the parts that it can play. Training writes it.
VOCABULARY = WEIGHTS / "task_parts.txt"

TOKEN = re.compile(r"[^\s,;?!()]*[^\s,;?!().:]|\S")


class Role(NamedTuple):
    """A run of words that play one part in a task."""

    name: str
    start: int
    end: int
    # That of its least certain word.
    chance: float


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


def chance_of(use: Use, task: str, start: int) -> float:
    """How likely it is that the word which begins at `start` is used in this way."""
    return _model(use).probabilities(use_features(task, start))["yes"]


def roles_in(task: str) -> list[Role]:
    """Find "who" is awaited, "about" what and by "when" in a task that waits for silence, in their order."""
    tokens, roles = tokens_of(task), list[str]()
    certainty = []
    for _ in tokens:
        chances = _model("roles").probabilities(role_features(tokens, roles))
        roles.append(max(chances, key=chances.__getitem__))
        certainty.append(chances[roles[-1]])
    return [role for role in _runs(task, roles, certainty) if role.name != "other"]


def parts_of(task: str) -> list[Role]:
    """Say what each word does in any other task, whose schedule and destinations have been cut out."""
    tokens, parts = [masked(each, _vocabulary()) for each in tokens_of(task)], list[str]()
    certainty = []
    for token in tokens:
        chances = _model("parts").probabilities(part_features(tokens, parts))
        possible = {name: chances[name] for name in _vocabulary().get(token.casefold(), FREE_PARTS)}
        wary = (name for name in ("except", "judged") if possible.get(name, 0) >= WARY * sum(possible.values()))
        parts.append(next(wary, max(possible, key=possible.__getitem__)))
        certainty.append(possible[parts[-1]] / sum(possible.values()))
    return _runs(task, parts, certainty)


def _runs(task: str, names: Sequence[str], chances: Sequence[float]) -> list[Role]:
    runs: list[Role] = []
    for token, name, chance in zip(TOKEN.finditer(task), names, chances, strict=True):
        run = runs.pop() if runs and runs[-1].name == name else Role(name, *token.span(), chance)
        runs.append(run._replace(end=token.end(), chance=min(run.chance, chance)))
    return runs


def tokens_of(text: str) -> list[str]:
    return TOKEN.findall(text)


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


def part_features(tokens: Sequence[str], earlier: Sequence[str]) -> list[str]:
    """`tokens` are masked. The word itself counts most, so it is given several times."""
    place, words = len(earlier), [each.casefold() for each in tokens]
    latest = next((each for each in reversed(earlier) if each != "frame"), "")
    word, before = words[place], words[max(place - 5, 0) : place]
    return [
        *role_features(tokens, earlier),
        *(f"={copy} {word}" for copy in "abcde"),
        *(f"{each} … {word}" for each in before),
        *(f"{word} … {each}" for each in words[place + 1 : place + 4]),
        *(f"{before[-count:]} {word}" for count in (2, 3)),
        f"opens {words[:2]} {word}",
        *(f"since {latest} {each}" for each in (before[-1:], word, [*before[-1:], word])),
    ]


def use_features(task: str, start: int) -> list[str]:
    """The word's neighbours are given as typed and masked, and the rest of the task by the side that it is on."""
    tokens, place = tokens_of(task), sum(token.end() <= start for token in TOKEN.finditer(task))
    shown = [masked(token, _vocabulary()).casefold() for token in tokens]
    before, after = ["^", *shown[:place]], [*shown[place + 1 :], "$"]
    return [
        *role_features(tokens, [""] * place),
        *(f"masked {each}" for each in role_features(shown, [""] * place)),
        *(f"before {each}" for each in (*before, *pairwise(before))),
        *(f"back {count} {each}" for count, each in enumerate(before[:-7:-1])),
        *(f"later {each}" for each in after),
        *(f"{each} … {before[-1]}" for each in before[:-1]),
        *(f"{each} … {shown[place : place + count]}" for each in pairwise(before) for count in (1, 2)),
        f"between {before[-1]} {after[0]}",
    ]


def masked(token: str, vocabulary: Collection[str]) -> str:
    """Of a word outside the model's vocabulary only the form is shown, so it is known by its place."""
    if re.search(r"^[#@⟦]|\w[@.]\w", token):
        return token[0] if token[0] in "#⟦" else "@"
    if token.casefold() in vocabulary:
        return token
    ending = re.search(r"(?:'s|n't|ing|ed|s)?$", token)
    return ("Xxx" if token[0].isupper() else "xxx" if token[0].isalpha() else "0") + (ending[0] if ending else "")


def _shape(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", re.sub("[A-Z]", "A", re.sub(r"[^\WA-Z]", "a", word)))


def weights_of(model: str) -> Path:
    return WEIGHTS / f"task_{model}.linear"


@cache
def _vocabulary() -> dict[str, list[str]]:
    return {word: parts for word, *parts in map(str.split, VOCABULARY.read_text(encoding="utf-8").splitlines())}


@cache
def _model(name: str) -> LinearModel:
    return LinearModel.load(weights_of(name))
