"""Stand-ins for the keyring and the llama.cpp worker."""

import re

from keyring.backend import KeyringBackend

from subconscious.models.language import Answer
from subconscious.models.spotter import Spot


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        super().__init__()
        self.passwords = {}

    def get_password(self, service, username):
        return self.passwords.get((service, username))

    def set_password(self, service, username, password):
        self.passwords[service, username] = password

    def delete_password(self, service, username):
        del self.passwords[service, username]


class FakeModel:
    """Gives the queued `replies`, then whatever `respond` makes of the question. An exception is raised."""

    remote = False

    def __init__(self):
        self.questions = []
        self.replies = []
        self.confidence = None
        self.respond = lambda question: question.choices[0] if question.choices else ""

    def ask(self, question):
        self.questions.append(question)
        reply = self.replies.pop(0) if self.replies else self.respond(question)
        if isinstance(reply, Exception):
            raise reply
        return Answer(reply, self.count_tokens(question.text), self.count_tokens(reply), confidence=self.confidence)

    def count_tokens(self, text):
        return len(text.split())


class FakeWorker:
    """Spots by cue words, or as `labels` says for a sentence."""

    running = False
    CUES = (
        ("request", r"\b(can you|could you|please|need to)\b"),
        ("promise", r"\b(i'll|i will|we'll)\b"),
        ("decision", r"\b(decided|agreed)\b"),
        ("concern", r"\b(worried|concerned)\b"),
    )

    def __init__(self):
        self.language = FakeModel()
        self.labels = {}
        self.spotted = []

    def spot(self, sentences):
        self.spotted += sentences
        return [Spot(self.labels.get(sentence) or self._label(sentence), 0.95) for sentence in sentences]

    def _label(self, sentence):
        return next((label for label, cue in self.CUES if re.search(cue, sentence, re.IGNORECASE)), "nothing")

    def model(self, path, context_tokens):
        return self.language

    def close(self):
        pass
