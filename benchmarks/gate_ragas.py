"""The gate benchmark's suite in Ragas, with its deterministic metrics. Runs in Ragas's own environment."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp
from ragas import EvaluationDataset, evaluate
from ragas.metrics import IDBasedContextRecall, StringPresence


async def ask_all(url: str, cases: list[dict]) -> list[dict]:
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=8)) as session:

        async def ask(case: dict) -> dict:
            async with session.post(url, json={"query": case["query"], "top_k": 10}) as response:
                return await response.json()

        return await asyncio.gather(*map(ask, cases))


def main(suite: str, url: str, output: str) -> None:
    cases = [json.loads(line) for line in Path(suite).read_text().splitlines()]
    rows = [
        {
            "user_input": case["query"],
            "response": reply["answer"],
            "retrieved_context_ids": [chunk["id"] for chunk in reply["chunks"]],
            "reference_context_ids": case["expected_retrieval"]["must_include"],
            "reference": case["expected_answer"]["must_include_facts"][0],
        }
        for case, reply in zip(cases, asyncio.run(ask_all(url, cases)), strict=True)
    ]
    metrics = [IDBasedContextRecall(), StringPresence()]
    scores = evaluate(EvaluationDataset.from_list(rows), metrics, show_progress=False).scores
    Path(output).write_text(json.dumps(scores))
    print(sum(min(score.values()) < 1 for score in scores))


if __name__ == "__main__":
    main(*sys.argv[1:])
