"""Tuning an LSTM with a swarm, on validation hours alone."""

import time
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import AirError
from fsocore.jobs.workers import Mapper
from fsocore.ml.optimisers import Search, minimise
from fsocore.operations.air.hourly import Hourly
from fsocore.operations.air.settings import Lstm, SearchBudget
from fsocore.operations.air.windows import (
    Candidate,
    Shape,
    Windows,
    windows_of,
)

_NO_HOURS = np.zeros(0, int)
# A Dask worker's threads would share a traced network.
_one_at_a_time = Lock()


class Tuned(NamedTuple):
    forecasts: Floats
    shape: Shape
    validation_rmse: float
    searches: list[Search]
    fit_s: float


def _timed(candidate: Candidate) -> tuple[float, Floats, float]:
    from fsocore.operations.air.lstm import train_candidate

    with _one_at_a_time:
        started = time.perf_counter()
        return *train_candidate(candidate), time.perf_counter() - started


class Tuner:
    """Searches share what they have trained: with one seed, all start from the same candidates."""

    def __init__(self, hourly: Hourly, horizon_h: int, budget: SearchBudget, spread: Mapper[Any]) -> None:
        self._hourly, self._horizon_h, self._budget, self._spread = hourly, horizon_h, budget, spread
        self._known: dict[tuple[bool, int, Shape], tuple[float, float]] = {}

    def tune(self, model: Lstm, seed: int, repeats: int, advance: Callable[[float], None]) -> Tuned:
        """The best settings of all repeats are trained again, for longer. `fit_s` adds up every network's time."""
        hourly, budget, shape = self._hourly, self._budget, Shape()
        windows = windows_of(hourly, self._horizon_h, model.separated, budget.most_rows)
        tried: list[tuple[bool, int, Shape]] = []

        def objective(own_seed: int, places: Floats) -> list[float]:
            keys = [(model.separated, own_seed, Shape.at(place)) for place in places]
            advance_by = partial(_share, advance, len(tried), repeats * budget.evaluations + budget.agents)
            self._train(windows, keys, advance_by)
            tried.extend(keys)
            return [self._known[key][0] for key in keys]

        searches = [
            minimise(partial(objective, own), [0] * 5, [1] * 5, model.method, budget.agents, budget.iterations, own)
            for own in range(seed, seed + repeats)
            if model.method
        ]
        if searches:
            shape = Shape.at(min(searches, key=lambda search: search.value).best)
        test = hourly.forecast_hours(self._horizon_h).test
        ((error, changes, seconds),) = self._spread(
            _timed, [Candidate(windows, shape, budget.final_epochs, seed, test)]
        )
        if not np.isfinite(error):
            raise AirError("The LSTM's training diverged. Try another --seed.")
        forecasts = np.maximum(hourly.truth[test] + windows.scale * changes, hourly.floor)
        return Tuned(
            forecasts, shape, error * windows.scale, searches, seconds + sum(self._known[key][1] for key in set(tried))
        )

    def _train(self, windows: Windows, keys: list[tuple[bool, int, Shape]], advance: Callable[[int], None]) -> None:
        # The slowest first, so that the workers finish together.
        new = sorted(set(keys) - self._known.keys(), key=lambda key: (key[2].batch_rows / key[2].layers, key))
        candidates = (Candidate(windows, shape, self._budget.epochs, seed, _NO_HOURS) for _, seed, shape in new)
        for done, (key, (error, _, seconds)) in enumerate(zip(new, self._spread(_timed, candidates), strict=True), 1):
            self._known[key] = error * windows.scale, seconds
            advance(done)


def _share(advance: Callable[[float], None], before: int, total: int, done: int) -> None:
    advance((before + done) / total)
