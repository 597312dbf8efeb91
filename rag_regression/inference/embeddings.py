"""Text to unit vectors."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from rag_regression.inference.models import loading, model_file, open_session
from rag_regression.settings.kb import EmbeddingSettings

Vectors = NDArray[np.float32]

_MAX_TOKENS = 256
_REMEMBERED_TEXTS = 4096


class Embedder(Protocol):
    # Differs between any two models whose vectors cannot be compared.
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length per text. Safe for any text: what leaves the machine is sanitized."""

    def embed_kb_text(self, texts: Sequence[str]) -> Vectors:
        """The same for published articles, which may leave the machine as they are."""


class TokenVectors(NamedTuple):
    tokens: list[str]
    vectors: Vectors
    whole: Vectors


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        self._tokenizer = Tokenizer.from_file(str(model_file(name, ["tokenizer.json"]))).compile()
        graph = model_file(
            name, ["onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors"]
        )
        if graph.suffix == ".safetensors":
            from rag_regression.inference.encoders import graph_of

            graph = graph_of(name)
        with graph.open("rb") as file:
            self.name = f"{Path(name).name}@{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"
        self._session = open_session(graph)
        self._embed_one = lru_cache(_REMEMBERED_TEXTS)(lambda text: self.read(text).whole)
        self._inputs = {tensor.name for tensor in self._session.get_inputs()}
        self._width = self._embed_one("").size

    def embed(self, texts: Sequence[str]) -> Vectors:
        texts = [shorten(text) for text in texts]
        # One text a call: an int8 result depends on what else is in its batch.
        if len(texts) < 4:
            rows = list(map(self._embed_one, texts))
        else:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                rows = list(pool.map(self._embed_one, texts))
        return np.array(rows, dtype=np.float32).reshape(len(texts), self._width)

    def embed_kb_text(self, texts: Sequence[str]) -> Vectors:
        return self.embed(texts)

    def read(self, text: str) -> TokenVectors:
        """A vector for each token in its context, as well as for the whole."""
        encoding = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS))
        ids = np.array([encoding.ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        feed |= {"ids": ids, "type_ids": feed["token_type_ids"]}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        spelled = [self._tokenizer.id_to_token(number) or "" for number in encoding.ids[1:-1]]
        return TokenVectors(spelled, tokens[1:-1], unit(tokens.mean(axis=0)))


def unit(vectors: Vectors) -> Vectors:
    """A vector, or each row, scaled to length 1. Zeros stay zeros."""
    return np.asarray(
        vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12), np.float32
    )


def shorten(text: str) -> str:
    """More than any model here reads, without the half characters that JSON can carry."""
    return text[: _MAX_TOKENS * 20].encode(errors="replace").decode()


def load_embedder(settings: EmbeddingSettings) -> LocalEmbedder:
    """The local model, whether or not an endpoint is set: nothing given to it leaves the machine."""
    with loading:
        return _load_local(settings.model)


_load_local = cache(LocalEmbedder)
