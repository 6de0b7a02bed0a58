"""Reads the model-written examples in `examples/`. `docs/contributing/labelling.md` defines their labels.

A block is an anchor and the later sentences that are set beside it. A line gives its relation to the anchor, its kind,
its subject and the sentence, with braces round the thing that it is about.

    = quantity | Tile order | I've asked Hartley for 40 boxes of {the floor tiles}.
    same quantity | | told hartleys we want 55 of the {porcelain ones}
    unrelated price | Tile order | {The floor tiles} come to £31 a box.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from subconscious.models.reader.schema import Statement
from training.data.inboxes import Part

EXAMPLES = Path(__file__).parent / "examples"


@dataclass(frozen=True)
class Example:
    statement: Statement
    kind: str
    relation: str


# The first is the anchor.
Block = list[Example]


def read_blocks(part: Part) -> list[Block]:
    paths = [path for path in sorted(EXAMPLES.glob("*.txt")) if path.stem.startswith("dev") == (part == "dev")]
    return [block for path in paths for block in blocks_in(path)]


def blocks_in(path: Path) -> list[Block]:
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    return [list(map(_example, block.splitlines())) for block in blocks]


def _example(line: str) -> Example:
    labels, subject, text = map(str.strip, line.split("|"))
    relation, kind = labels.split()
    thing = re.search(r"\{(.*?)\}", text)
    return Example(Statement(re.sub("[{}]", "", text), subject, thing[1] if thing else ""), kind, relation)
