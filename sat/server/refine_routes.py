"""The requests of the tab that refines pasted text. The text is never written to disk."""

import secrets
from dataclasses import asdict

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sat.errors import SatError
from sat.extras import require_refine
from sat.pipeline.entry import Pipeline
from sat.server.guard import limited_text
from sat.server.jobs import Job
from sat.server.meter import TEXT
from sat.server.site import Site

TEXT_LIMIT = 2 * 10**6  # bytes: more than a day of talk
MOST_KEPT = 20  # A page that is closed never collects its result.


def routes(site: Site) -> list[Route]:
    refinements = _Refinements(site)
    return [
        Route("/refinements", refinements.start, methods=["POST"]),
        Route("/refinements/{id}", refinements.status),
        Route("/refinements/{id}", refinements.remove, methods=["DELETE"]),
    ]


class _Refinements:
    def __init__(self, site: Site) -> None:
        self._models = Pipeline(site.options).models
        self._queue = site.queue
        self._jobs: dict[str, Job] = {}

    async def start(self, request: Request) -> Response:
        require_refine()
        from refine.tagged import TAG

        text = await limited_text(request, TEXT_LIMIT)
        if not TAG.search(text):  # Say so now, not after fetching a model of gigabytes.
            raise SatError("The text has no tag such as <speaker:1>.")
        if len(self._jobs) >= MOST_KEPT:
            self._jobs.pop(next(iter(self._jobs))).cancel()
        id, job = (
            secrets.token_hex(8),
            Job("text", lambda job: self._models.refiner.text(text), TEXT),
        )
        self._jobs[id] = self._queue.add(job)
        return JSONResponse({"id": id}, 202)

    async def status(self, request: Request) -> Response:
        status = (job := self._job(request)).status()
        result = asdict(job.result()) if status["state"] == "done" else None
        return JSONResponse(status | {"result": result})

    async def remove(self, request: Request) -> Response:
        self._job(request).cancel()
        del self._jobs[request.path_params["id"]]
        return Response(status_code=204)

    def _job(self, request: Request) -> Job:
        if (job := self._jobs.get(request.path_params["id"])) is None:
            raise HTTPException(404, "This text was removed, or the server has been restarted.")
        return job
