"""Scores, their bootstrap intervals, and paired tests.

Rows are resampled in `blocks` of neighbours, since errors in a series are not independent.
"""

import numpy as np

from fsocore.core.arrays import Floats

SIGNIFICANT_BELOW = 0.05
_RESAMPLES = 2000
_PERMUTATIONS, _MOST_FLIPPED = 10_000, 20_000


def rmse(actual: Floats, predicted: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def scores(actual: Floats, predicted: Floats) -> dict[str, float]:
    """R² is NaN where the actual values do not vary."""
    return {name: float(value) for name, value in _from_sums(_terms(actual, predicted).sum(axis=0)).items()}


def agreement(actual: Floats, predicted: Floats) -> dict[str, float | None]:
    """The air-pollution paper's scores, None where undefined. Its R² is r squared, and NSE is our usual R²."""
    usual, mean = scores(actual, predicted), actual.mean()
    with np.errstate(invalid="ignore", divide="ignore"):
        r = np.corrcoef(actual, predicted)[0, 1]
        found = {
            "mse": usual["rmse"] ** 2,
            "rmse": usual["rmse"],
            "mae": usual["mae"],
            "mbe": predicted.mean() - mean,
            "r": r,
            "r2": r**2,
            "rrmse_pct": 100 * usual["rmse"] / np.abs(mean),
            "nse": usual["r2"],
            "wi": 1 - usual["rmse"] ** 2 / np.mean((np.abs(predicted - mean) + np.abs(actual - mean)) ** 2),
        }
    return {name: float(value) if np.isfinite(value) else None for name, value in found.items()}


def bootstrap_intervals(actual: Floats, predicted: Floats, blocks: int, seed: int) -> dict[str, list[float]]:
    """The middle 95% of each score."""
    sums = _block_sums(_terms(actual, predicted), blocks)
    draws = np.random.default_rng(seed).multinomial(len(sums), np.full(len(sums), 1 / len(sums)), _RESAMPLES)
    defined = {name: values[~np.isnan(values)] for name, values in _from_sums((draws @ sums).T).items()}
    return {
        name: np.percentile(values, [2.5, 97.5]).tolist() if len(values) else [np.nan, np.nan]
        for name, values in defined.items()
    }


def paired_p_value(first_losses: Floats, second_losses: Floats, blocks: int, seed: int) -> float:
    """Two-sided permutation test that two models lose equally on the same rows."""
    differences = _block_sums(first_losses - second_losses, blocks)
    as_extreme = np.abs(_flipped_sums(differences, seed)) >= abs(differences.sum()) * (1 - 1e-9)
    return float((1 + as_extreme.sum()) / (1 + _PERMUTATIONS))


def gain_p_values(gains: Floats, seed: int) -> Floats:
    """One-sided permutation tests that each column's total is above zero. A row is one case, or one block's sum."""
    gains = _block_sums(gains, _MOST_FLIPPED)
    totals = gains.sum(axis=0)
    as_large = _flipped_sums(gains, seed) >= totals - 1e-9 * np.abs(gains).sum(axis=0)
    return np.asarray((1 + as_large.sum(axis=0)) / (1 + _PERMUTATIONS))


def _flipped_sums(values: Floats, seed: int) -> Floats:
    """The total with each row's sign drawn at random, for every permutation."""
    packed = np.frombuffer(np.random.default_rng(seed).bytes(_PERMUTATIONS * len(values) // 8), np.uint8)
    parts = [np.unpackbits(part).reshape(-1, len(values)) @ values for part in np.split(packed, 25)]
    return np.asarray(2 * np.concatenate(parts) - values.sum(axis=0))


def holm(p_values: Floats) -> Floats:
    """Adjusted for having made all of these comparisons (Holm 1979)."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def _terms(actual: Floats, predicted: Floats) -> Floats:
    errors, centred = predicted - actual, actual - np.median(actual)
    return np.column_stack([np.ones(len(actual)), errors**2, np.abs(errors), centred, centred**2])


def _from_sums(sums: Floats) -> dict[str, Floats]:
    count, squared, absolute, total, total_squared = sums
    variation = total_squared - total**2 / count
    variation = np.where(variation > 1e-12 * total_squared, variation, np.nan)
    return {"r2": 1 - squared / variation, "rmse": np.sqrt(squared / count), "mae": absolute / count}


def _block_sums(values: Floats, blocks: int) -> Floats:
    blocks = min(blocks, len(values))
    return np.asarray(np.add.reduceat(values, np.arange(blocks) * len(values) // blocks))
