"""A record on an hourly clock: its preparation for a model, and what kind of particles its target holds."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fsocore.core.arrays import Floats
from fsocore.core.errors import QuestionError, quote
from fsocore.core.quantities import PARTICLE_UNIT, squash
from fsocore.ml.backtest import TRAIN_SHARE, ForecastSteps
from fsocore.weather.columns import UNITS, humidity_pct, recognise

_CARRIED_HOURS = 3
_KINDS = {
    "pm25": r"pm[\W_]*2[\W_p]*5(?!\d)",
    "pm10": r"pm[\W_]*10(?!\d)",
    "dust": r"(?<![a-z])(dust|tsp)(?![a-z])",
}
# Such a column follows the particles, but is not their mass.
_NOT_MASS = re.compile(r"(?<![a-z])(aqi|index|counts?|number|flag|ratio|aod|optical|depth|std|sd)(?![a-z])")
_MG_PER_UNIT = {"ug-m3": 1e-3, "mg-m3": 1.0}
_USUAL_FINE_SHARE, _LEAST_FINE_SHARE = 0.6, 0.05
_DEW_POINT = re.compile(r"(dewp(oint)?|dwp|td)(temp(erature)?)?(2m)?(.*)")


@dataclass(frozen=True, eq=False)
class Hourly:
    """`measured` has a row for every hour, NaN where there was no reading. `labels` are its 0/1 columns.

    A synthetic record also knows its `true_sources`. The table goes on for `unread_h` after the target's last reading.
    """

    name: str
    measured: pd.DataFrame
    target: str
    labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    true_sources: pd.DataFrame | None = None
    unread_h: int = 0

    def __len__(self) -> int:
        return len(self.measured)

    @property
    def times(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.measured.index)

    @property
    def cut(self) -> int:
        """The first hour of the test part."""
        return int(TRAIN_SHARE * len(self))

    @property
    def truth(self) -> Floats:
        return self.measured[self.target].to_numpy(float)

    @property
    def floor(self) -> float:
        """A quantity that was never negative is not forecast to be."""
        return 0.0 if np.nanmin(self.truth[: self.cut]) >= 0 else -np.inf

    @cached_property
    def inputs(self) -> list[str]:
        """The other columns that are of use in training, the most like the target first."""
        train = self.measured[: self.cut]
        usable = train.loc[:, (train.notna().mean() >= 0.5) & (train.nunique() > 1)]
        likeness = usable.rank().corrwith(train[self.target].rank()).abs().fillna(0).round(9)
        return [str(name) for name in likeness.sort_values(ascending=False, kind="stable").index if name != self.target]

    @cached_property
    def fences(self) -> tuple["pd.Series[float]", "pd.Series[float]"]:
        """Beyond the middle 99% of training values by more than its width, a value is an outlier."""
        low, high = (self.measured[: self.cut].quantile(share) for share in (0.005, 0.995))
        width = (high - low).where(high > low, np.inf)
        return low - width, high + width

    @cached_property
    def filled(self) -> pd.DataFrame:
        """Outliers are pulled in to the fences. A gap takes the last reading, and then that hour's last one."""
        values = self.measured.clip(*self.fences, axis="columns")
        same_hour = values.groupby(self.times.hour).ffill()
        # Only the hours before a column's first reading are left, and those are training hours.
        return values.ffill(limit=_CARRIED_HOURS).fillna(same_hour).ffill().fillna(values[: self.cut].median())

    @property
    def unbroken(self) -> pd.DataFrame:
        """Gaps filled, but outliers as they were measured."""
        return self.measured.fillna(self.filled)

    def forecast_hours(self, horizon_h: int) -> ForecastSteps:
        return ForecastSteps.of(~np.isnan(self.truth), horizon_h, self.cut)


def kind_of(header: str) -> str | None:
    name = unicodedata.normalize("NFKC", header).lower()
    return (
        None if _NOT_MASS.search(name) else next((kind for kind, own in _KINDS.items() if re.search(own, name)), None)
    )


