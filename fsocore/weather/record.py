"""One station's weather over time, in our units: what every archive is read into."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Floats
from fsocore.core.notes import Note
from fsocore.physics.attenuation import losses
from fsocore.physics.conditions import Conditions
from fsocore.physics.visibility import resolve
from fsocore.weather.observation import Weather, weather_from_row

HOUR_S, DAY_S = 3600, 86_400
ANOTHER_STATION = Note("another_station")
LONGEST_HOLD_S = 3 * HOUR_S
Kind = Literal["observed", "typical year", "model output", "synthetic"]
Seconds = NDArray[np.int64]

_CANDIDATES = 20_000


@dataclass(frozen=True)
class SourceFile:
    name: str
    format: str
    sha256: str


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: Note
    count: int
    first_lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class Origin:
    """Where a record comes from, and what reading it found.

    `zone` is the site's time zone. Where it is empty, the times are not UTC but the file's own, described by `clock`.
    """

    name: str
    kind: Kind = "observed"
    zone: str = ""
    clock: str = "the file's own clock"
    latitude: float | None = None
    longitude: float | None = None
    shows_dust: bool = False
    files: tuple[SourceFile, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    repeats: int = 0
    notes: tuple[Note, ...] = ()
    elevation_m: float | None = None

    def as_dict(self, form: Callable[[Note], Any] = str) -> dict[str, Any]:
        """Plain values, with each note in that form."""
        return vars(self) | {
            "files": [vars(file) for file in self.files],
            "skipped": [vars(own) | {"reason": form(own.reason)} for own in self.skipped],
            "notes": list(map(form, self.notes)),
        }

    @property
    def place(self) -> tuple[float, float] | None:
        return None if self.latitude is None or self.longitude is None else (self.latitude, self.longitude)

    @property
    def is_dated(self) -> bool:
        """Whether its years are real ones."""
        return self.kind in ("observed", "model output")

    @property
    def time_words(self) -> str:
        return f"{self.zone} time" if self.zone else self.clock


@dataclass(frozen=True, eq=False)
class Record:
    """At least two reports, each with a visibility. `times_s` count from 1970 and rise strictly."""

    times_s: Seconds
    conditions: Conditions
    origin: Origin
    # What only forecasts use, where an archive has it: `wind_direction_deg` and `trend_visibility_km`.
    extras: dict[str, Floats] = field(default_factory=dict)
    # What jobs work out from the record, kept for as long as it lives.
    derived: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.times_s)

    def __repr__(self) -> str:
        first, last = self.local(self.times_s[[0, -1]])
        return f"Weather record of {self.origin.name}: {len(self):,} reports, {first:%Y-%m-%d} to {last:%Y-%m-%d}"

    def __getstate__(self) -> dict[str, Any]:
        """A job's process works out again what it needs."""
        return vars(self) | {"derived": {}}

    @cached_property
    def hold_s(self) -> int:
        """The longest that a report stands: the 90th percentile of the gaps, and at most 3 hours."""
        return min(round(np.percentile(np.diff(self.times_s), 90)), LONGEST_HOLD_S)

    @cached_property
    def durations_s(self) -> Seconds:
        """How long each report stands. Time past that is unobserved."""
        return np.minimum(np.diff(self.times_s, append=self.times_s[-1] + self.hold_s), self.hold_s)

    @cached_property
    def sha256(self) -> str:
        """Of its times and visibilities."""
        return hashlib.sha256(self.times_s.tobytes() + self.conditions.visibility_km.round(6).tobytes()).hexdigest()

    @property
    def end_s(self) -> int:
        return int(self.times_s[-1]) + self.hold_s

    def take(self, rows: slice) -> "Record":
        extras = {name: values[rows] for name, values in self.extras.items()}
        return Record(self.times_s[rows], self.conditions.take(rows), self.origin, extras)

    def local(self, times_s: Seconds) -> pd.DatetimeIndex:
        return local_clock(times_s, self.origin.zone)


def local_clock(times_s: Seconds, zone: str) -> pd.DatetimeIndex:
    times = pd.DatetimeIndex(np.asarray(times_s).astype("datetime64[s]"))
    return times.tz_localize("UTC").tz_convert(zone).tz_localize(None) if zone else times


def weather_at(record: Record, row: int) -> Weather:
    return weather_from_row(record.conditions.take(slice(row, row + 1)))


def time_label(record: Record, row: int) -> str:
    return record.local(record.times_s[row : row + 1])[0].strftime(
        "%d %b %Y, %H:%M" if record.origin.is_dated else "%d %b, %H:%M"
    )


def worst_reports(record: Record, wavelength_nm: float, count: int = 5) -> list[int]:
    """The worst of all, then those of the most rain and the most snow; one a day, for variety."""
    terms, rows = losses(resolve(record.conditions, wavelength_nm), wavelength_nm), []
    for loss, wanted in ((terms.total_db_km, count), (terms.rain_db_km, 2), (terms.snow_db_km, 2)):
        ranked = np.argsort(-loss, kind="stable")[: min(np.count_nonzero(loss), _CANDIDATES)]
        rows += ranked[~record.local(record.times_s[ranked]).normalize().duplicated()][:wanted].tolist()
    return list(dict.fromkeys(rows))
