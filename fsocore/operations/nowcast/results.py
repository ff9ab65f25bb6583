"""A stored evaluation, and the replay of one event of its test period."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fsocore.core.notes import texts
from fsocore.core.numbers import moment
from fsocore.core.quantities import ALERT
from fsocore.jobs.run import ScoredRun, damaged
from fsocore.link.state import link_notes
from fsocore.operations.nowcast.forecaster import TREND, Seen, forecaster_of
from fsocore.operations.nowcast.scoring import BASELINES, LEAST_CASES, Outlook, is_down, limits_km
from fsocore.operations.nowcast.series import CAP_KM, Series, Steps, on_a_clock
from fsocore.planning.judge import Judge
from fsocore.weather.record import HOUR_S, local_clock
from fsocore.weather.storage import DAMAGE, stored_record

MODELS = {
    "default": "our model",
    "svr": "the paper's linear SVR",
    "lsb": "the paper's boosting",
    "dl": "the paper's deep network",
}
USUAL_ALERT_PCT = 30
NO_FOG = "The test period has too little fog, so fog skill cannot be judged."
SYNTHETIC = "This weather is synthetic, so these scores say nothing of a real site."

_MOST_EVENTS = 12
_BEFORE_LEADS, _AFTER_LEADS = 4, 6


class Evaluation(ScoredRun):
    """`models` are those that were fitted, and then both baselines. `predictions` go by the time of their issue."""

    required_keys = ("rows", "lead_min")

    @property
    def lead_min(self) -> int:
        return int(self.manifest["lead_min"])

    @cached_property
    def series(self) -> Series:
        """The test period, and the hours before it."""
        try:
            record = stored_record((self.run.folder / "test.parquet").read_bytes())
        except DAMAGE as error:
            raise damaged(self.run.id, error) from error
        return on_a_clock(record, self.lead_min, self.manifest["step_min"], int(self.predictions["time_s"].iloc[0]))

    @cached_property
    def steps(self) -> Steps:
        return np.asarray((self.predictions["time_s"].to_numpy() - self.series.start_s) // (60 * self.series.step_min))

    @cached_property
    def _seen(self) -> Seen:
        return forecaster_of(self.run).see(self.series, self.steps)

    def is_down(self, judge: Judge) -> np.ndarray:
        """At each step of `series`. A gap is neither up nor down."""
        record, rows = self.series.record, self.series.rows
        return np.asarray(is_down(judge, record.conditions)[rows] & (rows >= 0))

    def outlook(self, judge: Judge) -> Outlook:
        series, steps, lead = self.series, self.steps, self.series.steps_in(self.lead_min)
        down, limit_km = self.is_down(judge), limits_km(judge, series, steps, self.lead_min)
        ups = np.append(0, np.cumsum((series.rows >= 0) & ~down))
        falls = np.flatnonzero(down)
        falls = falls[falls >= steps[0] + lead]
        onsets = falls[ups[falls] - ups[falls - lead] == lead]
        chance = forecaster_of(self.run).chance_under(self._seen, limit_km)
        states = down[steps], down[steps + lead]
        return Outlook(series.times_s(steps), self.lead_min, limit_km, chance, *states, series.times_s(onsets))

    @property
    def caveats(self) -> list[str]:
        manifest = self.manifest
        said = {
            SYNTHETIC: manifest["kind"] == "synthetic",
            NO_FOG: not manifest["has_fog"],
            f"Under {LEAST_CASES} test forecasts were issued below {CAP_KM:g} km, so skill cannot be judged.": (
                manifest["rows"]["scored"] < LEAST_CASES
            ),
            "The paper's subset keeps only forecasts whose outcome is in it, which no forecaster knows beforehand.": (
                manifest["subset"]
            ),
            "The model reads the forecaster's trend in each METAR (BECMG, TEMPO), where there is one.": (
                TREND in manifest.get("model", {}).get("variables", ())
            ),
        }
        failed = [f"{MODELS[name].capitalize()} was not fitted: {why}." for name, why in manifest["failed"].items()]
        return [*(text for text, applies in said.items() if applies), *failed, *manifest["notes"]]

    def caveats_for(self, judge: Judge) -> list[str]:
        return [*texts(link_notes(judge.link)), *self.caveats]

    def as_dict(self, judge: Judge | None = None, alert_pct: float = USUAL_ALERT_PCT) -> dict[str, Any]:
        """As `fsocore nowcast evaluate --json` prints it."""
        manifest, judge = self.manifest, judge or Judge()
        outlook = self.outlook(judge) if "default" in self.models else None
        return {
            "run": self.run.id,
            "models": [model for name, model in self.models.items() if name not in BASELINES],
            "baselines": [self.models[name] for name in BASELINES],
            "link": outlook.alerts(ALERT.check(alert_pct)) if outlook and outlook.can_be_judged else None,
            "selected": manifest.get("correlation", {}).get("selected"),
            **{
                key: manifest[key]
                for key in ("site", "lead_min", "step_min", "subset", "rows", "test_period", "failed")
            },
            "caveats": self.caveats_for(judge),
        }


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
