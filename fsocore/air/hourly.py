"""A record on an hourly clock, and its preparation for a model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fsocore.physics.arrays import Flags, Floats

TRAIN_SHARE = 0.8
_CARRIED_HOURS = 3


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

    def is_pair(self, horizon_h: int) -> Flags:
        """Issue hours at which the target was measured, and was again when the forecast fell due."""
        is_known = ~np.isnan(self.truth)
        return np.asarray(is_known & np.append(is_known[horizon_h:], np.zeros(horizon_h, bool)))

    def training_hours(self, horizon_h: int) -> np.ndarray:
        return np.flatnonzero(self.is_pair(horizon_h)[: self.cut - horizon_h])

    def test_hours(self, horizon_h: int) -> np.ndarray:
        return self.cut + np.flatnonzero(self.is_pair(horizon_h)[self.cut :])
