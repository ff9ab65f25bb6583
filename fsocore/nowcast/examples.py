"""Forecasts to learn from and to test on, parted by time."""

from typing import NamedTuple

import numpy as np

from fsocore.core import numbers
from fsocore.errors import NowcastError
from fsocore.nowcast.series import CAP_KM, FOG_KM, Series, Steps

TRAIN_SHARE = 0.8
SUBSET_KM = {"10km": CAP_KM, "1km": FOG_KM}
LEAST_TRAIN, LEAST_HAZY, _LEAST_TRAIN_H = 500, 50, 48


class Examples(NamedTuple):
    """The steps at which forecasts are issued. Each has a report, and so has the step `lead` later."""

    train: Steps
    test: Steps
    lead: int


def split(series: Series, lead_min: int, train_share: float = TRAIN_SHARE) -> Examples:
    """No training target reaches into the test period."""
    lead, is_seen = series.steps_in(lead_min), series.rows >= 0
    seen, issued = np.flatnonzero(is_seen), np.flatnonzero(is_seen[:-lead] & is_seen[lead:])
    cut = seen[round(train_share * len(seen))] if train_share < 1 and len(seen) > 2 else len(series)
    examples = Examples(issued[issued + lead < cut], issued[issued >= cut], lead)
    needed = max(LEAST_TRAIN, series.steps_in(60 * _LEAST_TRAIN_H))
    if len(examples.train) < needed:
        has, needs = (
            numbers.duration(count * series.step_min / 60) for count in (len(issued), (needed + 2 * lead) / train_share)
        )
        raise NowcastError(
            f"The record is too short: it needs at least {needs} of unbroken reports every {series.step_min} minutes, "
            f"and has {has}."
        )
    if train_share < 1 and not len(examples.test):
        raise NowcastError(f"Its last part, which is the test, needs reports {lead_min} minutes apart, and has none.")
    if (hazy := np.count_nonzero(series.visibility_km[examples.train] < CAP_KM)) < LEAST_HAZY:
        raise NowcastError(
            f"There is nothing to learn from: it needs {LEAST_HAZY} training reports under {CAP_KM:g} km, and has "
            f"{hazy}. Use a longer record, with a foggy season."
        )
    return examples


def in_subset(series: Series, steps: Steps, lead: int, subset: str | None) -> Steps:
    """The paper's subsets keep only what is dry and under their limit, both when issued and when due."""
    if subset is None:
        return steps
    belongs = series.is_dry & (series.visibility_km < SUBSET_KM[subset])
    return steps[belongs[steps] & belongs[steps + lead]]
