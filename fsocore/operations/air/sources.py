"""What a record is made of: its dependence, its sources, and whether the optimisers differ at finding them."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from fsocore.core.arrays import Floats
from fsocore.core.errors import AirError, quote
from fsocore.ml.inputs import thinned
from fsocore.ml.optimisers import METHODS, Search
from fsocore.ml.scores import holm
from fsocore.operations.air.hourly import Hourly
from fsocore.operations.air.separation import Copula, Separation, reconstruction_scores, source_scores

USUAL_REPEATS = 10
_MOST_COLUMNS, _COPULA_COLUMNS, _LEAST_ROWS, _MOST_ROWS, _DRAWN_ROWS, _DRAWN_HOURS = 16, 5, 100, 20_000, 600, 21 * 24


class Mixture(NamedTuple):
    """The training hours at which all `columns` were measured, and none is an outlier. The first is the target."""

    columns: list[str]
    hours: np.ndarray
    rows: Floats


def mixture_of(hourly: Hourly) -> Mixture:
    sound = hourly.measured.where(hourly.measured == hourly.filled)[: hourly.cut]
    columns, is_whole = [hourly.target], sound[hourly.target].notna().to_numpy()
    least = max(_LEAST_ROWS, is_whole.sum() / 2)
    for name in hourly.inputs:
        values = sound[name]
        narrowed = is_whole & values.notna().to_numpy()
        # A column that is nearly always the same, such as hours of snow, is no mixture.
        varies = narrowed.sum() >= least and values[narrowed].value_counts(normalize=True).iloc[0] < 0.8
        if varies and name not in hourly.labels and len(columns) < _MOST_COLUMNS:
            columns, is_whole = [*columns, name], narrowed
    hours = np.flatnonzero(is_whole)[thinned(int(is_whole.sum()), _MOST_ROWS)]
    rows = hourly.filled[columns].to_numpy()[hours]
    if len(columns) < 2 or np.linalg.matrix_rank(rows - rows.mean(axis=0)) < 2 or not np.ptp(rows[:, 0]):
        raise AirError(f"Separation needs a second column of readings that varies, beside {quote(hourly.target)}.")
    return Mixture(columns, hours, rows)


def separated(hourly: Hourly, count: int | None = None) -> pd.DataFrame:
    """Every hour's sources and denoised columns. An hour with no reading stays empty in that column."""
    columns, _, rows = mixture_of(hourly)
    separation, filled = Separation.by_pca(rows, count).by_fast_ica(rows), hourly.unbroken[columns].to_numpy()
    denoised = pd.DataFrame(separation.denoised(filled), hourly.times, columns).where(hourly.measured[columns].notna())
    sources = pd.DataFrame(separation.sources(filled), hourly.times).rename(columns=lambda at: f"source_{at + 1}")
    return pd.concat([sources, denoised.add_suffix(" denoised")], axis="columns", sort=False)


def analyse_sources(
    hourly: Hourly,
    count: int | None = None,
    repeats: int = USUAL_REPEATS,
    advance: Callable[[float], None] = lambda _: None,
) -> dict[str, Any]:
    columns, hours, rows = mixture_of(hourly)
    pca = Separation.by_pca(rows, count)
    ica, copula, few = pca.by_fast_ica(rows), Copula.fit(rows), rows[:, :_COPULA_COLUMNS]
    swarms, copulas = {}, {}
    for done, method in enumerate(METHODS):
        advance(done / len(METHODS))
        swarms[method] = [pca.by_swarm(rows, method, seed) for seed in range(repeats)] if len(pca.spreads) > 1 else []
        copulas[method] = [Copula.by_swarm(few, method, seed)[1] for seed in range(repeats)]
    races: dict[str, Any] = {"copula": compare(copulas) | {"reference": Copula.fit(few).misfit}}
    if len(pca.spreads) > 1:
        searches = {method: [search for _, search in runs] for method, runs in swarms.items()}
        races["separation"] = compare(searches) | {"reference": ica.gaussianity(rows)}

    reconstructed = reconstruction_scores(rows, ica.denoised(rows))
    found: dict[str, Any] = {"reconstruction_scores": _named(columns, reconstructed), "source_scores": None}
    if hourly.true_sources is not None:
        truth = hourly.true_sources.to_numpy()[hours]
        found["source_scores"] = _named(list(hourly.true_sources), source_scores(ica, rows, truth))
        for entry in races["separation"]["methods"]:
            scored = [list(filter(None, source_scores(own, rows, truth))) for own, _ in swarms[entry["name"]]]
            entry |= {
                key: float(np.median([np.mean([own[key] for own in run]) for run in scored]))
                for key in reconstructed[0]
            }
    drawn, recent = rows[thinned(len(rows), _DRAWN_ROWS)], hourly.unbroken[columns].to_numpy()[-_DRAWN_HOURS:]
    return found | {
        "columns": columns,
        "rows": len(rows),
        "source_count": len(pca.spreads),
        "variance_shares": pca.variance_shares.tolist(),
        "mixing": ica.mixing.round(4).tolist(),
        "correlation": np.corrcoef(rows, rowvar=False).round(4).tolist(),
        "dependence": copula.correlation.round(4).tolist(),
        "optimisers": races,
        "drawn": {
            "rows": _brief(drawn),
            "samples": _brief(copula.sample(_DRAWN_ROWS)),
            "components": _brief(pca.components(drawn)),
            "sources": _brief(ica.sources(drawn)),
            "recent_measured": _brief(hourly.truth[-_DRAWN_HOURS:]),
            "recent_denoised": _brief(ica.denoised(recent)[:, 0]),
            "recent_sources": _brief(ica.sources(recent)),
        },
    }


def _named(names: list[Any], scores: list[Any]) -> list[dict[str, Any]]:
    return [{"name": name, **own} for name, own in zip(names, scores, strict=True) if own]


def _brief(values: Floats) -> Any:
    return np.where(np.isnan(values), None, np.char.mod("%.4g", values).astype(float)).tolist()  # type: ignore[call-overload]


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
