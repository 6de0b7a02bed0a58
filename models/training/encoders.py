"""The pretrained encoders, written out so that rows can be packed and the graphs export small."""

import json
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from wordfreq import get_frequency_dict

SENTENCE_BASE = ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
PAIR_BASE = ("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24")
MULTILINGUAL_BASE = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
WIDTH = 384
# Without it, the sentence encoder learns its few thousand real requests by heart.
SENTENCE_DROPOUT = 0.1
# DeBERTa tells distances apart exactly up to this.
REACH = 128
# Of its 128,000 pieces. Rarer words are spelled out, which keeps the weights small.
PAIR_PIECES = 13_000
# Of its twelve. The last two keep little but the three answers that it was trained to give.
PAIR_LAYERS = 10
# Of its 250,000 pieces and twelve layers. The pieces are chosen by how often each language uses its commonest words.
MULTILINGUAL_PIECES, MULTILINGUAL_LAYERS, COMMON_WORDS = 36_000, 10, 60_000

Encoder = TypeVar("Encoder", bound=nn.Module)

_ALWAYS_KEPT = re.compile(r"▁?(?:[0-9]{1,2}|[!-ɏ‐-›€\U0001f300-\U0001f64f✅])?")
_NAMES = {
    "attention.self.query": "query",
    "attention.self.key": "key",
    "attention.self.value": "value",
    "attention.output.dense": "mix",
    "attention.output.LayerNorm": "first_norm",
    "intermediate.dense": "up",
    "output.dense": "down",
    "output.LayerNorm": "second_norm",
    "encoder.layer": "layers",
    "encoder.LayerNorm": "distance_norm",
    "encoder.rel_embeddings": "distances",
    "embeddings.word_embeddings": "words",
    "embeddings.position_embeddings": "positions",
    "embeddings.token_type_embeddings": "types",
    "embeddings.LayerNorm": "norm",
    "deberta.": "",
    "_proj": "",
}


