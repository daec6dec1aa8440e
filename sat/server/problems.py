"""How a request that fails is answered: in one line, or under /v1 in OpenAI's shape."""

from collections.abc import Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from sat.errors import SatError, SetupError


def is_api(path: str) -> bool:
    return path == "/v1" or path.startswith("/v1/")


def problem(
    path: str,
    status: int,
    message: str,
    headers: Mapping[str, str] | None = None,
    param: str | None = None,
    code: str | None = None,
) -> Response:
    message = printable(message)
    if not is_api(path):
        return PlainTextResponse(message, status, headers)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": param, "code": code}
    return JSONResponse({"error": error}, status, headers)


def printable(text: str) -> str:
    """File names that aren't UTF-8 arrive as lone surrogates, which no reply can hold."""
    return text.encode(errors="replace").decode()


def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return problem(request.url.path, error.status_code, error.detail, error.headers)
    asked_wrongly = isinstance(error, SatError) and not isinstance(error, SetupError)
    return problem(request.url.path, 400 if asked_wrongly else 500, str(error))


HANDLERS: dict[Any, Any] = dict.fromkeys((HTTPException, SatError, OSError), _answer)
