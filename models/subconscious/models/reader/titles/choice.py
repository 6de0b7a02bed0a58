"""Picks the wording that is likeliest to be understood alone, for `Reader`. `training.title_choice` teaches it."""

import json
from collections.abc import Mapping
from functools import cache
from math import log, log1p

import numpy as np

from subconscious.models.linear import WEIGHTS, sigmoid
from subconscious.models.prompts import rarity
from subconscious.models.reader.schema import Quote, Title
from subconscious.models.reader.titles.cuts import DROP, REPLACE, VERBS, Scores
from subconscious.models.reader.titles.wordings import Sentence, Wording

CHOICE_PATH = WEIGHTS / "title_choice.json"
# A title is "clear" if it can be understood alone and is true, and "neat" if it also has no padding.
# A garbled title costs far more than a long one, so neatness counts for little.
WORTH = {"clear": 1.0, "neat": 0.3}
# What a list shows of a title.
SHOWN_CHARACTERS = 160
# Each kind of wording has weights of its own. They count for this much, so that a rare kind stays near the shared ones.
OWN_SHARE = 0.6

Weights = Mapping[str, Mapping[str, float]]


def build_title(quote: Quote, overall: Scores, by_word: Scores) -> Title:
    """`overall` scores each verb, then the need for a topic. `by_word` scores the tags, then a topic's two ends."""
    sentence = Sentence(quote, overall, by_word)
    if not sentence.words:
        return Title(sentence.text)
    return max(sentence.wordings(), key=lambda each: worth(evidence(sentence, each), _weights())).title


def worth(facts: Mapping[str, float], weights: Weights) -> float:
    return sum(
        share * sigmoid(sum(weights[grade].get(name, 0) * value for name, value in facts.items()))
        for grade, share in WORTH.items()
    )


def evidence(sentence: Sentence, wording: Wording) -> dict[str, float]:
    cut = wording.cut
    kept = cut.kept if cut else range(len(sentence.words))
    kind = "whole" if not cut else "empty" if not kept else cut.opening
    of_words, of_topic = _of_words(sentence, wording, kept), _of_topic(sentence, wording, kept)
    return {
        **of_words,
        **{f"{kind}: {name}": OWN_SHARE * value for name, value in of_words.items()},
        **{f"{'with' if wording.topic else 'without'} a topic: {name}": value for name, value in of_topic.items()},
        **{f"{wording.place}: {name}": OWN_SHARE * value for name, value in of_topic.items()},
    }


def _of_words(sentence: Sentence, wording: Wording, kept: range) -> dict[str, float]:
    """Whether it keeps the words that matter, and starts and stops well. Log-chances have a floor."""
    cut, wanted = wording.cut, 1 - np.exp(sentence.tags[:, DROP].astype(float))
    facts = {
        "bias": 1.0,
        "lost": log1p(wanted.sum() - wanted[kept].sum()),
        "padding": log1p(len(kept) - wanted[kept].sum()),
        "too long": float(len(wording.text) > SHOWN_CHARACTERS),
    }
    if not cut:
        return facts | {"has a word to keep": wanted.max()}
    facts["verb"] = max(float(sentence.verbs[VERBS.index(cut.verb)]), -6) / 2
    if not kept:
        return facts
    return facts | {
        "opening": max(sentence.edges[kept.start][cut.opening], -8) / 3,
        "ending": max(sentence.edges[kept.stop]["ends"], -6) / 2,
        "from the start": float(kept.start == 0),
        "last word": wanted[kept[-1]],
    }


def _of_topic(sentence: Sentence, wording: Wording, kept: range) -> dict[str, float]:
    """Whether those words name their thing, and whether the topic is the right one."""
    words = [sentence.text[word.start : word.end] for word in sentence.words[kept.start : kept.stop]]
    facts = {
        "bias": 1.0,
        "need": sigmoid(sentence.needs_topic),
        "odds of need": sentence.needs_topic / 3,
        "pronoun": float(np.exp(sentence.tags[kept, REPLACE]).max(initial=0)),
        "length": log1p(len(kept)) - 2,
        "rarest word": 2 * max(map(rarity, words), default=0) - 1,
    }
    if not (topic := wording.topic):
        return facts
    return facts | {
        "chance": log(topic.chance + 0.01) / 2,
        "subject": float(topic.source == 0),
        "cut short": float(topic.is_cut_short),
    }


@cache
def _weights() -> Weights:
    weights: Weights = json.loads(CHOICE_PATH.read_bytes())
    return weights
