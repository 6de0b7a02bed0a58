"""Fits the small models of `tasks.parse.wording`. Run it as `python -m training.tasks.train`. It needs only numpy.

All examples are model-written. In `orders.txt`, a line in brackets lists what the tasks below it ask for, and each
{slot} is filled from `slots.txt`. In `statements.txt`, THIS stands for a task's own words in a message. `terms.txt` has
what tasks watch for. `parts/` has whole tasks in the form of `time_marks.patterns`, as they are once their schedule and
destinations have been cut out, and an untagged word there is of the frame. In `parts/uses.txt`, a word is tagged
yes or no for the use that heads it. Every model but that of parts is first scored on a fifth of the lines or terms,
which it has not seen in any filling.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import get_args

from subconscious.core.tasks.parse.wording import (
    FREE_PARTS,
    TOKEN,
    VOCABULARY,
    Use,
    Wish,
    features,
    masked,
    part_features,
    role_features,
    term_features,
    tokens_of,
    use_features,
    weights_of,
)
from subconscious.models.prompts import rarity
from training import linear
from training.names.train import fitted
from training.time_marks.patterns import drawn, sections

FOLDER = Path(__file__).parent
BUCKETS, DECAY = 2**14, 1e-5
# A word's use rests on a few of its many features, so their weights have to grow larger.
USE_DECAY, USE_DRAWS = 5e-7, 250
FILLINGS = 8
# In a task that waits for silence, the words of these slots have a role.
ROLES = {"who": "who", "about": "about", "when": "when", "day": "when"}
# This share of names and subjects is made up, so that they are known by their place in the sentence.
UNKNOWN = 0.3
# How often each of the patterns in `parts/` is drawn, and from how many examples on a word is thinned out.
DRAWS, PER_WORD = 100, 40
# This share of the earlier words is shown as misread, so that one slip doesn't lead to the next.
SLIPS = 0.02
PART_DECAY, PART_MIN_EXAMPLES = 1e-7, 8
# This share of tasks is also shown with a stray word.
STRAYS = 0.15
# A word is an everyday one below this rarity.
EVERYDAY = 0.25

Example = tuple[list[str], str]
# A task's tokens, each with its part.
Tagged = list[tuple[str, str]]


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
    return found | {use: use_examples(use) for use in get_args(Use)}


def use_examples(use: Use) -> list[list[Example]]:
    lines = defaultdict(list)
    for each in drawn(FOLDER / "parts" / "uses.txt", USE_DRAWS):
        for tag, start, _ in each.stretches:
            if use in each.heading and tag in ("yes", "no"):
                lines[each.pattern].append((use_features(each.text, start), tag))
    return list(lines.values())


def role_examples(filling: list[tuple[str, str]]) -> Iterator[Example]:
    tokens, roles = [token for token, _ in filling], [role for _, role in filling]
    return ((role_features(tokens, roles[:place]), role) for place, role in enumerate(roles))


def written_tasks() -> Iterator[Tagged]:
    joints = dict(sections(FOLDER / "parts" / "slots.txt"))["joint"][0].split("|")
    for each in drawn(FOLDER / "parts" / "sentences.txt", DRAWS):
        task = []
        for token in TOKEN.finditer(each.text):
            part = next((tag for tag, start, end in each.stretches if start <= token.start() < end), "frame")
            # Tagging "the" in two ways would make it decide what only the words after it can.
            task.append((token[0], "frame" if part in ("judged", "note") and token[0].lower() in joints else part))
        yield task


def stray_words(tasks: list[Tagged], dice: random.Random) -> Iterator[tuple[Tagged, int]]:
    """Put an unknown word into a task, or in place of one of its own. That teaches that any such word may matter."""
    for task in tasks:
        at = dice.randint(0, len(task))
        if dice.random() < STRAYS and not any(
            part in ("term", "who", "note") for _, part in task[max(at - 1, 0) : at + 1]
        ):
            word = dice.choice(["xxx", "xxx", "xxxs", "xxxed", "xxxing", "0"]) if at else "Xxx"
            yield [*task[:at], (word, "judged"), *task[at + dice.randint(0, 1) :]], at


def write_vocabulary(tasks: list[Tagged]) -> set[str]:
    """What a task is about can be any word, so of such words only the everyday ones are learned."""
    taught = defaultdict(set)
    for token, part in (each for task in tasks for each in task):
        taught[masked(token, [token.casefold()]).casefold()].add(part)
    possible = {
        word: parts if parts == {"except"} else {*parts, *FREE_PARTS}
        for word, parts in taught.items()
        if parts.difference(FREE_PARTS) or rarity(word) < EVERYDAY
    }
    lines = sorted(f"{word} {' '.join(sorted(parts))}\n" for word, parts in possible.items())
    VOCABULARY.write_text("".join(lines), encoding="utf-8")
    return set(possible)


def fit_parts() -> None:
    dice, tasks = random.Random(1), list(written_tasks())
    vocabulary = write_vocabulary(tasks)
    tasks = [[(masked(token, vocabulary), part) for token, part in task] for task in tasks]
    counts = Counter(token for task in tasks for token, part in task if part == "frame")
    # Thinning out the frame's commonest words saves most of the time.
    shown = [
        (task, at)
        for task in tasks
        for at, (token, part) in enumerate(task)
        if part != "frame" or dice.random() < (PER_WORD / counts[token]) ** 0.4
    ]
    rows = []
    for task, at in (*shown, *stray_words(tasks, dice)):
        earlier = ["judged" if dice.random() < SLIPS else part for _, part in task[:at]]
        rows.append(("", part_features([token for token, _ in task], earlier), task[at][1]))
    fitted(rows, dice, PART_DECAY, PART_MIN_EXAMPLES).save(weights_of("parts"))


def main() -> None:
    fit_parts()
    for name, groups in examples().items():
        decay = USE_DECAY if name in get_args(Use) else DECAY
        taught = [each for number, group in enumerate(groups) if number % 5 for each in group]
        trial = linear.fit(taught, BUCKETS, decay)
        chances = [(trial.probabilities(shown), label) for group in groups[::5] for shown, label in group]
        right = sum(each[label] == max(each.values()) for each, label in chances)
        print(f"{name}: {right} of {len(chances)} unseen examples are right")
        linear.fit([each for group in groups for each in group], BUCKETS, decay).save(weights_of(name))


if __name__ == "__main__":
    main()
