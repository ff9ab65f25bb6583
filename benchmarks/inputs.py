"""Made-up inputs of any size."""

import numpy as np
import pandas as pd

from fsocore.operations.air.synthetic import synthetic_station

_WEATHER = ["", "", "", "", "BR ", "HZ ", "FG ", "-RA ", "RA BR ", "+SHRA ", "-SN ", "DU ", "VCFG "]


def minutes_of_weather(rows):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "time": pd.date_range("2010-01-01", periods=rows, freq="min"),
            "visibility_m": rng.integers(20, 50_000, rows),
            "rain_mm_h": (rng.exponential(3, rows) * (rng.random(rows) < 0.1)).round(2),
            "temperature_c": rng.normal(12, 9, rows).round(2),
            "humidity_pct": rng.uniform(0, 100, rows).round(1),
        }
    )


def half_hourly_metars(count, step="30min", start="2015"):
    rng = np.random.default_rng(0)
    times = pd.date_range(start, periods=count, freq=step)
    metres = np.minimum(rng.lognormal(9, 1.3, count) // 50 * 50, 9999).astype(int)
    numbers = [
        rng.integers(low, high, count) for low, high in ((0, 36), (0, 30), (1, 60), (5, 35), (0, 6), (985, 1040))
    ]
    reports = [
        f"METAR EXMP {at:%d%H%M}Z {way:02}0{knots:02}KT {seen:04} {weather}SCT{base:03} BKN{2 * base:03} "
        f"{air:02}/{air - drier:02} Q{hpa:04} NOSIG"
        for at, seen, weather, way, knots, base, air, drier, hpa in zip(
            times, metres, rng.choice(_WEATHER, count), *numbers, strict=True
        )
    ]
    return times, reports


def sensor_minutes(rows):
    """Nine columns, and hardly two visibilities alike."""
    rng, table = np.random.default_rng(1), minutes_of_weather(rows)
    others = {"wind_m_s": (0, 20), "wind_direction_deg": (0, 360), "pressure_hpa": (980, 1040), "battery_v": (11, 14)}
    table["visibility_m"] += rng.random(rows).round(2)
    return table.assign(**{name: rng.uniform(*span, rows).round(1) for name, span in others.items()})


def mesh(count):
    """Sites about 900 m apart on a rough grid, each joined to the next across and up. A third have radios."""
    rng, side = np.random.default_rng(0), int(np.sqrt(count / 2)) + 2
    places = np.indices((side, side)).reshape(2, -1).T * [0.008, 0.011] + rng.normal(0, 0.002, (side**2, 2)) + [51, 0]
    ends = np.array([(at, at + step) for at in range(side * (side - 1)) for step in (1, side) if (at + 1) % side])[
        :count
    ]
    table = pd.DataFrame(places[ends].reshape(-1, 4).round(6), columns=["a_lat", "a_lon", "b_lat", "b_lon"])
    return table.assign(
        name=[f"Link {number}" for number in range(count)],
        weather="metars.txt",
        target_pct=rng.choice([97, 99, 99.9], count),
        power_dbm=rng.uniform(15, 25, count).round(1),
        a_height_m=rng.integers(15, 60, count),
        b_height_m=rng.integers(15, 60, count),
        radio_ghz=np.where(rng.random(count) < 1 / 3, "80", ""),
    )


def write_metar_lines(path, times, reports):
    path.write_text("".join(f"{at:%Y%m%d%H%M} {report}=\n" for at, report in zip(times, reports, strict=True)))


def write_inputs(folder, scale):
    """A usual input of each kind, `scale` times over."""
    folder.mkdir()
    write_metar_lines(folder / "metars.txt", *half_hourly_metars(17_500 * scale))
    mesh(100 * scale).to_csv(folder / "links.csv", index=False)
    minutes_of_weather(50_000 * scale).to_csv(folder / "minutes.csv", index=False)
    log = minutes_of_weather(5000 * scale)
    noise = np.random.default_rng(1).lognormal(0, 0.1, len(log))
    log.assign(attenuation_db_km=noise * 13_000 / log["visibility_m"]).to_csv(folder / "log.csv", index=False)
    synthetic_station(3, 365 * scale).measured.to_csv(folder / "station.csv", index_label="time")
