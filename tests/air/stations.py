from fsocore.operations.air.synthetic import synthetic_station

PM10, PM25, NO2 = "PM10 (µg/m³)", "PM2.5 (µg/m³)", "NO₂ (µg/m³)"


def station_table(days=30, seed=1):
    return synthetic_station(seed, days).measured.rename_axis("time").reset_index()
