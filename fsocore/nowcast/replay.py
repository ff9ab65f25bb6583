"""One event of the test period, as it would have looked at each moment."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fsocore.core.numbers import moment
from fsocore.nowcast.alerts import Outlook
from fsocore.nowcast.results import Evaluation
from fsocore.weather.record import HOUR_S, local_clock

_MOST_EVENTS = 12
_BEFORE_LEADS, _AFTER_LEADS = 4, 6


class Replay(NamedTuple):
    """`forecasts` has a row for each time of issue; `observed` one for each step, NaN in a gap."""

    forecasts: pd.DataFrame
    observed: pd.DataFrame
    start_row: int


def events(evaluation: Evaluation, outlook: Outlook) -> dict[int, str]:
    """The link's onsets, or without any the lowest visibility; those with the most downtime after them first."""
    due_s, lead_s = outlook.times_s + 60 * outlook.lead_min, 60 * outlook.lead_min
    starts_s = outlook.onsets_s if len(outlook.onsets_s) else due_s[[evaluation.predictions["due_km"].argmin()]]
    totals = np.append(0, np.cumsum(outlook.is_down_then))
    downtime = totals[due_s.searchsorted(starts_s + _AFTER_LEADS * lead_s)] - totals[due_s.searchsorted(starts_s)]
    chosen: list[int] = []
    for start_s in starts_s[np.argsort(-downtime, kind="stable")].tolist():
        if len(chosen) < _MOST_EVENTS and all(abs(start_s - other_s) > 6 * HOUR_S for other_s in chosen):
            chosen.append(start_s)
    times = local_clock(np.array(chosen), evaluation.manifest["zone"])
    return {start_s: moment(time) for start_s, time in zip(chosen, times, strict=True)}


def replay(evaluation: Evaluation, outlook: Outlook, start_s: int) -> Replay:
    series, lead_s, zone = evaluation.series, 60 * outlook.lead_min, evaluation.manifest["zone"]
    rows = slice(*outlook.times_s.searchsorted([start_s - _BEFORE_LEADS * lead_s, start_s + _AFTER_LEADS * lead_s + 1]))
    times_s = outlook.times_s[rows]
    forecasts = evaluation.predictions[rows].assign(
        issued=local_clock(times_s, zone),
        due=local_clock(times_s + lead_s, zone),
        **{name: getattr(outlook, name)[rows] for name in ("chance", "limit_km", "is_down_now", "is_down_then")},
    )
    first, last = evaluation.steps[rows][[0, -1]]
    steps = np.arange(first, last + series.steps_in(outlook.lead_min) + 1)
    observed = pd.DataFrame({"time": series.local(steps), "visibility_km": series.visibility_km[steps]})
    return Replay(forecasts.reset_index(drop=True), observed, max(int(times_s.searchsorted(start_s)) - 1, 0))
