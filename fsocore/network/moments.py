"""Which links are down together, and for how long, in the time that all of their records observe."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.availability.climate import climate_of
from fsocore.availability.states import States
from fsocore.network.link_result import LinkResult
from fsocore.physics.arrays import Flags, Floats
from fsocore.weather.record import HOUR_S, Record

# Past these, near ones are merged and the worse is taken, so that work grows no faster than the links.
_MOST_KINDS, _MOST_STEPS = 1000, 24


class Moments:
    """A kind of weather is a set of a record's states in which all of its links fare alike."""

    def __init__(self, links: Sequence[LinkResult]) -> None:
        places: dict[Record, list[int]] = {}
        for place, link in enumerate(links):
            assert link.planned.record
            places.setdefault(link.planned.record, []).append(place)
        self._places, self._count = list(map(np.array, places.values())), len(links)
        kinds, self._shares = zip(
            *(_kinds([links[place] for place in own.tolist()]) for own in self._places), strict=True
        )
        states = [links[own[0]].states for own in places.values()]
        self._kinds, self._hours = _together(list(places), states, kinds)
        self.hours = float(self._hours.sum())
        self.longest_hours = max(climate_of(record).quality.observed_hours for record in places)

    def __iter__(self) -> Iterator[tuple[Flags, Floats]]:
        """Rows of flags for the links that are down, and each row's hours. Moments with none down are left out."""
        shares = np.empty(self._count)
        for kinds, hours in zip(self._kinds.tolist(), self._hours.tolist(), strict=True):
            for places, table, kind in zip(self._places, self._shares, kinds, strict=True):
                shares[places] = table[kind]
            # Within a report, each link is down from its start for its share.
            steps = _at_most(np.unique(shares[shares > 0]), _MOST_STEPS)
            if len(steps):
                starts = np.append(0, steps[:-1])
                yield shares > starts[:, None], hours * (steps - starts)


def _at_most(rising: np.ndarray, count: int) -> np.ndarray:
    """Always with the first two and the last two."""
    if len(rising) <= count:
        return rising
    return np.asarray(rising.take(np.r_[0, np.linspace(1, len(rising) - 2, count - 2).round().astype(int), -1]))


def _kinds(links: Sequence[LinkResult]) -> tuple[NDArray[np.intp], Floats]:
    """Each state's kind, and for each kind the share of its time that each link is down."""
    # Unequal weights give states the same sum only if every link fares alike in them.
    weights = np.random.default_rng(0).uniform(1, 1.001, len(links))
    severity = reduce(np.add, (weight * link.shares for weight, link in zip(weights, links, strict=True)))
    of_state = _at_most(np.unique(severity), _MOST_KINDS).searchsorted(severity)
    order = np.argsort(of_state, kind="stable")
    firsts = np.flatnonzero(np.diff(of_state[order], prepend=-1))
    return of_state, np.column_stack([np.maximum.reduceat(link.shares[order], firsts) for link in links])


def _together(
    records: list[Record], states: list[States], kind_of_state: Sequence[NDArray[np.intp]]
) -> tuple[NDArray[np.intp], Floats]:
    """Each combination of the records' kinds that occurs, and its hours."""
    if len(records) == 1:
        hours = np.bincount(kind_of_state[0], states[0].hours)
        return np.arange(len(hours))[:, None], hours.astype(float)
    edges_s = np.unique(np.concatenate([(own.times_s, own.times_s + own.durations_s) for own in records], axis=None))
    is_seen, combination, kinds = np.ones(len(edges_s) - 1, bool), np.zeros(len(edges_s) - 1, np.int64), []
    for record, own, of_state in zip(records, states, kind_of_state, strict=True):
        rows = record.times_s.searchsorted(edges_s[:-1], "right") - 1
        is_seen &= (rows >= 0) & (edges_s[:-1] < (record.times_s + record.durations_s)[rows])
        kinds.append(of_state.astype(np.int16)[own.of_row[rows]])
        combination = pd.factorize(combination * _MOST_KINDS + kinds[-1])[0]
    _, firsts, combination = np.unique(combination[is_seen], return_index=True, return_inverse=True)
    return np.column_stack([own[is_seen][firsts] for own in kinds]), np.bincount(
        combination, np.diff(edges_s)[is_seen]
    ) / HOUR_S
