"""A LangChain chain as the assistant under test.

    rag-regression run cases --target examples/langchain_target.py:assistant

The store and the model below are offline stand-ins over synthetic text. Put your own in their place.
"""

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.language_models import FakeListChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langchain_core.vectorstores import InMemoryVectorStore

ARTICLES = {
    "https://help.example.com/billing/refunds": "Enterprise customers can request a refund within 45 days.",
    "https://help.example.com/billing/seats": "Each member of a workspace takes up one seat.",
}
store = InMemoryVectorStore.from_documents(
    [Document(text, metadata={"source": url}) for url, text in ARTICLES.items()],
    DeterministicFakeEmbedding(size=32),
)
model = FakeListChatModel(responses=["You can request a refund within 45 days [1]."])

prompt = ChatPromptTemplate(
    [
        ("system", "Answer from these passages alone, and cite them as [1].\n\n{context}"),
        MessagesPlaceholder("history"),
        ("user", "{question}"),
    ]
)
chain = prompt | model | StrOutputParser()


async def assistant(query: str, top_k: int, history: list[dict[str, str]]) -> dict[str, object]:
    """A `Document` is a chunk as it is: its id, `page_content` and `metadata["source"]` are read."""
    documents = await store.as_retriever(search_kwargs={"k": top_k}).ainvoke(query)
    context = "\n\n".join(f"[{n}] {document.page_content}" for n, document in enumerate(documents, start=1))
    answer = await chain.ainvoke({"context": context, "history": history, "question": query})
    return {"chunks": documents, "prompt_context": context, "answer": answer}
