"""The few results that the attenuation paper publishes (J. Vis. Exp. 2026, doi:10.3791/73069)."""

SCORES = {"rf": {"r2": 0.9654, "rmse": 1.324, "cv_r2": 0.960}}
# It does not say which model of each family reached these.
BEST_R2_OF_FAMILY = {"Machine learning": 0.9654, "Deep learning": 0.7766, "Hybrid": 0.9571}
P_FOREST_AGAINST_BEST_HYBRID = 0.083

IMPURITY_IMPORTANCE = {
    "dust_mg_m3": 0.673,
    "visibility_km": 0.212,
    "rain_mm_h": 0.060,
    "wind_m_s": 0.021,
    "temperature_c": 0.015,
    "humidity_pct": 0.009,
    "month": 0.005,
    "season": 0.003,
    "snow_mm_h": 0.001,
    "pressure_hpa": 0.001,
}

# Mean and standard deviation.
ATTENUATION_DB_KM = {
    "clear": (0.27, 0.06),
    "dust": (13.10, 7.32),
    "fog": (1.88, 1.92),
    "rain": (13.58, 6.32),
    "snow": (6.45, 2.54),
    "all": (4.80, 7.20),
}
RANGE_KM = {
    "clear": (7.12, 1.85),
    "dust": (3.72, 1.08),
    "fog": (5.81, 1.92),
    "rain": (3.81, 0.98),
    "snow": (5.42, 1.56),
    "all": (5.74, 1.97),
}
COLUMNS = {
    "temperature_c": (28.55, 11.18),
    "humidity_pct": (42.01, 25.56),
    "visibility_km": (13.10, 10.91),
    "dust_mg_m3": (0.74, 1.30),
    "snr_db": (64.88, 15.07),
}
