"""The home page's requests: the list, search, uploads, jobs and the bin."""

import os
from dataclasses import asdict
from functools import partial
from importlib.resources import files
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from sat.aligning.files import TEXT_SUFFIXES
from sat.audio.folders import MEDIA_SUFFIXES
from sat.editor.assembly import assemble
from sat.formats import schema
from sat.server import settings
from sat.server.guard import limited_body
from sat.server.library import imports, listing, recordings
from sat.server.problems import reply
from sat.server.site import Site


def routes(site: Site) -> list[Route]:
    facts = {
        "limit": site.upload_limit,
        "folder": str(site.library.folder),
        "page": listing.PAGE,
        "media": sorted(MEDIA_SUFFIXES),
        "texts": TEXT_SUFFIXES,
        "format": schema.FORMAT,
    }
    page = assemble(files("sat.server") / "page", "home", "Library", {"server": facts}, served=True)
    return [
        Route("/", lambda request: HTMLResponse(page)),
        Route("/library", partial(_list, site)),
        Route("/search", partial(_search, site)),
        Route("/settings", _check_settings),
        Route("/uploads", partial(_upload, site), methods=["POST"]),
        Route("/transcripts/{id}/title", partial(_rename, site), methods=["PUT"]),
        Route("/recordings", partial(_list_recordings, site)),
        Route("/recordings", partial(_transcribe, site), methods=["POST"]),
        Route("/jobs/{id}", partial(_cancel, site), methods=["DELETE"]),
        Route("/jobs/{id}/retry", partial(_retry, site), methods=["POST"]),
        Route("/bin", partial(_list_bin, site)),
        Route("/bin/{id}", partial(_delete, site), methods=["DELETE"]),
        Route("/bin/{id}/restore", partial(_restore, site), methods=["POST"]),
    ]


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
    with site.library.incoming() as upload:
        with upload.open("xb") as stream:
            async for piece in limited_body(request, site.upload_limit):
                stream.write(piece)
            stream.flush()
            await run_in_threadpool(os.fsync, stream.fileno())
        outcome = await run_in_threadpool(imports.add, site, upload, request.query_params)
    return reply(outcome, 202 if "job" in outcome else 201 if "transcript" in outcome else 200)


def _rename(site: Site, request: Request) -> Response:
    with site.library.lock:
        site.documents.refresh(id := request.path_params["id"])
        file = site.library.rename(id, request.query_params.get("title", ""))
    return reply({"transcript": site.library.id_of(file)})


def _waiting(site: Site) -> dict[str, Path]:
    """The recordings with neither a transcript nor a job, by id."""
    ordered = site.transcriptions.ids()  # First, so that one whose job ends now is left out.
    found = recordings.untranscribed(site.library)
    return {site.library.id_of(path): path for path in found if path not in ordered}


def _list_recordings(site: Site, request: Request) -> Response:
    return reply([{"id": id, "place": site.library.place(p)} for id, p in _waiting(site).items()])


def _transcribe(site: Site, request: Request) -> Response:
    """The recording with this `id`, or with none all that are listed."""
    settings.checked(query := request.query_params)
    wanted = [path for id, path in _waiting(site).items() if query.get("id", id) == id]
    return reply([site.transcriptions.order(path, query) for path in wanted], 202)


def _cancel(site: Site, request: Request) -> Response:
    """An upload goes to the bin. The user's own recording stays, and is offered again."""
    id = request.path_params["id"]
    with site.library.lock:
        order, _ = site.transcriptions.get(id)
        site.transcriptions.cancel(id)
        recording = site.library.folder / order.recording
        leaves = site.library.is_upload(recording) and not order.again
        item = site.bin.add_job(recording, order.settings) if leaves else None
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
