"""Runs the reader's encoders in ONNX Runtime, in the worker process, and applies its thresholds.

Each message, pair and title is run by itself. Quantisation depends on all that is in a batch, and a message must
read the same whatever it arrives with.
"""

import json
import os
import threading
import zlib
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from math import inf
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconscious.models.language import ModelError
from subconscious.models.reader.encoding import (
    Encoding,
    Row,
    arrays,
    fact_matrix,
    own_words,
    packed,
    pooling,
    quote_in,
    read_context,
)
from subconscious.models.reader.fact_head import FactHead
from subconscious.models.reader.notice_gist import with_gist
from subconscious.models.reader.reply_gist import with_reply_gist
from subconscious.models.reader.schema import (
    AUDIENCES,
    CLAIM_KINDS,
    CLOSING_EFFECTS,
    EFFECTS,
    LABELS,
    MARKS,
    NOTICE_LINES,
    READ_AHEAD,
    RELATIONS,
    TIME_MARKS,
    Audience,
    Claim,
    Line,
    LineLabel,
    Link,
    MessageLabels,
    Pair,
    Quote,
    Statement,
    Title,
    Verdict,
)
from subconscious.models.reader.time_head import TIME_WEIGHTS, time_scores
from subconscious.models.reader.titles.choice import build_title

WEIGHTS_FOLDER = Path(__file__).parent.parent / "weights"
# The checksum of each other file, the temperatures and the thresholds.
MANIFEST = "reader.json"
# A broadcast or a pitch is known by so many lines, and the rest of it is not read.
GLANCE_LINES = 10
# A line with more than this chance of having a label is read again, by the slower encoder.
WORTH_A_LOOK = 0.1
# The share of that second opinion in the result.
SECOND_WEIGHT = 0.5
MAX_SECOND_LOOKS = 8
# A request or promise is a `moment` too if the time head is this sure that it is about meeting.
MEETS = {"request": 0.9, "promise": 0.3}
# A sentence names its thing if its title is this unlikely to need a topic. It was chosen on the dev conversations.
NAMES_THING = 0.07

Floats = NDArray[np.float32]

_MOMENT = MARKS.index("moment")
# Two threads that need an encoder at the same moment would each load it.
_LOADING = threading.Lock()


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(-1, keepdims=True))
    odds /= odds.sum(-1, keepdims=True)
    return odds


def sigmoid(scores: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(scores / 2)) / 2
    return chances


def time_chances(scores: Floats) -> Floats:
    """The chance of no time mark, then that of each. The last, "arranges", is independent of the others."""
    return np.concatenate([softmax(scores[..., :-1]), sigmoid(scores[..., -1:])], -1)


