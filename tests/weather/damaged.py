"""A year of weather with fog, and ways of damaging it that hide the fog."""

import numpy as np
import pandas as pd


def foggy_year(seed=0, step="h", fogs=40):
    """Visibility that wanders as real weather does, and sinks into fog for a few hours at a time."""
    rng = np.random.default_rng(seed)
    times = pd.date_range("2021", "2022", freq=step, inclusive="left")
    hours = np.asarray((times - times[0]) / pd.Timedelta("1h"))
    log_m = np.log(15_000) + np.interp(hours, np.arange(0, 8766, 6), rng.normal(0, 0.35, 1461))
    for middle in rng.uniform(100, 8700, fogs):
        log_m -= rng.uniform(4, 5) * np.exp(-(((hours - middle) / rng.uniform(2, 5)) ** 4))
    metres = np.clip(np.exp(log_m + rng.normal(0, 0.05, len(times))), 30, 30_000).round(-1)
    return pd.DataFrame({"time": times, "visibility_m": metres})


def csv_of(table):
    return table.to_csv(index=False).encode()


def where_under(metres, value, **columns):
    def damage(year):
        is_fog = year["visibility_m"] < metres
        more = {name: np.where(is_fog, text, "") for name, text in columns.items()}
        return year.assign(visibility_m=year["visibility_m"].mask(is_fog, value), **more)

    return damage


def stuck_in_each_fog(year):
    """The sensor freezes on its last clear reading, and thaws a day later."""
    is_frozen = (year["visibility_m"] < 5000).set_axis(year["time"]).rolling("24h").max().to_numpy() > 0
    return year.assign(visibility_m=year["visibility_m"].mask(is_frozen).ffill())


def stuck_at(metres):
    return lambda year: year.assign(visibility_m=year["visibility_m"].mask(year["time"] > "2021-01-04", metres))


def noisy_floor(year):
    floor_m = np.random.default_rng(1).normal(2000, 15, len(year)).round()
    return year.assign(visibility_m=np.maximum(year["visibility_m"], floor_m))


def beside_a_clear_device(year):
    other = year.assign(time=year["time"] + pd.Timedelta("2s"), visibility_m=year["visibility_m"].clip(9000) + 10)
    return pd.concat([year, other]).sort_values("time")


# Each with the code of the note that must name it.
DAMAGE = {
    "stuck for good": (stuck_at(12_340), "stuck_sensor"),
    "stuck at the top of the scale": (stuck_at(30_000), "stuck_sensor"),
    "stuck in each fog": (stuck_in_each_fog, "stuck_sensor"),
    "dense fog missing": (where_under(600, np.nan), "gaps_beside_fog"),
    "all poor weather missing": (where_under(6000, np.nan), "gaps_hide_low_tail"),
    "fog as 9999": (where_under(600, 9999), "gaps_beside_fog"),
    "fog as a code of its own": (where_under(1000, 12_345), "value_piles_up"),
    "a floor": (where_under(800, 800), "high_floor"),
    "a noisy floor": (noisy_floor, "high_floor"),
    "fog coded at 5 km": (where_under(1000, 5000, wxcodes="FG"), "fog_code_contradicted"),
    "two devices with no label": (beside_a_clear_device, "reports_in_pairs"),
}
