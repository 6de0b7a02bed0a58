"""Implements the model process's operations and holds its loaded models. `child` calls it."""

import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from subconscious.models import catalogue
from subconscious.models.language import ModelError, Question
from subconscious.models.reader.schema import (
    READ_AHEAD,
    Line,
    Link,
    MessageLabels,
    Pair,
    Quote,
    Statement,
    Title,
    Verdict,
)

if TYPE_CHECKING:
    from subconscious.models.llama.engine import Engine
    from subconscious.models.llama.vocabulary import Vocabulary
    from subconscious.models.reader.multilingual import Readers
    from subconscious.models.reranker.runtime import Reranker

# Generation is limited by memory speed, so more threads only add heat.
MAX_THREADS = 8
MIN_THREADS = 2
# The reader's inputs are short, so two passes side by side use the cores better than one pass shared among them.
READING_THREADS = 2
# Added to the niceness of the process.
READING_NICENESS = 5
# Linking a message again, as older mail arrives, repeats most of its pairs and titles.
REMEMBERED_ANSWERS = 2048


def _thread_count() -> int:
    """Leaves one core to the user where there are enough."""
    logical = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    physical = psutil.cpu_count(logical=False) or logical
    return min(logical, MAX_THREADS, max(MIN_THREADS, physical - 1))


def _give_way() -> None:
    """Reading ahead yields to the passes that a caller is waiting for. Only Linux has a niceness for each thread."""
    if sys.platform == "linux":
        os.nice(READING_NICENESS)


def _cache_key(path: str) -> str:
    """Returns a cache key that changes when the file is replaced."""
    if not (stamp := catalogue.stamp(Path(path))):
        raise ModelError(f"The model file {path} is missing. Run `subconscious model get` or choose another.")
    return f"{path}:{stamp}"


def _verify_if_due(path: Path) -> None:
    """Rechecks the checksum when due, since llama.cpp runs corrupt weights without any error."""
    receipt = catalogue.read_receipt(path.stem) if path.stem in catalogue.CATALOGUE else None
    if receipt and path == catalogue.model_path(path.stem) and not receipt.is_current(path):
        from subconscious.models.install.download import verify

        verify(path.stem)


class Host:
    def __init__(self, progress: Callable[[int, int], None]) -> None:
        self._progress = progress
        self._engine: Engine | None = None
        self._vocabularies: dict[str, Vocabulary] = {}
        self._background = ThreadPoolExecutor(min(READING_THREADS, _thread_count()), initializer=_give_way)
        # By the message's lines, oldest first.
        self._readings: dict[str, Future[MessageLabels]] = {}
        self._verdict = lru_cache(REMEMBERED_ANSWERS)(lambda row: self._reader.compare(Pair(*json.loads(row))))
        self._title = lru_cache(REMEMBERED_ANSWERS)(lambda row: self._reader.title(Quote(*json.loads(row))))

    @cached_property
    def _reader(self) -> "Readers":
        from subconscious.models.reader.multilingual import Readers

        return Readers(max(_thread_count() // READING_THREADS, 1))

    @cached_property
    def _reranker(self) -> "Reranker":
        from subconscious.models.reranker.runtime import Reranker

        return Reranker(catalogue.reranker_path(), _thread_count())

    def rerank(self, question: str, passages: list[str]) -> list[float]:
        return self._reranker.score(question, passages)

    def read(self, rows: list[list[Any]]) -> MessageLabels:
        reading = self._readings.pop(repr(rows), None)
        if reading and not reading.cancel():
            return reading.result()
        return self._reader.read([Line(*row) for row in rows])

    def read_ahead(self, rows: list[list[list[Any]]]) -> None:
        for lines in rows:
            if (key := repr(lines)) not in self._readings:
                self._readings[key] = self._background.submit(self._reader.read, [Line(*row) for row in lines])
        # A run that was stopped never asks for its last ones.
        for key in list(self._readings)[:-READ_AHEAD]:
            self._readings.pop(key).cancel()

    def compare(self, rows: list[list[Any]]) -> list[Verdict]:
        return [self._verdict(json.dumps(row)) for row in rows]

    def title(self, rows: list[list[Any]]) -> list[Title]:
        return [self._title(json.dumps(row)) for row in rows]

    def embed(self, rows: list[list[str]]) -> list[str]:
        return [self._reader.embed(Statement(*row)).hex() for row in rows]

    def relate(self, rows: list[list[list[str]]]) -> list[Link]:
        return [self._reader.relate(Statement(*earlier), Statement(*later)) for earlier, later in rows]

    def fit_taste(self, rows: list[Any], variances: list[list[float]], prior: float) -> list[float]:
        from subconscious.models.taste.regression import fit

        return fit(rows, variances, prior)

    def count_tokens(self, path: str, text: str) -> int:
        from subconscious.models.llama.vocabulary import Vocabulary, load_model

        identity = _cache_key(path)
        if self._engine and self._engine.identity == identity:
            return len(self._engine.vocabulary.encode_text(text))
        if identity not in self._vocabularies:
            self._vocabularies[identity] = Vocabulary(load_model(path, vocabulary_only=True))
        return len(self._vocabularies[identity].encode_text(text))

    def ask(self, path: str, context_tokens: int, question: dict[str, Any]) -> dict[str, Any]:
        from subconscious.models.llama.engine import Engine

        started, identity = time.monotonic(), _cache_key(path)
        engine = self._engine
        if engine and (engine.identity != identity or engine.context_tokens < context_tokens):
            self._engine = None
            engine.close()
        if self._engine is None:
            _verify_if_due(Path(path))
            self._engine = Engine(path, identity, context_tokens, _thread_count())
        return asdict(self._engine.ask(Question(**question), context_tokens)) | {"seconds": time.monotonic() - started}

    def convert(self, files: dict[str, str], target: str, title: str, quantisation: str) -> None:
        from subconscious.models.install.convert import convert

        convert(files, target, title, quantisation, self._progress)

    def convert_reranker(self, files: list[str], target: str) -> None:
        from subconscious.models.reranker.weights import convert

        checkpoint, tokenizer = files
        convert(Path(checkpoint), Path(tokenizer), Path(target))
