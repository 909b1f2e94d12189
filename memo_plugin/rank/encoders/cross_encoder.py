"""A small BERT that reads a question and a passage together, and says how well they fit.

Its ONNX graph is built from its weights, with 8-bit matrices for speed. The graph takes one pair's
embedded tokens, so it needs neither padding nor a mask, and no score depends on another pair.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from memo_plugin.rank.encoders.model_files import ModelFiles
from memo_plugin.rank.encoders.tokenizer import Tokens

#: The time that a pair takes grows with its tokens.
_QUESTION_TOKENS, _PASSAGE_TOKENS = 48, 256
#: BERT's ``[CLS]`` and ``[SEP]``.
_START, _SEPARATOR = 101, 102


def _session(graph: bytes) -> Any:
    # Memo uses the network only for what a person switched on, so the runtime must not report.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class CrossEncoder:
    """MiniLM-L6 as it was trained on MS MARCO, run on one core."""

    def __init__(self, files: ModelFiles) -> None:
        files.verify()
        self._tokenizer = Tokens(files)

        def tensor(name: str) -> Any:
            # The file is mapped while it is open, and would count whole against the memory.
            with safe_open(files.weights, "numpy") as checkpoint:
                return checkpoint.get_tensor(name)

        self._words = tensor("bert.embeddings.word_embeddings.weight").astype(np.float16)
        self._positions = tensor("bert.embeddings.position_embeddings.weight")
        self._sides = tensor("bert.embeddings.token_type_embeddings.weight")
        self._session = _session(build(tensor))

    def score(self, question: str, passage: str) -> float:
        """A logit, from about -11 for an unrelated passage to 11 for a plain answer."""
        asked = [_START, *self._tokenizer.of(question)[:_QUESTION_TOKENS], _SEPARATOR]
        told = [*self._tokenizer.of(passage)[:_PASSAGE_TOKENS], _SEPARATOR]
        sides = [0] * len(asked) + [1] * len(told)
        embedded = self._words[asked + told] + self._positions[: len(sides)] + self._sides[sides]
        return float(self._session.run(None, {INPUT: embedded})[0].item())


INPUT = "embedded"
_LAYERS, _HEADS, _WIDTH = 6, 12, 384
_HEAD_WIDTH = _WIDTH // _HEADS
#: The domain of ONNX Runtime's own operators.
_RUNTIME = "com.microsoft"
# With all eight bits, the sums of products overflow on processors that have AVX2 but not VNNI.
_LARGEST_WEIGHT = 63

Weights = Callable[[str], NDArray[np.float32]]


class _Graph:
    """Collects nodes. Each method returns the name of its result."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def parameters(self, name: str) -> list[str]:
        return [self.constant(self._weights(f"{name}.{part}")) for part in ("weight", "bias")]

    def dense(self, name: str, value: str) -> str:
        matrix = self._weights(f"{name}.weight").T
        scales = np.abs(matrix).max(axis=0) / np.float32(_LARGEST_WEIGHT)
        rounded = self.constant(np.round(matrix / scales).astype(np.int8))
        bias = self.constant(self._weights(f"{name}.bias"))
        inputs = value, rounded, self.constant(scales), "", bias
        return self.node("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME)

    def norm(self, name: str, value: str) -> str:
        parameters = self.parameters(f"{name}.LayerNorm")
        return self.node("LayerNormalization", value, *parameters, epsilon=1e-12)

    def residual(self, name: str, value: str, skipped: str) -> str:
        return self.norm(name, self.node("Add", self.dense(f"{name}.dense", value), skipped))

    def heads(self, name: str, value: str, order: list[int]) -> str:
        shape = self.integers(-1, _HEADS, _HEAD_WIDTH)
        split = self.node("Reshape", self.dense(name, value), shape)
        return self.node("Transpose", split, perm=order)

    def attention(self, name: str, asking: str, tokens: str) -> str:
        queries = self.heads(f"{name}.query", asking, [1, 0, 2])
        keys = self.heads(f"{name}.key", tokens, [1, 2, 0])
        values = self.heads(f"{name}.value", tokens, [1, 0, 2])
        scores = self.node("FusedMatMul", queries, keys, alpha=_HEAD_WIDTH**-0.5, domain=_RUNTIME)
        mixed = self.node("MatMul", self.node("Softmax", scores), values)
        joined = self.node("Transpose", mixed, perm=[1, 0, 2])
        return self.node("Reshape", joined, self.integers(-1, _WIDTH))

    def layer(self, name: str, asking: str, tokens: str) -> str:
        attended = self.attention(f"{name}.attention.self", asking, tokens)
        value = self.residual(f"{name}.attention.output", attended, asking)
        wide = self.node("Gelu", self.dense(f"{name}.intermediate.dense", value), domain=_RUNTIME)
        return self.residual(f"{name}.output", wide, value)


def build(weights: Weights) -> bytes:
    """The serialised model. ``weights`` gives a tensor by its name in the checkpoint."""
    graph = _Graph(weights)
    tokens = graph.norm("bert.embeddings", INPUT)
    for layer in range(_LAYERS - 1):
        tokens = graph.layer(f"bert.encoder.layer.{layer}", tokens, tokens)
    # The score is read off the first token, so the last layer computes no other.
    first = graph.node("Gather", tokens, graph.integers(0))
    first = graph.layer(f"bert.encoder.layer.{_LAYERS - 1}", first, tokens)
    pooled = graph.node("Gemm", first, *graph.parameters("bert.pooler.dense"), transB=1)
    score = graph.node(
        "Gemm", graph.node("Tanh", pooled), *graph.parameters("classifier"), transB=1
    )
    inputs = [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, ["tokens", _WIDTH])]
    outputs = [helper.make_tensor_value_info(score, TensorProto.FLOAT, [1, 1])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "cross-encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())
