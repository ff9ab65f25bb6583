import math

from hypothesis import strategies as st

from fsocore import Link, Weather
from fsocore.core.quantities import CAUSE, VISIBILITY_KIND


def log_floats(low, high):
    return st.floats(math.log(low), math.log(high)).map(lambda value: min(high, max(low, math.exp(value))))


def amounts(most):
    return st.none() | st.just(0.0) | log_floats(0.01, most)


weathers = st.builds(
    Weather,
    visibility_km=log_floats(0.01, 100),
    cause=st.sampled_from(CAUSE.options),
    rain_mm_h=amounts(150),
    snow_mm_h=amounts(15),
    dust_mg_m3=amounts(300),
    temperature_c=st.none() | st.floats(-30, 55),
    humidity_pct=st.none() | st.floats(0, 100),
    daytime=st.booleans(),
    ceiling_m=st.none() | st.floats(0, 1000),
    visibility_kind=st.sampled_from(VISIBILITY_KIND.options),
)
links = st.builds(
    Link,
    length_km=log_floats(0.001, 100),
    wavelength_nm=st.floats(780, 1600),
    power_dbm=st.floats(-10, 35),
    divergence_mrad=log_floats(0.01, 20),
    tx_aperture_cm=log_floats(0.5, 30),
    rx_aperture_cm=log_floats(0.5, 100),
    rx_efficiency=st.floats(0.1, 1),
    sensitivity_dbm=st.floats(-60, -10),
    pointing_loss_db=st.floats(0, 5),
    tracking=st.booleans(),
    height_m=st.none() | st.floats(0, 300),
    cn2=st.just(0.0) | log_floats(1e-17, 1e-11),
)
