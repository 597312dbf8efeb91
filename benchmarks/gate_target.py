"""A synthetic suite, and a loopback assistant that fails a tenth of it. It takes a delay in seconds."""

import asyncio
import json
import socket
import sys
from pathlib import Path

from aiohttp import web


def section(n: int) -> str:
    return f"plans/plan-{n}.md#refund-window"


def days(n: int) -> str:
    return f"{10 + n % 80} days"


def write_suite(path: Path, count: int) -> Path:
    cases = (
        {
            "test_id": f"refund-{n}",
            "query": f"How long do I have to ask for a refund on plan {n}",
            "expected_retrieval": {"must_include": [section(n)], "must_not_include": ["plans/legacy.md"]},
            "expected_answer": {
                "must_include_facts": [days(n)],
                "requires_citation": True,
                "should_abstain": False,
            },
            "tags": [f"team-{n % 7}"],
        }
        for n in range(count)
    )
    path.write_text("".join(json.dumps(case) + "\n" for case in cases))
    return path


def reply(query: str) -> dict[str, object]:
    n = int(query.rpartition(" ")[2])
    first = n + (n % 10 == 0)
    chunks = [
        {
            "id": section(m),
            "text": f"Customers on plan {m} can request a full refund within {days(m)} of the invoice date. "
            "The request must come from the billing contact, and goes back to the original payment method.",
            "score": 0.9 - 0.1 * (m - first),
        }
        for m in range(first, first + 5)
    ]
    return {
        "chunks": chunks,
        "context_ids": [chunk["id"] for chunk in chunks],
        "answer": f"On plan {first} you can request a full refund within {days(first)} of the invoice date.",
        "citations": [section(first)],
        "abstained": False,
    }


def serve(delay_s: float) -> None:
    async def answer(request: web.Request) -> web.Response:
        query = (await request.json())["query"]
        await asyncio.sleep(delay_s)
        return web.json_response(reply(query))

    app = web.Application()
    app.router.add_post("/", answer)
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None)


if __name__ == "__main__":
    serve(float(sys.argv[1]))
