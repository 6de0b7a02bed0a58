"""Defines the questions, answers and errors that core exchanges with local and remote language models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol


class ModelError(Exception):
    """A model could not be fetched or run. The message gives the cause and the next step."""


class WorkerLost(ModelError):
    """The model's process died or hung while answering."""


class WorkerStopped(ModelError):
    """The app stopped the model's process, as on Quit. It does not mean that the model is faulty."""

    def __init__(self) -> None:
        super().__init__("The model was stopped before it answered.")


@dataclass(frozen=True, kw_only=True)
class Question:
    """`instructions` and `examples` form a prefix that is evaluated once and cached.

    The answer is one of `choices` if given, else JSON that fits `schema` if given, else one line of text.
    """

    instructions: str
    examples: tuple[tuple[str, str], ...] = ()
    text: str
    choices: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None
    max_tokens: int = 32
    timeout_seconds: float = 600


@dataclass(frozen=True)
class Answer:
    text: str
    # Tokens evaluated for this answer, so a cached prefix is left out.
    prompt_tokens: int
    generated_tokens: int
    # The model hit `max_tokens` before it finished.
    cut_off: bool = False
    # The answer's probability among the question's `choices`, if the model reports it.
    confidence: float | None = None
    # How long a local model worked on it, which leaves out the wait for its turn.
    seconds: float | None = field(default=None, compare=False)


class LanguageModel(Protocol):
    """Safe to call from any thread. Every failure is a `ModelError`."""

    @property
    def remote(self) -> bool:
        """Whether questions leave this machine."""

    def ask(self, question: Question) -> Answer: ...

    def count_tokens(self, text: str) -> int: ...
