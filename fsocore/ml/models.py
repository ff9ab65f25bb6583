"""Fitted models, as plain arrays that predict without the library that fitted them.

Class and field names are the stored format: see `storage.py`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats
from fsocore.ml.inputs import FEATURES, Inputs, Rows, Scaling
from fsocore.ml.trees import TreeArrays, Trees
from fsocore.physics.attenuation import GAS_DB_KM, losses
from fsocore.physics.conditions import Resolved
from fsocore.physics.particles import kim_db_km
from fsocore.physics.visibility import HUMID_ABOVE_PCT

_CHUNK_ROWS = 2048

WINDOW = 10
_PAPER_COLUMNS = ("temperature_c", "humidity_pct", "visibility_km", "dust_mg_m3", "rain_mm_h")
_CHUNK_WINDOWS = 16_384

_KIM_SHARE = 0.3
_FOG_BELOW_KM = 10.0
_DUSTY_FROM_MG_M3 = 0.5
_RIDGE_ALPHA = 1.0

_MEAN_HOURS = (0.3, 1, 3, 12)
_ANOMALY_HOURS = (1, 6, 24)
_MOST_PAIRS = 10
_SLOW_SHARE = 0.75

TERM_NAMES = ("physics_gas", "physics_rain", "physics_snow", "physics_dust", *["physics_haze"] * 3)


class Model(Protocol):
    def predict(self, inputs: Inputs) -> Floats:
        """NaN for a row that the model cannot predict."""


class Core(Protocol):
    def predict(self, scaled: Floats) -> Floats: ...


@dataclass(frozen=True)
class Scaled:
    """A core between a scaler for the inputs and one for the target."""

    scaling: Scaling
    core: Core
    target: Scaling

    def predict(self, inputs: Inputs) -> Floats:
        return self.target.undo(self.core.predict(self.scaling.apply(inputs.values)))


@dataclass(frozen=True)
class TreeEnsemble:
    """`importance` is each column's share of the fall in impurity, which for a booster is its gain."""

    feature: NDArray[np.signedinteger[Any]]
    value: NDArray[np.float32]
    roots: NDArray[np.int64]
    importance: Floats

    @property
    def arrays(self) -> TreeArrays:
        return TreeArrays(self.feature, self.value, self.roots)

    @cached_property
    def _trees(self) -> Trees:
        return Trees(self.arrays, len(self.importance))

    def predict(self, scaled: Floats) -> Floats:
        return self._trees.mean_and_spread(scaled.astype(np.float32))[0]


@dataclass(frozen=True)
class Linear:
    weights: Floats
    intercept: float

    def predict(self, scaled: Floats) -> Floats:
        return scaled @ self.weights + self.intercept


@dataclass(frozen=True)
class SupportVectors:
    vectors: Floats
    weights: Floats
    intercept: float
    gamma: float

    def predict(self, scaled: Floats) -> Floats:
        lengths = np.sum(self.vectors**2, axis=1)
        parts = [
            np.exp(-self.gamma * (np.sum(rows**2, axis=1)[:, None] + lengths - 2 * rows @ self.vectors.T))
            @ self.weights
            for rows in chunks(scaled)
        ]
        return np.asarray(np.concatenate(parts) + self.intercept)


@dataclass(frozen=True)
class Neighbours:
    """Weighted by inverse distance."""

    rows: Floats
    targets: Floats
    count: int

    @cached_property
    def _index(self) -> Any:
        from sklearn.neighbors import KNeighborsRegressor

        count = min(self.count, len(self.rows))
        return KNeighborsRegressor(count, weights="distance").fit(self.rows, self.targets)

    def predict(self, scaled: Floats) -> Floats:
        return np.asarray(self._index.predict(scaled) if len(scaled) else [])


@dataclass(frozen=True)
class Network:
    keras_model: Any

    def predict(self, scaled: Floats) -> Floats:
        import keras

        parts = [self.keras_model(rows.astype(np.float32), training=False) for rows in chunks(scaled) if len(rows)]
        return np.concatenate([[], *(keras.ops.convert_to_numpy(part)[:, 0] for part in parts)])


@dataclass(frozen=True)
class Constant:
    value: float

    def predict(self, inputs: Inputs) -> Floats:
        return np.full(len(inputs), self.value)


def chunks(rows: Floats) -> list[Floats]:
    return np.split(rows, range(_CHUNK_ROWS, len(rows), _CHUNK_ROWS))


