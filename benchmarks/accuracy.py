"""The shipped forest against the physics, on weather that it has not seen."""

import os
from pathlib import Path

import numpy as np

from fsocore.ml.planner_forest import planner_forest
from fsocore.ml.planner_training import score
from fsocore.ml.planning_set import PlanningSet, planning_set
from fsocore.physics.attenuation import losses
from fsocore.physics.conditions import Conditions
from fsocore.physics.visibility import resolve
from fsocore.weather.archives.each_row import read_weather
from fsocore.weather.sites import NEW_YORK_FILE


def labelled(reported, wavelength_nm):
    weather = resolve(reported, wavelength_nm)
    return PlanningSet(weather, wavelength_nm, losses(weather, wavelength_nm).total_db_km)


def random_weathers(rows, seed):
    """The planning set's own draw, and others written apart from it."""
    rng = np.random.default_rng(seed)

    def log_uniform(low, high):
        return np.exp(rng.uniform(np.log(low), np.log(high), rows))

    def uniform(low, high):
        return rng.uniform(low, high, rows)

    def draw(visibility, amount, share):
        most = {"rain_mm_h": 150, "snow_mm_h": 15, "dust_mg_m3": 300}
        reported = Conditions.of(
            visibility_km=visibility(0.02, 50),
            temperature_c=uniform(-30, 55),
            humidity_pct=uniform(0, 100),
            wind_m_s=uniform(0, 25),
            pressure_hpa=uniform(950, 1050),
            month=rng.integers(1, 13, rows),
            **{name: amount(0.05, high) * (rng.random(rows) < share) for name, high in most.items()},
        )
        return labelled(reported, uniform(780, 1600))

    return {
        "Planning set": planning_set(rows, rng),
        "Fog and haze alone": draw(log_uniform, uniform, 0),
        "Log-uniform, each amount in half of the rows": draw(log_uniform, log_uniform, 0.5),
        "Log-uniform, rain, snow and dust all at once": draw(log_uniform, log_uniform, 1),
        "Uniform, each amount in half of the rows": draw(uniform, uniform, 0.5),
    }


def real_weathers():
    paths = [NEW_YORK_FILE]
    if folder := os.environ.get("FSOCORE_REAL_DATA"):
        paths += [Path(folder, "weather", name) for name in ("iem_jfk.txt", "iem_delhi.csv.gz")]
    records = {path.name: read_weather(path) for path in paths}
    return {name: labelled(rows.conditions.take(~rows.skipped.any), 1550.0) for name, rows in records.items()}


def main():
    print("| Weather | Median error | 95th percentile | Worst | Interval covers | Naive: median, 95th |")
    print("|:--|--:|--:|--:|--:|--:|")
    for name, rows in (random_weathers(200_000, seed=2027) | real_weathers()).items():
        median, p95, worst, covered, naive_median, naive_p95 = score(planner_forest(), rows).values()
        print(
            f"| {name} | {median:.2f}% | {p95:.1f}% | {worst:.0f}% | {covered:.1f}% "
            f"| {naive_median:.0f}%, {naive_p95:.0f}% |"
        )


if __name__ == "__main__":
    main()
