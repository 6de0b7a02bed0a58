"""Writes the re-ranker's ONNX graph, which holds no weights: `python -m training.reranker_graph`.

It is a six-layer BERT with a score on its first token. `reranker.runtime` gives it the weights that `reranker.weights`
made from the publisher's checkpoint, under the names used here.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from subconscious.models.reranker.runtime import GRAPH
from subconscious.models.reranker.weights import LAYERS

WIDTH, INNER, HEADS = 384, 1536, 12
EPSILON = 1e-12


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.weights: list[Any] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def weight(self, name: str, *shape: int, kind: int = TensorProto.FLOAT) -> str:
        tensor = TensorProto(name=name, dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="given")
        self.weights.append(tensor)
        return name

    def constant(self, *numbers: int) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(numbers, np.int64)))

    def dense(self, name: str, rows: str, inputs: int = WIDTH, outputs: int = WIDTH) -> str:
        matrix = self.weight(f"{name}.weight", inputs, outputs, kind=TensorProto.INT8)
        scale, bias = self.weight(f"{name}.scale", outputs), self.weight(f"{name}.bias", outputs)
        return self.add("DynamicQuantizeMatMul", rows, matrix, scale, "", bias, domain="com.microsoft")

    def norm(self, name: str, rows: str) -> str:
        scale, bias = self.weight(f"{name}.weight", WIDTH), self.weight(f"{name}.bias", WIDTH)
        return self.add("LayerNormalization", rows, scale, bias, epsilon=EPSILON)

    def layer(self, name: str, rows: str, asking: str) -> str:
        """Returns the new values of `asking`, which are some or all of `rows`."""
        query = self.dense(f"{name}.attention.self.query", asking)
        key, value = (self.dense(f"{name}.attention.self.{part}", rows) for part in ("key", "value"))
        seen = self.add("MultiHeadAttention", query, key, value, num_heads=HEADS, domain="com.microsoft")
        # ONNX Runtime would fuse an Add with the normalisation after it, into an operator that is slower than the two.
        mixed = self.add("Sum", self.dense(f"{name}.attention.output.dense", seen), asking)
        mixed = self.norm(f"{name}.attention.output.LayerNorm", mixed)
        inner = self.add("Gelu", self.dense(f"{name}.intermediate.dense", mixed, outputs=INNER), domain="com.microsoft")
        return self.norm(
            f"{name}.output.LayerNorm", self.add("Sum", self.dense(f"{name}.output.dense", inner, INNER), mixed)
        )


def main() -> None:
    graph = Graph()
    rows = graph.norm("embeddings.LayerNorm", "embeddings")
    for number in range(LAYERS):
        # Only the first token's last value is used, so the last layer computes no other.
        asking = rows if number < LAYERS - 1 else graph.add("Gather", rows, graph.constant(0), axis=1)
        rows = graph.layer(f"encoder.layer.{number}", rows, asking)
    whole = helper.make_graph(
        graph.nodes,
        "reranker",
        [helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, [1, "tokens", WIDTH])],
        [helper.make_tensor_value_info(rows, TensorProto.FLOAT, [1, 1, WIDTH])],
        graph.weights,
    )
    sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model: onnx.ModelProto = helper.make_model(whole, opset_imports=sets, ir_version=8)
    GRAPH.write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
