"""Records kept under a name, each as one Parquet file, and those that are built in."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from fsocore.core.notes import Note
from fsocore.errors import NoSuchSiteError, SiteError, did_you_mean, quote
from fsocore.paths import home
from fsocore.physics.visibility import ASOS
from fsocore.runs.store import writing
from fsocore.tables.export import replacing
from fsocore.weather.airports import find_airport
from fsocore.weather.archives.read import read_record
from fsocore.weather.conventions import in_daylight
from fsocore.weather.iraq import iraqi_year
from fsocore.weather.record import ANOTHER_STATION, Origin, Record
from fsocore.weather.record_file import DAMAGE, record_bytes, stored_origin, stored_record
from fsocore.weather.units import M_PER_FOOT

NEW_YORK = {"jfk": "JFK", "lga": "LaGuardia", "ewr": "Newark"}
BUILT_IN = {code: f"New York, {name}, 2013" for code, name in NEW_YORK.items()}
BUILT_IN["iraq"] = "Iraq, synthetic year (demonstration only)"
FIRST_SITE = "jfk"
_LONGEST_NAME = 80
NEW_YORK_FILE = Path(__file__).with_name("data") / "new_york_2013.csv.gz"


def kept_origins() -> list[Origin]:
    """One that is damaged is left where it is, and not listed."""
    origins = []
    for path in _folder().glob("*.parquet"):
        with suppress(SiteError), _opening(path.stem):
            origins.append(stored_origin(path))
    return sorted(origins, key=lambda origin: origin.name.casefold())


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
    """A kept site, or a built-in one: jfk, lga, ewr or iraq."""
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
    """Returns the name as stored."""
    with writing(_folder()):
        _folder().mkdir(parents=True, exist_ok=True)
        with FileLock(_folder() / "lock"):
            name, origin = check_new_name(name, replace_existing), record.origin
            notes = (Note("station_is", name=origin.name), *origin.notes) if name != origin.name else origin.notes
            with replacing(_path(name)) as draft:
                draft.write_bytes(record_bytes(replace(record, origin=replace(origin, name=name, notes=notes))))
    return name


def delete_site(name: str) -> None:
    if _key(name) in BUILT_IN or not _path(name).exists():
        raise SiteError(f"{quote(name)} is not a site that you have kept. `fsocore weather sites` lists them.")
    with writing(_folder()):
        _path(name).unlink()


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
        raise SiteError(
            f"Site {quote(name)} is damaged ({quote(error, 100)}). Keep it again from its files."
        ) from error


@lru_cache(maxsize=8)
def _load(path: Path, modified_ns: int) -> Record:
    return stored_record(path.read_bytes())


@cache
def _built_in(key: str) -> Record:
    if key == "iraq":
        return iraqi_year()
    record, airport = read_record(NEW_YORK_FILE, station=key, time_zone="America/New_York"), find_airport("K" + key)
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
