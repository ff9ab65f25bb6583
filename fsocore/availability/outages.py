"""A link's outages, one by one."""

from dataclasses import dataclass

import numpy as np

from fsocore.availability.timeline import Spells
from fsocore.physics.arrays import Floats
from fsocore.weather.record import HOUR_S, Record, Seconds

BAND_EDGES_H = (0.5, 1, 2, 4, 8, 16)


@dataclass(frozen=True)
class Outages:
    """In time order. `hours` leaves out any unobserved time within one."""

    starts_s: Seconds
    hours: Floats

    def __len__(self) -> int:
        return len(self.hours)

    @property
    def longest_first(self) -> np.ndarray:
        return np.argsort(-self.hours, kind="stable")

    @property
    def counts_by_band(self) -> dict[str, int]:
        names = [f"up to {edge:g}" for edge in BAND_EDGES_H] + [f"over {BAND_EDGES_H[-1]:g}"]
        counts = np.bincount(np.searchsorted(BAND_EDGES_H, self.hours), minlength=len(names))
        return dict(zip(names, counts.tolist(), strict=True))


def find_outages(record: Record, down: Spells) -> Outages:
    """One missing report does not split an outage in two."""
    if not len(down.starts_s):
        return Outages(down.starts_s, np.zeros(0))
    goes_on = (down.first_rows[1:] == down.last_rows[:-1] + 1) & (down.starts_s[1:] - down.ends_s[:-1] <= record.hold_s)
    firsts = np.flatnonzero(~np.append(False, goes_on))
    return Outages(down.starts_s[firsts], np.add.reduceat(down.ends_s - down.starts_s, firsts) / HOUR_S)
