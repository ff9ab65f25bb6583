"""A filtered table reduced to what charts need, so that a million rows draw as quickly as a thousand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from fsocore.learn.splits import thinned
from fsocore.physics.arrays import Floats
from fsocore.study.collection import Collection

SCATTER_ROWS, CORRELATION_ROWS = 1500, 20_000
_BINS = 40
_BOX_PERCENTILES = (5, 25, 50, 75, 95)


@dataclass(frozen=True)
class Filters:
    """`kept` lists the categories to keep of each group, or none for all. `between` bounds numeric columns."""

    kept: Mapping[str, Sequence[str]] = field(default_factory=dict)
    between: Mapping[str, tuple[float, float]] = field(default_factory=dict)


class Distribution(NamedTuple):
    """For each regime, its rows in each bin and its 5th, 25th, 50th, 75th and 95th percentiles."""

    edges: Floats
    counts: dict[str, Floats]
    percentiles: dict[str, Floats]
    is_log: bool


class Overview:
    def __init__(self, collection: Collection, filters: Filters) -> None:
        self.collection, self.filters, table = collection, filters, collection.table
        passes = [table[group].isin(names) for group, names in filters.kept.items() if names]
        passes += [table[name].between(*bounds) for name, bounds in filters.between.items()]
        self.table = table[np.logical_and.reduce(passes)] if passes else table

    def shares(self, group: str) -> dict[str, int]:
        return {str(name): count for name, count in self.table[group].value_counts(sort=False).items()}

    @cached_property
    def summary(self) -> pd.DataFrame:
        def describe(values: Floats) -> list[float]:
            values = values[~np.isnan(values)]
            found = [own(values) if len(values) else np.nan for own in (np.mean, np.std, np.min, np.median, np.max)]
            return [len(values), *map(float, found)]

        rows = {name: describe(self.table[name].to_numpy(float)) for name in self.collection.numeric}
        columns = ["Rows", "Mean", "Standard deviation", "Least", "Median", "Greatest"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Spearman's, since the loss is far from linear in its causes."""
        sample = self.table.iloc[thinned(len(self.table), CORRELATION_ROWS)][self.collection.numeric]
        return sample.loc[:, sample.nunique() > 1].rank().corr()

    @cached_property
    def sample(self) -> pd.DataFrame:
        return self.table.iloc[thinned(len(self.table), SCATTER_ROWS)]

    def is_log(self, name: str) -> bool:
        least, median, greatest = (self.summary[figure][name] for figure in ("Least", "Median", "Greatest"))
        return bool(least > 0 and greatest > 100 * least and greatest > 5 * median)

    def distribution(self, name: str) -> Distribution:
        values, is_log = self.table[name].to_numpy(float), self.is_log(name)
        is_known = ~np.isnan(values)
        by_regime = {"all": values[is_known]}
        if "condition" in self.collection.groups:
            regimes = self.table["condition"].cat
            by_regime = {own: values[is_known & (regimes.codes == code)] for code, own in enumerate(regimes.categories)}
        by_regime = {regime: own for regime, own in by_regime.items() if len(own)}
        scale = np.log10 if is_log else np.asarray
        edges = np.histogram_bin_edges(scale(values[is_known]), _BINS)
        counts = {
            regime: np.histogram(scale(own), _BINS, (edges[0], edges[-1]))[0] for regime, own in by_regime.items()
        }
        percentiles = {regime: np.percentile(own, _BOX_PERCENTILES) for regime, own in by_regime.items()}
        return Distribution(10**edges if is_log else edges, counts, percentiles, is_log)
