"""One transcript's requests: its review page, its JSON, its sound and its exports."""

import json
import mimetypes
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from sat.editor.sound import Packed
from sat.errors import SatError
from sat.formats import FORMATS, native, render_at
from sat.formats.html import html, review_page
from sat.formats.imports.transcripts import load
from sat.layout.readable import disfluent
from sat.server.guard import limited_body, limited_text
from sat.server.library import documents
from sat.server.problems import printable, reply
from sat.server.site import Site
from sat.store import receipts
from sat.store.folders import own_file, stem_of
from sat.store.transactions import content_hash
from sat.transcript import Transcript

TRANSCRIPT_LIMIT = 200 * 10**6  # bytes


def routes(site: Site) -> list[Route]:
    return [
        Route("/transcripts/{id}", partial(_page, site)),
        Route("/transcripts/{id}", partial(_remove, site), methods=["DELETE"]),
        Route("/transcripts/{id}/document", partial(_document, site)),
        Route("/transcripts/{id}/document", partial(_receive, site), methods=["PUT"]),
        Route("/transcripts/{id}/sound", partial(_sound, site)),
        Route("/transcripts/{id}/sound", partial(_choose_sound, site), methods=["PUT"]),
        Route("/transcripts/{id}/recording", partial(_recording, site)),
        Route("/transcripts/{id}/exports/{format}", partial(_export, site)),
    ]


def _file(site: Site, request: Request) -> Path:
    return site.library.find(request.path_params["id"])


def _page(site: Site, request: Request) -> Response:
    file = _file(site, request)
    stored = documents.read(file)
    own, token = request.url.path, urlencode({"token": request.query_params["token"]})
    server = {
        "home": f"/?{token}",
        "document": f"{own}/document?{token}",
        "sound": f"{own}/sound?{token}",
        "recording": f"{own}/recording?{token}",
        "exports": {format: f"{own}/exports/{format}?{token}" for format in FORMATS},
        "revision": stored.revision,
        "name": printable(stem_of(file)),
        "key": _key(file, stored),
    }
    return HTMLResponse(printable(review_page(stored.transcript, "", server)))


def _key(file: Path, stored: documents.Stored) -> str:
    """What a browser files unsaved edits under: never another folder's or recording's."""
    source = stored.transcript.source
    return content_hash(ascii((own_file(file), source and source.sha256)).encode())


def _document(site: Site, request: Request) -> Response:
    file = _file(site, request)
    if request.headers.get("if-none-match", "").strip('"') == documents.revision_of(file):
        return Response(status_code=304)
    return _current(file, 200)


def _current(file: Path, status: int) -> Response:
    stored = documents.read(file)
    document = {"document": stored.transcript.to_dict()}
    return reply(_state(stored.revision, stored.transcript) | document, status)


def _state(revision: str, transcript: Transcript) -> dict[str, object]:
    left_out = disfluent(transcript.words, transcript.language)
    return {"revision": revision, "disfluent": sorted(left_out)}


async def _receive(site: Site, request: Request) -> Response:
    text = await limited_text(request, TRANSCRIPT_LIMIT)
    return await run_in_threadpool(_save, site, request, text)


def _save(site: Site, request: Request, text: str) -> Response:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise SatError("The transcript is not valid JSON.") from None
    transcript = native.from_document(document, "The transcript")
    based_on = request.headers.get("if-match", "").strip('"')
    revision = site.documents.save(request.path_params["id"], transcript, based_on)
    return reply(_state(revision, transcript)) if revision else _current(_file(site, request), 412)


def _sound(site: Site, request: Request) -> Response:
    try:
        return FileResponse(site.sounds.of(_file(site, request)), media_type="audio/webm")
    except SatError as error:
        raise HTTPException(404, str(error)) from error


def _recording(site: Site, request: Request) -> Response:
    try:
        path = site.sounds.recording(_file(site, request))
    except SatError as error:
        raise HTTPException(404, str(error)) from error
    kind = mimetypes.guess_type(path.name)[0] or ""
    is_media = kind.startswith(("audio/", "video/"))  # Nothing else may be shown as our page.
    return FileResponse(path, media_type=kind if is_media else "application/octet-stream")


async def _choose_sound(site: Site, request: Request) -> Response:
    file, name = _file(site, request), request.query_params.get("name", "")
    with site.library.incoming() as upload:
        with upload.open("xb") as stream:
            async for piece in limited_body(request, site.upload_limit):
                stream.write(piece)
        await run_in_threadpool(site.sounds.choose, file, upload, name)
    return Response(status_code=204)


def _export(site: Site, request: Request) -> Response:
    file, format = _file(site, request), request.path_params["format"]
    if format not in FORMATS:
        raise HTTPException(404, f"There is no format {format!r}.")
    exports = receipts.beside(own_file(file))
    if format == "html":
        content = _page_to_keep(site, file)
    else:
        content = render_at(exports.paths[format], load(file), format, exports.style(format))
    name = quote(printable(stem_of(file) + FORMATS[format].suffix))
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{name}"}
    return Response(content, headers=headers, media_type="application/octet-stream")


def _page_to_keep(site: Site, file: Path) -> bytes:
    """With the sound that has been packed already. Without any, the page asks for the recording."""
    sound = Packed()
    with suppress(SatError):
        sound = Packed(site.sounds.of(file).read_bytes())
    return printable(html(load(file).rounded(), sound)).encode()


def _remove(site: Site, request: Request) -> Response:
    id = request.path_params["id"]
    with site.library.lock:
        file = site.library.find(id)
        site.documents.refresh(id)
        item = site.bin.add_transcript(file)
    site.sounds.forget(id)
    return reply({"bin": item})
