"""Fits the small models of `index.mentions`. Run it as `python -m training.names.train`. It needs only numpy.

The examples are model-written patterns, as `time_marks.patterns` describes. In `sentences.txt`, `[a …]` is addressed,
`[c …]` is to act and `[p …]` is only mentioned. In `senders.txt`, `@` leads an address's local part. The written
conversations show which capitalised words are ordinary ones. `--score` first scores on a fifth of the patterns.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase

from subconscious.core.index import mentions
from subconscious.core.index.given_names import GIVEN_NAMES
from subconscious.core.index.mentions import Words
from subconscious.models.linear import LinearModel
from training.linear import fit
from training.time_marks.patterns import Written, drawn

FOLDER = Path(__file__).parent
BUCKETS, DECAY, STEPS = 2**16, 4e-6, 80
DRAWS, SENDER_DRAWS = 80, 300
# This share of features is hidden, so that no pattern is learned by heart.
DROPOUT = 0.15
# A word is ordinary if the conversations spell it in lower case this often. It is then taught in so many sentences.
ORDINARY, TIMES = 3, 3
STRAYS = 5000
# A feature that fewer examples have would only collide with others.
MIN_EXAMPLES = 3

# The pattern that it was drawn from, its features and its label.
Example = tuple[str, list[str], str]


def tags_of(written: Written) -> list[str | None]:
    return [
        next((tag for tag, start, end in written.stretches if start <= token.start() < end), None)
        for token in Words(written.text).tokens
    ]


def conversation_lines() -> list[str]:
    files = sorted(path for path in FOLDER.with_name("conversations").glob("*.txt") if not path.match("dev*"))
    lines = (line for path in files for line in re.findall(r"(?m)^[^#>\n].*", path.read_text(encoding="utf-8")))
    return [line.rpartition(" | ")[2].partition(" => ")[0] for line in lines]


def openers(lines: list[str]) -> Iterator[Example]:
    """The ordinary words that have a capital only because they start a sentence."""
    spellings, taught = Counter(re.findall(r"(?<= )\w+", "\n".join(lines))), Counter[str]()
    for line in lines:
        word = opener[0] if (opener := re.match(r"[A-Z]\w+", line)) else ""
        is_ordinary = spellings[word.lower()] >= max(ORDINARY, spellings[word]) and word.lower() not in GIVEN_NAMES
        if is_ordinary and taught[word] < TIMES:
            taught[word] += 1
            yield word, Words(line).name_features(0, after_name=False), "word"


def strays(lines: list[str], dice: random.Random) -> Iterator[tuple[str, Example]]:
    """Put a name, or capitals, at a random place. That teaches that an unfamiliar setting means nothing."""
    for line in dice.sample(lines, STRAYS):
        words = Words(line)
        places = [at for at, token in enumerate(words.tokens[:-1]) if token[0].isalpha() and at not in words.candidates]
        if not places:
            continue
        at = dice.choice(places)
        token = words.tokens[at]
        before, after = line[: token.start()], line[token.end() :]
        headline = Words(
            f"{before}{dice.choice([token[0], made_up(dice)]).title()}{dice.choice([after, after.title()])}"
        )
        if at in headline.candidates and token[0] not in GIVEN_NAMES:
            yield "words", (line, headline.name_features(at, after_name=False), "word")
        for opening in (before, "") if after[:1] == " " else (before,):
            named = Words(f"{opening}Dana{after}")
            start = len(Words(opening).tokens)
            yield "roles", (line, next(named.role_features([[range(start, start + 1)]])), "person")


def made_up(dice: random.Random) -> str:
    return "".join(dice.choices(ascii_lowercase, k=dice.randint(3, 8)))


def disguised(text: str, dice: random.Random) -> str:
    """Spell each `Xxx` anew, so that such a word is known only by its place."""
    return re.sub("[Xx]xx", lambda found: made_up(dice).title() if found[0].istitle() else made_up(dice), text)


def sentences(lines: list[str], dice: random.Random) -> Iterator[Written]:
    """Draw the patterns. One that ends in $line, $promise or $question goes on as a conversation's line does."""
    plain = [line for line in lines if re.fullmatch(r"[A-Z][\w']* [^A-Z@]+", line)]
    endings = {
        "line": [line for line in plain if line.split()[0].lower() not in GIVEN_NAMES],
        "promise": [line.removeprefix("I'll ") for line in plain if line.startswith("I'll ")],
        "question": [line.lower() for line in plain if re.fullmatch(r"\w+ you .*\?", line)],
    }
    for written in drawn(FOLDER / "sentences.txt", DRAWS):
        yield written._replace(text=re.sub(r"<(\w+) \d>", lambda found: dice.choice(endings[found[1]]), written.text))


def examples(dice: random.Random) -> dict[str, list[Example]]:
    lines = conversation_lines()
    found: dict[str, list[Example]] = {"words": list(openers(lines)), "roles": [], "senders": []}
    for name, example in strays(lines, dice):
        found[name].append(example)
    for written in sentences(lines, dice):
        tags, words = tags_of(written), Words(disguised(written.text, dice))
        named = [place for place in words.candidates if tags[place]]
        for place in words.candidates:
            features = words.name_features(place, after_name=place - 1 in named)
            found["words"].append((written.pattern, features, "name" if tags[place] else "word"))
        groups = words.groups(named)
        for group, features in zip(groups, words.role_features(groups), strict=True):
            found["roles"].append((written.pattern, features, str(tags[group[0].start])))
    for written in drawn(FOLDER / "senders.txt", SENDER_DRAWS):
        name, _, mailbox = disguised(written.text, dice).partition("@")
        found["senders"].append((written.pattern, mentions.sender_features(name, mailbox), written.heading[0]))
    return found


def fitted(rows: list[Example], dice: random.Random, decay: float = DECAY, least: int = MIN_EXAMPLES) -> LinearModel:
    counts = Counter(each for _, features, _ in rows for each in set(features))

    def is_shown(feature: str) -> bool:
        # Only the word itself tells "Also, can you" from a name, so hiding it would teach that neither is one.
        return feature.startswith("=") or dice.random() > DROPOUT

    shown = [([it for it in each if counts[it] >= least and is_shown(it)], label) for _, each, label in rows]
    return fit(shown, BUCKETS, decay, steps=STEPS)


def score(name: str, rows: list[Example]) -> None:
    unseen = set(list(dict.fromkeys(pattern for pattern, _, _ in rows))[::5])
    model = fitted([row for row in rows if row[0] not in unseen], random.Random(1))
    chances = [(model.probabilities(features), label) for pattern, features, label in rows if pattern in unseen]
    right = sum(each[label] == max(each.values()) for each, label in chances)
    print(f"{name}: {right} of {len(chances)} examples of unseen patterns are right")


def main() -> None:
    dice = random.Random(1)
    for name, rows in examples(dice).items():
        if "--score" in sys.argv:
            score(name, rows)
        fitted(rows, dice).save(mentions.weights_of(name))


if __name__ == "__main__":
    main()
