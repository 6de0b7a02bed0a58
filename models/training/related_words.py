"""Writes the table of related words that search widens a question with: `python -m training.related_words`.

Each word keeps its nearest words of other stems.
"""

import numpy as np

from subconscious.core.text.related_words import TABLE
from subconscious.core.text.words import stem
from training.word_vectors import BATCH, ENCODER, word_vectors

KEPT, MIN_LIKENESS = 8, 0.4


def main() -> None:
    words, vectors = word_vectors()
    lines = []
    for start in range(0, len(words), BATCH):
        for word, likeness in zip(words[start:], vectors[start : start + BATCH] @ vectors.T, strict=False):
            nearest = {stem(word): ""}
            for number in sorted(np.flatnonzero(likeness >= MIN_LIKENESS), key=likeness.__getitem__, reverse=True):
                nearest.setdefault(stem(words[number]), f"{words[number]} {min(round(likeness[number] * 100), 99)}")
            if len(nearest) > 1:
                lines.append(" ".join([word, *list(nearest.values())[1 : KEPT + 1]]))
    heading = f"# A word, then related words with their likeness in percent. Made from {ENCODER[0]} (Apache-2.0)."
    TABLE.write_text("\n".join([heading, *sorted(lines), ""]), encoding="ascii", newline="\n")


if __name__ == "__main__":
    main()
