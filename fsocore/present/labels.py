"""What a column is called on a page. A user's own column keeps its header."""

import math

from fsocore.core.quantities import LINK, SEASON, WEATHER, significant

_KNOWN = {name: (quantity.label, quantity.unit) for name, quantity in WEATHER.items()} | {
    "wavelength_nm": (LINK["wavelength_nm"].label, "nm"),
    "season": ("Season", ""),
    "snow_alone": ("Snow without fog", ""),
    "time_of_day": ("Time of day", "h"),
    "attenuation_db_km": ("Attenuation", "dB/km"),
    "physics_db_km": ("Attenuation by physics", "dB/km"),
    "range_km": ("Operating range", "km"),
    "snr_db": ("SNR", "dB"),
    **{f"physics_{term}": (f"{term.title()} loss by physics", "dB/km") for term in ("haze", "rain", "snow", "dust")},
}


def column_label(name: str) -> str:
    return " − ".join(_KNOWN.get(part, (part,))[0] for part in name.split(" − "))


def column_unit(name: str) -> str:
    return _KNOWN.get(name, ("", ""))[1]


def column_title(name: str) -> str:
    return with_unit(column_label(name), column_unit(name))


def stated(name: str, value: float) -> str:
    if math.isnan(value):
        return f"{column_label(name)}: not known"
    shown = SEASON.options[int(value)] if name == "season" else significant(value, 4 if value >= 1000 else 3)
    return f"{column_label(name)}: {shown} {column_unit(name)}".rstrip()


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label
