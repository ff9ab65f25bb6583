"""Records kept under a name, each as one Parquet file, and those that are built in."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from fsocore.core.errors import NoSuchSiteError, SiteError, did_you_mean, quote
from fsocore.core.notes import Note
from fsocore.core.paths import home
from fsocore.jobs.run import writing
from fsocore.physics.conditions import Cause, Conditions
from fsocore.physics.visibility import ASOS
from fsocore.tables.files import replacing
from fsocore.weather.airports import find_airport
from fsocore.weather.archives.read import read_record
from fsocore.weather.columns import M_PER_FOOT
from fsocore.weather.conventions import in_daylight
from fsocore.weather.record import ANOTHER_STATION, HOUR_S, Origin, Record
from fsocore.weather.storage import DAMAGE, record_bytes, stored_origin, stored_record

_ZONE, _AHEAD_S = "Asia/Baghdad", 3 * HOUR_S
_YEAR, _DAYS, _REPORTS_A_DAY = "2021", 365, 48
_CEILING_KM, _NAMED_UNDER_KM = 10.0, 5.0

NEW_YORK = {"jfk": "JFK", "lga": "LaGuardia", "ewr": "Newark"}
BUILT_IN = {code: f"New York, {name}, 2013" for code, name in NEW_YORK.items()}
BUILT_IN["iraq"] = "Iraq, synthetic year (demonstration only)"
FIRST_SITE = "jfk"
_LONGEST_NAME = 80
NEW_YORK_FILE = Path(__file__).with_name("data") / "new_york_2013.csv.gz"


class Regime(NamedTuple):
    """`worst_km` is the median and range of an event's lowest visibility; `hours` its median time under 5 km."""

    cause: Cause
    share_pct: float
    month_weights: tuple[int, ...]
    peak_hour: tuple[float, float]
    worst_km: tuple[float, float, float]
    hours: float


# The rarest first, so that each finds free days in its season.
REGIMES = {
    "snow": Regime(Cause.SNOW, 2.8, (5, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2), (9, 5), (1.8, 0.4, 4), 3),
    "rain": Regime(Cause.RAIN, 7.4, (5, 5, 5, 4, 1, 0, 0, 0, 0, 2, 4, 5), (13, 5), (3.5, 1.5, 4.8), 2),
    "fog": Regime(Cause.FOG, 10.5, (10, 5, 1, 0, 0, 0, 0, 0, 0, 0, 4, 10), (6, 1.2), (0.55, 0.08, 0.9), 3.5),
    "dust": Regime(Cause.DUST, 24.9, (0, 2, 5, 7, 9, 9, 10, 6, 4, 3, 1, 0), (14, 2.5), (2.4, 0.1, 4.5), 5),
}


def iraqi_year(seed: int = 0) -> Record:
    """The attenuation paper's shares of dust, fog, rain and snow count days with an event.

    Each such day here gets one event of a few hours, in its season. The depths and durations are our own choice.
    """
    random = np.random.default_rng(seed)
    hours = np.arange(_DAYS * _REPORTS_A_DAY) * 24 / _REPORTS_A_DAY
    days = np.datetime64(f"{_YEAR}-01-01") + np.arange(_DAYS)
    months = days.astype("datetime64[M]").astype(int) % 12
    visibility_km = np.full((_DAYS, _REPORTS_A_DAY), _CEILING_KM)
    causes_by_day = np.zeros_like(visibility_km, np.uint16)
    is_free = np.ones(_DAYS, bool)
    for regime in REGIMES.values():
        weights = np.array(regime.month_weights)[months] * is_free
        chosen = random.choice(_DAYS, round(_DAYS * regime.share_pct / 100), replace=False, p=weights / weights.sum())
        is_free[chosen] = False
        for day in chosen:
            visibility_km[day] = _event_km(regime, hours[:_REPORTS_A_DAY], random)
            causes_by_day[day, visibility_km[day] < _NAMED_UNDER_KM] = regime.cause

    causes = causes_by_day.ravel()
    summer, afternoon = -np.cos(2 * np.pi * (hours / 24 - 17) / _DAYS), np.cos(2 * np.pi * (hours - 15) / 24)
    temperature_c = 22 + 13 * summer + 7 * afternoon + np.repeat(random.normal(0, 2, _DAYS), _REPORTS_A_DAY)
    is_wet = (causes != 0) & (causes != Cause.DUST)
    conditions = Conditions.of(
        causes,
        visibility_km=visibility_km.ravel(),
        temperature_c=np.where(causes == Cause.SNOW, np.minimum(temperature_c, 0.5), temperature_c).round(1),
        humidity_pct=np.where(is_wet, 95, 45 - 23 * summer - 13 * afternoon).round(),
        month=np.repeat(months + 1, _REPORTS_A_DAY),
    )
    times_s = days[0].astype("datetime64[s]").astype(np.int64) - _AHEAD_S + (hours * HOUR_S).astype(np.int64)
    origin = Origin("Iraq, synthetic year", "synthetic", _ZONE, latitude=33.31, longitude=44.37, shows_dust=True)
    return Record(times_s, conditions, origin)


