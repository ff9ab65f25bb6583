"""What our own model sees at each hour. Every column uses that hour and earlier ones only."""

from typing import Any

import numpy as np
import pandas as pd

from fsocore.air.hourly import Hourly
from fsocore.physics.arrays import Floats

MOST_HORIZON_H = 24
_MOST_INPUTS = 16


class Features:
    """A quantity that is never negative is modelled by its square root, which evens out its errors."""

    def __init__(self, hourly: Hourly) -> None:
        self.hourly, self.is_rooted = hourly, hourly.floor == 0
        self.level = pd.Series(self.scaled(hourly.filled[hourly.target].to_numpy()))
        self._usual = self._usual_levels()
        level, unusual = self.level, self.level - self._usual["day_type"][: len(hourly)]
        self._common = {f"lag_{hours}": level.shift(hours) for hours in (0, 1, 2, 3, 6, 12, 24, 168)}
        self._common |= {"step": level.diff(), "steps": level.diff(3), "unusual": unusual}
        self._common |= {"least": level.rolling(24, 1).min(), "most": level.rolling(24, 1).max()}
        for hours in (3, 12, 48, 168):
            self._common[f"unusual_{hours}"] = unusual.ewm(halflife=hours).mean()
            self._common[f"mean_{hours}"] = level.ewm(halflife=hours).mean()
        for number, name in enumerate(hourly.inputs[:_MOST_INPUTS]):
            other = hourly.filled[name].reset_index(drop=True)
            self._common |= {f"other_{number}": other, f"other_{number}_off": other - other.ewm(halflife=24).mean()}
            if name not in hourly.labels:
                self._common |= {f"other_{number}_{hours}": other.diff(hours) for hours in (1, 3, 24)}

    def scaled(self, values: Floats) -> Floats:
        return np.sqrt(np.maximum(values, 0)) if self.is_rooted else values

    def unscaled(self, values: Floats) -> Floats:
        return np.maximum(values, 0) ** 2 if self.is_rooted else values

    def at(self, horizon_h: int) -> pd.DataFrame:
        """Standardised on the training hours."""
        columns, count = dict(self._common), len(self.hourly)
        for name, usual in self._usual.items():
            now, due = usual[:count], usual.shift(-horizon_h)[:count]
            columns |= {f"{name}_now": now, f"{name}_due": due, f"{name}_change": due - now}
        columns |= {f"due_{hours}": self.level.shift(max(hours - horizon_h, 0)) for hours in (23, 24, 25, 48, 168)}
        columns["yesterdays_change"] = columns["due_24"] - columns["lag_24"]
        frame = pd.DataFrame(columns)
        train = frame[: self.hourly.cut]
        return ((frame - train.mean()) / train.std().where(train.std() > 1e-12, np.inf)).fillna(0)

    def _usual_levels(self) -> dict[str, "pd.Series[float]"]:
        """What is usual for each hour, a day past the record's end too, from readings at least a day before it."""
        hourly = self.hourly
        times = pd.date_range(hourly.times[0], periods=len(hourly) + MOST_HORIZON_H, freq="h")
        known = self.level.where(~np.isnan(hourly.truth)).reindex(range(len(times)))
        hour, weekday = times.hour.to_numpy(), times.day_of_week.to_numpy()
        day_type = 3 * hour + np.maximum(weekday - 4, 0)

        def earlier(values: "pd.Series[float]", slot: Any, halflife: float) -> "pd.Series[float]":
            means = values.groupby(slot).ewm(halflife=halflife, ignore_na=True).mean().droplevel(0).sort_index()
            return means.groupby(slot).shift()

        day = earlier(known, hour, 5).fillna(known.expanding().mean().shift(24)).fillna(self.level[0])
        by_type = earlier(known, day_type, 12).fillna(day)
        return {
            "day": day,
            "month": earlier(known, hour, 30).fillna(day),
            "day_type": by_type,
            "week": earlier(known, 7 * hour + weekday, 8).fillna(by_type),
            "shape": earlier(known - known.ewm(halflife=96, ignore_na=True).mean(), day_type, 1e4).fillna(0),
        }
