"""The API's errors, which name the field that is at fault."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from starlette.exceptions import HTTPException
from starlette.responses import Response

from sat.errors import SatError, SetupError
from sat.server.problems import problem


class ApiError(HTTPException):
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


def error_response(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        param, code = (error.param, error.code) if isinstance(error, ApiError) else (None, None)
        return problem("/v1", error.status_code, error.detail, error.headers, param, code)
    if isinstance(error, SatError | OSError):
        return problem("/v1", 500 if isinstance(error, SetupError | OSError) else 400, str(error))
    logging.getLogger("sat").error("A request failed", exc_info=error)
    return problem("/v1", 500, f"Unexpected {type(error).__name__}; see the server's log.")


@contextmanager
def about(param: str) -> Iterator[None]:
    """A client's mistake in this block is in that field."""
    try:
        yield
    except SetupError:
        raise
    except SatError as error:
        raise ApiError(400, str(error), param) from error
