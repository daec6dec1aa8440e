"""The requests of the tab that refines pasted text."""

from dataclasses import asdict

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sat.errors import SatError
from sat.extras import require_refine
from sat.pipeline.entry import Pipeline
from sat.server.guard import limited_text
from sat.server.meter import TEXT
from sat.server.problems import reply
from sat.server.site import Site
from sat.server.tasks import Tasks

TEXT_LIMIT = 2 * 10**6  # bytes: more than a day of talk


def routes(site: Site) -> list[Route]:
    require_refine()
    from refine.tagged import TAG
    from sat.refining.models import NAMES, plan

    tasks = Tasks(site.queue, TEXT, asdict)
    llms = {"": site.options.llm} | {name: name for name in NAMES}  # A page never names a file.
    models = {key: Pipeline(site.options, llm=llm).models for key, llm in llms.items()}

    def choices(request: Request) -> Response:
        """Each refiner that can run here, with what it would download. Nothing is loaded."""
        plans: dict[str, object] = {}
        problems = []
        for key, llm in llms.items():
            try:
                plans.setdefault((found := plan(llm)).name, {"llm": key} | asdict(found))
            except SatError as error:
                problems.append(str(error))
        return reply({"choices": list(plans.values()), "problem": next(iter(problems), "")})

    async def start(request: Request) -> Response:
        text = await limited_text(request, TEXT_LIMIT)
        if not TAG.search(text):  # Say so now, not after fetching a model of gigabytes.
            raise SatError("The text has no tag such as <speaker:1>.")
        if (chosen := models.get(request.query_params.get("llm", ""))) is None:
            raise HTTPException(404, "There is no such refiner.")
        return tasks.start(lambda: chosen.refiner.text(text))

    return [
        Route("/refiners", choices),
        Route("/refinements", start, methods=["POST"]),
        *tasks.routes("/refinements"),
    ]
