"""Compares one meaning vector with those of many facts at once. The search for clashes calls it."""

import sys
from array import array
from collections.abc import Iterable, Sequence

from subconscious.core.domain.facts.fact import Fact
from subconscious.models.reader.schema import MEANING_BYTES, MEANING_LENGTH

# Added to a signed byte, and to a dot product, so that neither is ever negative.
_BYTE_OFFSET, _PRODUCT_OFFSET = 2**7, 2**30


class Meanings:
    """Gives exactly what `cosine` does, many times faster, and without NumPy, which would stay in the tray.

    Each dimension is one long integer with 32 bits for every fact, so one multiplication serves them all.
    """

    def __init__(self, facts: Sequence[Fact]) -> None:
        self._ids = [fact.id for fact in facts]
        values = array("b", b"".join(fact.meaning for fact in facts))
        self._ones = _packed([1] * len(facts))
        self._dimensions = [
            _packed(each + _BYTE_OFFSET for each in values[start::MEANING_BYTES]) for start in range(MEANING_BYTES)
        ]

    def cosines(self, meaning: bytes) -> dict[int, float]:
        """By the facts' ids."""
        weights = array("b", meaning)
        total = sum(weight * dimension for weight, dimension in zip(weights, self._dimensions, strict=True))
        total += (_PRODUCT_OFFSET - _BYTE_OFFSET * sum(weights)) * self._ones
        products = array("I", total.to_bytes(4 * len(self._ids), sys.byteorder))
        cosines = ((each - _PRODUCT_OFFSET) / MEANING_LENGTH**2 for each in products)
        return dict(zip(self._ids, cosines, strict=True))


def _packed(numbers: Iterable[int]) -> int:
    return int.from_bytes(array("I", numbers), sys.byteorder)
