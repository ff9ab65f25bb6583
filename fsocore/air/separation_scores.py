"""SDR, ISR and SAR in dB (Vincent et al. 2007), for mixing without delays."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from fsocore.air.separation import Separation
from fsocore.physics.arrays import Floats

_MOST_DB = 120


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
