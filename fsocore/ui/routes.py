"""What the server adds to Streamlit's own routes, so that neither it nor the browser asks another host.

Plotly's script comes from the installed package.
"""

from importlib.resources import files
from urllib.parse import urlsplit

import plotly
import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send

SCRIPT_NAME = f"plotly-{plotly.__version__}.js"


class SameOriginOnly:
    """Refuses a WebSocket that another site's page opens.

    Streamlit would refuse it too, but only after looking this machine's addresses up outside.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not _is_own_origin(Headers(scope=scope)):
            await send({"type": "websocket.close", "code": WS_1008_POLICY_VIOLATION})
        else:
            await self._app(scope, receive, send)


def _is_own_origin(headers: Headers) -> bool:
    """Or one that Streamlit is told to trust, as it is behind a proxy that changes the Host."""
    try:
        origin = urlsplit(headers["origin"])
    except KeyError:  # Not a browser.
        return True
    except ValueError:
        return False
    trusted = [st.get_option("browser.serverAddress"), *st.get_option("server.corsAllowedOrigins")]
    names = ["localhost", "127.0.0.1", *(urlsplit(own if "://" in own else f"//{own}").hostname for own in trusted)]
    return origin.netloc == headers.get("host") or (origin.hostname or "") in names


async def _script(_: Request) -> FileResponse:
    # Declaring an encoding keeps the server from gzipping 5 MB on every first visit.
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(str(files(plotly) / "package_data" / "plotly.min.js"), 200, headers, "text/javascript")


ROUTES = [Route("/{base:path}" + SCRIPT_NAME, _script)]


MIDDLEWARE = [Middleware(SameOriginOnly)]
