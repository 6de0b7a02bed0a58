"""Weighs the reader's link between two facts with what their messages share, for `conflicts` and `changes`.

The reader sees two sentences, and was taught on pairs of which many are related. Nearly all that it is shown here are
not, and what ties a true pair often stands in the next sentence.
"""

from operator import mul
from typing import NamedTuple

from subconscious.core.domain.facts.fact import Fact, FactLink
from subconscious.core.rumination.clashes.pairs import statements_of
from subconscious.core.rumination.clashes.readings import chance_by_wording, weighed_words
from subconscious.core.rumination.clashes.scene import Scene
from subconscious.models.linear import log_odds, sigmoid
from subconscious.models.reader.schema import Relation, cosine

# No one reading counts as surer than this is far from 1.
LEAST_DOUBT = 0.01
# Two facts can't gain from being nearer in meaning, or sharing more words, since look-alikes do better still.
NEAR_ENOUGH, MOST_SHARED = 0.5, 2


class Signs(NamedTuple):
    """What speaks for a clash between two facts, beside their values."""

    prior: float
    # In log-odds.
    reader: float
    wording: float
    # The weight of the words that the sentences share, and of the rare ones that stand around both.
    shared: float
    overlap: float
    # How much of the name of what is kept, promised or ending the other message has.
    named: float
    # One is a decision. Much is done to a thing that doesn't undo it.
    decision: float


# What each sign adds to the log-odds, as `python -m tests.evaluation.clashes.fit` prints it.
WEIGHTS = Signs(prior=-3.38, reader=0.71, wording=0.59, shared=0.71, overlap=1.11, named=1.5, decision=-0.85)


def belief(scene: Scene, link: FactLink, relation: Relation) -> float:
    """How likely two facts are to clash, given that their values would if they were so related."""
    return sigmoid(sum(map(mul, WEIGHTS, signs_of(scene, link, relation))))


def signs_of(scene: Scene, link: FactLink, relation: Relation) -> Signs:
    facts = link.earlier, link.later
    is_reversed = relation == "ends" and link.earlier.kind != "ends" and link.later.kind in ("ends", "changes")
    first, second = (weighed_words(each.quote) for each in facts)
    by_wording = chance_by_wording(*statements_of(scene, *facts), link.earlier.kind, link.later.kind)
    return Signs(
        prior=1,
        reader=log_odds(link.chance, clamp=LEAST_DOUBT),
        wording=0 if link.relation == "corrects" else log_odds(by_wording, clamp=LEAST_DOUBT),
        shared=min(sum(first[word] for word in first.keys() & second.keys()), MOST_SHARED),
        overlap=min(scene.overlap(*facts), MOST_SHARED),
        named=_share_named(*(facts[::-1] if is_reversed else facts)),
        decision=relation == "undoes",
    )


def bearing(scene: Scene, link: FactLink) -> float:
    """How likely a later fact is to bear on an earlier one. A correction names little, so its meaning counts."""
    facts = link.earlier, link.later
    meaning = min(cosine(link.earlier.meaning, link.later.meaning), NEAR_ENOUGH)
    overlap = min(scene.overlap(*facts), MOST_SHARED)
    return sigmoid(-2.4 + 0.6 * log_odds(link.chance, clamp=LEAST_DOUBT) + 4 * meaning + overlap)


def _share_named(fact: Fact, other: Fact) -> float:
    thing, said = weighed_words(fact.thing), weighed_words(f"{other.subject}. {other.thing}. {other.context}")
    return sum(thing[word] for word in thing.keys() & said.keys()) / sum(thing.values()) if thing else 0
