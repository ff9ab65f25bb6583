"""The paper's scores and tests, and those of a probability and an interval."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fsocore.learn.scores import gain_p_values, holm, rmse
from fsocore.nowcast.series import DENSE_FOG_KM, FOG_KM
from fsocore.physics.arrays import Floats
from fsocore.weather.record import DAY_S, Seconds

BASELINES = ("persistence", "window_mean")
# Fewer cases than these give no figure.
LEAST_CASES, LEAST_FOGGY = 30, 10
# A random walk between two bounds is forecast about 1% better than by persistence, which is no skill to claim.
SIGNIFICANT_BELOW, LEAST_SKILL = 0.05, 0.02
_LEAST_DAYS = 20
# All cases, those at or under 400 m, and those over it.
_PARTS = ("", "_dense", "_light")


def score_models(forecasts_km: Mapping[str, Floats], due_km: Floats, times_s: Seconds) -> dict[str, dict[str, Any]]:
    """The forecasts include both baselines. Each skill has a plain p-value, and one from whole blocks of time."""
    is_dense = due_km <= DENSE_FOG_KM
    parts = {"": np.ones(len(due_km), bool), "_dense": is_dense, "_light": ~is_dense}
    parts = {
        part: rows for part, rows in parts.items() if rows.sum() >= (LEAST_FOGGY if part == "_dense" else LEAST_CASES)
    }
    scores: dict[str, dict[str, Any]] = {}
    for name, forecast_km in forecasts_km.items():
        errors = {
            part: rmse(due_km[parts[part]], forecast_km[parts[part]]) if part in parts else None for part in _PARTS
        }
        dense, light = errors["_dense"], errors["_light"]
        # Each side of 400 m counts equally, however rare dense fog is.
        weighted = None if dense is None or light is None else float(np.hypot(dense, light) / np.sqrt(2))
        scores[name] = {f"rmse{part}_km": error for part, error in errors.items()} | {"rmse_weighted_km": weighted}

    tests, gains = [], []
    for name in forecasts_km:
        for suffix, baseline in zip(("", "_window"), BASELINES, strict=True):
            gain = (forecasts_km[baseline] - due_km) ** 2 - (forecasts_km[name] - due_km) ** 2
            for part in (*_PARTS, "_weighted"):
                own, theirs = (scores[model][f"rmse{part}_km"] for model in (name, baseline))
                scores[name][f"skill{part}{suffix}"] = 1 - own / theirs if theirs and theirs > 1e-9 else None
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
    tested = [name for name in scores if scores[name]["p_block"] is not None]
    adjusted = dict(zip(tested, holm(np.array([scores[name]["p_block"] for name in tested])).tolist(), strict=True))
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
