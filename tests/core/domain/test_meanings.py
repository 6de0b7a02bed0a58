"""Comparing a meaning with many facts at once."""

import random
from types import SimpleNamespace

from subconscious.core.domain.facts.meanings import Meanings
from subconscious.models.reader.schema import MEANING_BYTES, cosine


def test_the_cosines_are_exact_even_for_the_most_extreme_vectors():
    draw = random.Random(1)
    vectors = [bytes([value]) * MEANING_BYTES for value in (0, 127, 128, 255)]
    vectors += [draw.randbytes(MEANING_BYTES) for _ in range(20)]
    facts = [SimpleNamespace(id=100 - number, meaning=vector) for number, vector in enumerate(vectors)]
    for vector in vectors:
        assert Meanings(facts).cosines(vector) == {fact.id: cosine(vector, fact.meaning) for fact in facts}


def test_there_may_be_no_facts():
    assert Meanings([]).cosines(bytes(range(MEANING_BYTES))) == {}
