"""The Underwater page's settings, which its address also holds."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fsocore.quantities import JERLOV_SOURCE, PHASE, UNDERWATER, WATER
from fsocore.ui import controls, state
from fsocore.underwater.channel import PETZOLD, USUAL_WAVELENGTH_NM
from fsocore.underwater.link import BUDGET_RULES, LINK_KEYS, SIZE_RULES, UnderwaterLink
from fsocore.underwater.surrogate import SCOPES

_PHASES = {"ff": "Fournier-Forand", "hg": "Henyey-Greenstein"}
_SOURCES = {"williamson2022": "Williamson and Hollins 2022", "solonenko2015": "Solonenko and Mobley 2015"}
_OF_WATER = ("absorption_per_m", "scattering_per_m", "wavelength_nm", "jerlov_source")


def settings() -> dict[str, Any]:
    """Only what differs from the defaults."""
    if "underwater" not in st.session_state:
        st.session_state.underwater = {}
        asked = {key: value for key, value in st.query_params.items() if key in LINK_KEYS}
        if asked:
            state.attempt(
                partial(_keep, asked), "This page's address was ignored, so this is not the link that was shared."
            )
    return dict(st.session_state.underwater)


def _keep(chosen: dict[str, Any]) -> None:
    given = {key: value for key, value in chosen.items() if value is not None}
    UnderwaterLink.of(**given)
    st.session_state.underwater = {key: _typed(value) for key, value in given.items()}


def _typed(value: Any) -> Any:
    try:
        return float(value)
    except ValueError:
        return value.strip().lower()


def _change(name: str, value: Any) -> None:
    chosen = settings() | {name: value}
    if name == "water":
        before = UnderwaterLink.of(**settings())
        chosen |= dict.fromkeys(_OF_WATER)
        if value == "custom":
            chosen |= {key: getattr(before.channel, key) for key in _OF_WATER[:2]}
    if name == "phase":
        chosen["asymmetry"] = None
    state.attempt(partial(_keep, chosen))


def _water_label(water: str) -> str:
    return (
        f"Jerlov {water[7:].upper()}"
        if water.startswith("jerlov")
        else water.title() + " (Petzold)" * (water in PETZOLD)
    )


def settings_panel() -> UnderwaterLink:
    chosen = settings()
    link = UnderwaterLink.of(**chosen)
    channel = link.channel
    shown = {"wavelength_nm": USUAL_WAVELENGTH_NM} | chosen | vars(channel) | vars(link)

    def number(name: str) -> None:
        rule = next((own for own in BUDGET_RULES if own.name == name), None) or UNDERWATER[name]
        controls.number(replace(rule, name=f"underwater_{name}"), shown[name], partial(_change, name))

    controls.select(WATER, channel.water, partial(_change, "water"), _water_label)
    if channel.water == "custom":
        for name in _OF_WATER[:2]:
            number(name)
    elif channel.water not in PETZOLD:
        number("wavelength_nm")
        source = chosen.get("jerlov_source")
        controls.select(JERLOV_SOURCE, source, partial(_change, "jerlov_source"), _SOURCES.__getitem__, "The usual")
    length, *receiver = SIZE_RULES
    longest_m = 1.25 * SCOPES[channel.water].tested_m if channel.water in SCOPES else length.span[1]
    st.slider(
        length.label,
        min(0.5, link.length_m),
        max(longest_m, link.length_m),
        link.length_m,
        0.5,
        "%g m",
        help=length.help,
        **controls.bound("underwater_length", link.length_m, partial(_change, length.name)),
    )
    for rule in receiver:
        controls.slider(rule, shown[rule.name], partial(_change, rule.name))
    for row in (BUDGET_RULES[:2], BUDGET_RULES[2:]):
        for column, rule in zip(st.columns(2, vertical_alignment="bottom"), row, strict=True):
            with column:
                number(rule.name)

    def more() -> None:
        controls.select(PHASE, channel.phase, partial(_change, "phase"), _PHASES.__getitem__)
        for name in [*["asymmetry"] * (channel.phase == "hg"), "waist_mm", "divergence_mrad"]:
            number(name)
        for rule in SIZE_RULES:
            number(rule.name)

    controls.folded(st.expander, "Beam, scattering and exact sizes", more)
    state.write_query({key: value if isinstance(value, str) else f"{value:.10g}" for key, value in chosen.items()})
    return link
