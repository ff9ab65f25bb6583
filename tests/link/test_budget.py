import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsocore import FsoError, Link, preset_link
from fsocore.link.budget import budget, range_km, snr_db
from fsocore.physics.optics import PLANE, SPHERICAL, diffraction_limit_mrad, scintillation_index
from tests.strategies import links, log_floats

attenuations = log_floats(0.07, 900)


@given(links, attenuations)
def test_a_longer_link_never_helps(link, attenuation_db_km):
    margins = budget(link, attenuation_db_km, length_km=np.geomspace(0.001, 200, 400)).margin_db
    assert np.all(np.diff(margins) < 0)


@given(links, st.floats(0, 900))
def test_received_power_never_exceeds_what_was_sent(link, attenuation_db_km):
    assert budget(link, attenuation_db_km).received_dbm <= link.power_dbm


@given(links, attenuations)
def test_the_margin_is_zero_at_the_operating_range(link, attenuation_db_km):
    reach_km = range_km(link, attenuation_db_km)
    if reach_km:
        assert budget(link, attenuation_db_km, length_km=reach_km).margin_db == pytest.approx(0, abs=0.01)
    else:
        assert budget(link, attenuation_db_km, length_km=np.array(1e-4)).margin_db < 0


@pytest.mark.parametrize(("wave", "a", "b", "c"), [(PLANE, 1.23, 0.65, 1.11), (SPHERICAL, 0.5, 0.18, 0.56)])
@given(log_floats(0.01, 200), log_floats(0.1, 200))
def test_scintillation_is_the_running_peak_of_the_formula(wave, a, b, c, length_km, aperture_cm):
    cn2 = np.geomspace(1e-17, 1e-11, 4000)
    k, length_m = 2 * math.pi / 1550e-9, 1000 * length_km
    s, d2 = a * cn2 * k ** (7 / 6) * length_m ** (11 / 6), k * (aperture_cm / 100) ** 2 / (4 * length_m)
    x = 0.49 * s / (1 + b * d2 + c * s**1.2) ** (7 / 6)
    y = 0.51 * s * (1 + 0.69 * s**1.2) ** (-5 / 6) / (1 + 0.9 * d2 + 0.62 * d2 * s**1.2)
    held = np.maximum.accumulate(np.expm1(x + y))
    assert scintillation_index(cn2, length_km, 1550, aperture_cm, wave) == pytest.approx(held, rel=1e-4)


@pytest.mark.parametrize("sensitivity_dbm", [-20, -30, -60])
@pytest.mark.parametrize("margin_db", [-40, -3, 0, 10, 40])
def test_snr_in_decibels_equals_the_linear_formula(sensitivity_dbm, margin_db):
    shot = min(1, 72 * 1.602177e-19 * 1e9 / (1e-3 * 10 ** (sensitivity_dbm / 10)))
    m = 10 ** (margin_db / 10)
    expected = 10 * math.log10(36 * m**2 / (1 - shot + shot * m))
    assert snr_db(Link(sensitivity_dbm=sensitivity_dbm), margin_db) == pytest.approx(expected, abs=1e-4)


def test_snr_stays_finite_in_the_densest_fog():
    assert snr_db(Link(), -170_000.0) == pytest.approx(-340_000 + 15.6, abs=0.1)


def test_the_diffraction_limited_preset_is_the_papers_equation_6():
    link = preset_link("paper-diffraction-limited").changed(length_km=50, pointing_loss_db=0, cn2=0)
    gains = 0.7 * (math.pi * 0.025 / 1550e-9) ** 2 * 0.7 * (math.pi * 0.2 / 1550e-9) ** 2
    equation_6 = 20 + 10 * math.log10(gains * (1550e-9 / (4 * math.pi * 50e3)) ** 2) - 0.27 * 50
    assert budget(link, 0.27).received_dbm == pytest.approx(equation_6, abs=0.01)


def test_a_beam_cannot_beat_diffraction():
    limit = Link(divergence_mrad=diffraction_limit_mrad(1550, 2.5))
    assert budget(Link(divergence_mrad=0.001), 0).margin_db == budget(limit, 0).margin_db


def test_a_vendors_rating_is_reproduced():
    assert range_km(Link(rated_range_km=2, rated_attenuation_db_km=10), 10) == pytest.approx(2, rel=1e-4)


@pytest.mark.parametrize("site", [{"window_loss_db": 4}, {"cn2": 1e-13}])
def test_a_rating_does_not_cancel_the_sites_own_losses(site):
    assert range_km(Link(rated_range_km=2, rated_attenuation_db_km=10, **site), 10) < 1.9


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rated_range_km": 2}, "needs both"),
        ({"rated_range_km": 2, "rated_attenuation_db_km": 3, "sensitivity_dbm": -30}, "not both"),
        ({"rated_range_km": 20, "rated_attenuation_db_km": 30}, "20 km at 30 dB/km .* Allowed: -80 to 10 dBm"),
    ],
)
def test_a_bad_rating_is_refused(settings, message):
    with pytest.raises(FsoError, match=message):
        Link(**settings)
