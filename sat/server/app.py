"""The local web application: uploads in, review pages and exports out."""

import json
import re
import shutil
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from sat.errors import SatError
from sat.formats import FORMATS, native
from sat.formats.html.assembly import home_page, review_page
from sat.formats.html.sound import sound_blocks
from sat.formats.passages import one_line
from sat.options import Options
from sat.pipeline.entry import Pipeline
from sat.server.guard import Guard, limited_body
from sat.server.jobs import Job, Jobs
from sat.transcript import Transcript

TEXT_LIMIT = 2 * 10**6  # bytes of pasted text: more than a day of talk
TRANSCRIPT_LIMIT = 200 * 10**6  # bytes of an edited transcript
WAITING_LIMIT = 100  # jobs


def application(options: Options, folder: Path, upload_limit: int) -> Starlette:
    """`folder` holds each upload until it is transcribed, and each finished review page."""
    site = _Site(options, folder, upload_limit)
    routes = [
        Route("/", site.home),
        Route("/transcriptions", site.transcribe, methods=["POST"]),
        Route("/refinements", site.refine, methods=["POST"]),
        Route("/jobs/{id}", site.result),
        Route("/jobs/{id}", site.remove, methods=["DELETE"]),
        Route("/jobs/{id}/status", site.status),
        Route("/jobs/{id}/{format}", site.export, methods=["GET", "POST"]),
    ]
    handlers: dict[Any, Any] = {SatError: _bad_request, OSError: _bad_request}
    return Starlette(routes=routes, middleware=[Middleware(Guard)], exception_handlers=handlers)


class _Site:
    def __init__(self, options: Options, folder: Path, upload_limit: int) -> None:
        self.folder, self.upload_limit = folder, upload_limit
        self.pipeline = Pipeline(options, llm=None)
        self.text_models = Pipeline(options).models  # The language model serves pasted text alone.
        self.jobs = Jobs()

    def home(self, request: Request) -> Response:
        return HTMLResponse(home_page({"limit": self.upload_limit}))

    async def transcribe(self, request: Request) -> Response:
        options = _options(request)
        self._check_room()
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        file = folder / _file_name(request.query_params.get("name", ""))
        tidy = partial(shutil.rmtree, folder, ignore_errors=True)
        try:
            with file.open("wb") as stream:
                async for piece in limited_body(request, self.upload_limit):
                    stream.write(piece)
        except BaseException:
            tidy()
            raise
        return self._start(Job(file.name, partial(self._transcribed, file, options), tidy))

    async def refine(self, request: Request) -> Response:
        from refine.tagged import TAG

        self._check_room()
        text = await _text(request, TEXT_LIMIT)
        if not TAG.search(text):  # Say so now, not after fetching a model of gigabytes.
            raise SatError("The text has no tag such as <speaker:1>.")
        return self._start(Job("Pasted text", lambda job: self.text_models.refiner.text(text)))

    def status(self, request: Request) -> Response:
        return JSONResponse(self._job(request).status())

    def result(self, request: Request) -> Response:
        job = self._finished(request)
        if isinstance(job.result, Transcript):
            return HTMLResponse(self._page(job).read_bytes())
        return JSONResponse(asdict(job.result))

    def remove(self, request: Request) -> Response:
        job = self._job(request)
        self.jobs.remove(job)
        self._page(job).unlink(missing_ok=True)
        return Response(status_code=204)

    async def export(self, request: Request) -> Response:
        """The job's transcript in a format; with POST, the edited transcript in the body."""
        job = self._finished(request)
        transcript = job.result
        if not isinstance(transcript, Transcript):
            raise HTTPException(404, "This job has no transcript.")
        if request.method == "POST":
            transcript = _edited(await _text(request, TRANSCRIPT_LIMIT))
        format = request.path_params["format"]
        content = await run_in_threadpool(transcript.render, format, self._page(job))
        return Response(content, media_type="application/octet-stream")

    def _transcribed(self, file: Path, options: dict[str, Any], job: Job) -> Transcript:
        try:
            transcript = self.pipeline.transcribe(file, **options)
        except SatError as error:  # The user knows the file by its name, not by our copy's path.
            raise SatError(str(error).replace(str(file), file.name)) from error
        server = {"job": job.id, "suffixes": {name: f.suffix for name, f in FORMATS.items()}}
        page = review_page(transcript, sound_blocks(transcript, file), server)
        if not job.cancelled:
            self._page(job).write_text(page, encoding="utf-8")
        return transcript

    def _start(self, job: Job) -> Response:
        self.jobs.add(job)
        return JSONResponse(job.status(), 202)

    def _check_room(self) -> None:
        if self.jobs.waiting >= WAITING_LIMIT:
            raise HTTPException(429, f"{WAITING_LIMIT} jobs are waiting already.")

    def _job(self, request: Request) -> Job:
        job = self.jobs.get(request.path_params["id"])
        if job is None:
            raise HTTPException(404, "This job was removed, or the server has been restarted.")
        return job

    def _finished(self, request: Request) -> Job:
        job = self._job(request)
        if job.state != "done":
            raise HTTPException(409, job.error or "This job isn't finished.")
        return job

    def _page(self, job: Job) -> Path:
        return self.folder / f"{job.id}.html"


def _options(request: Request) -> dict[str, Any]:
    """The few options that a page may set. None of them names a file."""
    given = request.query_params
    options: dict[str, Any] = {
        key: given[key] for key in ("language", "vocabulary") if given.get(key)
    }
    if speakers := given.get("speakers"):
        if not re.fullmatch("[1-9][0-9]{0,3}", speakers):
            raise SatError(f"Speakers must be a whole number from 1 up, not {speakers!r}.")
        options["speakers"] = int(speakers)
    return options


def _file_name(name: str) -> str:
    """The last part of the name that the browser gave, cut to what any file system takes."""
    last = re.sub('[<>:"|?*]', "_", one_line(re.split(r"[/\\]", name)[-1]))
    return last.encode()[-240:].decode(errors="ignore").strip(". ") or "recording"


async def _text(request: Request, limit: int) -> str:
    body = b"".join([piece async for piece in limited_body(request, limit)])
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SatError("The text is not UTF-8.") from None


def _edited(text: str) -> Transcript:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise SatError("The transcript is not valid JSON.") from None
    return native.from_document(document, "The transcript")


def _bad_request(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400 if isinstance(error, SatError) else 500)
