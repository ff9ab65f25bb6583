"""What a run trains on: its form, the planning set, and the replica of the paper's data (docs/study.md)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import DB_PER_NEPER, Floats
from fsocore.core.errors import TableError, ValueRangeError, quote
from fsocore.core.quantities import SEASON, WEATHER, Quantity, check_names
from fsocore.link.budget import Link, budget, range_km, snr_db
from fsocore.ml.inputs import (
    FEATURES,
    REGIMES,
    Inputs,
    Split,
    feature_matrix,
    hold_out,
    northern_season,
    regime_by_loss,
)
from fsocore.ml.planning_set import planning_set
from fsocore.ml.study.settings import LEAST_ROWS, PAPER_COUNTS, ROWS, SEED, TrainSettings
from fsocore.physics.particles import CARBONNEAU_RAIN, dry_snow, kim_db_km, mie_db_km

if TYPE_CHECKING:
    from fsocore.ml.stored_model import Floor

ATTENUATION = "attenuation_db_km"
SET_NAMES = {"paper": "Paper set (synthetic replica)", "planning": "Planning set (synthetic)"}
_LEAST_TRAIN_ROWS, _LEAST_TEST_ROWS = 30, 5

WAVELENGTH_NM = 1550.0
# Within the paper's ranges, these two models cannot give both its reported mean and its spread.
DUST_FACTOR, RAIN_FACTOR = 2.78, 1.52

Quantiles = Callable[[Floats], Floats]
_MONTH_WEIGHTS = {
    "clear": (3, 3, 4, 5, 6, 7, 7, 8, 8, 7, 5, 4),
    "dust": (1, 2, 4, 6, 7, 7, 7, 4, 3, 2, 1, 1),
    "fog": (8, 6, 2, 0, 0, 0, 0, 0, 0, 1, 4, 8),
    "rain": (6, 5, 5, 3, 1, 0, 0, 0, 0, 2, 4, 6),
    "snow": (1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
}
_MONTH_STARTS = np.arange("2024-01", "2025-02", dtype="datetime64[M]").astype("datetime64[m]")


@dataclass(frozen=True)
class Dataset:
    """`kind` is paper (also when saved and read back), planning or log.

    An attenuation `target` is in dB/km; with `log_target` it is the log10.
    """

    name: str
    kind: str
    inputs: Inputs
    target: Floats
    split: Split
    target_name: str = ATTENUATION
    is_attenuation: bool = True
    log_target: bool = False
    has_clock: bool = False
    notes: list[str] = field(default_factory=list)
    clear_air_offset_db: float | None = None
    floor: "Floor | None" = None
    is_built_in: bool = False

    @property
    def has_physics(self) -> bool:
        return self.is_attenuation and not self.log_target and "visibility_km" in self.inputs.names


def built_in(settings: TrainSettings) -> Dataset:
    if settings.rows < LEAST_ROWS:
        raise ValueRangeError(f"rows is {settings.rows}. Training needs at least {LEAST_ROWS}.")
    if settings.set == "paper":
        table = paper_set(settings.rows, settings.seed, settings.shares)
        values = np.column_stack(
            [table[list(WEATHER)].to_numpy(float), one_hot(np.asarray(table["season"].cat.codes, float))]
        )
        inputs = Inputs(FEATURES[:-1], values, WAVELENGTH_NM, strata=np.asarray(table["condition"].cat.codes, np.int8))
        target = table[ATTENUATION].to_numpy()
    else:
        drawn = planning_set(settings.rows, np.random.default_rng(settings.seed))
        inputs = Inputs(FEATURES, feature_matrix(drawn.weather, drawn.wavelength_nm).astype(float), WAVELENGTH_NM)
        inputs = replace(inputs, strata=regime_by_loss(drawn.weather, drawn.wavelength_nm))
        target = drawn.attenuation_db_km
    target = np.log10(target) if settings.log_target else target
    split = checked_split(inputs, settings)
    return Dataset(
        SET_NAMES[settings.set], settings.set, inputs, target, split, log_target=settings.log_target, is_built_in=True
    )


def one_hot(season: Floats) -> Floats:
    return np.asarray(season[:, None] == np.arange(len(SEASON.options)), float)


def checked_split(inputs: Inputs, settings: TrainSettings) -> Split:
    return check_sizes(hold_out(inputs, settings.test_fraction, settings.seed), inputs, settings)


def check_sizes(split: Split, inputs: Inputs, settings: TrainSettings) -> Split:
    if len(split.train) < _LEAST_TRAIN_ROWS or len(split.test) < _LEAST_TEST_ROWS:
        raise TableError(
            f"A test fraction of {quote(settings.test_fraction)} leaves too few rows: {len(split.train):,} to train on "
            f"and {len(split.test):,} to test on, where {_LEAST_TRAIN_ROWS} and {_LEAST_TEST_ROWS} are needed. "
            "Change it, or add rows" + (" from other times." if inputs.times is not None else ".")
        )
    return split


def _uniform(low: float, high: float) -> Quantiles:
    return lambda shares: low + (high - low) * shares


def _normal(mean: float, deviation: float, low: float, high: float) -> Quantiles:
    """Truncated, so that no rows pile up at the ends."""
    values = np.linspace(low, high, 2000)
    below = np.array([NormalDist(mean, deviation).cdf(value) for value in values])
    return lambda shares: np.interp(shares, (below - below[0]) / (below[-1] - below[0]), values)


def _lognormal(median: float, log_deviation: float, low: float, high: float) -> Quantiles:
    of_logs = _normal(np.log(median), log_deviation, np.log(low), np.log(high))
    return lambda shares: np.exp(of_logs(shares))


_EVERY_REGIME = {
    "visibility_km": _uniform(0, 0),
    "rain_mm_h": _uniform(0, 0),
    "snow_mm_h": _uniform(0, 0),
    "dust_mg_m3": _lognormal(0.05, 0.8, 0.001, 0.4),
    "temperature_c": _uniform(0, 0),
    "humidity_pct": _normal(82, 10, 61, 100),
    "wind_m_s": _lognormal(3.5, 0.5, 0.1, 15),
    "pressure_hpa": _normal(1011, 7, 990, 1035),
}
_INPUTS = {
    "clear": {
        "visibility_km": _uniform(14, 29.99),
        "temperature_c": _normal(32.5, 9, 2, 47.99),
        "humidity_pct": _normal(34, 17, 0, 100),
    },
    "dust": {
        "visibility_km": _lognormal(1.8, 1.1, 0.05, 5),
        "dust_mg_m3": _uniform(0.5, 4.96),
        "temperature_c": _normal(36, 7, 10, 47.99),
        "humidity_pct": _normal(19, 9, 0, 55),
        "wind_m_s": _lognormal(9, 0.4, 2, 25),
    },
    "fog": {
        "visibility_km": _lognormal(5.0, 0.63, 0.05, 10),
        "temperature_c": _normal(11, 4, 0.5, 22),
        "humidity_pct": _normal(94, 6, 75, 100),
        "wind_m_s": _lognormal(1.5, 0.6, 0.1, 6),
    },
    "rain": {
        "visibility_km": _lognormal(4, 0.6, 0.5, 10),
        "rain_mm_h": _uniform(0.25, 50),
        "temperature_c": _normal(17, 5, 3, 30),
    },
    "snow": {
        "visibility_km": _lognormal(2.5, 0.6, 0.3, 8),
        "snow_mm_h": _lognormal(1.055, 0.28, 0.5, 15),
        "temperature_c": _uniform(-4.89, 0),
    },
}
_CLEAR_EXTINCTION_PER_KM = _normal(0.062, 0.014, 0.021, 0.11)


def paper_set(rows: int = 1500, seed: int = 42, shares: Mapping[str, float] | None = None) -> pd.DataFrame:
    """A replica of the attenuation paper's synthetic data.

    Args:
        rows: How many rows.
        seed: The same seed gives the same rows.
        shares: Each regime's weight, by name. One that is left out gets no rows.

    Returns:
        A DataFrame in time order. Each column's name ends in its unit.

    References:
        J. Vis. Exp. 2026, doi:10.3791/73069. docs/study.md has the method.
    """
    rng = np.random.default_rng(int(SEED.check(seed)))
    counts = regime_counts(int(ROWS.check(rows)), shares or PAPER_COUNTS)
    parts = [_regime_rows(regime, count, rng) for regime, count in counts.items() if count]
    table = pd.concat(parts).sort_values("time", kind="stable", ignore_index=True)
    link, loss_db_km = Link(), table["attenuation_db_km"].to_numpy()
    table["range_km"] = range_km(link, loss_db_km).round(4)
    table["snr_db"] = snr_db(link, budget(link, loss_db_km).margin_db).round(3)
    return table


def regime_counts(rows: int, shares: Mapping[str, float]) -> dict[str, int]:
    check_names(shares, REGIMES, "regime")
    weights = np.array(
        [Quantity(f"The share of {own}", "", "", 0, 1e9, "").check(shares.get(own, 0)) for own in REGIMES]
    )
    if not weights.any():
        raise ValueRangeError("Every regime's share is 0. Give at least one a share above 0.")
    edges = np.round(rows * np.cumsum(weights) / weights.sum()).astype(int)
    return dict(zip(REGIMES, np.diff(edges, prepend=0).tolist(), strict=True))


def formula_db_km(regime: str, weather: Mapping[str, Floats]) -> Floats:
    """Every regime but the clear one, whose extinction is drawn at random."""
    if regime == "dust":
        return DUST_FACTOR * mie_db_km(weather["dust_mg_m3"], WAVELENGTH_NM)
    if regime == "rain":
        return RAIN_FACTOR * CARBONNEAU_RAIN.db_km(weather["rain_mm_h"])
    if regime == "snow":
        return dry_snow(WAVELENGTH_NM).db_km(weather["snow_mm_h"])
    return kim_db_km(weather["visibility_km"], WAVELENGTH_NM)


def is_replica(columns: Mapping[str, Floats], loss_db_km: Floats) -> bool:
    """Whether a log is this set, saved and read back: its models must still be marked not for planning."""
    for regime, amount in (("dust", "dust_mg_m3"), ("rain", "rain_mm_h")):
        if amount in columns and (rows := columns[amount] >= 0.5).any():
            expected = formula_db_km(regime, {amount: columns[amount][rows]})
            return bool(np.mean(np.isclose(loss_db_km[rows], expected, rtol=0.002)) > 0.9)
    return False


def _regime_rows(regime: str, count: int, rng: np.random.Generator) -> pd.DataFrame:
    def draw(quantiles: Quantiles) -> Floats:
        # One row near the middle of each slice of probability: 43 snow rows keep their mean under any seed.
        return quantiles((rng.permutation(count) + rng.uniform(0.25, 0.75, count)) / count).round(4)

    weather = {name: draw(quantiles) for name, quantiles in (_EVERY_REGIME | _INPUTS[regime]).items()}
    weights = np.array(_MONTH_WEIGHTS[regime])
    month = rng.choice(12, count, p=weights / weights.sum()) + 1
    # The same temperatures, dealt so that the hottest mostly fall in summer.
    warmth = np.cos((month - 7) * np.pi / 6) + rng.normal(0, 0.3, count)
    weather["temperature_c"][np.argsort(warmth)] = np.sort(weather["temperature_c"])
    is_clear = regime == "clear"
    loss_db_km = DB_PER_NEPER * draw(_CLEAR_EXTINCTION_PER_KM) if is_clear else formula_db_km(regime, weather)
    return pd.DataFrame(
        {
            "time": _moments_in(month, rng),
            **weather,
            "month": month,
            "season": pd.Categorical.from_codes(northern_season(month), pd.Index(SEASON.options)),
            "condition": pd.Categorical.from_codes(np.full(count, REGIMES.index(regime)), pd.Index(REGIMES)),
            "attenuation_db_km": loss_db_km.round(5),
        }
    )


def _moments_in(month: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.datetime64]:
    minutes = np.diff(_MONTH_STARTS).astype(int)[month - 1]
    return np.asarray(_MONTH_STARTS[month - 1] + rng.integers(minutes), "datetime64[s]")
