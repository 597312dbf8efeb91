"""JSON in and out, and errors as JSON, for every server here."""

import asyncio
import sys
import traceback
from collections.abc import Mapping
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from rag_regression.errors import UserError, explain_invalid

Body = TypeVar("Body", bound=BaseModel)

MAX_BODY_BYTES = 256 * 1024
_BODY_PATIENCE_S = 30


async def read_body(request: web.Request, model: type[Body]) -> Body:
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


def json_response(body: object, status: int = 200) -> web.Response:
    content = to_json(body, inf_nan_mode="null")
    return web.Response(body=content, status=status, content_type="application/json", charset="utf-8")


def json_errors(status_by_error: Mapping[type[UserError], int], not_found: str) -> Middleware:
    """Answer every failure with `{"error": ...}`. A `UserError` gets its first class's status."""

    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
            response = json_response({"error": not_found}, error.status)
            response.headers.extend({key: value for key, value in error.headers.items() if key == "Allow"})
            return response
        except web.HTTPError as error:
            return json_response({"error": error.text}, error.status)
        except UserError as error:
            status = next((code for kind, code in status_by_error.items() if isinstance(error, kind)), 500)
            return json_response({"error": str(error)}, status)
        except Exception as error:
            report_error(error)
            return json_response({"error": "The request failed. The server's output says where."}, 500)

    return middleware


def report_error(error: Exception) -> None:
    # An unexpected error's own message may quote a customer.
    where = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
    print(f"Error: {error}" if isinstance(error, UserError) else where, file=sys.stderr)