class Reader:
    """Several threads may use it at once."""

    def __init__(self, threads: int, folder: Path | None = None) -> None:
        self._folder = folder or WEIGHTS_FOLDER
        self._threads = threads
        self._session = cache(self._open)
        # The pass that checks a label also gives the title, which is asked for once the message is interpreted.
        self._looks = lru_cache(READ_AHEAD * MAX_SECOND_LOOKS)(self._look)
        # Damaged weights may well run. They would find nothing, and each message would still count as read.
        try:
            manifest = json.loads((self._folder / MANIFEST).read_text(encoding="utf-8"))
            self.temperatures: dict[str, float] = manifest["temperatures"]
            self.thresholds: dict[str, float] = manifest["thresholds"]
            for name, checksum in manifest["checksums"].items():
                if zlib.crc32((self._folder / name).read_bytes()) != checksum:
                    raise ValueError(name)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise ModelError(
                f"The reader's weights in {self._folder} are missing or damaged. Reinstall Subconscious."
            ) from error
        self._sentences = Encoding(self._folder / "sentences.json")

    def read(self, lines: Sequence[Line]) -> MessageLabels:
        vectors, tokens = self.encode(lines[:GLANCE_LINES])
        labels, marks, audiences = self.in_context(lines[:GLANCE_LINES], vectors)
        lines_read = {"personal": len(lines), "notice": NOTICE_LINES}.get(self.audience(audiences), GLANCE_LINES)
        unread, lines = lines[lines_read:], lines[:lines_read]
        if len(lines) > GLANCE_LINES:
            rest, more_tokens = self.encode(lines[GLANCE_LINES:])
            vectors, tokens = np.concatenate([vectors, rest]), tokens + more_tokens
            labels, marks, audiences = self.in_context(lines, vectors)
        is_pitch = self.audience(audiences) == "pitch"
        labels, marks = (labels, marks) if is_pitch else self.reconsider(lines, labels, marks)
        found = [self.label(*scores) for scores in zip(labels, marks, strict=True)]
        if not is_pitch:
            found = list(map(self.with_time_marks, found, lines, tokens))
            found = list(map(self.with_claim, found, lines, tokens))
        audience, found = with_gist(self.audience(audiences), lines, found)
        return MessageLabels(audience, found + [LineLabel()] * len(unread))

    def compare(self, pair: Pair) -> Verdict:
        effects, evidence, same = self.pair_scores(pair)
        if not len(evidence):
            return Verdict()
        chance = dict(zip(EFFECTS, softmax(effects / self.temperatures["effect"]).tolist(), strict=True))
        closing = {name: chance.pop(name) for name in CLOSING_EFFECTS}
        closed = sum(closing.values())
        likeliest = closing if closed >= self.thresholds["hide"] else chance
        effect = max(likeliest, key=likeliest.__getitem__)
        if effect == "faulted" and pair.closed and chance[effect] < self.thresholds["reopen"]:
            # Mere progress leaves a finished item alone.
            effect = "progress"
        # The files come after the sentences that fitted.
        sentences = len(evidence) - bool(pair.files)
        best = int(evidence.argmax())
        return Verdict(
            effect,
            # The part of a long reply that didn't fit may say that something is still to come.
            closed >= self.thresholds["done"] and sentences == len(pair.sentences),
            best if best < sentences else len(pair.sentences),
            [number for number in range(sentences) if sigmoid(same[number]) >= self.thresholds["same"]],
        )

    def title(self, quote: Quote) -> Title:
        _, overall, by_word = self.look(quote)
        return build_title(quote, overall, by_word)._replace(names_thing=bool(sigmoid(overall)[-1] < NAMES_THING))

    def embed(self, statement: Statement) -> bytes:
        return self._fact_head.meaning(statement)

    def relate(self, earlier: Statement, later: Statement) -> Link:
        scores = self.relation_scores(earlier, later) / self.temperatures["relation"]
        chances = dict(zip(RELATIONS, softmax(scores).tolist(), strict=True))
        relation = max(RELATIONS[1:], key=chances.__getitem__)
        rounded = {name: round(chance, 3) for name, chance in chances.items()}
        if chances[relation] < self.thresholds["doubtful_relation"]:
            return Link("unrelated", True, rounded)
        return Link(relation, chances[relation] >= self.thresholds["sure_relation"], rounded)

    def vectors(self, lines: Sequence[Line]) -> Floats:
        """What the encoder makes of each line by itself."""
        return self.encode(lines)[0]

    def encode(self, lines: Sequence[Line]) -> tuple[Floats, list[Floats]]:
        """A vector for each line, and the vectors of each line's tokens, of which it is the mean."""
        vectors, tokens = [], []
        for group in packed([self._sentences.sentence(line.text) for line in lines]):
            means = pooling(group)
            found = self._run("sentences", group, np.concatenate([means, np.eye(means.shape[1], dtype=np.float32)]))[0]
            vectors.append(found[: len(group)])
            tokens += np.split(found[len(group) :], np.cumsum([len(row.ids) for row in group[:-1]], dtype=int))
        return np.concatenate(vectors), tokens

    def in_context(self, lines: Sequence[Line], vectors: Floats) -> list[Floats]:
        """The scores of each line's labels and marks, and of the message's audiences."""
        inputs = {"vectors": vectors[None], "facts": fact_matrix(lines)[None]}
        return [each[0] for each in self._session("context").run(None, inputs)]

    def reconsider(self, lines: Sequence[Line], labels: Floats, marks: Floats) -> tuple[Floats, Floats]:
        """Adds a second opinion on the label and `moment` of lines that may have a label, the most doubtful first."""
        chances, labels, marks = 1 - softmax(labels)[:, 0], labels.copy(), marks.copy()
        candidates = [int(n) for n in np.argsort(abs(chances - 0.5), kind="stable") if chances[n] > WORTH_A_LOOK]
        for number in candidates[:MAX_SECOND_LOOKS]:
            if words := own_words(quote := quote_in(lines, number)):
                opinion = self.look(quote)[0][:words].mean(0)
                labels[number] += SECOND_WEIGHT * (opinion[:-1] - labels[number])
                marks[number, _MOMENT] += SECOND_WEIGHT * (opinion[-1] - marks[number, _MOMENT])
        return labels, marks

    def look(self, quote: Quote) -> list[Floats]:
        """The scores of the labels and `moment` at each word, of a title's verbs, and of each word in that title."""
        return self._looks(Quote(quote.text, read_context(quote)))

    def _look(self, quote: Quote) -> list[Floats]:
        outputs = self._run("pairs", [self._pairs.title(quote)])
        return [outputs[3], *outputs[5:]]

    def pair_scores(self, pair: Pair) -> list[Floats]:
        """The scores of each effect, then of each later sentence as the evidence and as the same item."""
        row = self._pairs.pair(pair)
        if not row.parts:
            return [np.zeros(0, np.float32)] * 3
        effects, evidence, same = self._run("pairs", [row])[:3]
        return [self.reconsider_reply(pair, effects), evidence, same]

    def reconsider_reply(self, pair: Pair, effects: Floats) -> Floats:
        return with_reply_gist(pair, effects)

    def relation_scores(self, earlier: Statement, later: Statement) -> Floats:
        return self._run("relations", [self._pairs.statements(earlier, later)])[4]

    def audience(self, scores: Floats) -> Audience:
        chance = dict(zip(AUDIENCES, softmax(scores / self.temperatures["audience"]), strict=True))
        if chance["pitch"] >= self.thresholds["pitch"]:
            return "pitch"
        if chance["personal"] >= self.thresholds["personal"]:
            return "personal"
        return "notice" if chance["notice"] >= self.thresholds["notice"] else "broadcast"

    def label(self, scores: Floats, mark_scores: Floats) -> LineLabel:
        chance = dict(zip(LABELS, softmax(scores / self.temperatures["label"]).tolist(), strict=True))
        marks = [mark for mark, each in zip(MARKS, sigmoid(mark_scores), strict=True) if each >= self.thresholds[mark]]
        label = max(LABELS[1:], key=chance.__getitem__)
        # "Let's talk on Monday" is an action item even if it is split between request and promise.
        is_action = label in ("request", "promise")
        confidence = chance["request"] + chance["promise"] if is_action else chance[label]
        if confidence < self.thresholds["action" if is_action else label]:
            label, confidence = "nothing", chance["nothing"]
        return LineLabel(label, round(confidence, 2), marks)

    def with_time_marks(self, label: LineLabel, line: Line, tokens: Floats) -> LineLabel:
        chance = dict(zip(TIME_MARKS, time_chances(time_scores(self._time_head, line, tokens))[1:], strict=True))
        likeliest = max(TIME_MARKS[:-1], key=chance.__getitem__)
        marks = [mark for mark in (likeliest, TIME_MARKS[-1]) if chance[mark] >= self.thresholds[mark]]
        # The context head misses many lifts and pick-ups.
        meets = chance["fixed"] + chance["proposed"] >= MEETS.get(label.label, inf)
        if meets and "arranges" not in marks and "moment" not in label.marks:
            return label._replace(marks=[*label.marks, "moment", *marks])
        return label._replace(marks=[*label.marks, *marks])

    def with_claim(self, label: LineLabel, line: Line, tokens: Floats) -> LineLabel:
        if "subject" in line.facts:
            return label
        kinds, by_token = self._fact_head.scores(line.text, tokens)
        confidence = 1 - float(softmax(kinds)[0])
        if confidence < self.thresholds["claim"]:
            return label
        thing = self._fact_head.thing(line.text, by_token)
        return label._replace(claim=Claim(CLAIM_KINDS[int(kinds[1:].argmax())], thing, round(confidence, 2)))

    @cached_property
    def _fact_head(self) -> FactHead:
        return FactHead(self._folder, self._sentences)

    @cached_property
    def _pairs(self) -> Encoding:
        return Encoding(self._folder / "pairs.json")

    @cached_property
    def _time_head(self) -> dict[str, Floats]:
        with np.load(self._folder / TIME_WEIGHTS) as stored:
            return {name: values.astype(np.float32) for name, values in stored.items()}

    def _run(self, name: str, group: Sequence[Row], pool: Floats | None = None) -> list[Floats]:
        pool = pooling(group) if pool is None else pool
        with _LOADING:
            session = self._session(name)
        inputs = {**arrays(group), "pool": pool[None]}
        return [each[0] for each in session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})]

    def _open(self, name: str) -> Any:
        return open_session(self._folder / f"{name}.onnx", self._threads, {})


def open_session(graph: Path, threads: int, weights: Mapping[str, NDArray[Any]]) -> Any:
    """`weights` are those that the graph names but doesn't hold."""
    # Some builds would report to their makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Threads that spin while they wait would take the processor from the user's own work.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in weights.values()]
    if values:
        options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
