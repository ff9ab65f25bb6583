"""Parting rows: by time for a measured series, otherwise at random within each stratum."""

from typing import NamedTuple

import numpy as np

from fsocore.learn.inputs import Inputs, Rows


class Split(NamedTuple):
    """Row numbers, each in rising order."""

    train: Rows
    test: Rows


def hold_out(inputs: Inputs, fraction: float, seed: int) -> Split:
    if inputs.times is not None:
        cut = _cut(inputs, len(inputs) - round(fraction * len(inputs)))
        return Split(np.arange(cut), np.arange(cut, len(inputs)))
    strata, shuffled = _strata(inputs), _shuffled_by_stratum(inputs, seed)
    sizes = np.bincount(strata)
    # Each stratum's share, rounded so that the total is exact.
    wanted = np.floor(sizes * fraction).astype(int)
    wanted[np.argsort(wanted - sizes * fraction, kind="stable")[: round(fraction * len(inputs)) - wanted.sum()]] += 1
    place_in_stratum = np.arange(len(inputs)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    is_test = place_in_stratum < np.repeat(wanted, sizes)
    return Split(np.sort(shuffled[~is_test]), np.sort(shuffled[is_test]))


def folds(inputs: Inputs, count: int, seed: int) -> list[Split]:
    """A series is cut in `count` + 1 parts, and each part but the first is predicted from those before it."""
    if inputs.times is not None:
        cuts = [_cut(inputs, len(inputs) * part // (count + 1)) for part in range(1, count + 1)]
        ends = [*cuts[1:], len(inputs)]
        parts = [Split(np.arange(cut), np.arange(cut, end)) for cut, end in zip(cuts, ends, strict=False)]
        return [part for part in parts if len(part.train) and len(part.test)]
    fold_of = np.empty(len(inputs), int)
    fold_of[_shuffled_by_stratum(inputs, seed)] = np.arange(len(inputs)) % max(count, 1)
    return [Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count)]


def thinned(row_count: int, most: int, seed: int = 0) -> Rows:
    """All rows, or `most` of them at random, in order."""
    if row_count <= most:
        return np.arange(row_count)
    return np.sort(np.random.default_rng(seed).choice(row_count, most, replace=False))


def _cut(inputs: Inputs, row: int) -> int:
    """Rows of the same moment stay on one side."""
    assert inputs.times is not None
    return int(np.searchsorted(inputs.times, inputs.times[min(row, len(inputs) - 1)]))


def _strata(inputs: Inputs) -> Rows:
    return np.zeros(len(inputs), np.intp) if inputs.strata is None else inputs.strata.astype(np.intp)


def _shuffled_by_stratum(inputs: Inputs, seed: int) -> Rows:
    shuffled = np.random.default_rng(seed).permutation(len(inputs))
    return shuffled[np.argsort(_strata(inputs)[shuffled], kind="stable")]
