"""Remembering one result for each purpose in a session, which bounds its memory and keeps uploads private."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

Result = TypeVar("Result")


def remembered(purpose: str, key: object, compute: Callable[[], Result]) -> Result:
    slot = f"memo:{purpose}"
    if slot not in st.session_state or st.session_state[slot][0] != key:
        st.session_state.pop(slot, None)
        st.session_state[slot] = key, compute()
    result: Result = st.session_state[slot][1]
    return result


def forget(purpose: str) -> None:
    st.session_state.pop(f"memo:{purpose}", None)
