"""Loads the packaged English weights into a model that can be trained, so that teaching more needs no checkpoint."""

from collections.abc import Iterator

import onnx
import torch
from torch import Tensor, nn

from subconscious.models.reader.runtime import WEIGHTS_FOLDER


def load_packaged(model: nn.Module, name: str) -> None:
    """The embeddings were never trained, and stay as they are. Classes that are new keep their first weights."""
    packaged = dict(_weights(name))
    if name == "sentences":
        packaged |= {key.replace("alone.", "sentence."): value for key, value in _weights("context")}
    for key, weight in model.state_dict().items():
        if (known := packaged.get(key)) is not None:
            weight[: len(known)] = known
            if key.startswith("title.") and len(known) < len(weight):
                # The need for a phrase comes after the verbs, however many there are.
                weight[-1], weight[len(known) - 1] = known[-1], 0
        elif not key.startswith(("encoder.", "relation.")) or key.startswith("encoder.layers."):
            raise ValueError(f"The packaged weights have no {key}.")


def _weights(name: str) -> Iterator[tuple[str, Tensor]]:
    graph = onnx.load(WEIGHTS_FOLDER / f"{name}.onnx").graph
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    yield from ((key.removeprefix("model."), value) for key, value in stored.items())
    # The export keeps no name for a matrix, but names the step that uses it after its layer.
    for node in graph.node:
        if node.op_type.startswith("MatMul") and (key := node.input[1]) in stored:
            scale = stored.get(key.replace("_quantized", "_scale"), 1) if key.endswith("_quantized") else 1
            yield ".".join(node.name.split("/")[1:-1]).removeprefix("model.") + ".weight", (stored[key] * scale).T
    for buffer, step in (("centre", "onnx::Sub"), ("spread", "onnx::Div")):
        if rows := [value for key, value in stored.items() if key.startswith(step)]:
            yield buffer, torch.stack(rows[::-1])
