"""What our own model sees at one moment: only the present, and the past since the last gap."""

import numpy as np

from fsocore.nowcast.series import Series, Steps
from fsocore.physics.arrays import Floats
from fsocore.physics.conditions import ANY_RAIN, Cause
from fsocore.weather.record import DAY_S

MEASURED = ("temperature_c", "humidity_pct", "wind_m_s", "pressure_hpa")
TREND = "trend_visibility_km"
LOOKS_BACK_MIN = 720
_CHANGES_MIN = (5, 10, 20, 30, 60, 90, 120, 180, 360, LOOKS_BACK_MIN)
_WINDOWS_MIN, _POINTS_A_WINDOW = (30, 60, 120, 360), 30
_LEAST_KM = 0.03
_YEAR_DAYS = 365.2422


def log_km(visibility_km: Floats) -> Floats:
    return np.asarray(np.log(np.maximum(visibility_km, _LEAST_KM)))


def features(series: Series, steps: Steps, knows_season: bool) -> Floats:
    """NaN where the record lacks a variable. The first column is the logarithm of the visibility."""
    logs = log_km(series.reported_km)
    now = logs[steps]
    columns = [now, np.minimum(steps - series.run_start[steps], series.steps_in(LOOKS_BACK_MIN))]
    columns += [
        now - logs[series.back(steps, count)] for count in sorted({1, 2, 3, *map(series.steps_in, _CHANGES_MIN)})
    ]
    for count in sorted({*map(series.steps_in, _WINDOWS_MIN)} - {1}):
        lags = np.unique(np.linspace(0, count, _POINTS_A_WINDOW + 1).round().astype(np.intp))
        window = logs[series.back(steps[:, None], lags)] - now[:, None]
        columns += [window.mean(axis=1), window.min(axis=1), window.max(axis=1), np.abs(np.diff(window)).mean(axis=1)]
    last_change = np.maximum.accumulate(np.where(np.diff(logs, prepend=np.nan) != 0, np.arange(len(logs)), 0))
    columns.append(np.minimum(steps - last_change[steps], series.steps_in(LOOKS_BACK_MIN)))
    return np.column_stack([*columns, *_clock(series, steps, knows_season), *_weather(series, steps, now)])


def _clock(series: Series, steps: Steps, knows_season: bool) -> list[Floats]:
    """From less than a year, the date would only name the days that were foggy."""
    days = series.times_s(steps) / DAY_S
    turn, year = 2 * np.pi * (days % 1), 2 * np.pi * (days + 10) / _YEAR_DAYS
    winter, spring = knows_season * np.cos(year), knows_season * np.sin(year)
    # Dawn and dusk move with the season, one each way.
    return [
        turn,
        np.sin(turn),
        np.cos(turn),
        winter,
        spring,
        *((turn + side * 0.4 * winter) % (2 * np.pi) for side in (1, -1)),
    ]


def _weather(series: Series, steps: Steps, log_now: Floats) -> list[Floats]:
    weather = series.weather(steps)
    columns = [weather.has(cause).astype(float) for cause in (Cause.FOG, Cause.DUST, ANY_RAIN, Cause.SNOW)]
    for name in MEASURED:
        values = series.latest(name)
        earlier = (values[series.back(steps, series.steps_in(minutes))] for minutes in (30, 60, 180))
        columns += [values[steps], *(values[steps] - own for own in earlier)]
    direction = np.radians(series.column("wind_direction_deg")[steps])
    trend = log_km(series.column(TREND)[steps]) - log_now
    return [*columns, np.nan_to_num(weather.rain_mm_h), np.sin(direction), np.cos(direction), np.nan_to_num(trend)]
