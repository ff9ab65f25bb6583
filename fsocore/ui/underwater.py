"""The Underwater page: its settings, which its address also holds, its answer and its check by Monte Carlo."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fsocore.core.quantities import JERLOV_SOURCE, PHASE, UNDERWATER, WATER
from fsocore.jobs.run import Run
from fsocore.present.charts.underwater import impulse_chart, loss_chart, paths_chart, study_charts
from fsocore.present.report import SmallPrint
from fsocore.present.underwater import delay_line, impulse_columns, link_figures, networks_report, plan_report
from fsocore.ui import controls, jobs, state
from fsocore.ui.report import (
    alert,
    chart_grid,
    escape,
    show_blocks,
    show_figures,
    show_lead,
    table_download,
)
from fsocore.ui.state import remembered
from fsocore.underwater import planning
from fsocore.underwater.channel import PETZOLD, USUAL_WAVELENGTH_NM
from fsocore.underwater.planning import (
    BUDGET_RULES,
    LINK_KEYS,
    PHOTON_CHECK,
    SIZE_RULES,
    CheckRequest,
    Curve,
    Point,
    UnderwaterLink,
    UnderwaterPlan,
)
from fsocore.underwater.request import Request
from fsocore.underwater.surrogate import SCOPES, surrogate_for

_PHASES = {"ff": "Fournier-Forand", "hg": "Henyey-Greenstein"}
_SOURCES = {"williamson2022": "Williamson and Hollins 2022", "solonenko2015": "Solonenko and Mobley 2015"}
_OF_WATER = ("absorption_per_m", "scattering_per_m", "wavelength_nm", "jerlov_source")


def _quick(link: UnderwaterLink) -> Point:
    key = link.channel, link.length_m, link.radius_m, link.fov_deg
    return remembered("underwater_point", key, partial(planning.simulate_point, link, planning.quick_photons(link)))


def link_answer(link: UnderwaterLink) -> None:
    Request.of(link.channel, link.length_m)  # A link too deep to simulate has no answer at all.
    check = PHOTON_CHECK.latest(CheckRequest(settings()))
    checked: Point | None = check.manifest["point"] if check and check.has_results else None
    with st.spinner("Sending photons"):
        curve = remembered("underwater_curve", replace(link, length_m=1), partial(planning.loss_curve, link))
        point = checked or (_quick(link) if link.untested else None)
    plan = None if link.untested else planning.by_network(link)
    compared = f" The pruned network gave {plan.path_loss_db:.1f} dB." if plan and checked else ""
    if point and not point["too_noisy"]:
        plan = planning.by_simulation(link, point, curve)
    _headline(link, plan, checked is not None)
    button, beside = st.columns([1, 3], vertical_alignment="center")
    with button:
        jobs.start_button(
            PHOTON_CHECK,
            partial(CheckRequest, settings()),
            "Check by Monte Carlo",
            disabled=bool(check and (checked or check.is_active)),
            help=f"Sends photons until the received power is known to {planning.CHECK_PRECISION_PCT:g}%.",
        )
    words = [plan.provenance + compared if plan else "", f"{link.channel}.", *link.channel.caveats]
    beside.caption(escape(" ".join(words)))
    jobs.monitor(PHOTON_CHECK, jobs.Watch(_open_check, opens_own=False), check)
    _charts(link, curve, plan, point)


def _open_check(run: Run) -> None:
    """Its water and sizes, with the budget that is on the page."""
    budget = {rule.name: settings().get(rule.name) for rule in BUDGET_RULES}
    _keep({key: value for key, value in run.request["settings"].items() if key in LINK_KEYS} | budget)


def _headline(link: UnderwaterLink, plan: UnderwaterPlan | None, is_checked: bool) -> None:
    if plan:
        show_lead(plan_report(plan))
        return
    mend = "even the check was too noisy. Give the command 'fsocore underwater simulate' more photons"
    mend = mend if is_checked else "a quick simulation was too noisy. Check it by Monte Carlo"
    alert("no answer", "NO ANSWER", f"Here {link.untested}, and {mend}.")
    show_figures(link_figures(link))


def _charts(link: UnderwaterLink, curve: Curve, plan: UnderwaterPlan | None, point: Point | None) -> None:
    from fsocore.underwater.simulation import photon_paths

    loss = loss_chart(link, curve, plan.path_loss_db if plan else None, bool(plan and plan.source == "simulation"))
    chart_grid([loss], "underwater_loss")
    place = st.container()
    with st.spinner("Sending photons"):
        point, corners = point or _quick(link), photon_paths(link.channel, link.length_m)
    with place:
        chart_grid([paths_chart(link, corners), *([] if point["too_noisy"] else [impulse_chart(point)])], "photons")
        words = f"From {point['photons']:,} simulated photons. {delay_line(point)}"
        st.caption(f"{words} The water is uniform and still, the terminals are aligned, and there is no daylight.")
    with st.container(horizontal=True):
        columns = {"length_m": curve.lengths_m, "path_loss_db": curve.loss_db, "source": curve.source}
        table_download("Download the loss curve", "underwater_loss.csv", lambda: columns)
        table_download("Download the impulse response", "underwater_impulse.csv", partial(impulse_columns, point))


def study_panel(link: UnderwaterLink) -> None:
    usual = link.channel.water if link.channel.water in SCOPES else "harbour"
    water = st.segmented_control("Study of", list(SCOPES), default=usual, required=True, format_func=str.title)
    surrogate = surrogate_for(water or usual)
    report = networks_report(surrogate.study)
    show_blocks(*report.sections[0].blocks(), SmallPrint(report.headline))
    chart_grid(study_charts(surrogate), "underwater_study")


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
    if water.startswith("jerlov"):
        return f"Jerlov {water[7:].upper()}"
    return f"{water.title()} (Petzold)" if water in PETZOLD else water.title()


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
        for name in [*(["asymmetry"] if channel.phase == "hg" else []), "waist_mm", "divergence_mrad"]:
            number(name)
        for rule in SIZE_RULES:
            number(rule.name)

    controls.folded(st.expander, "Beam, scattering and exact sizes", more)
    state.write_query({key: value if isinstance(value, str) else f"{value:.10g}" for key, value in chosen.items()})
    return link