@dataclass(frozen=True)
class NextRow:
    """Predicts each row from the ten before it, and never sees the row itself."""

    scaling: Scaling
    core: Network
    target: Scaling

    def predict(self, inputs: Inputs) -> Floats:
        predicted = np.full(len(inputs), np.nan)
        before, following = windows(inputs)
        scaled = sequence_columns(inputs, self.scaling)
        for start in range(0, len(following), _CHUNK_WINDOWS):
            part = slice(start, start + _CHUNK_WINDOWS)
            predicted[following[part]] = self.target.undo(self.core.predict(scaled[before[part]]))
        return predicted


def sequence_columns(inputs: Inputs, scaling: Scaling) -> Floats:
    """The paper's five features if the data have them, otherwise all."""
    names = _PAPER_COLUMNS if set(_PAPER_COLUMNS) <= set(inputs.names) else inputs.names
    return scaling.apply(inputs.values)[:, [inputs.names.index(name) for name in names]]


def windows(inputs: Inputs) -> tuple[Rows, Rows]:
    """The rows of each window, and the row that follows it. A measured series keeps its true order."""
    groups = inputs.strata if inputs.strata is not None and inputs.times is None else np.zeros(len(inputs), np.int8)
    order = np.argsort(groups, kind="stable")
    if len(order) <= WINDOW:
        return np.zeros((0, WINDOW), np.intp), np.zeros(0, np.intp)
    spans = np.lib.stride_tricks.sliding_window_view(order, WINDOW + 1)
    spans = spans[groups[spans[:, 0]] == groups[spans[:, -1]]]
    spans = spans[np.argsort(spans[:, -1])]
    return spans[:, :-1], spans[:, -1]


@dataclass(frozen=True)
class Physics:
    def predict(self, inputs: Inputs) -> Floats:
        return losses(*inputs.weather()).total_db_km


@dataclass(frozen=True)
class Weighted:
    """Voting and stacking."""

    members: Mapping[str, Model]
    weights: Floats
    intercept: float

    def combine(self, by_members: Sequence[Floats], inputs: Inputs) -> Floats:
        return self.weights @ np.array(by_members) + self.intercept

    def predict(self, inputs: Inputs) -> Floats:
        return self.combine([member.predict(inputs) for member in self.members.values()], inputs)


@dataclass(frozen=True)
class FogBlend:
    """70% network and 30% Kim's model where the features look like fog; elsewhere the network alone."""

    members: Mapping[str, Model]

    def combine(self, by_members: Sequence[Floats], inputs: Inputs) -> Floats:
        (network,), (weather, wavelength_nm) = by_members, inputs.weather()
        blend = (1 - _KIM_SHARE) * network + _KIM_SHARE * kim_db_km(weather.visibility_km, wavelength_nm)
        return np.where(looks_like_fog(weather), blend, network)

    def predict(self, inputs: Inputs) -> Floats:
        return self.combine([member.predict(inputs) for member in self.members.values()], inputs)


def looks_like_fog(resolved: Resolved) -> Flags:
    """Reduced visibility with nothing falling, little dust, and air not known to be dry."""
    other_cause = (resolved.rain_mm_h + resolved.snow_mm_h > 0) | (resolved.dust_mg_m3 >= _DUSTY_FROM_MG_M3)
    return (resolved.visibility_km < _FOG_BELOW_KM) & ~other_cause & ~(resolved.humidity_pct <= HUMID_ABOVE_PCT)


def fit_hybrid(name: str, out_of_fold: Sequence[Floats], target: Floats) -> Weighted | FogBlend:
    """From each member's predictions for rows that it was not fitted on. The members join it when it is loaded."""
    if name == "physics_informed":
        return FogBlend({})
    if name == "voting":
        return Weighted({}, np.full(len(out_of_fold), 1 / len(out_of_fold)), 0.0)
    from sklearn.linear_model import Ridge

    # The penalty has the target's unit, and would flatten a target as small as Cn².
    unit = min(1.0, float(target.std())) or 1.0
    ridge = Ridge(_RIDGE_ALPHA).fit(np.column_stack(out_of_fold) / unit, target / unit)
    return Weighted({}, ridge.coef_, float(ridge.intercept_) * unit)


