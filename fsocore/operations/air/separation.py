"""Blind source separation by PCA and FastICA, its scores (Vincent et al. 2007), and a Gaussian copula."""

import warnings
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from scipy import stats
from scipy.optimize import linear_sum_assignment

from fsocore.core.arrays import Floats
from fsocore.ml.inputs import Scaling, thinned
from fsocore.ml.optimisers import Search, minimise

_KEPT_VARIANCE, _LEAST_SOURCES, _MOST_SOURCES = 0.95, 3, 6
_SEARCH_ROWS = 4000

_MOST_DB = 120


@dataclass(frozen=True)
class Separation:
    """`variance_shares` has every principal component. The rotation's rows turn the kept ones into sources."""

    scaling: Scaling
    axes: Floats
    spreads: Floats
    variance_shares: Floats
    rotation: Floats

    @classmethod
    def by_pca(cls, rows: Floats, count: int | None = None) -> Self:
        """If not told, it keeps the components that hold 95% of the variance, but three to six."""
        from sklearn.decomposition import PCA

        scaling = Scaling.standard(rows)
        pca = PCA(svd_solver="full").fit(scaling.apply(rows))
        shares = pca.explained_variance_ratio_
        usual = np.clip(np.searchsorted(shares.cumsum(), _KEPT_VARIANCE) + 1, _LEAST_SOURCES, _MOST_SOURCES)
        count = int(min(count or usual, np.count_nonzero(shares > 1e-10)))
        return cls(scaling, pca.components_[:count], np.sqrt(pca.explained_variance_[:count]), shares, np.eye(count))

    def components(self, rows: Floats) -> Floats:
        return self.scaling.apply(rows) @ self.axes.T / self.spreads

    def sources(self, rows: Floats) -> Floats:
        return self.components(rows) @ self.rotation.T

    @property
    def mixing(self) -> Floats:
        """[source, column], in standard deviations of each column."""
        return self.rotation * self.spreads @ self.axes

    def denoised(self, rows: Floats) -> Floats:
        """Mixed again from the sources alone. What is dropped is chosen by the PCA, not by the rotation."""
        return self.scaling.undo(self.sources(rows) @ self.mixing)

    def by_fast_ica(self, rows: Floats, seed: int = 0) -> Self:
        """With the usual contrast and with skewness, which suits pollution. The less Gaussian result is kept."""
        from sklearn.decomposition import FastICA
        from sklearn.exceptions import ConvergenceWarning

        # Gaussian sources have no best rotation, and any is as good for a forecast or a reconstruction.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fits = [
                FastICA(whiten=False, fun=contrast, random_state=seed, tol=1e-6).fit(self.components(rows))
                for contrast in ("logcosh", _skewness)
            ]
        return min((self._turned(ica.components_, rows) for ica in fits), key=lambda own: own.gaussianity(rows))

    def by_swarm(self, rows: Floats, method: str, seed: int) -> tuple[Self, Search]:
        """A search over Givens angles, with the paper's 10 agents and 100 iterations."""
        white, count = self._sample(rows), len(self.spreads)
        bound = np.full(count * (count - 1) // 2, np.pi / 2)
        found = minimise(
            lambda angles: _gaussianity(_rotations(angles, count), white), -bound, bound, method, seed=seed
        )
        return self._turned(_rotations(found.best[None], count)[0], rows), found

    def gaussianity(self, rows: Floats) -> float:
        """What the swarms minimise."""
        return float(_gaussianity(self.rotation[None], self._sample(rows))[0])

    def _sample(self, rows: Floats) -> Floats:
        return np.ascontiguousarray(self.components(rows[thinned(len(rows), _SEARCH_ROWS)]).T, np.float32)

    def _turned(self, rotation: Floats, rows: Floats) -> Self:
        """The strongest source first, and each with its peaks upward, as pollution has them."""
        skews = ((self.components(rows) @ rotation.T) ** 3).mean(axis=0)
        upright = rotation * np.where(skews < 0, -1, 1)[:, None]
        return replace(self, rotation=upright[np.argsort(-np.square(upright * self.spreads).sum(axis=1))])


def _skewness(sources: Floats) -> tuple[Floats, Floats]:
    """The contrast's slope, and the mean of its curvature, as FastICA asks for them."""
    return sources * sources, 2 * sources.mean(axis=-1)


def _rotations(angles: Floats, count: int) -> Floats:
    rotations = np.tile(np.eye(count), (len(angles), 1, 1))
    turns = zip(combinations(range(count), 2), np.cos(angles.T)[..., None], np.sin(angles.T)[..., None], strict=True)
    for (i, j), cosine, sine in turns:
        upper, lower = rotations[:, i], rotations[:, j]
        rotations[:, i], rotations[:, j] = cosine * upper - sine * lower, sine * upper + cosine * lower
    return rotations


def _gaussianity(rotations: Floats, white: Floats) -> Floats:
    """Minus the sources' summed negentropy, in Hyvärinen's (1998) approximation with a Gaussian kernel."""
    sources = rotations.astype(np.float32).reshape(-1, len(white)) @ white
    kernel = np.exp(-0.5 * sources * sources)
    odd, even = (sources * kernel).mean(axis=1), kernel.mean(axis=1) - 0.5**0.5
    negentropy = 36 / (8 * 3**0.5 - 9) * odd**2 + 24 / (16 * 3**0.5 - 27) * even**2
    return np.asarray(-negentropy.reshape(len(rotations), -1).sum(axis=1), float)


def source_scores(separation: Separation, rows: Floats, true_sources: Floats) -> list[dict[str, float] | None]:
    """For each true source, of the estimate most like it. A source's image is what it adds to every column."""
    truth, sources = _centred(true_sources), _centred(separation.sources(rows))
    true_mixing = np.linalg.lstsq(truth, _centred(separation.scaling.apply(rows)))[0]
    likeness = np.abs(truth.T @ sources) / np.linalg.norm(truth, axis=0)[:, None]
    matches = dict(zip(*linear_sum_assignment(-likeness), strict=True))

    def scores(own: int, match: int) -> dict[str, float]:
        image, estimate = (
            np.outer(truth[:, own], true_mixing[own]),
            np.outer(sources[:, match], separation.mixing[match]),
        )
        return _ratios(image, estimate, truth[:, [own]], truth)

    return [scores(own, matches[own]) if own in matches else None for own in range(truth.shape[1])]


def reconstruction_scores(rows: Floats, denoised: Floats) -> list[dict[str, float]]:
    """Each measured column stands in for a true source. They tell how much was kept, not whether it was signal."""
    pairs = zip(_centred(rows).T[..., None], _centred(denoised).T[..., None], strict=True)
    return [_ratios(column, estimate, column, column) for column, estimate in pairs]


def _ratios(image: Floats, estimate: Floats, own: Floats, every: Floats) -> dict[str, float]:
    from_own, from_any = (basis @ np.linalg.lstsq(basis, estimate)[0] for basis in (own, every))
    return {
        "sdr_db": _db(image, estimate - image),
        "isr_db": _db(image, from_own - image),
        "sar_db": _db(from_any, estimate - from_any),
    }


def _db(signal: Floats, error: Floats) -> float:
    ratio = np.square(signal).sum() / max(np.square(error).sum(), 1e-30)
    return float(10 * np.log10(np.clip(ratio, 10 ** (-_MOST_DB / 10), 10 ** (_MOST_DB / 10))))


def _centred(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=0))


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
