"""The built-in assistant over HTTP, on loopback."""

import asyncio
import os
import sys
import traceback
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from rag_regression.assistant.log import Feedback
from rag_regression.assistant.request import Request
from rag_regression.errors import UserError, explain_invalid
from rag_regression.review.serve_guard import loopback_only
from rag_regression.workflows.drafting import UnknownReplyError
from rag_regression.workflows.serving import Desk

Body = TypeVar("Body", bound=BaseModel)

MAX_BODY_BYTES = 256 * 1024
_BODY_PATIENCE_S = 30
_MAX_WAITING = 1000
_FLUSH_S = 1
_REFRESH_S = 60
# Threads that wait for a model cost nothing, but more than one a core only slows local work.
_LLM_THREADS = 64


def make_app(desk: Desk) -> web.Application:
    server = _Server(desk)
    app = web.Application(middlewares=[_json_errors, loopback_only], client_max_size=MAX_BODY_BYTES)
    app.add_routes(
        [
            web.post("/", server.ask),
            web.post("/ask", server.ask),
            web.post("/triage", server.triage),
            web.post("/feedback", server.feedback),
            web.get("/health", server.health),
        ]
    )
    app.cleanup_ctx.append(server.upkeep)
    return app


class _Server:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        is_local = desk.assistant.writer.name == "extractive"
        self._pool = ThreadPoolExecutor(os.cpu_count() if is_local else _LLM_THREADS)
        self._waiting = 0

    async def ask(self, request: web.Request) -> web.Response:
        return await self._reply(request, with_answer=True)

    async def triage(self, request: web.Request) -> web.Response:
        return await self._reply(request, with_answer=False)

    async def feedback(self, request: web.Request) -> web.Response:
        feedback = await _read(request, Feedback)
        if not self._desk.logs:
            raise web.HTTPConflict(text="This server keeps no log, so it takes no feedback.")
        await asyncio.to_thread(self._desk.take_feedback, feedback)
        return _json({"recorded": True})

    async def health(self, request: web.Request) -> web.Response:
        assistant = self._desk.assistant
        return _json({"kb_release": assistant.release, "pipeline_version": assistant.version})

    async def upkeep(self, app: web.Application) -> AsyncIterator[None]:
        chores = [(_FLUSH_S, self._desk.flush), (_REFRESH_S, self._desk.refresh)]
        tasks = [asyncio.create_task(_repeat(*chore)) for chore in chores]
        yield
        for task in tasks:
            task.cancel()
        self._pool.shutdown()
        self._desk.flush()

    async def _reply(self, request: web.Request, *, with_answer: bool) -> web.Response:
        asked = await _read(request, Request)
        if self._waiting >= _MAX_WAITING:
            raise web.HTTPServiceUnavailable(
                text=f"{_MAX_WAITING} requests are waiting already. Try again shortly."
            )
        self._waiting += 1
        try:
            logged = await asyncio.get_running_loop().run_in_executor(
                self._pool, lambda: self._desk.reply(asked, with_answer=with_answer)
            )
        finally:
            self._waiting -= 1
        shown = logged.reply.for_customer() if with_answer else logged.reply.for_agent()
        return _json({"id": logged.id, **shown})


async def _read(request: web.Request, model: type[Body]) -> Body:
    try:
        body = await asyncio.wait_for(request.read(), _BODY_PATIENCE_S)
        return model.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except web.HTTPRequestEntityTooLarge as error:
        error.text = f"The request is over the limit of {MAX_BODY_BYTES // 1024} KB. Shorten it."
        raise
    except TimeoutError:
        raise web.HTTPRequestTimeout(text=f"The body did not arrive in {_BODY_PATIENCE_S} s.") from None
    except (web.RequestPayloadError, ConnectionError):
        raise web.HTTPBadRequest(
            text="The body is cut short, or not in the encoding that it names."
        ) from None
    except ValidationError as error:
        raise web.HTTPBadRequest(text=f"Send a JSON object: {explain_invalid(error, model)}.") from None


@web.middleware
async def _json_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
        response = _json({"error": "POST JSON to /, /triage or /feedback, or GET /health."}, error.status)
        response.headers.extend({key: value for key, value in error.headers.items() if key == "Allow"})
        return response
    except web.HTTPError as error:
        return _json({"error": error.text}, error.status)
    except UserError as error:
        return _json({"error": str(error)}, 404 if isinstance(error, UnknownReplyError) else 503)
    except Exception as error:
        _report(error)
        return _json({"error": "The assistant failed. The server's output says where."}, 500)


async def _repeat(seconds: float, chore: Callable[[], None]) -> None:
    """Go on serving when a chore fails, and say so once."""
    is_failing = False
    while True:
        await asyncio.sleep(seconds)
        try:
            await asyncio.to_thread(chore)
            is_failing = False
        except Exception as error:
            if not is_failing:
                _report(error)
            is_failing = True


def _report(error: Exception) -> None:
    # An unexpected error's own message may quote a customer.
    where = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
    print(f"Error: {error}" if isinstance(error, UserError) else where, file=sys.stderr)


def _json(body: object, status: int = 200) -> web.Response:
    content = to_json(body, inf_nan_mode="null")
    return web.Response(body=content, status=status, content_type="application/json", charset="utf-8")
