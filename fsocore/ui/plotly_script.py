"""The dashboard serves Plotly's script itself, from the installed package, so the browser asks no other host."""

from importlib.resources import files

import plotly
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

SCRIPT_NAME = f"plotly-{plotly.__version__}.js"


async def _script(_: Request) -> FileResponse:
    # Declaring an encoding keeps the server from gzipping 5 MB on every first visit.
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(str(files(plotly) / "package_data" / "plotly.min.js"), 200, headers, "text/javascript")


ROUTES = [Route("/{base:path}" + SCRIPT_NAME, _script)]
