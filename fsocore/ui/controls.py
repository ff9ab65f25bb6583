"""Widgets that show a value held elsewhere, and report the user's changes to it."""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.core.quantities import Choice, Quantity, RateTable, Switch

OnChange = Callable[[Any], None]
_NOT_KNOWN = "not known"
_LOG_STOPS = (1, 1.1, 1.2, 1.35, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9)
_LEAST_AMOUNT = 0.05


def bound(name: str, value: Any, on_change: OnChange) -> dict[str, Any]:
    """A widget's `key` and `on_change`, for showing `value`.

    When the value has changed by another route, the widget is replaced by a new one. Writing to the old
    one would race with the browser, whose stale copy would then come back looking like the user's choice.
    """
    generation, shown = st.session_state.get(f"shown:{name}", (0, value))
    generation += shown != value
    st.session_state[f"shown:{name}"] = generation, value
    key = f"{name}-{generation}"

    def changed() -> None:
        latest, before = st.session_state[f"shown:{name}"]
        # Streamlit also reports a replaced widget as changed, if the browser still sends its value.
        if latest == generation and (chosen := st.session_state[key]) != before:
            st.session_state[f"shown:{name}"] = generation, chosen
            on_change(chosen)

    return {"key": key, "on_change": changed}


def slider(
    quantity: Quantity, value: float | None, on_change: OnChange, optional: bool = False, note: str = ""
) -> None:
    """Logarithmic if the quantity is. A value between the stops, such as a METAR's, gets a stop of its own."""
    stops: dict[str, float | None] = {_NOT_KNOWN: None} if optional else {}
    numbers = _stops(quantity)
    if value is not None and numbers.get(quantity.show(value)) != value:
        numbers = dict(sorted((numbers | {quantity.show(value): value}).items(), key=lambda stop: stop[1]))
    stops |= numbers
    shown = _NOT_KNOWN if value is None else quantity.show(value)
    st.select_slider(
        quantity.label + note,
        list(stops),
        shown,
        help=quantity.help,
        **bound(f"slider_{quantity.name}", shown, lambda label: on_change(stops[label])),
    )


def number(quantity: Quantity, value: float | None, on_change: OnChange, placeholder: str | None = None) -> None:
    """A text box, so that 1e-14 can be typed and a bad value gets the same message as everywhere else."""
    shown = "" if value is None else f"{value:.10g}"
    st.text_input(
        quantity.title,
        shown,
        help=f"{quantity.help} Allowed: {quantity.allowed}.",
        placeholder=placeholder,
        autocomplete="off",
        **bound(f"number_{quantity.name}", shown, lambda text: on_change(text.strip() or None)),
    )


def text(rule: RateTable, value: str, on_change: OnChange, label: str = "") -> None:
    st.text_input(
        label or rule.label,
        value,
        help=f"{rule.help} Allowed: {rule.allowed}.",
        placeholder=f"Such as {rule.example}",
        autocomplete="off",
        **bound(f"text_{rule.name}", value, on_change),
    )


def select(
    choice: Choice,
    value: str | None,
    on_change: OnChange,
    label_of: Callable[[str], str] = str,
    placeholder: str | None = None,
    width: int | Literal["stretch"] = "stretch",
) -> None:
    st.selectbox(
        choice.label,
        choice.options,
        None if value is None else choice.options.index(value),
        label_of,
        help=choice.help,
        placeholder=placeholder,
        width=width,
        **bound(f"select_{choice.name}", value, on_change),
    )


def switch(rule: Switch, is_on: bool, on_change: OnChange, disabled: bool = False) -> None:
    st.toggle(rule.label, is_on, help=rule.help, disabled=disabled, **bound(f"switch_{rule.name}", is_on, on_change))


def boxes(count: int, across: int) -> list[DeltaGenerator]:
    """Whole rows of boxes, enough for `count` controls."""
    return [box for _ in range(0, count, across) for box in st.columns(across, vertical_alignment="bottom")]


def folded(section: Callable[..., Any], title: str, draw: Callable[..., object], *arguments: Any) -> None:
    """An expander or popover whose contents cost nothing while it is closed."""
    container = section(title, key=f"open:{title}", on_change="rerun")
    if container.open:
        with container:
            draw(*arguments)


def is_open(title: str) -> bool:
    return bool(st.session_state.get(f"open:{title}"))


def fold(title: str) -> None:
    if title:
        st.session_state[f"open:{title}"] = False


@cache
def _stops(quantity: Quantity) -> dict[str, float]:
    low, high = quantity.span
    if quantity.log:
        spaced = (round(stop * 10.0**power, 6) for power in range(-2, 3) for stop in _LOG_STOPS)
        values = [low, *(value for value in spaced if (low or _LEAST_AMOUNT) <= value <= high), high]
    else:
        values = np.arange(low, high + 1, 1 if high - low <= 100 else 10).tolist()
    return {quantity.show(value): value for value in values}
