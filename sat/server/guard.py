"""Keeping other users and web sites away from the server, and its requests within a size.

The token travels in each address. A cookie would go to every other port on this host as well.
"""

import asyncio
import re
from collections.abc import AsyncIterator

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sat.server.keys import Keys, same
from sat.server.problems import ApiError, is_api, problem

# Any port, as an SSH tunnel may change it. Another name is a site that has been pointed here.
LOOPBACK = re.compile(r"(127(\.\d+){3}|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
HEALTH = "/health"  # needs no key
STALL_SECONDS = 30.0  # without a byte, after which an upload is given up
SAFE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "strict-origin",  # The address holds the token.
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    """`any_host` is for a server beyond loopback, which can't know the names that it goes by.

    The API answers any Host and Origin: a browser never adds its bearer key to a request unasked.
    """

    def __init__(self, app: ASGIApp, keys: Keys, any_host: bool = False) -> None:
        self.app, self.keys, self.any_host = app, keys, any_host
        self._api_with_cors = CORSMiddleware(
            self._api,
            allow_origins=["*"],
            allow_methods=["*"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["Retry-After"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFE_HEADERS)
            await send(message)

        path = scope["path"]
        app = self._api_with_cors if is_api(path) or path == HEALTH else self._page_for(scope)
        await app(scope, receive, send_safely)

    async def _api(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, key = HTTPConnection(scope).headers.get("authorization", "").partition(" ")
        has_key = scheme.lower() == "bearer" and same(key.strip(), self.keys.api_key)
        if has_key or scope["path"] == HEALTH:
            return await self.app(scope, receive, send)
        message = "The bearer key must be the server's SAT_API_KEY or, with none, its token."
        error = ApiError(401, message, None, "invalid_api_key", {"WWW-Authenticate": "Bearer"})
        await problem("/v1", error)(scope, receive, send)

    def _page_for(self, scope: Scope) -> ASGIApp:
        request = HTTPConnection(scope)
        host, query = request.headers.get("host", ""), request.query_params
        if not (self.any_host or LOOPBACK.fullmatch(host)):
            refusal = "This server answers only as 127.0.0.1 or localhost."
        elif request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            refusal = "This server answers only its own page."
        elif same(query.get("token", ""), self.keys.token):
            return self.app
        elif self.keys.redeem(query.get("ticket", "")):
            return RedirectResponse(f"/?token={self.keys.token}")
        else:
            refusal = "Open the whole address that sat serve printed, with its token."
        return problem("/", HTTPException(403, refusal))


async def limited_body(request: Request, limit: int) -> AsyncIterator[bytes]:
    """The body in pieces. One that stalls or is too large is refused, whatever it declares."""
    too_large = HTTPException(413, f"The limit is {limit / 1e6:g} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    size, pieces = 0, request.stream()
    try:
        while piece := await asyncio.wait_for(anext(pieces), STALL_SECONDS):  # The last is empty.
            size += len(piece)
            if size > limit:
                raise too_large
            yield piece
    except ClientDisconnect:
        raise HTTPException(400, "The upload was cut short.") from None
    except TimeoutError:
        message = f"The upload stalled for {STALL_SECONDS:g} s."
        raise HTTPException(408, message, {"Connection": "close"}) from None


async def limited_text(request: Request, limit: int) -> str:
    body = b"".join([piece async for piece in limited_body(request, limit)])
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HTTPException(400, "The text is not UTF-8.") from None
