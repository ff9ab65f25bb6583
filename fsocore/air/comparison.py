"""Repeated searches at equal budgets, and whether the optimisers differ."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from fsocore.learn.optimisers import Search
from fsocore.learn.scores import holm


def compare(searches: Mapping[str, Sequence[Search]]) -> dict[str, Any]:
    """Runs are paired by seed, which gives every method the same start. The goose is tested against each other one."""
    finals = {method: np.array([own.value for own in runs]) for method, runs in searches.items()}
    repeats = len(next(iter(finals.values())))
    rivals = [method for method in finals if method != "ggo"] if "ggo" in finals and repeats > 1 else []
    with warnings.catch_warnings(action="ignore"):  # Runs that all end alike give a NaN, which is kept as None.
        anova = stats.f_oneway(*finals.values()) if len(finals) > 1 and repeats > 1 else (np.nan, np.nan)
        plain = np.nan_to_num([stats.wilcoxon(finals["ggo"], finals[method]).pvalue for method in rivals], nan=1.0)
    adjusted = dict(zip(rivals, holm(plain).tolist(), strict=True))
    return {
        "repeats": repeats,
        **{
            key: float(value) if np.isfinite(value) else None
            for key, value in zip(("anova_f", "anova_p"), anova, strict=True)
        },
        "methods": [
            {
                "name": method,
                "median": float(np.median(values)),
                "best": float(values.min()),
                "worst": float(values.max()),
                "wilcoxon_p": adjusted.get(method),
                "values": values.tolist(),
                "curve": np.median([own.curve for own in searches[method]], axis=0).tolist(),
            }
            for method, values in finals.items()
        ],
    }