def _event_km(regime: Regime, hours: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A day's visibility: a bell-shaped dip in its logarithm, rounded down as a METAR would report it."""
    median_km, lowest_km, highest_km = regime.worst_km
    worst_km = np.clip(median_km * random.lognormal(0, 0.75), lowest_km, highest_km)
    peak = np.clip(round(2 * random.normal(*regime.peak_hour)) / 2, 3, 21)
    depth, named_depth = np.log(_CEILING_KM / worst_km), np.log(_CEILING_KM / _NAMED_UNDER_KM)
    width = regime.hours * random.lognormal(0, 0.45) / 2 / np.sqrt(np.log(depth / named_depth) + 0.2)
    exact_km = _CEILING_KM * np.exp(-depth * np.exp(-(((hours - peak) / width) ** 2)))
    step_km = np.select([exact_km < 0.8, exact_km < 5], [0.05, 0.1], 1.0)
    return np.asarray((np.floor(exact_km / step_km + 0.1) * step_km).round(2))


def _shelf() -> tuple[list[Origin], dict[str, str]]:
    """The sites that open, and why each of the others does not, by the name of its file."""
    origins, faults = [], {}
    for path in sorted(_folder().glob("*.parquet")):
        try:
            with _opening(path.stem):
                origins.append(stored_origin(path))
        except SiteError as error:
            faults[path.stem] = str(error) if error.__cause__ else f"Site {quote(path.stem)}: {error}"
    return sorted(origins, key=lambda origin: origin.name.casefold()), faults


def kept_origins() -> list[Origin]:
    return _shelf()[0]


def damaged_sites() -> dict[str, str]:
    """A sentence on each site that cannot be opened, by a name that `delete_site` takes."""
    return _shelf()[1]


def kept_sites() -> list[str]:
    return [origin.name for origin in kept_origins()]


def find_site(name: str) -> str:
    """A site's name as it is listed, from any case or spacing."""
    if _key(name) in BUILT_IN:
        return _key(name)
    if not _path(name).exists():
        hint = did_you_mean(name, [*kept_sites(), *BUILT_IN])
        raise NoSuchSiteError(f"There is no site {quote(name)}.{hint} `fsocore weather sites` lists them.")
    with _opening(name):
        return stored_origin(_path(name)).name


def open_site(name: str) -> Record:
    """Open a stored record.

    Args:
        name: A kept site, or a built-in one: `jfk`, `lga`, `ewr` or `iraq`.

    Returns:
        A record.
    """
    if (name := find_site(name)) in BUILT_IN:
        return _built_in(name)
    with _opening(name):
        return _load(_path(name), _path(name).stat().st_mtime_ns)


def is_built_in(record: Record) -> bool:
    return any(
        record.origin.name == label.removesuffix(" (demonstration only)") and record is _built_in(key)
        for key, label in BUILT_IN.items()
    )


def check_new_name(name: str, replace_existing: bool = False) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
        raise SiteError(f"A site's name needs 1 to {_LONGEST_NAME} characters that can be printed.")
    if _key(name) in BUILT_IN:
        raise SiteError(f"{quote(name)} is a built-in site. Choose another name.")
    if _path(name).exists() and not replace_existing:
        raise SiteError(f"There is already a site {quote(name)}. Choose another name, or delete that one first.")
    return name


def keep_site(record: Record, name: str, replace_existing: bool = False) -> str:
    """Store a record under a name, for later calls, the commands and the dashboard.

    Args:
        record: The record.
        name: The site's name.
        replace_existing: Whether it may take the place of a site of that name.

    Returns:
        The name as it was stored.
    """
    with writing(_folder()):
        _folder().mkdir(parents=True, exist_ok=True)
        with FileLock(_folder() / "lock"):
            name, origin = check_new_name(name, replace_existing), record.origin
            notes = (Note("station_is", name=origin.name), *origin.notes) if name != origin.name else origin.notes
            with replacing(_path(name)) as draft:
                draft.write_bytes(record_bytes(replace(record, origin=replace(origin, name=name, notes=notes))))
    return name


def delete_site(name: str) -> None:
    path = _folder() / f"{name}.parquet" if name in damaged_sites() else _path(name)
    if _key(name) in BUILT_IN or not path.exists():
        raise SiteError(f"{quote(name)} is not a site that you have kept. `fsocore weather sites` lists them.")
    with writing(_folder()):
        path.unlink()


def default_site() -> str | None:
    """The site that the user chose to open by default, if it is still there."""
    with suppress(OSError, UnicodeError, SiteError):
        return find_site((_folder() / "default.txt").read_text(encoding="utf-8"))
    return None


def set_default_site(name: str) -> None:
    name = find_site(name)
    with writing(_folder()):
        _folder().mkdir(parents=True, exist_ok=True)
        with replacing(_folder() / "default.txt") as draft:
            draft.write_text(name, encoding="utf-8")


def _folder() -> Path:
    return home() / "sites"


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _path(name: str) -> Path:
    """Any name gives a safe file name of its own."""
    digest = hashlib.sha256(_key(name).encode(errors="replace")).hexdigest()[:12]
    return _folder() / f"{re.sub('[^a-z0-9]+', '-', _key(name)).strip('-')[:40] or 'site'}-{digest}.parquet"


@contextmanager
def _opening(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise SiteError(f"Site {quote(name, 80)} is damaged. Delete it, and keep it again from its files.") from error


@lru_cache(maxsize=8)
def _load(path: Path, modified_ns: int) -> Record:
    return stored_record(path.read_bytes())


@cache
def _built_in(key: str) -> Record:
    if key == "iraq":
        return iraqi_year()
    record, airport = (
        read_record(NEW_YORK_FILE, station=key, time_zone="America/New_York", saved_mapping=False),
        find_airport("K" + key),
    )
    assert airport
    origin = replace(
        record.origin,
        name=BUILT_IN[key],
        latitude=airport.latitude,
        longitude=airport.longitude,
        skipped=tuple(own for own in record.origin.skipped if own.reason != ANOTHER_STATION),
        notes=(Note("from_nycflights"),),
        elevation_m=M_PER_FOOT * airport.elevation_ft,
    )
    reported = replace(record.conditions, convention=np.full(len(record), ASOS, np.uint8))
    return replace(record, conditions=in_daylight(reported, record.times_s, origin.place), origin=origin)