def particles_of(hourly: Hourly, unit: str | None) -> dict[str, Any] | None:
    """None for a gas. `mg_m3` is how much of each mode goes with one unit of the target, as of the last day."""
    if (kind := kind_of(hourly.target)) is None:
        return None
    scale = _mg_per_unit(hourly.target, unit)
    notes: list[str] = []
    if kind == "dust":
        return {"mg_m3": {"dust": scale}, "humidity_pct": _last_days_humidity(hourly, notes), "notes": notes}
    if not unit and "gm3" not in squash(hourly.target):
        notes.append(f"{quote(hourly.target)} is taken to be in µg/m³.")
    if (share := _fine_share(hourly, kind, scale)) is None:
        share = _USUAL_FINE_SHARE
        notes.append(f"With no usable reading of the other size, fine particles are taken to be {share:.0%} of PM10.")
    else:
        notes.append(f"Fine particles are taken to stay {share:.0%} of PM10, as over the last day.")
    total = scale / share if kind == "pm25" else scale
    modes = {"fine": total * share, "coarse": total * (1 - share)}
    return {"mg_m3": modes, "humidity_pct": _last_days_humidity(hourly, notes), "notes": notes}


def _fine_share(hourly: Hourly, kind: str, scale: float) -> float | None:
    """From the other size's column. If that names no unit, it has the target's."""
    other = "pm10" if kind == "pm25" else "pm25"
    partner = min((name for name in map(str, hourly.measured) if kind_of(name) == other), key=len, default=None)
    if partner is None:
        return None
    both = hourly.measured[[hourly.target, partner]][-24:].dropna().sum()
    sums = {kind: both[hourly.target] * scale}
    sums[other] = both[partner] * (_mg_per_unit(partner, None) if "gm3" in squash(partner) else scale)
    is_likely = _LEAST_FINE_SHARE * sums["pm10"] < sums["pm25"] < 2 * sums["pm10"]
    return float(min(sums["pm25"] / sums["pm10"], 1)) if is_likely else None


def _mg_per_unit(header: str, unit: str | None) -> float:
    written = next((own for own in ("mg", "ug", "μg") if f"{own}m3" in squash(header)), None)
    if unit := ("mg-m3" if written == "mg" else "ug-m3") if written else unit:
        return _MG_PER_UNIT[unit]
    if kind_of(header) == "dust":
        raise QuestionError(f"The unit of {quote(header)} is not known", PARTICLE_UNIT.name, PARTICLE_UNIT.options)
    return _MG_PER_UNIT["ug-m3"]


def _last_days_humidity(hourly: Hourly, notes: list[str]) -> list[float] | None:
    """From a humidity column, or else from the temperature and the dew point."""
    found: dict[str, Any] = {}
    for name in map(str, hourly.measured):
        values, dew = hourly.measured[name], _DEW_POINT.fullmatch(squash(name))
        column = recognise(f"temperature {dew[6]}" if dew else "temperature" if squash(name) == "t" else name)
        if column is None or not values[-24:].count():
            continue
        quantity, day = "dew_point" if dew else column.quantity, values[-24:].ffill().bfill().to_numpy()
        if quantity == "humidity_pct":
            found.setdefault(quantity, day * (100 if values.max() <= 1.05 else 1))
        elif column.quantity == "temperature_c":
            found.setdefault(quantity, (day, column.conversion, values.max()))
    if "humidity_pct" not in found and found.keys() >= {"temperature_c", "dew_point"}:
        # The humidity goes by the gap between the two, so an unnamed unit need only be the same for both.
        greatest = found["temperature_c"][2]
        usual = (
            found["temperature_c"][1]
            or UNITS["temperature_c"]["k" if greatest > 200 else "f" if greatest > 55 else "c"]
        )
        pair = ((own or usual).to_ours(day) for day, own, _ in (found["temperature_c"], found["dew_point"]))
        found["humidity_pct"] = humidity_pct(*pair)
        notes.append("The humidity is worked out from the temperature and the dew point.")
    return np.clip(found["humidity_pct"], 0, 100).tolist() if "humidity_pct" in found else None
