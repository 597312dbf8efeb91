"""BERT, DistilBERT and DeBERTa-v3 classifiers as ONNX graphs that take one sequence of token ids."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto
from safetensors import safe_open

from rag_regression.inference.graph import Floats, Graph

Config = Mapping[str, Any]


@dataclass(frozen=True)
class _LayerNames:
    """What an architecture calls the parts of a layer."""

    projections: tuple[str, str, str]
    attention_output: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    expand: str = "intermediate.dense"
    contract: str = "output.dense"
    output_norm: str = "output.LayerNorm"


_BERT = _LayerNames(("attention.self.query", "attention.self.key", "attention.self.value"))
_DEBERTA = _LayerNames(("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"))
_DISTILBERT = _LayerNames(
    ("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    "attention.out_lin",
    "sa_layer_norm",
    "ffn.lin1",
    "ffn.lin2",
    "output_layer_norm",
)


def assemble(config: Config, weights: Path) -> ModelProto:
    """The graph of a model. A KeyError names an architecture, option or weight that it cannot do."""

    def weight(name: str) -> Floats:
        # Opened for each weight, so that the pages of those already read leave memory.
        with safe_open(weights, "np") as file:
            return np.asarray(file.get_tensor(name), dtype=np.float32)

    build = {
        "BertModel": _bert,
        "BertForTokenClassification": _bert_tagger,
        "DistilBertForTokenClassification": _distilbert_tagger,
        "DebertaV2ForSequenceClassification": _deberta_classifier,
    }[config["architectures"][0]]
    _require(config, hidden_act="gelu", activation="gelu", position_embedding_type="absolute")
    graph = Graph(weight)
    return graph.finish(build(graph, config))


def _require(config: Config, **options: object) -> None:
    for option, value in options.items():
        if config.get(option, value) != value:
            raise KeyError(f"{option} = {config[option]}")


def _bert_tagger(graph: Graph, config: Config) -> str:
    return graph.exact_dense(_bert(graph, config, "bert."), "classifier")


def _bert(graph: Graph, config: Config, prefix: str = "") -> str:
    epsilon = config["layer_norm_eps"]
    x = _words_and_positions(graph, f"{prefix}embeddings")
    types = graph.op(
        "Gather",
        graph.weight(f"{prefix}embeddings.token_type_embeddings.weight"),
        graph.input("type_ids", [1, "tokens"]),
    )
    x = graph.add_and_normalize(x, types, f"{prefix}embeddings.LayerNorm", epsilon)
    for number in range(config["num_hidden_layers"]):
        x = _layer(graph, x, f"{prefix}encoder.layer.{number}", _BERT, config["num_attention_heads"], epsilon)
    return x


def _distilbert_tagger(graph: Graph, config: Config) -> str:
    epsilon = 1e-12
    x = _words_and_positions(graph, "distilbert.embeddings")
    x = graph.normalize(x, "distilbert.embeddings.LayerNorm", epsilon)
    for number in range(config["n_layers"]):
        x = _layer(
            graph, x, f"distilbert.transformer.layer.{number}", _DISTILBERT, config["n_heads"], epsilon
        )
    return graph.exact_dense(x, "classifier")


def _words_and_positions(graph: Graph, embeddings: str) -> str:
    ids = graph.input("ids", [1, "tokens"])
    table = graph.weight(f"{embeddings}.position_embeddings.weight")
    positions = graph.op("Slice", table, [0], graph.op("Shape", ids, start=1))
    return graph.op("Add", graph.look_up(f"{embeddings}.word_embeddings", ids), positions)


def _layer(graph: Graph, x: str, layer: str, names: _LayerNames, heads: int, epsilon: float) -> str:
    projected = [graph.dense(x, f"{layer}.{name}") for name in names.projections]
    attended = graph.fused("MultiHeadAttention", *projected, num_heads=heads)
    return _after_attention(graph, x, attended, layer, names, epsilon)


def _after_attention(
    graph: Graph, x: str, attended: str, layer: str, names: _LayerNames, epsilon: float
) -> str:
    attended = graph.dense(attended, f"{layer}.{names.attention_output}")
    x = graph.add_and_normalize(attended, x, f"{layer}.{names.attention_norm}", epsilon)
    wide = graph.fused("Gelu", graph.dense(x, f"{layer}.{names.expand}"))
    narrow = graph.dense(wide, f"{layer}.{names.contract}", has_spikes=True)
    return graph.add_and_normalize(narrow, x, f"{layer}.{names.output_norm}", epsilon)


def _deberta_classifier(graph: Graph, config: Config) -> str:
    _require(
        config,
        relative_attention=True,
        share_att_key=True,
        position_biased_input=False,
        type_vocab_size=0,
        conv_kernel_size=0,
        norm_rel_ebd="layer_norm",
    )
    epsilon, layers = config["layer_norm_eps"], config["num_hidden_layers"]
    ids = graph.input("ids", [1, "tokens"])
    x = graph.look_up("deberta.embeddings.word_embeddings", ids)
    x = graph.normalize(x, "deberta.embeddings.LayerNorm", epsilon)
    attention = _DisentangledAttention(graph, config, graph.op("Shape", ids, start=1))
    for number in range(layers):
        layer = f"deberta.encoder.layer.{number}"
        attended = attention.attend(x, layer)
        if number == layers - 1:
            # The classifier reads only the first token.
            x, attended = (graph.op("Slice", each, [0], [1], [1]) for each in (x, attended))
        x = _after_attention(graph, x, attended, layer, _DEBERTA, epsilon)
    pooled = graph.fused("Gelu", graph.exact_dense(x, "pooler.dense"))
    return graph.op("Squeeze", graph.exact_dense(pooled, "classifier"), [1])


class _DisentangledAttention:
    """DeBERTa's attention, which scores each pair of tokens by their content and by their distance."""

    def __init__(self, graph: Graph, config: Config, length: str) -> None:
        self._graph = graph
        self._heads = config["num_attention_heads"]
        self._scale = float((3 * config["hidden_size"] / self._heads) ** -0.5)

        table = graph.weight("deberta.encoder.rel_embeddings.weight")
        table -= table.mean(axis=1, keepdims=True)
        table /= np.sqrt(table.var(axis=1, keepdims=True) + config["layer_norm_eps"])
        norm = "deberta.encoder.LayerNorm"
        self._distances = table * graph.weight(f"{norm}.weight") + graph.weight(f"{norm}.bias")

        all_buckets = _distance_buckets(config["max_position_embeddings"], config["position_buckets"])
        buckets = graph.op("Slice", all_buckets, [0, 0], graph.op("Concat", length, length, axis=0))
        # A short input uses few distances, and only those are scored.
        self._first = graph.op("Reshape", graph.op("ReduceMin", buckets), [1])
        self._end = graph.op("Add", graph.op("Reshape", graph.op("ReduceMax", buckets), [1]), [1])
        buckets = graph.op("Sub", buckets, self._first)
        shape = graph.op("Concat", [1, self._heads], length, length, axis=0)
        self._by_query = graph.op("Expand", buckets, shape)
        self._by_key = graph.op("Expand", graph.op("Transpose", buckets), shape)

    def attend(self, x: str, layer: str) -> str:
        graph = self._graph
        names = [f"{layer}.{name}" for name in _DEBERTA.projections]
        query, key, value = (graph.dense(x, name) for name in names)
        from_query = self._distance_scores(query, names[1], self._by_query)
        from_key = self._distance_scores(key, names[0], self._by_key)
        bias = graph.op("Add", from_query, graph.op("Transpose", from_key, perm=[0, 1, 3, 2]))
        return graph.fused(
            "MultiHeadAttention", query, key, value, "", "", bias, num_heads=self._heads, scale=self._scale
        )

    def _distance_scores(self, content: str, projection: str, buckets: str) -> str:
        graph = self._graph
        table = self._distances @ graph.weight(f"{projection}.weight").T + graph.weight(f"{projection}.bias")
        table = (table * self._scale).reshape(len(table), self._heads, -1).transpose(1, 2, 0)
        in_use = graph.op("Slice", table, self._first, self._end, [2])
        by_head = graph.op("Reshape", content, [0, 0, self._heads, -1])
        scores = graph.op("MatMul", graph.op("Transpose", by_head, perm=[0, 2, 1, 3]), in_use)
        return graph.op("GatherElements", scores, buckets, axis=3)


def _distance_buckets(positions: int, buckets: int) -> NDArray[np.int64]:
    """For each pair of positions, a row of the distance table: exact when near, logarithmic when far."""
    distance = np.subtract.outer(np.arange(positions), np.arange(positions))
    near = buckets // 2
    spread = np.log(np.maximum(abs(distance), near) / near) / np.log((positions - 1) / near)
    far = np.sign(distance) * (np.ceil(spread * (near - 1)) + near)
    bucket = np.where(abs(distance) <= near, distance, far) + buckets
    return np.asarray(np.clip(bucket, 0, 2 * buckets - 1), dtype=np.int64)
