"""Replies. A request that fails is answered in one line, or under /v1 in OpenAI's shape."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, PlainTextResponse, Response

from sat.errors import SatError, SetupError


class ApiError(HTTPException):
    """An error that can name the field at fault."""

    def __init__(
        self,
        status: int,
        message: str,
        param: str | None = None,
        code: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(status, message, headers)
        self.param, self.code = param, code


@contextmanager
def about(param: str) -> Iterator[None]:
    """A client's mistake in this block is in that field."""
    try:
        yield
    except SetupError:
        raise
    except SatError as error:
        raise ApiError(400, str(error), param) from error


def is_api(path: str) -> bool:
    return path == "/v1" or path.startswith("/v1/")


def problem(path: str, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        asked_wrongly = isinstance(error, SatError) and not isinstance(error, SetupError)
        error = HTTPException(400 if asked_wrongly else 500, str(error))
    message, status = printable(error.detail), error.status_code
    if not is_api(path):
        return PlainTextResponse(message, status, error.headers)
    body = {
        "message": message,
        "type": "server_error" if status >= 500 else "invalid_request_error",
    }
    details = {name: getattr(error, name, None) for name in ("param", "code")}
    return JSONResponse({"error": body | details}, status, error.headers)


def reply(value: Any, status: int = 200) -> Response:
    """JSON in ASCII, which holds even a file name that isn't UTF-8."""
    return Response(json.dumps(value), status, media_type="application/json")


def printable(text: str) -> str:
    """File names that aren't UTF-8 arrive as lone surrogates, which no reply can hold."""
    return text.encode(errors="replace").decode()


# Starlette still logs the traceback of what only `Exception` matches.
HANDLERS: dict[Any, Any] = dict.fromkeys(
    (HTTPException, SatError, OSError, Exception),
    lambda request, error: problem(request.url.path, error),
)
