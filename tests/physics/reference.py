"""The reference values, and how each is computed. They feed a test and docs/validation.md."""

import csv
import math
from pathlib import Path

from fsocore import Link, Weather, plan, preset_link
from fsocore.link.budget import budget, range_km, snr_db
from fsocore.physics import optics, particles
from fsocore.physics.attenuation import GAS_DB_KM, losses
from fsocore.physics.conditions import Conditions
from fsocore.physics.visibility import resolve

IDEAL = {"tx_efficiency": 1, "rx_efficiency": 1, "pointing_loss_db": 0, "cn2": 0}
REFERENCE_LINK = Link(length_km=1.5, divergence_mrad=2, **IDEAL)

with Path(__file__).with_name("reference_values.csv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file))


def attenuation_db_km(visibility_km=math.inf, **weather):
    resolved = resolve(Conditions.of(visibility_km=visibility_km, **weather), 1550)
    return losses(resolved, 1550).total_db_km[0] - GAS_DB_KM


def green_db_km(visibility_km, kind, light="night"):
    reported = Conditions.of(visibility_km=visibility_km, is_day=light == "day")
    return particles.CONTRAST_LOSS_DB / resolve(reported, 550, kind).visibility_km[0]


def gain_dbi(aperture_cm):
    """An aperture's gain is 16/θ² of its diffraction-limited beam."""
    return 10 * math.log10(0.7 * 16 / (optics.diffraction_limit_mrad(1550, aperture_cm) / 1000) ** 2)


PAPER_LINK = preset_link("paper-diffraction-limited").changed(pointing_loss_db=0, cn2=0)
QUANTITIES = {
    "kim_db_km": particles.kim_db_km,
    "kruse_db_km": particles.kruse_db_km,
    "geometric_db": lambda: budget(REFERENCE_LINK, 0).geometric_db,
    "attenuation_db_km": attenuation_db_km,
    "margin_db": lambda **weather: budget(REFERENCE_LINK, attenuation_db_km(**weather)).margin_db,
    "range_km": lambda **weather: range_km(REFERENCE_LINK, attenuation_db_km(**weather)),
    "rytov_variance": lambda cn2: optics.rytov_variance(cn2, 1.5, 1550),
    "scintillation_index": lambda cn2: optics.scintillation_index(cn2, 1.5, 1550, 20, optics.PLANE),
    "plane_wave_fade_db": lambda cn2: optics.fade_db(cn2, 1.5, 1550, 20, waves=(optics.PLANE,)),
    "reserve_db": lambda cn2: budget(Link(cn2=cn2), 0).scintillation_db,
    "green_db_km": green_db_km,
    "dust_db_km_per_mg_m3": lambda wavelength_nm: particles.mie_db_km(1, wavelength_nm),
    "default_margin_db": lambda **weather: plan(Weather(**weather)).physics.margin_db,
    "visibility_per_mor": lambda: resolve(Conditions.of(visibility_km=1), 1550, "mor").visibility_km[0],
    "snr_at_sensitivity_db": lambda: snr_db(Link(), 0),
    "ber_at_sensitivity_ppb": lambda: 1e9 * optics.bit_error_rate(snr_db(Link(), 0)),
    "diffraction_limit_mrad": lambda: optics.diffraction_limit_mrad(1550, 2.5),
    "gain_dbi": gain_dbi,
    "eq6_range_km": lambda attenuation_db_km: range_km(PAPER_LINK, attenuation_db_km),
    "eq7_at_sensitivity_db": lambda: optics.paper_snr_db(-30, 1),
}


def compute(case):
    pairs = (pair.split("=") for pair in case["inputs"].split())
    return float(QUANTITIES[case["quantity"]](**{key: text if text.isalpha() else float(text) for key, text in pairs}))
