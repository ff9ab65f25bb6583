import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsocore import Link
from fsocore.core.quantities import WEATHER
from fsocore.physics.attenuation import Models, losses
from fsocore.physics.conditions import Cause, Conditions
from fsocore.physics.visibility import may_be_dust, resolve
from fsocore.planning.judge import Judge
from tests.strategies import weathers

wavelengths = st.floats(780, 1600)


def resolved(causes=Cause.UNKNOWN, **weather):
    return resolve(Conditions.of(causes, **weather), 1550)


def total(weather, wavelength_nm, **swept):
    completed = resolve(weather.conditions(**swept), wavelength_nm, weather.visibility_kind)
    return losses(completed, wavelength_nm).total_db_km


@given(weathers, wavelengths)
def test_lower_visibility_never_helps(weather, wavelength_nm):
    loss = total(weather, wavelength_nm, visibility_km=np.geomspace(100, 0.01, 500))
    assert np.all(loss[1:] >= loss[:-1] * (1 - 1e-9))


@given(weathers, wavelengths, st.sampled_from(["rain_mm_h", "snow_mm_h", "dust_mg_m3"]))
def test_more_rain_snow_or_dust_never_helps(weather, wavelength_nm, name):
    amounts = WEATHER[name].span[1] * np.linspace(0, 1, 300) ** 3
    loss = total(weather.changed(cause="unknown"), wavelength_nm, **{name: amounts})
    assert np.all(loss[1:] >= loss[:-1] * (1 - 1e-9))


def test_visibility_already_includes_the_rain():
    terms = losses(resolved(visibility_km=1, rain_mm_h=25), 1550)
    assert terms.fog_db_km[0] == pytest.approx((16.99 - 10.259) * (1550 / 550) ** -0.5, abs=1e-3)


@pytest.mark.parametrize(
    ("cause", "visibility_km", "name", "amount"),
    [
        (Cause.DUST, 2, "dust_mg_m3", 5.793),
        (Cause.DUST, 0.02, "dust_mg_m3", 300),
        (Cause.RAIN, 2, "rain_mm_h", 18.65),
        (Cause.RAIN, 0.1, "rain_mm_h", 150),
        (Cause.LIGHT_RAIN, 2, "rain_mm_h", 2.5),
        (Cause.MODERATE_RAIN, 16, "rain_mm_h", 2.5),
        (Cause.HEAVY_RAIN, 0.2, "rain_mm_h", 50),
        (Cause.LIGHT_DRIZZLE, 2, "rain_mm_h", 0.3),
        (Cause.MODERATE_DRIZZLE, 50, "rain_mm_h", 0.3),
        (Cause.HEAVY_DRIZZLE, 0.5, "rain_mm_h", 1),
        (Cause.SNOW, 0.02, "snow_mm_h", 15),
        (Cause.FOG, 2, "dust_mg_m3", 0),
    ],
)
def test_a_cause_gets_the_amount_that_explains_the_visibility(cause, visibility_km, name, amount):
    assert getattr(resolved(cause, visibility_km=visibility_km), name)[0] == pytest.approx(amount, rel=1e-3)


def test_a_stated_rate_is_kept():
    assert resolved(Cause.HEAVY_RAIN, visibility_km=2, rain_mm_h=1).rain_mm_h[0] == 1


def test_mixed_weather_fills_rain_then_snow_and_leaves_no_dust():
    terms = losses(resolved(Cause.LIGHT_RAIN | Cause.SNOW | Cause.DUST, visibility_km=1), 1550)
    assert terms.rain_db_km[0] == pytest.approx(2.331, abs=1e-3)
    assert terms.snow_db_km[0] == pytest.approx(16.99 - 2.331, abs=1e-3)
    assert terms.dust_db_km[0] == terms.fog_db_km[0] == 0


