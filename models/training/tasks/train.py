"""Fits the small models of `tasks.parse.wording`. Run it as `python -m training.tasks.train`. It needs only numpy.

All examples are model-written. In `orders.txt`, a line in brackets lists what the tasks below it ask for, and each
{slot} is filled from `slots.txt`. In `statements.txt`, THIS stands for a task's own words in a message. `terms.txt` has
what tasks watch for. Each model is first scored on a fifth of the lines or terms, which it has not seen in any filling.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import get_args

from subconscious.core.tasks.parse.wording import Wish, features, role_features, term_features, tokens_of, weights_of
from training import linear

FOLDER = Path(__file__).parent
BUCKETS, DECAY = 2**14, 1e-5
FILLINGS = 8
# In a task that waits for silence, the words of these slots have a role.
ROLES = {"who": "who", "about": "about", "when": "when", "day": "when"}
# This share of names and subjects is made up, so that they are known by their place in the sentence.
UNKNOWN = 0.3

Example = tuple[list[str], str]


def headed(name: str) -> Iterator[tuple[list[str], str]]:
    heading: list[str] = []
    for line in (FOLDER / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]").split()
        else:
            yield heading, line


def filled(template: str, slots: dict[str, list[str]], dice: random.Random) -> list[tuple[str, str]]:
    """Return each token of one filling, with its role."""
    found = []
    for number, part in enumerate(re.split(r"[{}]", template)):
        role = ROLES.get(part, "other") if number % 2 else "other"
        tokens = tokens_of(dice.choice(slots[part]) if number % 2 else part)
        if role in ("who", "about") and dice.random() < UNKNOWN:
            made_up = "".join(dice.choices(ascii_lowercase, k=6))
            tokens[-1] = made_up.title() if tokens[-1].istitle() else made_up
        found += [(token, role) for token in tokens]
    return found


def varied(statement: str, slots: dict[str, list[str]], dice: random.Random) -> str:
    """Change the words that have no bearing on whether it is stated."""
    article, lead, tail = (dice.choice(slots[name]) for name in ("article", "lead", "tail"))
    text = re.sub(r"(?i)\b(?:the|an?|our|your) THIS", f"{article} THIS", statement)
    text = re.sub(r"THIS(?=[.?]?$)", dice.choice(["THIS", f"THIS {tail}"]), text)
    return dice.choice([text, f"{lead} {text}"])


def examples() -> dict[str, list[list[Example]]]:
    """Return each model's examples, grouped by the line that they come from."""
    slots = {name: line.split(" | ") for (name,), line in headed("slots.txt")}
    dice = random.Random(1)
    found: dict[str, list[list[Example]]] = {name: [] for name in (*get_args(Wish), "roles", "stated", "terms")}
    for wishes, template in headed("orders.txt"):
        # Lines that have many slots stand for many more tasks.
        times = 1 + 2 * ("{event}" in template) + 7 * ("{adverts}" in template or "{goods}" in template)
        fillings = [filled(template, slots, dice) for _ in range(FILLINGS * times)]
        shown = [features(" ".join(token for token, _ in each)) for each in fillings]
        for wish in get_args(Wish):
            found[wish].append([(each, "yes" if wish in wishes else "no") for each in shown])
        if "silence" in wishes:
            # A name's end is learned only from many names.
            fillings += [filled(template, slots, dice) for _ in range(3 * FILLINGS)]
            found["roles"].append([example for each in fillings for example in role_examples(each)])
    for (label,), line in headed("statements.txt"):
        found["stated"].append([(features(varied(line, slots, dice)), label) for _ in range(3 * FILLINGS)])
    for (label,), line in headed("terms.txt"):
        found["terms"] += [[(term_features(term), label)] for term in line.split(" | ")]
    return found


def role_examples(filling: list[tuple[str, str]]) -> Iterator[Example]:
    tokens, roles = [token for token, _ in filling], [role for _, role in filling]
    return ((role_features(tokens, roles[:place]), role) for place, role in enumerate(roles))


def main() -> None:
    for name, groups in examples().items():
        taught = [each for number, group in enumerate(groups) if number % 5 for each in group]
        trial = linear.fit(taught, BUCKETS, DECAY)
        chances = [(trial.probabilities(shown), label) for group in groups[::5] for shown, label in group]
        right = sum(each[label] == max(each.values()) for each, label in chances)
        print(f"{name}: {right} of {len(chances)} unseen examples are right")
        linear.fit([each for group in groups for each in group], BUCKETS, DECAY).save(weights_of(name))


if __name__ == "__main__":
    main()
