"""The home page's requests: the list, search, uploads, jobs and the bin."""

import json
import os
import secrets
from dataclasses import asdict
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from sat.audio.folders import MEDIA_SUFFIXES
from sat.editor.assembly import assemble
from sat.formats import schema
from sat.server import settings
from sat.server.guard import limited_body
from sat.server.library import imports, listing
from sat.server.site import Site


def routes(site: Site) -> list[Route]:
    facts = {
        "limit": site.upload_limit,
        "folder": str(site.library.folder),
        "page": listing.PAGE,
        "media": sorted(MEDIA_SUFFIXES),
        "format": schema.FORMAT,
    }
    page = assemble(files("sat.server") / "page", "home", "Library", {"server": facts}, served=True)
    return [
        Route("/", lambda request: HTMLResponse(page)),
        Route("/library", partial(_list, site)),
        Route("/search", partial(_search, site)),
        Route("/settings", _check_settings),
        Route("/uploads", partial(_upload, site), methods=["POST"]),
        Route("/jobs/{id}", partial(_cancel, site), methods=["DELETE"]),
        Route("/jobs/{id}/retry", partial(_retry, site), methods=["POST"]),
        Route("/bin", partial(_list_bin, site)),
        Route("/bin/{id}", partial(_delete, site), methods=["DELETE"]),
        Route("/bin/{id}/restore", partial(_restore, site), methods=["POST"]),
    ]


def reply(value: Any, status: int = 200) -> Response:
    """JSON in ASCII, which holds even a file name that isn't UTF-8."""
    return Response(json.dumps(value), status, media_type="application/json")


def _list(site: Site, request: Request) -> Response:
    count = request.query_params.get("count", "")
    jobs = site.transcriptions.statuses()  # First: one that ends now is shown twice, not missed.
    rows = listing.rows(site.library, int(count[:9]) if count.isdecimal() else listing.PAGE)
    return reply({"jobs": jobs} | rows)


def _search(site: Site, request: Request) -> Response:
    query = request.query_params
    return reply(listing.search(site.library, query.get("text", ""), query.get("after", "")))


def _check_settings(request: Request) -> Response:
    settings.checked(request.query_params)
    return Response(status_code=204)


async def _upload(site: Site, request: Request) -> Response:
    settings.checked(request.query_params)
    upload = site.library.private("incoming") / secrets.token_hex(8)
    try:
        with upload.open("xb") as stream:
            async for piece in limited_body(request, site.upload_limit):
                stream.write(piece)
            stream.flush()
            await run_in_threadpool(os.fsync, stream.fileno())
        return await run_in_threadpool(_keep, site, upload, request)
    finally:
        upload.unlink(missing_ok=True)


def _keep(site: Site, upload: Path, request: Request) -> Response:
    library, name = site.library, request.query_params.get("name", "")
    if library.path_for(name).suffix.lower() == ".json":
        file = imports.add_transcript(library, upload, name)
        return reply({"transcript": library.id_of(file)}, 201)
    if owner := imports.add_as_sound(library, upload, name):
        return reply({"transcript": library.id_of(owner), "as_sound": True}, 201)
    return reply({"job": site.transcriptions.add(upload, name, request.query_params)}, 202)


def _cancel(site: Site, request: Request) -> Response:
    id = request.path_params["id"]
    with site.library.lock:
        order, _ = site.transcriptions.get(id)
        site.transcriptions.cancel(id)
        item = site.bin.add_job(site.library.folder / order.recording, order.settings)
    return reply({"bin": item})


def _retry(site: Site, request: Request) -> Response:
    settings.checked(request.query_params)
    site.transcriptions.retry(request.path_params["id"], request.query_params)
    return Response(status_code=204)


def _list_bin(site: Site, request: Request) -> Response:
    return reply([{"id": id} | asdict(removed) for id, removed in site.bin.items().items()])


def _restore(site: Site, request: Request) -> Response:
    path, removed = site.bin.restore(request.path_params["id"])
    if removed.settings is not None:
        site.transcriptions.order(path, removed.settings)
    return reply({"place": site.library.place(path)})


def _delete(site: Site, request: Request) -> Response:
    site.bin.delete(request.path_params["id"])
    return Response(status_code=204)
