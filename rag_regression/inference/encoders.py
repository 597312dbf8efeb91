"""Classifiers that are published only as safetensors, run in int8 on ONNX Runtime."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path
from tokenizers import CompiledTokenizer, Tokenizer, models, normalizers, pre_tokenizers, processors

from rag_regression.errors import UserError
from rag_regression.files import read_text, write_file
from rag_regression.inference.models import loading, model_file, open_session

# Raise it with any change to what `assemble` writes, so that cached graphs are built again.
_GRAPH_VERSION = 4


class Encoder:
    """Thread-safe. The tokenizer neither pads nor truncates: keep an input within `max_tokens`."""

    def __init__(self, name: str) -> None:
        config = _read_json(model_file(name, ["config.json"]))
        self.name = name
        self._session = open_session(_graph_file(name, config))
        self._takes_types = len(self._session.get_inputs()) > 1
        self.labels: tuple[str, ...] = tuple(
            config["id2label"][number] for number in sorted(config["id2label"], key=int)
        )
        self.max_tokens: int = config["max_position_embeddings"]
        self.tokenizer = _tokenizer(name, config)

    def logits(self, ids: Sequence[int], type_ids: Sequence[int] | None = None) -> NDArray[np.float32]:
        """Tokens by labels from a tagger, and one number a label from a classifier of whole texts."""
        if len(ids) > self.max_tokens:
            raise ValueError(f"{self.name} takes {self.max_tokens} tokens, not {len(ids)}")
        feed = {"ids": np.array([ids], dtype=np.int64)}
        if self._takes_types:
            feed["type_ids"] = np.array([[0] * len(ids) if type_ids is None else type_ids], dtype=np.int64)
        return np.asarray(self._session.run(None, feed)[0][0])


def load_encoder(name_or_folder: str) -> Encoder:
    """A Hugging Face model, or one in a folder. The first use on a machine builds and caches its graph."""
    with loading:
        return _cached_encoder(name_or_folder)


_cached_encoder = cache(Encoder)


def graph_of(name: str) -> Path:
    """The cached graph of a model that has only safetensors."""
    return _graph_file(name, _read_json(model_file(name, ["config.json"])))


def _graph_file(name: str, config: Mapping[str, Any]) -> Path:
    weights = model_file(name, ["model.safetensors"]).resolve()
    stat = weights.stat()
    # The hub's cache names a file by its content; a folder's file can be changed in place.
    changed = stat.st_mtime_ns if Path(name).expanduser().is_dir() else None
    identity = json.dumps([_GRAPH_VERSION, weights.name, stat.st_size, changed, config])
    graph = user_cache_path("rag-regression") / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.onnx"
    if not graph.exists():
        try:
            with FileLock(graph.with_suffix(".lock")):
                if not graph.exists():
                    write_file(graph, _assemble(name, config, weights))
        except OSError as error:
            raise UserError(
                f"Cannot write to {graph.parent}: {error.strerror}. Set XDG_CACHE_HOME to a writable folder."
            ) from None
    return graph


def _assemble(name: str, config: Mapping[str, Any], weights: Path) -> bytes:
    from safetensors import SafetensorError

    from rag_regression.inference.architectures import assemble

    try:
        return bytes(assemble(config, weights).SerializeToString())
    except (KeyError, TypeError, SafetensorError) as error:
        raise UserError(
            f"Cannot run the model '{name}' ({error}). Name a BERT or DistilBERT token classifier for names, "
            "a BERT model for embeddings, or a DeBERTa-v3 classifier for entailment, "
            "with whole float16 or float32 safetensors."
        ) from None


def _tokenizer(name: str, config: Mapping[str, Any]) -> CompiledTokenizer:
    # Older BERT models have only a vocabulary.
    is_bert = config["model_type"] in ("bert", "distilbert")
    path = model_file(name, ["vocab.txt", "tokenizer.json"] if is_bert else ["tokenizer.json"])
    if path.name == "vocab.txt":
        return _word_pieces(path, _read_json(model_file(name, ["tokenizer_config.json"]))).compile()
    tokenizer = Tokenizer.from_file(path)
    tokenizer.padding = None
    tokenizer.truncation = None
    return tokenizer.compile()


def _word_pieces(path: Path, options: Mapping[str, Any]) -> Tokenizer:
    pieces = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, max_input_chars_per_word=100))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=options.get("do_lower_case", True))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    start, end = ({"ids": [vocabulary[token]]} for token in ("[CLS]", "[SEP]"))
    single: list[dict[str, Any]] = [start, {"seq": "A"}, end]
    second = [{"seq": "B", "type_id": 1}, {**end, "type_id": 1}]
    tokenizer.post_processor = processors.TemplateProcessing(single, [*single, *second])
    return tokenizer


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError):
        raise UserError(f"{path} is not a JSON object. Download the model again.") from None