@pytest.mark.parametrize(("snow_mm_h", "worse_c"), [(0.1, 5), (5, -5)])
def test_snow_without_a_temperature_takes_the_worse_kind(snow_mm_h, worse_c):
    unknown, worse, better = losses(
        resolved(visibility_km=50, snow_mm_h=snow_mm_h, temperature_c=[np.nan, worse_c, -worse_c]), 1550
    ).snow_db_km
    assert unknown == worse > better


def test_haze_may_be_dust_unless_humid_or_named():
    causes = [Cause.UNKNOWN, Cause.UNKNOWN, Cause.UNKNOWN, Cause.FOG]
    weather = resolved(causes, visibility_km=2, humidity_pct=[np.nan, 60, 61, 10])
    assert may_be_dust(weather).tolist() == [True, True, False, False]


def test_an_alternative_fog_model_replaces_only_the_residual():
    terms = losses(resolved(visibility_km=0.5, rain_mm_h=25), 1550, Models("naboulsi-advection"))
    residual_visibility_km = 16.99 / (33.98 - 10.259)
    assert terms.total_db_km[0] == pytest.approx(0.07 + 10.259 + 17.4354 / residual_visibility_km, abs=2e-3)


@pytest.mark.parametrize(
    ("cause", "visibility_km", "wavelength_nm", "expected"),
    [
        (Cause.FOG, 0.3, 1550, {"kruse", "naboulsi-advection", "naboulsi-radiation", "ijaz"}),
        (Cause.FOG, 1, 1550, {"kruse", "naboulsi-advection", "naboulsi-radiation"}),
        (Cause.FOG, 0.03, 1550, {"kruse", "ijaz"}),
        (Cause.FOG, 0.3, 1600, {"kruse", "ijaz"}),
        (Cause.RAIN, 2, 1550, {"carbonneau", "japan"}),
        (Cause.DUST, 2, 1550, {"esmail"}),
        (Cause.DUST, 2, 850, set()),
    ],
)
def test_alternatives_count_only_within_their_validity(cause, visibility_km, wavelength_nm, expected):
    loss = Judge(Link(wavelength_nm=wavelength_nm)).path_loss(Conditions.of(cause, visibility_km=visibility_km))
    assert set(loss.other_models_db_km) == expected


def test_what_a_snow_rate_leaves_unexplained_is_snow_unless_fog_is_named():
    terms = losses(resolved([Cause.UNKNOWN, Cause.FOG], visibility_km=1, snow_mm_h=1, temperature_c=-5), 1550)
    assert terms.snow_db_km == pytest.approx([16.99, 5.580], abs=1e-3)
    assert terms.fog_db_km == pytest.approx([0, (16.99 - 5.580) * (1550 / 550) ** -0.5], abs=1e-3)


@pytest.mark.parametrize(
    ("visibility_km", "surface_km", "ceiling_m", "height_m", "expected_km"),
    [
        (0.4, 3, np.nan, None, 0.4),
        (0.4, 3, np.nan, 29, 3),
        (0.4, 3, np.nan, 30, 0.4),
        (3, 0.4, np.nan, 80, 0.4),
        (8, np.nan, 90, 89, 8),
        (8, np.nan, 90, 90, 0.1),
        (0.05, np.nan, 90, 200, 0.05),
        (8, np.nan, 90, None, 8),
    ],
)
def test_the_beams_height_chooses_its_visibility(visibility_km, surface_km, ceiling_m, height_m, expected_km):
    reported = Conditions.of(visibility_km=visibility_km, surface_km=surface_km, ceiling_m=ceiling_m)
    assert resolve(reported, 1550, height_m=height_m).visibility_km[0] == expected_km


def test_cloud_is_not_taken_for_more_of_the_snow_below_it():
    reported = Conditions.of(Cause.SNOW, visibility_km=3, ceiling_m=60)
    below, inside = (resolve(reported, 1550, height_m=height_m) for height_m in (40, 80))
    assert inside.snow_mm_h == below.snow_mm_h
    assert losses(inside, 1550).total_db_km == pytest.approx(169.97)
