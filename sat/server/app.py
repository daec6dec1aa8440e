"""The web application: every route, behind the guard."""

from starlette.applications import Starlette
from starlette.types import ASGIApp

from sat.server import problems, refine_routes
from sat.server.api import routes as openai_routes
from sat.server.guard import Guard
from sat.server.keys import Keys
from sat.server.library import home_routes, link_routes, transcript_routes
from sat.server.live import routes as live_routes
from sat.server.site import Site


def application(site: Site, keys: Keys, any_host: bool = False) -> ASGIApp:
    site.transcriptions.resume()
    routes = [
        *home_routes.routes(site),
        *transcript_routes.routes(site),
        *link_routes.routes(site),
        *refine_routes.routes(site),
        *live_routes.routes(site),
        *openai_routes.routes(site),
    ]
    return Guard(Starlette(routes=routes, exception_handlers=problems.HANDLERS), keys, any_host)
