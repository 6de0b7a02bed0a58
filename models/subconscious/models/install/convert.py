"""Converts a Llama, SmolLM3 or Granite checkpoint (BF16 safetensors) to a quantised GGUF. `host` calls it.

Rows are quantised as they are read, so there is no full-size copy in memory or on disk.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Quantisation
from numpy.typing import NDArray

from subconscious.models.language import ModelError

ROWS_AT_ONCE = 64
HEADER_LENGTH_BYTES = 8
BF16_BYTES = 2
# llama.cpp's name for each architecture's way of splitting text.
PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe", "granite": "refact"}
# SmolLM3's own template states today's date, which would spoil the cached prefixes every day.
SMOLLM3_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.role == 'assistant' %}<think>\n\n</think>\n{% endif %}{{ message.content }}<|im_end|>\n"
    "{% endfor %}<|im_start|>assistant\n<think>\n\n</think>{{ '\\n' }}"
)


@dataclass(frozen=True)
class _Tensor:
    name: str
    shape: tuple[int, ...]
    file: Path
    offset: int
    quantisation: Quantisation


def convert(
    files: Mapping[str, str], target: str, title: str, quantisation: str, progress: Callable[[int, int], None]
) -> None:
    """`files` maps the names in the publisher's repository to paths."""
    config, tokenizer, tokenizer_config = (
        json.loads(Path(files[name]).read_bytes())
        for name in ("config.json", "tokenizer.json", "tokenizer_config.json")
    )
    writer = gguf.GGUFWriter(target, config["model_type"])
    writer.add_name(title)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _describe_network(writer, config)
    _describe_tokenizer(writer, config, tokenizer)
    writer.add_chat_template(
        SMOLLM3_TEMPLATE if config["model_type"] == "smollm3" else tokenizer_config["chat_template"]
    )
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    tensors = [
        tensor
        for name, path in files.items()
        if name.endswith(".safetensors")
        for tensor in _list_tensors(Path(path), config["num_hidden_layers"], Quantisation[quantisation])
    ]
    sizes = [math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.quantisation)) for tensor in tensors]
    for tensor, size in zip(tensors, sizes, strict=True):
        writer.add_tensor_info(tensor.name, tensor.shape, np.dtype(np.float32), size, tensor.quantisation)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for tensor, done in zip(tensors, accumulate(sizes), strict=True):
        rows = _read_quantised(tensor)
        if count := heads.get(tensor.name.split(".")[-2]):
            rows = _interleave(rows, count)
        writer.write_tensor_data(rows)
        progress(done, sum(sizes))
    writer.close()


def _describe_network(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: Mapping[str, Any], tokenizer: Mapping[str, Any]) -> None:
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    tokens = sorted(ids, key=ids.get)
    kinds = {
        text: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for text, token in added.items()
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _list_tensors(file: Path, layers: int, quantisation: Quantisation) -> list[_Tensor]:
    with file.open("rb") as source:
        header = json.loads(source.read(int.from_bytes(source.read(HEADER_LENGTH_BYTES), "little")))
        start = source.tell()
    header.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    tensors = []
    for original, facts in header.items():
        name = names.get_name(original, try_suffixes=(".weight",))
        if name is None or facts["dtype"] != "BF16":
            raise ModelError(f"The checkpoint's {original} cannot be converted. Use a GGUF file instead.")
        if len(facts["shape"]) == 1:
            kind = Quantisation.F32
        else:
            # The embeddings also score the output, where four bits cost too much accuracy.
            kind = quantisation if name.startswith("blk.") else Quantisation.Q8_0
        tensors.append(_Tensor(name, tuple(facts["shape"]), file, start + facts["data_offsets"][0], kind))
    return sorted(tensors, key=lambda tensor: tensor.offset)


def _read_quantised(tensor: _Tensor) -> NDArray[Any]:
    height, width = math.prod(tensor.shape[:-1]), tensor.shape[-1]
    parts = []
    with tensor.file.open("rb") as source:
        source.seek(tensor.offset)
        for row in range(0, height, ROWS_AT_ONCE):
            raw = source.read(min(ROWS_AT_ONCE, height - row) * width * BF16_BYTES)
            # A BF16 number is the upper half of a float32.
            values = (np.frombuffer(raw, "<u2").astype(np.uint32) << 16).view(np.float32)
            parts.append(gguf.quantize(values.reshape(-1, width), tensor.quantisation))
    return np.concatenate(parts)


def _interleave(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """llama.cpp rotates neighbouring rows together; the checkpoint pairs the two halves of each head."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
