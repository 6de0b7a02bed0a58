"""Keeps the packaged sentence encoder's vectors of the labelled messages on disk. Training and packaging share them."""

import zlib
from pathlib import Path

import torch

from subconscious.models.reader.runtime import Reader
from training.data.cases import Labelled


def encoded(reader: Reader, messages: list[Labelled], encoder: Path, work: Path) -> list[torch.Tensor]:
    """This takes minutes, so the vectors are kept in `work` for as long as the encoder is the same."""
    cache = work / f"{zlib.crc32(encoder.read_bytes())}.vectors"
    known = torch.load(cache) if cache.exists() else {}
    keys = [(len(each.lines), "\n".join(line.text for line in each.lines)) for each in messages]
    for key, each in zip(keys, messages, strict=True):
        if key not in known:
            known[key] = torch.from_numpy(reader.vectors(each.lines))
    torch.save(known, cache)
    return [known[key] for key in keys]
