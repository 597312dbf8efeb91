"""Text to unit vectors."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from rag_regression.inference.models import model_file, open_session
from rag_regression.settings.kb import EmbeddingSettings

Vectors = NDArray[np.float32]

_MAX_TOKENS = 256


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length per text."""


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._tokenizer = Tokenizer.from_file(str(model_file(name, ["tokenizer.json"]))).compile()
        self._session = open_session(
            model_file(name, ["onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"])
        )
        self._inputs = {tensor.name for tensor in self._session.get_inputs()}
        self._width = self._embed_one("").size

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One text a call: an int8 result depends on what else is in its batch.
        if len(texts) < 4:
            rows = list(map(self._embed_one, texts))
        else:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                rows = list(pool.map(self._embed_one, texts))
        return np.array(rows, dtype=np.float32).reshape(len(texts), self._width)

    def _embed_one(self, text: str) -> Vectors:
        encoding = self._tokenizer.encode(
            text[: _MAX_TOKENS * 20], padding=None, truncation=Truncation(_MAX_TOKENS)
        )
        ids = np.array([encoding.ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        mean = tokens.mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


@cache
def load_embedder(settings: EmbeddingSettings) -> Embedder:
    return LocalEmbedder(settings.model)
