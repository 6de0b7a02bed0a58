"""Finds who a sentence mentions, addresses or assigns a task to. The other modules of `index` call it.

One small model says which words are a person's name, and another what part the name plays. A third reads a sender's
name and mailbox. `training.names.train` fits them.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from subconscious.core.domain.message import Party
from subconscious.core.index.given_names import ALSO_WORDS, GIVEN_NAMES
from subconscious.core.text.words import fold, words_of
from subconscious.models.linear import WEIGHTS, LinearModel
from subconscious.models.prompts import rarity

# Text past this length is ignored, since no real sentence is that long.
MAX_CHARS = 2000
# A name that is wrongly taken for the addressee or the actor hands the user's job to someone else.
LIKELY = 0.7
# A person who is taken for an organisation is missing from the contacts.
SURE = 0.9
# An addressee is looked for among so many words at each end of a sentence.
OPENING_WORDS, CLOSING_WORDS = 9, 2

_TITLE = r"(?:Mrs?|Ms|Mx|Dr|Prof|Sen|Gov|Rep|St)\b\.?"
_PARTICLES = r"(?:(?:van|von|de|der|den|del|della|di|da|dos|du|la|le|bin|al|el) ){1,2}(?=[A-Z])"
_TOKEN = re.compile(
    rf"{_TITLE}|[A-Z]\.(?!\w)|(?:{_PARTICLES}|@)?\w+(?:[-.@]\w+|['’](?!(?:s|ll|d)\b)\w+)*|['’]\w+|-+|\S"
)
_LIST_GAP = re.compile(r",? and | ?[,&/] ?| ")

# In lower case, only a given name that is no ordinary word may be a name.
_NO_NAME = ("a unknown", "a also")


class Name(NamedTuple):
    text: str
    # "addressed", "actor", or "person" for one who is only mentioned.
    role: str


class Words:
    """A sentence's tokens, as the models see them. A given name is shown only as being one."""

    def __init__(self, sentence: str, readers: Collection[str] = ()) -> None:
        self.tokens = list(_TOKEN.finditer(sentence))
        self._sentence = sentence
        seen = [_seen(token[0], bool(readers) and fold(token[0]) in readers) for token in self.tokens]
        self.candidates = [place for place, (_, shape) in enumerate(seen) if shape not in _NO_NAME]
        # The padding at the end also serves the places before the start.
        self._words, self._shapes = ([*(each[part] for each in seen), *"$$$$^^"] for part in (0, 1))

    def name_features(self, at: int, after_name: bool) -> list[str]:
        earlier, left, word, right, later, last = (self._words[at + step] for step in range(-2, 4))
        before, shape, after, beyond = (self._shapes[at + step] for step in range(-1, 3))
        sort = f"{shape} {after_name}"
        spelling = [] if word == "GIVEN" else [f"={word}", f"={word} {after_name}", f"-{word[-3:]}", f"-{word[-2:]}"]
        band = "" if word == "GIVEN" else round(6 * rarity(word))
        around = (
            *("", f"<{left}", f"<{earlier} {left}", f">{right}", f">{right} {later}", f">{right} {later} {last}"),
            *(f"{left}|{right}", f"#{before}|{after}", f"#{after} {beyond}", f"band {band}", f"band {band} <{left}"),
            *(f"band {band} {left}|{right}", f"band {band} {left} >>{later}", f"{left} >>{later} {last}"),
        )
        run = [f"run {each}" for each in (right, later)[: 1 + (beyond[0] == "A")]] if after[0] == "A" else []
        return [*spelling, *run, f"={word} >{right}", f"<{left}", *(f"{sort} {each}" for each in around)]

    def groups(self, named: Sequence[int]) -> list[list[range]]:
        """Join the places of name words into names, and names that are listed together into groups."""
        names: list[range] = []
        for place in named:
            goes_on = names and names[-1].stop == place and not self.tokens[place][0].startswith("@")
            names.append(range(names.pop().start if goes_on else place, place + 1))
        groups: list[list[range]] = []
        for name in names:
            gap = self._between(groups[-1][-1], name) if groups else ""
            # In "Tom, Ana will send it", the comma makes no list.
            goes_on = self._words[name.stop].isalpha() and self._words[name.stop] != "and"
            is_listed = _LIST_GAP.fullmatch(gap) and not (gap == ", " and goes_on)
            groups.append([*groups.pop(), name] if is_listed else [name])
        return groups

    def role_features(self, groups: Sequence[Sequence[range]]) -> Iterator[list[str]]:
        words = self._words.copy()
        for place in (place for group in groups for name in group for place in name):
            words[place] = "NAME"
        for group in groups:
            start, stop = group[0].start, group[-1].stop
            earlier, left = words[start - 2], words[start - 1]
            right, later, last, far = words[stop : stop + 4]
            form = f"{self._shapes[start][0] == '@'} {len(group) > 1}"
            yield [
                *(f"<{left}", f"<{earlier} {left}", f"<<{earlier}", f">{right}", f">>{later}", f">>>{last}"),
                *(f">{right} {later}", f">{right} {later} {last}", f">>{later} {last}", f">{right} _ {last}"),
                *(f"{left}|{right}", f"{left}|{right} {later}", f"{earlier} {left}|{right}", f"{later} {last} {far}"),
                *(f"{form} <{left}", f"{form} {left}|{right}", f"{min(start, 3)} >{right}", f"{min(start, 3)} {form}"),
                f"{left}|{right} #{self._shapes[stop + 1]} {len(group[0]) > 1}",
            ]

    def text(self, name: range) -> str:
        return self._sentence[self.tokens[name[0]].start() : self.tokens[name[-1]].end()]

    def _between(self, first: range, second: range) -> str:
        return self._sentence[self.tokens[first[-1]].end() : self.tokens[second[0]].start()]


