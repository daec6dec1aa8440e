"""OpenAI's transcription API, so that its clients need only another URL and key."""

import asyncio
import json
import math
import threading
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from sat.server.api.request import (
    REFERENCES,
    TranscriptionRequest,
    check_model,
    model_names,
    parse,
    read_form,
)
from sat.server.api.response import Answer
from sat.server.jobs import Job
from sat.server.problems import ApiError, about, problem
from sat.server.site import Site
from sat.speakers.voices import name_speakers

PLACES = 32  # requests that are uploading, waiting or being worked on
LONGEST_RETRY = 60  # seconds; clients give up on a much longer one
KEEP_ALIVE = 5.0  # seconds between signs of life on a stream that has no words yet
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def routes(site: Site) -> list[Route]:
    api = _Api(site)
    return [
        Route("/health", lambda request: JSONResponse({"status": "ok"})),
        Route("/v1/models", api.models),
        Route("/v1/models/{name:path}", api.model),
        Route("/v1/audio/transcriptions", api.transcribe, methods=["POST"]),
        Route("/v1/audio/translations", api.translate, methods=["POST"]),
        Route("/v1/{rest:path}", _unknown, methods=METHODS),
    ]


class _Api:
    def __init__(self, site: Site) -> None:
        self._site, self._options = site, site.pipeline.options
        self._places = threading.BoundedSemaphore(PLACES)
        self._started, self._latest_seconds = int(time.time()), 1.0

    async def models(self, request: Request) -> Response:
        listed = [self._describe(name) for name in model_names(self._options)]
        return JSONResponse({"object": "list", "data": listed})

    async def model(self, request: Request) -> Response:
        check_model(name := request.path_params["name"], self._options)
        return JSONResponse(self._describe(name))

    async def translate(self, request: Request) -> Response:
        with about("model"):
            self._site.pipeline.models.recognisers.check_translation()
        return await self.transcribe(request, translate=True)

    async def transcribe(self, request: Request, translate: bool = False) -> Response:
        with self._take_place() as place:
            form = await read_form(request, self._site.upload_limit)
            for _, value in form.multi_items():
                if not isinstance(value, str):
                    place.enter_context(value.file)
            asked = parse(form, self._options.but(translate=translate))
            job, held = Job("api", lambda job: self._answer(asked)), place.pop_all()
        job.add_done_callback(lambda job: held.close())
        answer = asyncio.ensure_future(_outcome(self._site.queue.add(job), request))
        if not asked.stream:
            return await run_in_threadpool((await answer).response)
        # A file that can't be read fails at once, and so gets its status like any other.
        if (await asyncio.wait([answer], timeout=KEEP_ALIVE))[0]:
            answer.result()
        return StreamingResponse(_events(answer), media_type="text/event-stream")

    def _take_place(self) -> ExitStack:
        """The place is given up when the stack is closed."""
        if not self._places.acquire(blocking=False):
            wait = min(math.ceil(self._latest_seconds), LONGEST_RETRY)
            message = f"{PLACES} requests are in hand already. Try again in {wait} s."
            raise ApiError(429, message, None, "rate_limit_exceeded", {"Retry-After": str(wait)})
        place = ExitStack()
        place.callback(self._places.release)
        return place

    def _answer(self, asked: TranscriptionRequest) -> Answer:
        pipeline, start = self._site.pipeline, time.monotonic()
        with about(REFERENCES):
            known = pipeline.voices(asked.references) if asked.references else None
        with ExitStack() as stack:
            with about("file"):
                job = stack.enter_context(pipeline.open(asked.audio, asked.options))
            result = pipeline.run(job)
        self._latest_seconds = time.monotonic() - start
        names = name_speakers(known, result.diarization) if known and result.diarization else {}
        return Answer(asked, result.transcript, names)

    def _describe(self, name: str) -> dict[str, Any]:
        return {"id": name, "object": "model", "created": self._started, "owned_by": "sat"}


async def _outcome(job: Job, request: Request) -> Answer:
    """Once the body has been read, all that a client can still send is its hanging up."""
    answer, gone = asyncio.wrap_future(job), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, gone], return_when=asyncio.FIRST_COMPLETED)
        if answer.done():
            return answer.result()
        raise ApiError(400, "The client hung up.")
    finally:
        answer.cancel()  # This cancels the job too.
        gone.cancel()


async def _events(answer: asyncio.Future[Answer]) -> AsyncIterator[str]:
    try:
        while not answer.done():
            yield ": working\n\n"
            await asyncio.wait([answer], timeout=KEEP_ALIVE)
        events = await run_in_threadpool(list, answer.result().events())
    except Exception as error:
        events = [json.loads(bytes(problem("/v1", error).body))]
    finally:
        answer.cancel()
    yield "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"


async def _unknown(request: Request) -> Response:
    served = "POST /v1/audio/transcriptions, POST /v1/audio/translations and GET /v1/models"
    raise ApiError(404, f"There is no {request.method} {request.url.path:.80}; there are {served}.")
