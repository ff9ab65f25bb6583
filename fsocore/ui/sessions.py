"""Giving a session's memory back once its browser has gone, if it has held uploads."""

import asyncio
import gc
from contextlib import suppress

import streamlit as st
from streamlit import runtime

from fsocore.core import insides
from fsocore.jobs.machine import give_memory_back

_closing: dict[str, asyncio.TimerHandle] = {}


def holds_uploads() -> None:
    st.session_state.holds_uploads = True
    watch()


def watch() -> None:
    """On every run, because a browser that has lost its connection may have come back."""
    if st.session_state.get("holds_uploads"):
        _while_connected()


def _disconnected(session: str) -> None:
    """The browser may come back for as long as Streamlit waits for it."""
    if earlier := _closing.pop(session, None):
        earlier.cancel()
    with suppress(RuntimeError):  # The server is stopping.
        wait_s = 0.9 * st.get_option("server.disconnectedSessionTTL")
        _closing[session] = asyncio.get_running_loop().call_later(wait_s, _close, session)


def _close(session: str) -> None:
    insides.close_if_gone(runtime, session)
    _closing.pop(session, None)
    gc.collect()
    give_memory_back()


@st.cache_resource(scope="session", on_release=_disconnected, show_spinner=False)
def _while_connected() -> str:
    return insides.session_id(runtime)
