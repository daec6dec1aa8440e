"""Jobs that a page starts and waits for. Their results are kept in memory, never on disk."""

import secrets
from collections.abc import Callable
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sat.server.jobs import Job, Queue
from sat.server.meter import Stages
from sat.server.problems import reply

MOST_KEPT = 20  # A page that is closed never collects its result.


class Tasks:
    """`shown` turns a result into JSON values."""

    def __init__(self, queue: Queue, stages: Stages, shown: Callable[[Any], Any]) -> None:
        self._queue, self._stages, self._shown = queue, stages, shown
        self._jobs: dict[str, Job] = {}

    def routes(self, path: str) -> list[Route]:
        return [
            Route(f"{path}/{{id}}", self._status),
            Route(f"{path}/{{id}}", self._remove, methods=["DELETE"]),
        ]

    def start(self, work: Callable[[], Any]) -> Response:
        if len(self._jobs) >= MOST_KEPT:
            self._jobs.pop(next(iter(self._jobs))).cancel()
        id = secrets.token_hex(8)
        self._jobs[id] = self._queue.add(Job("task", lambda job: work(), self._stages))
        return reply({"id": id}, 202)

    def job(self, request: Request) -> Job:
        if (job := self._jobs.get(request.path_params["id"])) is None:
            raise HTTPException(404, "This was cancelled, or the server has been restarted.")
        return job

    async def _status(self, request: Request) -> Response:
        status = (job := self.job(request)).status()
        result = self._shown(job.result()) if status["state"] == "done" else None
        return reply(status | {"result": result})

    async def _remove(self, request: Request) -> Response:
        self.job(request).cancel()
        del self._jobs[request.path_params["id"]]
        return Response(status_code=204)
