"""Starting the dashboard's server."""

import runpy
import socket
import sys
import time
from collections.abc import Iterable
from threading import Thread

import fsocore
from fsocore.core.errors import FsoError, quote
from fsocore.core.paths import APP_ROOT

_LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
_FIRST_VISIT_S = 2.0
_WILDCARDS = ("0.0.0.0", "::")


def serve(port: int | None = None, address: str = "127.0.0.1", allowed_hosts: Iterable[str] = ()) -> None:
    """Serve the dashboard until interrupted. Its other settings are in .streamlit/config.toml.

    Args:
        port: By default 8501, or the next that is free.
        address: The address to listen on. Any but the default lets other machines in, without a sign-in.
        allowed_hosts: Further names that browsers reach it by.
    """
    _check_can_listen(address, port)
    own_name = socket.gethostname() if address in _WILDCARDS else address
    config: dict[str, object] = {
        "server.address": address,
        "server.allowedHosts": [*_LOCAL_NAMES, own_name, *allowed_hosts],
        # The address to print and open: a wildcard is not one that a browser can visit.
        "browser.serverAddress": "localhost" if address in _WILDCARDS else address,
    }
    if port is not None:
        config["server.port"] = port
    # Streamlit looks for its settings beside the script that it believes it was started as.
    sys.argv = [str(APP_ROOT / "app.py")]
    app = runpy.run_path(sys.argv[0])["app"]
    Thread(target=_warm_up, daemon=True).start()
    app.run(config=config)


def _warm_up() -> None:
    """Load the forest now, and Numba once a browser that opened at the start has had its first numbers."""
    from fsocore.ml.planner_forest import warm_up

    fsocore.plan(fsocore.Weather(10))
    time.sleep(_FIRST_VISIT_S)
    warm_up()


def _check_can_listen(address: str, port: int | None) -> None:
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        socket.create_server((address, port or 0), family=family).close()
    except OSError as error:
        raise FsoError(
            f"Cannot listen on {quote(address)}, port {port or 'any'}: {error.strerror}. "
            "Choose another --port or --address."
        ) from error
