"""Single terms of the physics against public measurements. They feed a test and docs/validation.md."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd

from fsocore.physics.attenuation import GAS_DB_KM, losses
from fsocore.physics.conditions import Conditions
from fsocore.physics.particles import ITU_RAIN, mie_db_km
from fsocore.physics.visibility import resolve

# The loss over one meteorological optical range, at 5% contrast.
MOR_LOSS_DB = 13.01
NIGHT_UNDER_CD_M2 = 50

with Path(__file__).with_name("measured_values.csv").open(encoding="utf-8") as file:
    MEASURED = list(csv.DictReader(file))


def loss_db_km(wavelength_nm, kind="2pct", **weather):
    return losses(resolve(Conditions.of(**weather), wavelength_nm, kind), wavelength_nm).total_db_km - GAS_DB_KM


def airport(folder, is_day):
    rows = pd.read_csv(folder / "airport_visibility_and_mor.csv")
    rows = rows[rows["reported_visibility_m"].between(50, 1500)]
    rows = rows[(rows["background_cd_m2"] >= NIGHT_UNDER_CD_M2) == is_day]
    ours = loss_db_km(550, "icao", visibility_km=rows["reported_visibility_m"] / 1000, is_day=is_day)
    return ours / (1000 * MOR_LOSS_DB / rows["mor_m"])


def snow(folder):
    rows = pd.read_csv(folder / "snow_1min.csv").query("snow_mm_h > 0 and temperature_c <= 0")
    measured = 1000 * MOR_LOSS_DB / rows["mor_m"]
    weather = {name: rows[name] for name in ("snow_mm_h", "temperature_c")}
    return loss_db_km(1550, "mor", visibility_km=rows["mor_m"] / 1000, **weather) / measured


def rain(folder):
    rows = pd.read_csv(folder / "rain_1min.csv").query("rain_mm_h > 2.5")
    return ITU_RAIN.db_km(rows["rain_mm_h"].to_numpy()) / rows["from_drops_db_km"]


def dust(folder):
    rows = pd.read_csv(folder / "dust_optical_depth.csv")

    def depth(at_nm, low_nm, high_nm):
        share = np.log(at_nm / low_nm) / np.log(high_nm / low_nm)
        return rows[f"aod_{low_nm}"] ** (1 - share) * rows[f"aod_{high_nm}"] ** share

    return mie_db_km(1, 1550) / mie_db_km(1, 550) / (depth(1550, 1020, 1640) / depth(550, 500, 675))


def fog(folder):
    rows = pd.read_csv(folder / "fog_1929.csv").query("wavelength_nm >= 1000")
    return loss_db_km(rows["wavelength_nm"].to_numpy(), visibility_km=rows["visibility_km"]) / rows["db_km"]


RATIOS = {
    "airport_night": lambda folder: airport(folder, False),
    "airport_day": lambda folder: airport(folder, True),
    "snow": snow,
    "rain": rain,
    "dust": dust,
    "fog": fog,
}
