"""OpenAI's transcription API, so that its clients need only another URL and key."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from sat.pipeline.entry import Pipeline
from sat.server.api.errors import ApiError, error_response
from sat.server.api.request import check_model, model_names, parse, read_form
from sat.server.api.response import Answer
from sat.server.api.work import Queue, Ticket
from sat.server.site import Site

KEEP_ALIVE = 5.0  # seconds between signs of life on a stream that has no words yet
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")

Endpoint = Callable[[Request], Awaitable[Response]]


def routes(site: Site) -> list[Route]:
    api = _Api(site.pipeline, site.upload_limit)
    return [
        Route("/health", _health),
        Route("/v1/models", _shaping_errors(api.models)),
        Route("/v1/models/{name}", _shaping_errors(api.model)),
        Route("/v1/audio/transcriptions", _shaping_errors(api.transcribe), methods=["POST"]),
        Route("/v1/{rest:path}", _shaping_errors(_unknown), methods=METHODS),
    ]


class _Api:
    def __init__(self, pipeline: Pipeline, upload_limit: int) -> None:
        self._options, self._upload_limit = pipeline.options, upload_limit
        self._queue, self._started = Queue(pipeline), int(time.time())

    async def models(self, request: Request) -> Response:
        listed = [self._describe(name) for name in model_names(self._options)]
        return JSONResponse({"object": "list", "data": listed})

    async def model(self, request: Request) -> Response:
        check_model(name := request.path_params["name"], self._options)
        return JSONResponse(self._describe(name))

    async def transcribe(self, request: Request) -> Response:
        with self._queue.enter() as place:
            form = await read_form(request, self._upload_limit)
            for _, value in form.multi_items():
                if not isinstance(value, str):
                    place.enter_context(value.file)
            asked = parse(form, self._options)
            answer = asyncio.ensure_future(_outcome(self._queue.submit(asked, place), request))
        if not asked.stream:
            return await run_in_threadpool((await answer).response)
        # A file that can't be read fails at once, and so gets its status like any other.
        if (await asyncio.wait([answer], timeout=KEEP_ALIVE))[0]:
            answer.result()
        return StreamingResponse(_events(answer), media_type="text/event-stream")

    def _describe(self, name: str) -> dict[str, Any]:
        return {"id": name, "object": "model", "created": self._started, "owned_by": "sat"}


async def _outcome(ticket: Ticket, request: Request) -> Answer:
    """Once the body has been read, all that a client can still send is its hanging up."""
    answer, gone = asyncio.wrap_future(ticket.answer), asyncio.ensure_future(request.receive())
    try:
        either: list[asyncio.Future[Any]] = [answer, gone]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if answer.done():
            return answer.result()
        raise ApiError(400, "The client hung up.")
    finally:
        ticket.cancel()
        answer.cancel()
        gone.cancel()


async def _events(answer: asyncio.Future[Answer]) -> AsyncIterator[str]:
    try:
        while not answer.done():
            yield ": working\n\n"
            await asyncio.wait([answer], timeout=KEEP_ALIVE)
        events = await run_in_threadpool(list, answer.result().events())
    except Exception as error:
        events = [json.loads(bytes(error_response(error).body))]
    finally:
        answer.cancel()
    yield "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


async def _unknown(request: Request) -> Response:
    served = "POST /v1/audio/transcriptions and GET /v1/models"
    raise ApiError(404, f"There is no {request.method} {request.url.path:.80}; there are {served}.")


def _shaping_errors(endpoint: Endpoint) -> Endpoint:
    async def shaped(request: Request) -> Response:
        try:
            return await endpoint(request)
        except Exception as error:
            return error_response(error)

    return shaped
