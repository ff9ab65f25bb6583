"""Blind source separation: whitening by PCA, then a rotation found by FastICA or by a swarm."""

import warnings
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from fsocore.learn.optimisers import Search, minimise
from fsocore.learn.scaling import Scaling
from fsocore.learn.splits import thinned
from fsocore.physics.arrays import Floats

_KEPT_VARIANCE, _LEAST_SOURCES, _MOST_SOURCES = 0.95, 3, 6
_SEARCH_ROWS = 4000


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
