"""The Record button. The page posts its sound in numbered parts, and each reply has the news."""

import secrets
import time
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sat.audio.spool import HEADER_BYTES
from sat.server import settings
from sat.server.guard import limited_body
from sat.server.library.folder import free
from sat.server.live.session import IDLE_SECONDS, Session
from sat.server.site import Site

MOST_SESSIONS = 4
PART_LIMIT = 16 * 10**6  # bytes: a quarter of an hour of what browsers record


def routes(site: Site) -> list[Route]:
    for file in sorted(site.library.private("recordings").glob("*.wav")):  # left by a crash
        if file.stat().st_size > HEADER_BYTES:
            site.transcriptions.add(file, file.name)
        else:
            file.unlink()
    recorder = _Recorder(site)
    return [
        Route("/live", recorder.start, methods=["POST"]),
        Route("/live/{id}/{part:int}", recorder.hear, methods=["POST"]),
    ]


class _Recorder:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._sessions: dict[str, Session] = {}

    async def start(self, request: Request) -> Response:
        chosen = settings.chosen(request.query_params)
        wanted = time.monotonic() - 2 * IDLE_SECONDS
        self._sessions = {i: s for i, s in self._sessions.items() if not s.done or s.asked > wanted}
        if sum(not session.done for session in self._sessions.values()) >= MOST_SESSIONS:
            raise HTTPException(429, f"{MOST_SESSIONS} recordings are being made already.")

        def hand_over(file: Path) -> None:
            self._site.transcriptions.add(file, file.name, chosen)

        name = time.strftime("Recording %Y-%m-%d %H.%M.%S.wav")
        file, id = free(self._site.library.private("recordings") / name), secrets.token_hex(8)
        self._sessions[id] = Session(self._site.pipeline, settings.checked(chosen), file, hand_over)
        return JSONResponse({"id": id}, 201)

    async def hear(self, request: Request) -> Response:
        """`last` ends the sound. The page then sends empty parts until the reply says `done`."""
        session = self._sessions.get(request.path_params["id"])
        if session is None:
            raise HTTPException(404, "The server has ended this recording.")
        sound = b"".join([piece async for piece in limited_body(request, PART_LIMIT)])
        part, last = request.path_params["part"], "last" in request.query_params
        session.take(part, sound, last)
        return JSONResponse(session.news())