class Layer(nn.Module):
    def __init__(self, heads: int, epsilon: float, dropout: float = 0) -> None:
        super().__init__()
        self.heads, self.dropout = heads, nn.Dropout(dropout)
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH, epsilon), nn.LayerNorm(WIDTH, epsilon)

    def forward(self, states: Tensor, mask: Tensor, relative: tuple[Tensor, Tensor, Tensor] | None = None) -> Tensor:
        query, key, value = (self._split(project(states)) for project in (self.query, self.key, self.value))
        scores, terms = query @ key.transpose(2, 3), 1
        if relative:
            keys, queries, index = relative
            index = index.expand_as(scores)
            to_place = (query @ self._split(keys).transpose(2, 3)).gather(3, index)
            from_place = (self._split(queries) @ key.transpose(2, 3)).gather(2, index)
            scores, terms = scores + to_place + from_place, 3
        weights = (scores * (terms * WIDTH / self.heads) ** -0.5 + mask).softmax(-1)
        states = self.first_norm(states + self.dropout(self.mix((weights @ value).transpose(1, 2).flatten(2))))
        return self.second_norm(states + self.dropout(self.down(functional.gelu(self.up(states)))))

    def _split(self, states: Tensor) -> Tensor:
        return states.reshape(states.shape[0], -1, self.heads, WIDTH // self.heads).transpose(1, 2)


class Bert(nn.Module):
    def __init__(self, pieces: int, layers: int = 6, dropout: float = 0) -> None:
        super().__init__()
        self.words, self.positions, self.types = (nn.Embedding(size, WIDTH) for size in (pieces, 512, 2))
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.layers = nn.ModuleList(Layer(12, 1e-12, dropout) for _ in range(layers))

    def forward(self, ids: Tensor, positions: Tensor, types: Tensor, rows: Tensor) -> Tensor:
        states, mask = self.norm(self.words(ids) + self.positions(positions) + self.types(types)), _mask(rows)
        for layer in self.layers:
            states = layer(states, mask)
        return states


class Deberta(nn.Module):
    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.words, self.distances = nn.Embedding(pieces, WIDTH), nn.Embedding(2 * REACH + 1, WIDTH)
        self.norm, self.distance_norm = nn.LayerNorm(WIDTH, 1e-7), nn.LayerNorm(WIDTH, 1e-7)
        self.layers = nn.ModuleList(Layer(6, 1e-7) for _ in range(PAIR_LAYERS))
        self.projected: nn.Embedding | None = None

    def project_distances(self) -> None:
        """After training. What each layer makes of each distance is then looked up, which saves a quarter of a run."""
        self.projected = nn.Embedding.from_pretrained(torch.cat(self._places(torch.arange(2 * REACH + 1)), 2)[0])

    def _places(self, distances: Tensor) -> list[Tensor]:
        if self.projected:
            return list(self.projected(distances)[None].split(WIDTH, 2))
        table = self.distance_norm(self.distances(distances))[None]
        return [layer.get_submodule(name)(table) for layer in self.layers for name in ("key", "query")]

    def forward(self, ids: Tensor, positions: Tensor, types: Tensor, rows: Tensor) -> Tensor:
        """It takes the inputs that `Bert` does, but knows only distances."""
        length = ids.shape[1]
        steps, spans = torch.arange(length), torch.arange(1 - length, length)
        places = self._places(spans.clamp(-REACH, REACH) + REACH)
        index = (steps[:, None] - steps[None, :] + length - 1)[None, None]
        states, mask = self.norm(self.words(ids)), _mask(rows)
        for number, layer in enumerate(self.layers):
            states = layer(states, mask, (places[2 * number], places[2 * number + 1], index))
        return states


def _mask(rows: Tensor) -> Tensor:
    return (rows[:, None, :, None] != rows[:, None, None, :]).float() * -1e4


def sentence_encoder(vocabulary: Path) -> Bert:
    """Writes its vocabulary, less the pieces of other scripts."""
    spec = _tokenizer_spec(SENTENCE_BASE)
    pieces = {
        piece: row for piece, row in spec["model"]["vocab"].items() if piece.isascii() or piece in ("£", "€", "–", "—")
    }
    pieces = {piece: row for piece, row in pieces.items() if not piece.startswith("[unused")}
    spec["model"]["vocab"] = {piece: row for row, piece in enumerate(pieces)}
    vocabulary.write_text(json.dumps(spec, separators=(",", ":")), encoding="utf-8")
    return _load(Bert(len(pieces), dropout=SENTENCE_DROPOUT), SENTENCE_BASE, list(pieces.values()))


def pair_encoder(vocabulary: Path, texts: Iterable[str]) -> Deberta:
    """Writes its vocabulary, unless an earlier pass did."""
    spec = _tokenizer_spec(PAIR_BASE)
    rows = {piece: row for row, (piece, _) in enumerate(spec["model"]["vocab"])}
    if not vocabulary.exists():
        vocabulary.write_text(json.dumps(_cut_down(spec, texts), separators=(",", ":")), encoding="utf-8")
    pieces = json.loads(vocabulary.read_text(encoding="utf-8"))["model"]["vocab"]
    return _load(Deberta(len(pieces)), PAIR_BASE, [rows[piece] for piece, _ in pieces])


def multilingual_encoder(vocabulary: Path, languages: Iterable[str]) -> Bert:
    """Writes its vocabulary, unless an earlier pass did."""
    spec = _tokenizer_spec(MULTILINGUAL_BASE)
    # Every encoder's rows open and close with the same two names.
    spec["model"]["vocab"][0][0], spec["model"]["vocab"][2][0] = "[CLS]", "[SEP]"
    rows = {piece: row for row, (piece, _) in enumerate(spec["model"]["vocab"])}
    if not vocabulary.exists():
        text = json.dumps(_for_languages(spec, languages), separators=(",", ":"), ensure_ascii=False)
        vocabulary.write_text(text, encoding="utf-8")
    pieces = json.loads(vocabulary.read_text(encoding="utf-8"))["model"]["vocab"]
    return _load(Bert(len(pieces), MULTILINGUAL_LAYERS), MULTILINGUAL_BASE, [rows[piece] for piece, _ in pieces])


def _for_languages(spec: dict[str, Any], languages: Iterable[str]) -> dict[str, Any]:
    spec["normalizer"] = {"type": "NFKC"}
    # Brackets are split off, so that no text can spell the two names.
    brackets = {"type": "Split", "pattern": {"String": "["}, "behavior": "Isolated", "invert": False}
    spec["pre_tokenizer"]["pretokenizers"].append(brackets)
    tokenizer, pieces = Tokenizer.from_str(json.dumps(spec)), spec["model"]["vocab"]
    # Short numbers, single characters and emoji are kept whatever the languages.
    worth = [float(row < 4 or bool(_ALWAYS_KEPT.fullmatch(piece))) for row, (piece, _) in enumerate(pieces)]
    for language in languages:
        for word, frequency in islice(get_frequency_dict(language).items(), COMMON_WORDS):
            # The lists fold ß to ss.
            for spelling in {word, word.title(), word.replace("ss", "ß"), word.title().replace("ss", "ß")}:
                for row in tokenizer.encode(spelling, add_special_tokens=False).ids:
                    worth[row] += frequency
    kept = sorted(torch.tensor(worth).topk(MULTILINGUAL_PIECES).indices.tolist())
    spec["model"]["vocab"] = [[pieces[row][0], round(pieces[row][1], 2)] for row in kept]
    return spec


def _cut_down(spec: dict[str, Any], texts: Iterable[str]) -> dict[str, Any]:
    """Keeps the single characters and the pieces that `texts` use most, in lower case."""
    spec["normalizer"] = {"type": "Sequence", "normalizers": [{"type": "NFKC"}, {"type": "Lowercase"}]}
    pieces = spec["model"]["vocab"]
    uses = torch.zeros(len(pieces))
    for encoded in Tokenizer.from_str(json.dumps(spec)).encode_batch(list(texts), add_special_tokens=False):
        uses[encoded.ids] += 1
    # The pieces are listed commonest first, which counts too: users write of other things than our texts do.
    worth = uses / uses.sum() + 0.05 / (torch.arange(len(pieces)) + 100)
    for row, (piece, _) in enumerate(pieces):
        if row < 4 or (len(piece) == 1 and piece.isascii()) or piece == "▁":
            worth[row] = 1
        elif piece != piece.lower() or piece.startswith("<0x"):
            worth[row] = 0
    kept = sorted(worth.topk(PAIR_PIECES).indices.tolist())
    spec["model"]["vocab"] = [[pieces[row][0], round(pieces[row][1], 2)] for row in kept]
    return spec


def _tokenizer_spec(base: tuple[str, str]) -> dict[str, Any]:
    spec = json.loads(Path(hf_hub_download(base[0], "tokenizer.json", revision=base[1])).read_text(encoding="utf-8"))
    # Without added tokens, a "[SEP]" in a message is text like any other.
    return {**spec, "added_tokens": [], "truncation": None, "padding": None, "post_processor": None}


def _load(encoder: Encoder, base: tuple[str, str], pieces: list[int]) -> Encoder:
    weights = {}
    for name, tensor in load_file(hf_hub_download(base[0], "model.safetensors", revision=base[1])).items():
        for old, new in _NAMES.items():
            name = name.replace(old, new)
        weights[name] = tensor
    weights["words.weight"] = weights["words.weight"][pieces]
    if "distances.weight" in weights:
        weights["distances.weight"] = weights["distances.weight"][256 - REACH : 257 + REACH]
    encoder.load_state_dict({name: weights[name] for name in encoder.state_dict()})
    return encoder
