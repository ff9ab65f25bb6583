"""Single reports of a record, to plan against."""

import numpy as np

from fsocore.physics.attenuation import losses
from fsocore.physics.causes import resolve
from fsocore.weather.observation import Weather
from fsocore.weather.record import Record
from fsocore.weather.reports import weather_from_row

_CANDIDATES = 20_000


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
