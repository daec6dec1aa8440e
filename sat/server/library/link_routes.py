"""Linking voices from the home page: a plan, then the links and names that the user accepts."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sat.errors import SatError, as_sat_error
from sat.layout.passages import one_line
from sat.server.guard import limited_text
from sat.server.meter import LINKING
from sat.server.site import Site
from sat.server.tasks import Tasks
from sat.speakers.voices.linking import is_name
from sat.study import linking

NAMES_LIMIT = 10**6  # bytes


def routes(site: Site) -> list[Route]:
    tasks = Tasks(site.queue, LINKING, partial(_shown, site))

    async def start(request: Request) -> Response:
        return tasks.start(lambda: linking.plan(site.library.folder, site.pipeline.models))

    async def accept(request: Request) -> Response:
        """The body has each accepted label, and a name for it or an empty one."""
        if (job := tasks.job(request)).status()["state"] != "done":
            raise HTTPException(409, "The voices have not been compared yet.")
        text = await limited_text(request, NAMES_LIMIT)
        with as_sat_error(msgspec.DecodeError, "The names"):
            names = msgspec.json.decode(text, type=dict[str, str])
        await run_in_threadpool(linking.apply, _accepted(job.result(), names))
        return Response(status_code=204)

    return [
        Route("/links", start, methods=["POST"]),
        Route("/links/{id}", accept, methods=["PUT"]),
        *tasks.routes("/links"),
    ]


def _shown(site: Site, plan: linking.Plan) -> list[dict[str, Any]]:
    """Whoever has one name everywhere needs nothing."""
    return [
        {"label": label, "named": is_name(label)}
        | {"speakers": [(site.library.place(file), old) for file, old in places.items()]}
        for label, places in plan.people.items()
        if not all(map(is_name, places.values()))
    ]


def _accepted(plan: linking.Plan, names: Mapping[str, str]) -> linking.Plan:
    people: dict[str, dict[Path, str]] = defaultdict(dict)
    for label, typed in names.items():
        name = one_line(typed) or label
        for file, old in plan.people.get(label, {}).items():
            others = {turn.speaker for turn in plan.turns[file]} - {old}
            if name in others or file in people[name]:
                raise SatError(f"{file.stem} would have two speakers called {name}.")
            people[name][file] = old
    return replace(plan, people=people)