@dataclass(frozen=True)
class Derivation:
    """Which measured `columns` to keep, and which `pairs` of them to subtract."""

    columns: Rows
    pairs: Rows
    uses_history: bool

    def derive(self, inputs: Inputs) -> tuple[Floats, list[str]]:
        """The matrix, and for each of its columns the name of the input that it came from."""
        names, columns = zip(*self._columns(inputs), strict=True)
        return np.column_stack(columns), list(names)

    def _columns(self, inputs: Inputs) -> Iterator[tuple[str, Floats]]:
        sources = [(inputs.names[index], inputs.values[:, index]) for index in self.columns]
        for first, second in self.pairs:
            name = f"{inputs.names[first]} − {inputs.names[second]}"
            difference = inputs.values[:, first] - inputs.values[:, second]
            sources += [(name, difference), (name, np.abs(difference))]
        yield from sources
        if self.uses_history:
            assert inputs.times is not None
            hours = (inputs.times - inputs.times.astype("datetime64[D]")) / np.timedelta64(1, "h")
            for clock in (hours, np.sin(hours * np.pi / 12), np.cos(hours * np.pi / 12)):
                yield "time_of_day", clock
            for name, values in sources:
                yield from ((name, statistic) for statistic in _trailing(values, inputs))


def _trailing(values: Floats, inputs: Inputs) -> Iterator[Floats]:
    """Windows end at their own row and are measured in time, so none looks ahead or reaches over a long gap."""
    import pandas as pd

    series = pd.Series(values, pd.DatetimeIndex(inputs.times))  # type: ignore[arg-type]
    windows = {hours: series.rolling(pd.Timedelta(hours=hours)) for hours in {*_MEAN_HOURS, *_ANOMALY_HOURS}}
    means = {hours: window.mean().to_numpy() for hours, window in windows.items()}
    yield from (means[hours] for hours in _MEAN_HOURS)
    yield from (values - means[hours] for hours in _ANOMALY_HOURS)
    yield windows[1].std(ddof=0).to_numpy()


def alike_pairs(inputs: Inputs) -> list[tuple[int, int]]:
    """Columns of similar level and spread, such as two thermometers: trees cannot form their difference."""
    filled = Scaling.standard(inputs.values).filled(inputs.values)
    mean, spread = filled.mean(axis=0), filled.std(axis=0)
    varied = [index for index, column in enumerate(filled[:: 1 + len(filled) // 5000].T) if len(np.unique(column)) > 12]
    distance = {
        (a, b): abs(mean[a] - mean[b]) / (spread[a] + spread[b]) + abs(np.log(spread[a] / spread[b]))
        for a, b in combinations(varied, 2)
        # No two of our own features share a meaning and a unit.
        if inputs.names[a] not in FEATURES or inputs.names[b] not in FEATURES
    }
    return [pair for pair in sorted(distance, key=distance.__getitem__) if distance[pair] < 3][:_MOST_PAIRS]


def drifts_slowly(values: Floats, inputs: Inputs) -> bool:
    """Whether most of a column's variation lies between days, not within them."""
    import pandas as pd

    assert inputs.times is not None
    series = pd.Series(values)
    daily_means = series.groupby(inputs.times.astype("datetime64[D]")).transform("mean")
    return bool(daily_means.var() > _SLOW_SHARE * series.var())


@dataclass(frozen=True)
class BestModel:
    """`term_weights` is empty where there is no physics to start from."""

    term_weights: Floats
    derivation: Derivation
    scaling: Scaling
    core: TreeEnsemble

    def predict(self, inputs: Inputs) -> Floats:
        terms = weighted_terms(inputs, self.term_weights)
        matrix, _ = design(inputs, self.derivation, terms)
        return np.asarray(terms.sum(axis=1) + self.core.predict(self.scaling.apply(matrix)))


def physics_terms(inputs: Inputs) -> Floats:
    """The baseline's terms, which add up to it.

    Haze is what visibility leaves unexplained, and is another thing beside rain or snow, in dry air and in humid air.
    """
    weather, wavelength_nm = inputs.weather()
    terms = losses(weather, wavelength_nm)
    is_falling = weather.rain_mm_h + weather.snow_mm_h > 0
    is_dry = ~is_falling & (weather.humidity_pct <= HUMID_ABOVE_PCT)
    unexplained = terms.fog_db_km + terms.unmeasured_snow_db_km
    hazes = [unexplained * rows for rows in (is_falling, is_dry, ~is_falling & ~is_dry)]
    gas = np.full(len(inputs), GAS_DB_KM)
    return np.column_stack(
        [gas, terms.rain_db_km, terms.snow_db_km - terms.unmeasured_snow_db_km, terms.dust_db_km, *hazes]
    )


def weighted_terms(inputs: Inputs, weights: Floats) -> Floats:
    return physics_terms(inputs) * weights if len(weights) else np.zeros((len(inputs), 0))


def design(inputs: Inputs, derivation: Derivation, terms: Floats) -> tuple[Floats, list[str]]:
    """What the trees read, with each column's source: the weighted terms, then the derived columns."""
    matrix, names = derivation.derive(inputs)
    return np.hstack([terms, matrix]), [*TERM_NAMES[: terms.shape[1]], *names]
