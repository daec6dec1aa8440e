"""Keeping other web sites away from the local server, and its requests within a size."""

import re
from collections.abc import AsyncIterator

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, as an SSH tunnel may change it. Another name is a site that has been pointed here.
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
SAFE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFE_HEADERS)
            await send(message)

        refusal = _refusal(Headers(scope=scope))
        app = PlainTextResponse(refusal, 403) if refusal else self.app
        await app(scope, receive, send_safely)


def _refusal(headers: Headers) -> str | None:
    host = headers.get("host", "")
    if not LOOPBACK.fullmatch(host):
        return "This server answers only as 127.0.0.1 or localhost."
    if headers.get("origin") not in (None, f"http://{host}"):
        return "This server answers only its own page."
    return None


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
