"""Finds what a sentence became when its note was edited, by the words that stayed. The store's corrections call it."""

from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches

from subconscious.core.text.words import key_words, words_of

# The share of their words that two versions of a sentence have in common, and of letters for a mended spelling.
SAME_SENTENCE, SAME_WORD = 0.6, 0.8


def rewording_of(sentence: str, candidates: Iterable[str], *, strictly: bool) -> str | None:
    """Return the closest. With `strictly`, its key words may be added to, dropped or respelt, but not replaced."""
    old, scored = _terms(sentence), []
    for candidate in candidates:
        new = _terms(candidate)
        kept = sum(term in new or (term.isalpha() and bool(get_close_matches(term, new, 1, SAME_WORD))) for term in old)
        share = 2 * kept / (len(old) + len(new) or 1)
        if candidate == sentence or (share >= SAME_SENTENCE and not (strictly and kept < min(len(old), len(new)))):
            scored.append((share, SequenceMatcher(None, sentence, candidate).quick_ratio(), candidate))
    return max(scored)[2] if scored else None


def _terms(sentence: str) -> set[str]:
    return key_words(sentence) | {word for word in words_of(sentence) if word.isdigit()}
