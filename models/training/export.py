"""Writes a trained encoder as a Q8_0 `bert` GGUF and its head as JSON, then checks them in llama.cpp."""

import json
from collections.abc import Mapping, Sequence

import gguf
import torch
from transformers import BertModel, PreTrainedTokenizerBase

from subconscious.models.spotter import CLASSES, ENCODER_FILE, HEAD_FILE, WEIGHTS_FOLDER, Spotter

# Quantisation alone moves a probability by far less than this on average.
MAX_MEAN_DIFFERENCE = 0.02
HEAD_DECIMALS = 6
# llama.cpp adds these to activations directly, so they cannot be quantised.
FULL_PRECISION = ("position_embd.weight", "token_types.weight")


def export(
    encoder: BertModel,
    tokenizer: PreTrainedTokenizerBase,
    head: torch.nn.Linear,
    expected: Mapping[str, Sequence[float]],
) -> None:
    """`expected` holds PyTorch's probabilities for some sentences, which the files must reproduce."""
    writer = gguf.GGUFWriter(WEIGHTS_FOLDER / ENCODER_FILE, "bert")
    _add_shape(writer, encoder)
    _add_vocabulary(writer, tokenizer)
    _add_tensors(writer, encoder)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    rows = {
        label: {"bias": round(bias, HEAD_DECIMALS), "weight": [round(x, HEAD_DECIMALS) for x in weight]}
        for label, weight, bias in zip(CLASSES, head.weight.tolist(), head.bias.tolist(), strict=True)
    }
    (WEIGHTS_FOLDER / HEAD_FILE).write_text(json.dumps(rows) + "\n", encoding="utf-8")
    _verify(expected)


def _add_shape(writer: gguf.GGUFWriter, encoder: BertModel) -> None:
    config = encoder.config
    writer.add_name("Subconscious spotter")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_layer_norm_eps(config.layer_norm_eps)
    writer.add_token_type_count(config.type_vocab_size)
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)


def _add_vocabulary(writer: gguf.GGUFWriter, tokenizer: PreTrainedTokenizerBase) -> None:
    special = set(tokenizer.all_special_tokens)
    pieces = tokenizer.convert_ids_to_tokens(list(range(tokenizer.vocab_size)))

    def spell(piece: str) -> str:
        # WordPiece marks the pieces that continue a word; llama.cpp marks those that start one.
        if piece in special:
            return piece
        return piece[2:] if piece.startswith("##") else "\u2581" + piece

    writer.add_tokenizer_model("bert")
    writer.add_token_list([spell(piece) for piece in pieces])
    writer.add_token_types([gguf.TokenType.CONTROL if piece in special else gguf.TokenType.NORMAL for piece in pieces])
    writer.add_bos_token_id(tokenizer.cls_token_id)
    writer.add_sep_token_id(tokenizer.sep_token_id)
    writer.add_unk_token_id(tokenizer.unk_token_id)
    writer.add_pad_token_id(tokenizer.pad_token_id)
    writer.add_mask_token_id(tokenizer.mask_token_id)


def _add_tensors(writer: gguf.GGUFWriter, encoder: BertModel) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, encoder.config.num_hidden_layers)
    q8 = gguf.GGMLQuantizationType.Q8_0
    for source, parameter in encoder.named_parameters():
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise ValueError(f"GGUF has no name for the tensor {source}.")
        values = parameter.detach().numpy()
        if values.ndim == 1 or name in FULL_PRECISION:
            writer.add_tensor(name, values)
        else:
            writer.add_tensor(name, gguf.quantize(values, q8), raw_dtype=q8)


def _verify(expected: Mapping[str, Sequence[float]]) -> None:
    actual = Spotter(threads=1).probabilities(list(expected))
    differences = [
        max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
        for ours, theirs in zip(actual, expected.values(), strict=True)
    ]
    mean = sum(differences) / len(differences)
    print(
        f"llama.cpp against PyTorch on {len(differences)} sentences: "
        f"probabilities differ by {mean:.4f} on average, {max(differences):.4f} at most."
    )
    if mean > MAX_MEAN_DIFFERENCE:
        raise SystemExit("The written weights do not match PyTorch. Do not commit them.")
