"""A LlamaIndex index as the retriever under test.

    rag-regression run cases --target examples/llamaindex_target.py:retriever --layers retrieval

The index below is an offline stand-in over synthetic text. Put your own in its place.
"""

from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.schema import NodeWithScore, TextNode

ARTICLES = {
    "https://help.example.com/billing/refunds": "Enterprise customers can request a refund within 45 days.",
    "https://help.example.com/billing/seats": "Each member of a workspace takes up one seat.",
}
index = VectorStoreIndex(
    [TextNode(text=text, metadata={"url": url}) for url, text in ARTICLES.items()],
    embed_model=MockEmbedding(embed_dim=32),
)


class Retriever:
    def retrieve(self, query: str, top_k: int) -> list[NodeWithScore]:
        """A node is a chunk as it is: its id, text, score and `metadata["url"]` are read."""
        return index.as_retriever(similarity_top_k=top_k).retrieve(query)


retriever = Retriever()
