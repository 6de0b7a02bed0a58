"""Stand-ins for the keyring, the models' worker and an environment without llama.cpp."""

import re
import zlib
from contextlib import contextmanager

from keyring.backend import KeyringBackend

from subconscious.core.text.words import key_words
from subconscious.models.install import setup_state
from subconscious.models.language import Answer
from subconscious.models.progress import Progress
from subconscious.models.reader.schema import (
    MEANING_BYTES,
    MEANING_LENGTH,
    RELATIONS,
    Claim,
    LineLabel,
    Link,
    MessageLabels,
    Title,
    Verdict,
)
from subconscious.models.taste import regression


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


class BareEnvironment:
    """A Python environment that has no llama.cpp until `package` exists."""

    def __init__(self, folder, monkeypatch):
        self.package = folder / "llama_cpp"
        monkeypatch.setattr(setup_state, "build_folder", lambda: folder / "llama-build")
        monkeypatch.setattr(setup_state, "find_spec", lambda name: self.package.exists())
        setup_state.build_folder().mkdir()

    @contextmanager
    def compiling(self, done=10, total=40):
        published = setup_state.build_progress()
        with published.claimed():
            published.write(Progress("Compiling llama.cpp", done, total))
            yield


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
    """A reader that answers as a test scripts it, by sentence. Where it is silent, a few plain cue words stand in.

    `labels`, `confidences`, `marks` and `titles` are keyed by the sentence, and `audiences` by any in the message.
    `naming` has the sentences that name their own thing.
    `verdicts` is keyed by the later sentence, or by that and the item's quote, and holds an effect, "same" or both.
    An effect with a question mark is not sure.
    `claims` holds a sentence's kind and thing, as "quantity: floor tiles". Meanings are as near as their things' words.
    `relations` is keyed by the later sentence, or by the earlier and the later. A question mark makes one doubtful.
    """

    running = False
    fit_taste = staticmethod(regression.fit)
    LABELS = (
        ("request", r"can you|could you|please|need to"),
        ("promise", r"i'll|i will|we'll"),
        ("decision", r"decided|agreed"),
        ("concern", r"worried|concerned"),
        ("deadline", r"is due|deadline|expires"),
    )
    MARKS = (
        ("urgent", r"(?<!not )urgent(ly)?|asap"),
        ("relaxed", r"no rush|not urgent"),
        ("chase", r"any (update|news)|following up"),
        ("trouble", r"worried|concerned|broken|failed"),
        ("settled", r"^done|(is|been) fixed|here it is"),
    )
    EFFECTS = (
        ("delivered", r"^(done|sent)|here (it is|you go)"),
        ("cancelled", r"never mind"),
        ("chased", r"any (update|news)"),
        ("accepted", r"^(sure|will do)"),
    )

    def __init__(self):
        self.language = FakeModel()
        self.labels, self.marks, self.audiences, self.verdicts, self.titles = {}, {}, {}, {}, {}
        self.naming = set()
        self.confidences, self.claims, self.relations = {}, {}, {}
        # Set it to install a re-ranker: the logit of a passage that holds these words.
        self.logits, self.passages = None, []
        # All that it was asked.
        self.sentences, self.pairs, self.quotes, self.related = [], [], [], []

    def read(self, messages):
        self.sentences += [line.text for lines in messages for line in lines]
        return [MessageLabels(self._audience(lines), list(map(self._label, lines))) for lines in messages]

    def read_ahead(self, messages):
        pass

    def compare(self, pairs):
        self.pairs += pairs
        return list(map(self._verdict, pairs))

    def title(self, quotes):
        self.quotes += quotes
        return [self._title(quote) for quote in quotes]

    def embed(self, statements):
        return [_meaning(each.thing or each.text) for each in statements]

    def relate(self, pairs):
        self.related += pairs
        return [self._link(earlier.text, later.text) for earlier, later in pairs]

    @property
    def can_rerank(self):
        return self.logits is not None

    def rerank(self, question, passages, patience=None):
        self.passages += passages
        return [max((logit for words, logit in self.logits.items() if words in text), default=-10) for text in passages]

    def _audience(self, lines):
        return next((self.audiences[line.text] for line in lines if line.text in self.audiences), "personal")

    def _label(self, line):
        cued = [] if "subject" in line.facts else _cued(self.LABELS, line.text)
        label = self.labels.get(line.text) or next(iter(cued), "nothing")
        marks = list(self.marks.get(line.text, _cued(self.MARKS, line.text)))
        kind, _, thing = self.claims.get(line.text, "").partition(": ")
        return LineLabel(label, self.confidences.get(line.text, 0.95), marks, Claim(kind, thing) if kind else None)

    def _link(self, earlier, later):
        said = self.relations.get((earlier, later)) or self.relations.get(later, "unrelated")
        relation, sure = said.rstrip("?"), not said.endswith("?")
        chance = 0.95 if sure else 0.5
        rest = (1 - chance) / (len(RELATIONS) - 1)
        return Link(relation, sure, dict.fromkeys(RELATIONS, rest) | {relation: chance})

    def _verdict(self, pair):
        said = [self._says(sentence, pair).split() for sentence in [*pair.sentences, *pair.files[:1]]]
        effects = [(number, word) for number, words in enumerate(said) for word in words if word != "same"]
        evidence, effect = effects[-1] if effects else (0, "unrelated")
        same = [number for number, words in enumerate(said[: len(pair.sentences)]) if "same" in words]
        return Verdict(effect.rstrip("?"), not effect.endswith("?"), evidence, same)

    def _says(self, sentence, pair):
        for key in ((sentence, pair.quote), sentence):
            if key in self.verdicts:
                return self.verdicts[key]
        if pair.place == "thread" and (effects := _cued(self.EFFECTS, sentence)):
            return f"{effects[0]} same"
        words, known = key_words(sentence), key_words(pair.quote)
        return "same" if words and (words <= known or known <= words) and len(words & known) > 1 else ""

    def _title(self, quote):
        """A scripted title names, after a bar, the sentence of the context that it borrows from."""
        text, _, source = self.titles.get(quote.text, quote.text).partition(" | ")
        if source and source not in quote.context:
            return Title(quote.text)
        return Title(text, quote.context.index(source) if source else None, quote.text in self.naming)

    def model(self, path, context_tokens):
        return self.language

    def close(self):
        pass


def _cued(cues, text):
    return [name for name, cue in cues if re.search(rf"\b(?:{cue})\b", text, re.IGNORECASE)]


def _meaning(text):
    places = {zlib.crc32(word.encode()) % MEANING_BYTES for word in text.lower().split()}
    return bytes(int(MEANING_LENGTH / len(places) ** 0.5) if place in places else 0 for place in range(MEANING_BYTES))
