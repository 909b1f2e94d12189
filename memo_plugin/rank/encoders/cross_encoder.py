"""A small BERT that reads a question and a passage together, and says how well they fit."""

import os
from typing import Any

import numpy as np
from safetensors import safe_open

from memo_plugin.rank.encoders import bert_graph
from memo_plugin.rank.encoders.model_files import ModelFiles
from memo_plugin.rank.encoders.tokenizer import Tokens

#: The time that a pair takes grows with its tokens.
_QUESTION_TOKENS, _PASSAGE_TOKENS = 48, 96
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
        self._session = _session(bert_graph.build(tensor))

    def score(self, question: str, passage: str) -> float:
        """A logit, from about -11 for an unrelated passage to 11 for a plain answer."""
        asked = [_START, *self._tokenizer.of(question)[:_QUESTION_TOKENS], _SEPARATOR]
        told = [*self._tokenizer.of(passage)[:_PASSAGE_TOKENS], _SEPARATOR]
        sides = [0] * len(asked) + [1] * len(told)
        embedded = self._words[asked + told] + self._positions[: len(sides)] + self._sides[sides]
        return float(self._session.run(None, {bert_graph.INPUT: embedded})[0].item())
