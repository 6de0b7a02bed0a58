"""Keeps the language model's answers on disk, so that a long row can be stopped, and run again at no cost."""

import json
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from subconscious.models.language import Answer, LanguageModel, Question
from subconscious.models.worker import Worker


class RememberingWorker(Worker):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file
        file.touch()
        self._answers = dict(map(json.loads, file.read_text(encoding="utf-8").splitlines()))

    def model(self, path: Path, context_tokens: int) -> LanguageModel:
        return _Remembering(super().model(path, context_tokens), path.name, self._answers, self._file)


class _Remembering:
    """A kept answer reports the tokens and seconds that it first took."""

    remote = False

    def __init__(self, model: LanguageModel, name: str, answers: dict, file: Path) -> None:
        self._model, self._name, self._answers, self._file = model, name, answers, file
        self.count_tokens = model.count_tokens

    def ask(self, question: Question) -> Answer:
        key = sha256(repr((self._name, question)).encode()).hexdigest()
        if key not in self._answers:
            self._answers[key] = asdict(self._model.ask(question))
            with self._file.open("a", encoding="utf-8") as file:
                print(json.dumps([key, self._answers[key]]), file=file)
        return Answer(**self._answers[key])
