"""Loads one GGUF in llama.cpp and answers questions with it. `host` calls it, in the model process only."""

import ctypes
from contextlib import closing
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from subconscious.models.language import Answer, ModelError, Question
from subconscious.models.llama.grammar import finished, grammar_for, token_limit
from subconscious.models.llama.prefixes import Prefixes
from subconscious.models.llama.sampler import Sampler
from subconscious.models.llama.vocabulary import Vocabulary, load_model, shared_length

# Larger batches take more memory and are no faster on a processor.
BATCH_TOKENS = 256
# No tokenizer averages this many, so longer text is refused without being tokenised.
MAX_CHARACTERS_PER_TOKEN = 32
_SEQUENCE = 0


class Engine:
    def __init__(self, path: str, identity: str, context_tokens: int, threads: int) -> None:
        self.identity = identity
        self.context_tokens = context_tokens
        gpu = llama_cpp.llama_supports_gpu_offload()
        try:
            self._model, self._context = _open(path, context_tokens, threads, gpu)
        except ModelError:
            if not gpu:
                raise
            # Most often the card has too little memory.
            gpu = False
            self._model, self._context = _open(path, context_tokens, threads, gpu)
        self.vocabulary = Vocabulary(self._model)
        self._memory: Any = llama_cpp.llama_get_memory(self._context)
        self._prefixes = Prefixes(f"{identity}:{llama_cpp.__version__}:{gpu}")
        # The tokens that the context has evaluated.
        self._held: list[int] = []

    def close(self) -> None:
        llama_cpp.llama_free(self._context)
        llama_cpp.llama_model_free(self._model)

    def ask(self, question: Question, context_tokens: int) -> Answer:
        limit = token_limit(question)
        tokens, prefix_length = self._encode(question, context_tokens, limit)
        with closing(Sampler(self.vocabulary, grammar_for(question))) as sampler:
            evaluated = self._read_prompt(tokens, prefix_length)
            chances = self._choice_probabilities(question.choices)
            text, cut_off = self._write(question, sampler, limit)
            return Answer(text, evaluated, len(sampler.written), cut_off, chances.get(text))

    def _encode(self, question: Question, context_tokens: int, answer_tokens: int) -> tuple[list[int], int]:
        size = "far more"
        if len(question.text) <= context_tokens * MAX_CHARACTERS_PER_TOKEN:
            tokens, prefix_length = self.vocabulary.encode_question(question)
            if len(tokens) + answer_tokens <= context_tokens:
                return tokens, prefix_length
            size = f"{len(tokens) + answer_tokens:,}"
        raise ModelError(
            f"The question does not fit: the model's context holds {context_tokens:,} tokens, and with its "
            f"answer it needs {size}. Shorten the task or lower `context_budget`."
        )

    def _read_prompt(self, tokens: list[int], prefix_length: int) -> int:
        """Brings the context to the end of `tokens`, and returns how many had to be evaluated."""
        # The last token is always evaluated, for its logits.
        self._rewind(shared_length(self._held, tokens[:-1]))
        prefix = tokens[: min(prefix_length, len(tokens) - 1)]
        evaluated = 0
        if len(self._held) < len(prefix) and not self._restore(prefix):
            evaluated += self._evaluate(prefix[len(self._held) :])
            # Save now, before the context holds any of the question's private text.
            self._save(prefix)
        return evaluated + self._evaluate(tokens[len(self._held) :])

    def _choice_probabilities(self, choices: tuple[str, ...]) -> dict[str, float]:
        """Returns each choice's probability from its first token, or nothing if two choices share a first token."""
        firsts = [token for choice in choices for token in self.vocabulary.encode_text(choice)[:1]]
        if not choices or len(set(firsts)) < len(choices):
            return {}
        # In single precision, long odds would round to certainty.
        logits = self._logits()[firsts].astype(np.float64)
        odds = np.exp(logits - logits.max())
        return dict(zip(choices, (odds / odds.sum()).tolist(), strict=True))

    def _logits(self) -> NDArray[np.float32]:
        logits = llama_cpp.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(logits, (self.vocabulary.size,)).copy()

    def _write(self, question: Question, sampler: Sampler, limit: int) -> tuple[str, bool]:
        written, text = b"", ""
        for _ in range(limit):
            self._evaluate(sampler.written[-1:])
            token = sampler.pick(self._logits())
            if self.vocabulary.ends_answer(token):
                return text.strip(), False
            written += self.vocabulary.piece(token)
            # A token can end in the middle of a character.
            text = written.decode("utf-8", "ignore")
            if (answer := finished(question, text)) is not None:
                return answer, False
        return text.strip(), True

    def _evaluate(self, tokens: list[int]) -> int:
        for start in range(0, len(tokens), BATCH_TOKENS):
            part = tokens[start : start + BATCH_TOKENS]
            array = (llama_cpp.llama_token * len(part))(*part)
            if status := llama_cpp.llama_decode(self._context, llama_cpp.llama_batch_get_one(array, len(part))):
                self._rewind(0)
                raise ModelError(f"llama.cpp could not run the model (status {status}). Choose another.")
            self._held += part
        return len(tokens)

    def _rewind(self, length: int) -> None:
        # A recurrent or hybrid model cannot step back, so it starts again from the saved prefix.
        if length and llama_cpp.llama_memory_seq_rm(self._memory, _SEQUENCE, length, -1):
            del self._held[length:]
        else:
            llama_cpp.llama_memory_clear(self._memory, False)
            self._held.clear()

    def _restore(self, prefix: list[int]) -> bool:
        if (state := self._prefixes.load(prefix)) is None:
            return False
        self._rewind(0)
        if not llama_cpp.llama_state_seq_set_data(self._context, _pointer(state), len(state), _SEQUENCE):
            self._rewind(0)
            return False
        self._held += prefix
        return True

    def _save(self, prefix: list[int]) -> None:
        state = bytearray(llama_cpp.llama_state_seq_get_size(self._context, _SEQUENCE))
        if llama_cpp.llama_state_seq_get_data(self._context, _pointer(state), len(state), _SEQUENCE):
            self._prefixes.save(prefix, state)


def _pointer(state: bytearray) -> Any:
    return (ctypes.c_uint8 * len(state)).from_buffer(state)


def _open(path: str, context_tokens: int, threads: int, gpu: bool) -> tuple[Any, Any]:
    model = load_model(path, gpu=gpu)
    parameters = llama_cpp.llama_context_default_params()
    parameters.n_ctx = context_tokens
    parameters.n_batch = parameters.n_ubatch = BATCH_TOKENS
    parameters.n_threads = parameters.n_threads_batch = threads
    context = llama_cpp.llama_init_from_model(model, parameters)
    if not context:
        llama_cpp.llama_model_free(model)
        raise ModelError(
            f"There is not enough memory for this model with {context_tokens:,} tokens of context. "
            "Lower `context_budget` or choose a smaller model."
        )
    return model, context
