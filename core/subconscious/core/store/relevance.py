"""How well a row of a search index matches.

This is BM25 with the words' weights handed in. SQLite's own counts every row that holds a word before it
scores the first, which for a common word in a large store takes longer than all the rest of a search.
"""

from math import log
from typing import Any

import apsw

# BM25's usual constants: how soon repeats stop counting, and how much a long text is marked down.
SATURATION = 1.2
LENGTH_EFFECT = 0.75


def rarity(matches: int, rows: int) -> float:
    return log(1 + (rows - matches + 0.5) / (matches + 0.5))


def relevance(api: apsw.FTS5ExtensionApi, *weights: Any) -> float:
    """`weights` are one for each of the three columns of text, then one for each of the query's first phrases."""
    if api.aux_data is None:
        api.aux_data = api.column_total_size() / api.row_count
    half = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * api.column_size() / api.aux_data)
    score = 0.0
    for phrase, weight in enumerate(weights[3:]):
        first, second, third, _ = api.phrase_locations(phrase)
        times = weights[0] * len(first) + weights[1] * len(second) + weights[2] * len(third)
        score += weight * times / (times + half)
    return score
