"""A stored evaluation, as the page and the command show it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fsocore.core.notes import texts
from fsocore.link.validity import link_notes
from fsocore.nowcast.alerts import Outlook
from fsocore.nowcast.features import TREND
from fsocore.nowcast.forecaster import Seen
from fsocore.nowcast.link_limits import is_down, limits_km
from fsocore.nowcast.scoring import BASELINES, LEAST_CASES
from fsocore.nowcast.series import CAP_KM, Series, Steps, on_a_clock
from fsocore.nowcast.store import forecaster_of
from fsocore.quantities import ALERT
from fsocore.runs.store import Run, damaged
from fsocore.weather.record_file import DAMAGE, stored_record
from fsocore.whatif.judge import Judge

MODELS = {
    "default": "our model",
    "svr": "the paper's linear SVR",
    "lsb": "the paper's boosting",
    "dl": "the paper's deep network",
}
USUAL_ALERT_PCT = 30
NO_FOG = "The test period has too little fog, so fog skill cannot be judged."
SYNTHETIC = "This weather is synthetic, so these scores say nothing of a real site."


@dataclass(frozen=True)
class Evaluation:
    run: Run

    @cached_property
    def manifest(self) -> dict[str, Any]:
        if missing := {"models", "rows", "lead_min"} - (manifest := self.run.manifest).keys():
            raise damaged(self.run.id, KeyError(min(missing)))
        return manifest

    @property
    def lead_min(self) -> int:
        return int(self.manifest["lead_min"])

    @cached_property
    def models(self) -> dict[str, dict[str, Any]]:
        """Those that were fitted, and then both baselines."""
        return {model["name"]: model for model in self.manifest["models"]}

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each test forecast, by the time of its issue, with a column for each model."""
        return self.run.predictions()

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
