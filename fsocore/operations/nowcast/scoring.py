"""How good a nowcast is: the paper's scores, and how well its chance of outage would have warned an operator."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fsocore.core.arrays import Flags, Floats
from fsocore.core.quantities import WEATHER
from fsocore.ml.backtest import Backtest
from fsocore.ml.scores import SIGNIFICANT_BELOW, gain_p_values, holm
from fsocore.operations.nowcast.series import DENSE_FOG_KM, FOG_KM, Series, Steps
from fsocore.physics.conditions import Conditions
from fsocore.physics.visibility import VISIBILITY_FLOOR_KM
from fsocore.planning.availability.climate import distinct_weather
from fsocore.planning.judge import Judge
from fsocore.weather.conventions import in_daylight
from fsocore.weather.record import DAY_S, Seconds

BASELINES = ("persistence", "window_mean")
# Fewer cases than these give no figure.
LEAST_CASES, LEAST_FOGGY = 30, 10
# A random walk between two bounds is forecast about 1% better than by persistence, which is no skill to claim.
LEAST_SKILL = 0.02
_LEAST_DAYS = 20
# All cases, those at or under 400 m, and those over it.
_PARTS = ("", "_dense", "_light")

_HALVINGS = 15

_BIN_EDGES = (0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9)
# With fewer down times than this, finer bins would show only noise.
_FEW_EDGES, _FINE_FROM = (0.05, 0.3, 0.7), 200


def score_models(tested: Backtest, times_s: Seconds) -> dict[str, dict[str, Any]]:
    """The forecasts include both baselines. Each skill has a plain p-value, and one from whole blocks of time."""
    is_dense = tested.actual <= DENSE_FOG_KM
    parts = {"": np.ones(len(is_dense), bool), "_dense": is_dense, "_light": ~is_dense}
    parts = {
        part: rows for part, rows in parts.items() if rows.sum() >= (LEAST_FOGGY if part == "_dense" else LEAST_CASES)
    }
    by_part = {part: tested.take(rows) for part, rows in parts.items()}
    scores: dict[str, dict[str, Any]] = {}
    for name in tested.forecasts:
        errors = {part: by_part[part].rmse(name) if part in parts else None for part in _PARTS}
        dense, light = errors["_dense"], errors["_light"]
        # Each side of 400 m counts equally, however rare dense fog is.
        weighted = None if dense is None or light is None else float(np.hypot(dense, light) / np.sqrt(2))
        scores[name] = {f"rmse{part}_km": error for part, error in errors.items()} | {"rmse_weighted_km": weighted}

    tests, gains = [], []
    for name in tested.forecasts:
        for suffix, baseline in zip(("", "_window"), BASELINES, strict=True):
            gain = tested.squared_errors(baseline) - tested.squared_errors(name)
            for part in (*_PARTS, "_weighted"):
                own, theirs = (scores[model][f"rmse{part}_km"] for model in (name, baseline))
                scores[name][f"skill{part}{suffix}"] = tested.skill_of(own, theirs) if theirs else None
                if part in _PARTS:
                    scores[name] |= dict.fromkeys([f"p{part}{suffix}", f"p_block{part}{suffix}"])
                if part in parts and name not in BASELINES:
                    tests.append((name, part + suffix))
                    gains.append(gain * parts[part])
    if tests:
        by_case = np.column_stack(gains)
        by_block = np.add.reduceat(by_case, _block_starts(times_s))
        for (name, key), plain, blocked in zip(
            tests, gain_p_values(by_case, 0), gain_p_values(by_block, 0), strict=True
        ):
            scores[name] |= {f"p{key}": float(plain), f"p_block{key}": float(blocked)}
    with_p = [name for name in scores if scores[name]["p_block"] is not None]
    adjusted = dict(zip(with_p, holm(np.array([scores[name]["p_block"] for name in with_p])).tolist(), strict=True))
    for name, own in scores.items():
        is_sure = adjusted.get(name, 1) < SIGNIFICANT_BELOW and (own["skill"] or 0) >= LEAST_SKILL
        own["significant"] = None if name in BASELINES else is_sure
    return scores


def _block_starts(times_s: Seconds) -> np.ndarray:
    """Days, or quarters of a day in a short record: longer than a forecast's window and lead together."""
    block_s = DAY_S if times_s[-1] - times_s[0] >= _LEAST_DAYS * DAY_S else DAY_S // 4
    return np.flatnonzero(np.diff((times_s - times_s[0]) // block_s, prepend=-1))


def brier_skill(chance: Floats, now: np.ndarray, happened: np.ndarray) -> float | None:
    """Against persistence. None if it happened too seldom to judge."""
    if happened.sum() < LEAST_FOGGY or (now == happened).all():
        return None
    return float(1 - np.mean((chance - happened) ** 2) / np.mean(now != happened))


def has_fog(due_km: Floats) -> bool:
    return bool(np.count_nonzero(due_km < FOG_KM) >= LEAST_FOGGY)


def is_down(judge: Judge, weather: Conditions) -> Flags:
    """Each kind of weather is judged once."""
    kinds, of_row = distinct_weather(weather, judge.link.height_m, bool(judge.model))
    return judge.is_down(kinds)[of_row]


def limit_km(judge: Judge, weather: Conditions) -> Floats:
    """As it would be reported, if the cause, any stated rain and the cloud stay as they are.

    Infinite if the link is down in any visibility.
    """
    ones = np.ones(len(weather))
    unseen = replace(weather, visibility_km=ones, is_upper_bound=ones == 0, surface_km=np.nan * ones)
    kinds, of_row = distinct_weather(unseen, judge.link.height_m, bool(judge.model))

    def is_down_at(log_km: Floats) -> Flags:
        return judge.is_down(replace(kinds, visibility_km=np.exp(log_km)))

    low, high = (np.full(len(kinds), np.log(km)) for km in (VISIBILITY_FLOOR_KM / 2, WEATHER["visibility_km"].high))
    is_always, is_never = is_down_at(high), ~is_down_at(low)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        fails = is_down_at(middle)
        low, high = np.where(fails, middle, low), np.where(fails, high, middle)
    return np.select([is_always, is_never], [np.inf, 0.0], np.exp(high))[of_row]


def limits_km(judge: Judge, series: Series, steps: Steps, lead_min: int) -> Floats:
    """For the time that each forecast is due, which may be after sunset.

    Where a report is only a bound, the link stays down until the visibility rises above it.
    """
    weather, origin = series.weather(steps), series.origin
    due = in_daylight(weather, series.times_s(steps) + 60 * lead_min if origin.zone else None, origin.place)
    found_km, past_bound_km = limit_km(judge, due), 1.05 * np.maximum(weather.visibility_km, 2 * VISIBILITY_FLOOR_KM)
    return np.where(weather.is_upper_bound & (found_km > 0), np.maximum(found_km, past_bound_km), found_km)


class Reliability(NamedTuple):
    forecast_pct: Floats
    observed_pct: Floats
    counts: np.ndarray


@dataclass(frozen=True, eq=False)
class Outlook:
    """One element for each test forecast. `onsets_s` are when the link went down after being up for a whole lead."""

    times_s: Seconds
    lead_min: int
    limit_km: Floats
    chance: Floats
    is_down_now: Flags
    is_down_then: Flags
    onsets_s: Seconds

    @property
    def can_be_judged(self) -> bool:
        return bool(LEAST_FOGGY <= self.is_down_then.sum() < len(self.chance))

    @property
    def brier_skill(self) -> float | None:
        return brier_skill(self.chance, self.is_down_now, self.is_down_then)

    def reliability(self) -> Reliability:
        edges = _BIN_EDGES if self.is_down_then.sum() >= _FINE_FROM else _FEW_EDGES
        bins = np.unique(np.digitize(self.chance, edges), return_inverse=True)[1]
        counts = np.bincount(bins)
        return Reliability(
            100 * np.bincount(bins, self.chance) / counts, 100 * np.bincount(bins, self.is_down_then) / counts, counts
        )

    def warnings_min(self, alert_pct: float) -> Floats:
        """For each onset, how long before it the first alert within the lead came; 0 if none did."""
        alerts_s = np.append(self.times_s[100 * self.chance >= alert_pct], np.iinfo(np.int64).max // 2)
        first_s = alerts_s[alerts_s.searchsorted(self.onsets_s - 60 * self.lead_min)]
        return np.asarray(np.maximum(self.onsets_s - first_s, 0) / 60)

    def alerts(self, alert_pct: float) -> dict[str, Any]:
        is_alert, warnings_min = 100 * self.chance >= alert_pct, self.warnings_min(alert_pct)
        return {
            "alert_pct": alert_pct,
            "hits": int((is_alert & self.is_down_then).sum()),
            "misses": int((~is_alert & self.is_down_then).sum()),
            "false_alarms": int((is_alert & ~self.is_down_then).sum()),
            "onsets": len(warnings_min),
            "onsets_warned": int(np.count_nonzero(warnings_min)),
            "median_warning_min": float(np.median(warnings_min[warnings_min > 0])) if warnings_min.any() else None,
            "brier_skill": self.brier_skill,
        }
