"""All that leans on a library's insides, for want of a public way. A test guards each."""

import atexit
import gc
from typing import Any


def collect_less_often() -> None:
    """Python would walk every object that pandas and SciPy make: again and again as they load, and once more at exit.

    That takes a third of a short command.
    """
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def monthly_rain_mm(latitudes: Any, longitudes: Any) -> list[Any]:
    """For each month, from the maps of ITU-R P.837-7. itur offers only what it derives from them."""
    from itur.models import itu837

    maps = itu837._ITU837_7()
    return [maps.Mt(latitudes, longitudes % 360, month) for month in range(1, 13)]


def session_id(streamlit_runtime: Any) -> str:
    """Of the session whose script is running."""
    return str(streamlit_runtime.scriptrunner.get_script_run_ctx().session_id)


def close_if_gone(streamlit_runtime: Any, session: str) -> None:
    """Streamlit would keep a session whose browser has gone, with its uploads, until a later one takes its place."""
    server = streamlit_runtime.get_instance()
    if not server.is_active_session(session) and (gone := server._session_mgr.get_session_info(session)):
        server.close_session(session)
        # Its main loop still holds the last session that it served.
        gone.session.session_state.clear()
