import numpy as np
import pytest

from fsocore.physics import mie, particles
from tests.physics.measured import MEASURED, RATIOS
from tests.physics.reference import CASES, compute


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['quantity']} {case['inputs']}")
def test_reference_value(case):
    assert compute(case) == pytest.approx(float(case["expected"]), abs=float(case["tolerance"]))


@pytest.mark.parametrize(
    ("computed", "by_calculator"),
    [
        (particles.naboulsi_advection_db_km(0.2, 1550), 87.177),
        (particles.naboulsi_radiation_db_km(0.2, 1550), 95.506),
        (particles.ijaz_db_km(0.2, 1550), 74.548),
        (particles.CARBONNEAU_RAIN.db_km(25), 9.299),
        (particles.JAPAN_RAIN.db_km(25), 12.005),
        (particles.esmail_db_km(2), 25.114),
    ],
)
def test_alternative_formulas(computed, by_calculator):
    assert computed == pytest.approx(by_calculator, abs=1e-3)


def test_shipped_mie_table_is_what_miepython_gives():
    wavelengths_nm = np.array([550.0, 785.0, 1550.0])
    fresh = mie.db_km_per_mg_m3(mie.DUST, wavelengths_nm, sizes=700)
    assert particles.mie_db_km(1.0, wavelengths_nm) == pytest.approx(fresh, rel=2e-3)


def test_esmail_is_two_and_a_half_to_three_times_mie():
    visibility_km = np.array([0.05, 5])
    by_mie = particles.mie_db_km(16.99 / visibility_km / particles.mie_db_km(1, 550), 1550)
    assert particles.esmail_db_km(visibility_km) / by_mie == pytest.approx([3, 2.4], abs=0.05)


@pytest.mark.parametrize("case", MEASURED, ids=lambda case: case["name"])
def test_against_measurements(real_data, case):
    ratios = np.asarray(RATIOS[case["name"]](real_data / "measured"))
    ratios = ratios[np.isfinite(ratios)]
    assert float(case["least"]) <= np.median(ratios) <= float(case["most"])
    assert (len(ratios), f"{np.median(ratios):.2f}") == (int(case["rows"]), case["ratio"]), "the docs show these"
