"""The Underwater page's answer, its check by Monte Carlo, and the study."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fsocore.charts.underwater import impulse_chart, loss_chart, paths_chart, study_charts
from fsocore.ui import state
from fsocore.ui.chart_grid import chart_grid
from fsocore.ui.downloads import table_download
from fsocore.ui.headline import figure_row, verdict_alert
from fsocore.ui.job_monitor import job_monitor
from fsocore.ui.memo import remembered
from fsocore.ui.text import escape, sheet_table
from fsocore.ui.underwater_panel import settings
from fsocore.underwater import planning, sheets
from fsocore.underwater.checks import find_check, start_check
from fsocore.underwater.link import UnderwaterLink
from fsocore.underwater.planning import Curve, Point, UnderwaterPlan
from fsocore.underwater.request import Request
from fsocore.underwater.surrogate import SCOPES, surrogate_for

_HELPS = {
    "Beer-Lambert loss": "The textbook figure, as if every scattered photon were lost. Turbid water loses far less.",
    "Margin": "Transmit power, less all losses, above the receiver's sensitivity.",
    "Range": "The length at which the margin reaches zero.",
}


def _quick(link: UnderwaterLink) -> Point:
    key = link.channel, link.length_m, link.radius_m, link.fov_deg
    return remembered("underwater_point", key, partial(planning.simulate_point, link, planning.quick_photons(link)))


def link_answer(link: UnderwaterLink) -> None:
    Request.of(link.channel, link.length_m)  # A link too deep to simulate has no answer at all.
    check = find_check(settings())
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
        st.button(
            "Check by Monte Carlo",
            type="primary",
            disabled=bool(check and (checked or check.is_active)),
            help=f"Sends photons until the received power is known to {planning.CHECK_PRECISION_PCT:g}%.",
            on_click=state.attempt,
            args=[partial(start_check, settings())],
        )
    words = [plan.provenance + compared if plan else "", f"{link.channel}.", *link.channel.caveats]
    beside.caption(escape(" ".join(words)))
    job_monitor([check] if check else [], lambda _: None, check.error if check and check.status == "failed" else None)
    _charts(link, curve, plan, point)


def _headline(link: UnderwaterLink, plan: UnderwaterPlan | None, is_checked: bool) -> None:
    if plan:
        verdict_alert(plan.verdict, f"**{plan.verdict.upper()}.** {escape(plan.reason)}")
    else:
        mend = "even the check was too noisy. Try `fsocore underwater simulate` with more photons"
        mend = mend if is_checked else "a quick simulation was too noisy. Check it by Monte Carlo"
        st.warning(f"**NO ANSWER.** Here {escape(link.untested)}, and {mend}.")
    beer_lambert = ("Beer-Lambert loss", f"{link.channel.beer_lambert_db(link.length_m):,.1f} dB", "")
    values = (f"{plan.path_loss_db:.1f} dB", f"{plan.margin_db:+.1f} dB", plan.range_words) if plan else "–––"
    figures = [(label, value, "") for label, value in zip(("Path loss", "Margin", "Range"), values, strict=True)]
    figure_row([*figures, beer_lambert], "figures", _HELPS)


def _charts(link: UnderwaterLink, curve: Curve, plan: UnderwaterPlan | None, point: Point | None) -> None:
    from fsocore.underwater.paths import photon_paths

    loss = loss_chart(link, curve, plan.path_loss_db if plan else None, bool(plan and plan.source == "simulation"))
    chart_grid([loss], "underwater_loss")
    place = st.container()
    with st.spinner("Sending photons"):
        point, corners = point or _quick(link), photon_paths(link.channel, link.length_m)
    with place:
        chart_grid([paths_chart(link, corners), *([] if point["too_noisy"] else [impulse_chart(point)])], "photons")
        words = f"From {point['photons']:,} simulated photons. {sheets.delay_line(point)}"
        st.caption(f"{words} The water is uniform and still, the terminals are aligned, and there is no daylight.")
    with st.container(horizontal=True):
        columns = {"length_m": curve.lengths_m, "path_loss_db": curve.loss_db, "source": curve.source}
        table_download("Download the loss curve", "underwater_loss.csv", lambda: columns)
        table_download(
            "Download the impulse response", "underwater_impulse.csv", partial(sheets.impulse_columns, point)
        )


def study_panel(link: UnderwaterLink) -> None:
    usual = link.channel.water if link.channel.water in SCOPES else "harbour"
    water = st.segmented_control("Study of", list(SCOPES), default=usual, required=True, format_func=str.title)
    surrogate = surrogate_for(water or usual)
    models = sheets.models(surrogate.study)
    st.markdown(sheet_table(models))
    st.caption(escape(sheets.study_line(surrogate.study)))
    chart_grid(study_charts(surrogate), "underwater_study")
    table_download("Download the scores", "underwater_models.csv", models.records)
