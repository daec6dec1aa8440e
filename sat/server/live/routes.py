"""The Record button. The page posts its sound as it comes, and each reply has the news."""

import re
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sat.errors import SatError
from sat.server import settings
from sat.server.guard import limited_body
from sat.server.live.recordings import Part, Recordings
from sat.server.site import Site

PART_LIMIT = 16 * 10**6  # bytes: a quarter of an hour of what browsers record


def routes(site: Site) -> list[Route]:
    recordings = Recordings(site)
    return [
        Route("/live", lambda request: JSONResponse(recordings.under_way())),
        Route("/live/{id}", partial(_receive, recordings), methods=["POST"]),
        Route("/live/{id}/end", partial(_end, recordings), methods=["POST"]),
    ]


async def _receive(recordings: Recordings, request: Request) -> Response:
    """The first part makes the recording. Every part has all that is needed for that.

    `offset` is the part's place in bytes, and `started` the page's time of starting. `live`, the
    bytes recorded so far, asks for live words. `last` ends the sound.
    """
    id, query = request.path_params["id"], request.query_params
    if not re.fullmatch("[0-9a-f-]{8,36}", id):
        raise HTTPException(404, "There is no such recording.")
    chosen = settings.chosen(query)
    settings.checked(chosen)
    sound = b"".join([piece async for piece in limited_body(request, PART_LIMIT)])
    live = _number(request, "live") if "live" in query else None
    part = Part(sound, _number(request, "offset"), live, "last" in query)
    news = await run_in_threadpool(recordings.take, id, _number(request, "started"), chosen, part)
    return JSONResponse(news)


def _end(recordings: Recordings, request: Request) -> Response:
    recordings.end(request.path_params["id"])
    return Response(status_code=204)


def _number(request: Request, name: str) -> int:
    if not re.fullmatch("[0-9]{1,10}", given := request.query_params.get(name, "")):
        raise SatError(f"{name} must be a whole number, not {given!r}.")
    return int(given)
