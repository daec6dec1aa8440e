"""Keeping other users and web sites away from the server, and its requests within a size.

The token travels in each address. A cookie would go to every other port on this host as well.
"""

import re
from collections.abc import AsyncIterator

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sat.server.keys import Keys, same
from sat.server.problems import ApiError, is_api, problem

# Any port, as an SSH tunnel may change it. Another name is a site that has been pointed here.
LOOPBACK = re.compile(r"(127(\.\d+){3}|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
OPEN = ("/health",)
SAFE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "strict-origin",  # The address holds the token.
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    """`any_host` is for a server beyond loopback, which can't know the names that it goes by."""

    def __init__(self, app: ASGIApp, keys: Keys, any_host: bool = False) -> None:
        self.app, self.keys, self.any_host = app, keys, any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFE_HEADERS)
            await send(message)

        request = HTTPConnection(scope)
        app = self._if_foreign(request) or self._if_keyless(request) or self.app
        await app(scope, receive, send_safely)

    def _if_foreign(self, request: HTTPConnection) -> Response | None:
        path, host = request.scope["path"], request.headers.get("host", "")
        if not (self.any_host or LOOPBACK.fullmatch(host)):
            return problem(
                path, ApiError(403, "This server answers only as 127.0.0.1 or localhost.")
            )
        if request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return problem(path, ApiError(403, "This server answers only its own page."))
        return None

    def _if_keyless(self, request: HTTPConnection) -> Response | None:
        path, query = request.scope["path"], request.query_params
        if is_api(path):
            scheme, _, key = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() == "bearer" and same(key.strip(), self.keys.api_key):
                return None
            message = "The bearer key must be the server's SAT_API_KEY or, with none, its token."
            challenge = {"WWW-Authenticate": "Bearer"}
            return problem(path, ApiError(401, message, None, "invalid_api_key", challenge))
        if path in OPEN or same(query.get("token", ""), self.keys.token):
            return None
        if self.keys.redeem(query.get("ticket", "")):
            return RedirectResponse(f"/?token={self.keys.token}")
        message = "Open the whole address that sat serve printed, with its token."
        return problem(path, ApiError(403, message))


async def limited_body(request: Request, limit: int) -> AsyncIterator[bytes]:
    """The body in pieces. One that is too large is refused, whatever length it declares."""
    too_large = HTTPException(413, f"The limit is {limit / 1e6:g} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    size = 0
    try:
        async for piece in request.stream():
            size += len(piece)
            if size > limit:
                raise too_large
            yield piece
    except ClientDisconnect:
        raise HTTPException(400, "The upload was cut short.") from None


async def limited_text(request: Request, limit: int) -> str:
    body = b"".join([piece async for piece in limited_body(request, limit)])
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HTTPException(400, "The text is not UTF-8.") from None