def find_names(sentence: str) -> list[str]:
    """Return the full names mentioned, verbatim and in order. Doubtful names are left out."""
    names = (each.text for each in _names(sentence[:MAX_CHARS]) if is_known_name(each.text, ()))
    return list(dict.fromkeys(filter(_is_full_name, (re.sub(rf"^{_TITLE}\s+", "", name) for name in names))))


def addressees(sentence: str, readers: Collection[str]) -> list[str]:
    """Return every name addressed. `readers` are the recipients' given names, which count as known names."""
    words = sentence[:MAX_CHARS].split()
    # Without an @, people are addressed at either end, and skipping the middle saves much of the time.
    if len(words) > OPENING_WORDS + CLOSING_WORDS and "@" not in sentence:
        words[OPENING_WORDS:-CLOSING_WORDS] = ["…"]
    sentence = " ".join(words)
    # Anyone else's name on a line of its own is a signature.
    if fold(sentence) in readers:
        return [sentence]
    present = frozenset(filter(fold(sentence).__contains__, readers))
    return [each.text for each in _names(sentence, present) if each.role == "addressed"]


def named_actor(sentence: str) -> str | None:
    """Return the person that the sentence assigns a task to, as in "Tom will book the room"."""
    names = _names(" ".join(sentence[:MAX_CHARS].split()))
    return next((each.text for each in names if each.role == "actor"), None)


def is_known_name(name: str, readers: Collection[Party]) -> bool:
    """Whether it has a title or a common given name, or stands in the name or address of one of the readers."""
    first = fold(name.split()[0])
    spelled = (fold(f"{party.name} {party.address.partition('@')[0]}") for party in readers)
    return bool(re.match(_TITLE, name)) or _kind(first) != "unknown" or any(first in each for each in spelled)


@lru_cache(maxsize=1024)
def is_organisation(name: str, address: str) -> bool:
    """Whether this is a company, team, list or role mailbox, as opposed to a person."""
    name = "" if "@" in name else name[:MAX_CHARS]
    words = words_of(name)
    # People also write from shared mailboxes, so a name that says enough is judged alone.
    is_telling = len(words) > 1 or any(_kind(word) != "unknown" for word in words)
    mailbox = "" if is_telling else address.rpartition("@")[0]
    return _model("senders").probabilities(sender_features(name, mailbox))["organisation"] > SURE


def sender_features(name: str, mailbox: str) -> list[str]:
    features = []
    for mark, text in (("", name), ("@", mailbox)):
        words = [word if _kind(word) == "unknown" else "GIVEN" for word in re.findall(r"[^\W\d_]+", fold(text))]
        features += [*words, *(f"{mark}={word}" for word in words), *(f"{mark}last {word}" for word in words[-1:])]
        features += (f"{mark}band {round(6 * rarity(word))} {word == words[-1]}" for word in words if word != "GIVEN")
    return features


def weights_of(model: str) -> Path:
    return WEIGHTS / f"name_{model}.linear"


@lru_cache(maxsize=1024)  # a message is split when it is read ahead, and again for its titles
def _names(sentence: str, readers: frozenset[str] = frozenset()) -> list[Name]:
    words, named = Words(sentence, readers), list[int]()
    for place in words.candidates:
        features = words.name_features(place, after_name=named[-1:] == [place - 1])
        if _model("words").probabilities(features)["name"] > 0.5:
            named.append(place)
    groups, names = words.groups(named), []
    for group, features in zip(groups, words.role_features(groups), strict=True):
        chances = _model("roles").probabilities(features)
        role = next((role for role, chance in chances.items() if chance > LIKELY), "person")
        names += [Name(text, role) for name in group if (text := words.text(name).lstrip("@"))]
    return names


@lru_cache(maxsize=4096)
def _seen(token: str, is_reader: bool) -> tuple[str, str]:
    """A token's word, and its shape with the kind of name that it could be."""
    word = fold(token) or " "
    case = "@" if token[0] == "@" else "AA" if token.isupper() else "a" if token == token.lower() else "Aa"
    kind = _kind(word.lstrip("@"))
    if is_reader and (kind == "unknown" or case == "a"):
        kind = "given"
    return "GIVEN" if kind == "given" else "0" if word[0].isdigit() else word, f"{case} {kind}"


def _kind(word: str) -> str:
    return "also" if word in ALSO_WORDS else "given" if word.partition("-")[0] in GIVEN_NAMES else "unknown"


def _is_full_name(name: str) -> bool:
    """It has two or three capitalised words besides initials and particles, and ends in one."""
    words = name.split()
    full = [word for word in words if word[0].isupper() and len(word.rstrip(".")) > 1]
    return 2 <= len(full) <= 3 and words[-1] == full[-1] and not any(map(str.isupper, full))


@cache
def _model(name: str) -> LinearModel:
    return LinearModel.load(weights_of(name))
