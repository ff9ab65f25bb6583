import asyncio
import socket

import pytest
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from fsocore.ui.routes import SameOriginOnly

HOST = "127.0.0.1:8501"


@pytest.mark.parametrize(
    ("origin", "host", "is_let_in"),
    [
        (f"http://{HOST}", HOST, True),
        ("http://localhost:9000", HOST, True),
        ("https://[::1]:8443", "[::1]:8443", True),
        (None, HOST, True),
        ("http://elsewhere.invalid", HOST, False),
        ("http://127.0.0.1.elsewhere.invalid", HOST, False),
        ("null", HOST, False),
        ("http://[", HOST, False),
    ],
)
def test_streamlit_never_gets_an_origin_that_makes_it_look_outside(origin, host, is_let_in, monkeypatch):
    answers = []

    async def streamlit(*_):
        answers.append(_is_origin_allowed(origin, host))

    async def send(message):
        answers.append(message["type"])

    async def connect():
        for name in ("socket", "getaddrinfo"):
            monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("It used the network."))
        headers = [(b"host", host.encode()), *([(b"origin", origin.encode())] if origin else [])]
        await SameOriginOnly(streamlit)({"type": "websocket", "headers": headers}, None, send)
        monkeypatch.undo()

    asyncio.run(connect())
    assert answers == [True if is_let_in else "websocket.close"]
