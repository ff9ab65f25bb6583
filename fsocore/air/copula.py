"""A Gaussian copula: how columns depend on each other, whatever their own distributions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from fsocore.learn.optimisers import Search, minimise
from fsocore.physics.arrays import Floats


@dataclass(frozen=True)
class Copula:
    rows: Floats
    correlation: Floats

    @classmethod
    def fit(cls, rows: Floats) -> Self:
        """The correlation of the ranks' normal scores, which is the usual estimate by pseudo-likelihood."""
        return cls(rows, _normal_scatter(rows))

    @classmethod
    def by_swarm(cls, rows: Floats, method: str, seed: int) -> tuple[Self, Search]:
        """The greatest pseudo-likelihood. Any partial correlations make a valid matrix, so those are searched."""
        scatter, count = _normal_scatter(rows), rows.shape[1]
        bound = np.full(count * (count - 1) // 2, 3.0)
        found = minimise(lambda own: _misfit(_correlations(own, count), scatter), -bound, bound, method, seed=seed)
        return cls(rows, _correlations(found.best[None], count)[0]), found

    @property
    def misfit(self) -> float:
        """Minus the log-likelihood of a row, which the swarms minimise. Independence has 0."""
        return float(_misfit(self.correlation[None], _normal_scatter(self.rows))[0])

    def sample(self, count: int, seed: int = 0) -> Floats:
        """New rows with this dependence, and each column's own distribution."""
        from statsmodels.distributions.copula.api import GaussianCopula

        shares = GaussianCopula(self.correlation, len(self.correlation)).rvs(count, rng=np.random.default_rng(seed))
        return np.column_stack([np.quantile(column, own) for column, own in zip(self.rows.T, shares.T, strict=True)])


def _normal_scatter(rows: Floats) -> Floats:
    """A trace of independence keeps it invertible when one column only restates another."""
    scatter = np.corrcoef(stats.norm.ppf(stats.rankdata(rows, axis=0) / (len(rows) + 1)), rowvar=False)
    return np.asarray((1 - 1e-6) * scatter + 1e-6 * np.eye(len(scatter)))


def _correlations(fisher_z: Floats, count: int) -> Floats:
    """From partial correlations, through the Cholesky factor (Lewandowski et al. 2009)."""
    lower = np.tile(np.eye(count), (len(fisher_z), 1, 1))
    lower[:, *np.tril_indices(count, -1)] = np.tanh(fisher_z)
    lower[..., 1:] *= np.sqrt(np.cumprod(1 - lower[..., :-1] ** 2, axis=-1))
    return np.asarray(lower @ lower.transpose(0, 2, 1))


def _misfit(correlations: Floats, scatter: Floats) -> Floats:
    traces = (np.linalg.inv(correlations) * scatter).sum(axis=(1, 2))
    return np.asarray((np.linalg.slogdet(correlations)[1] + traces - len(scatter)) / 2)
