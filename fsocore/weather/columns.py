"""Which column of a table holds which weather quantity, and in what unit."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from fsocore.core.notes import Note
from fsocore.errors import TableError, quote
from fsocore.quantities import VISIBILITY_UNIT
from fsocore.tables.header import squash
from fsocore.weather.units import UNITS, Conversion

_NAMES = {
    "visibility_km": "visibility horizontalvisibility vis visib",
    "rain_mm_h": "rain rainrate rainfall rainfallrate rainintensity",
    "snow_mm_h": "snow snowrate snowfall snowfallrate",
    "precipitation_mm_h": "precipitation precip precipitationrate preciprate precipitationintensity",
    "dust_mg_m3": "dust dustconcentration",
    "temperature_c": "temperature temp airtemperature airtemp airt temperature2m",
    "humidity_pct": "humidity relativehumidity relhum rh relativehumidity2m",
    "wind_m_s": "wind windspeed windspd windspeed10m",
    "pressure_hpa": "pressure airpressure pressuremsl sealevelpressure",
    "ceiling_m": "ceiling ceilingheight cloudceiling cloudbase cloudbaseheight",
    "time": "time timestamp datetime date valid",
    "month": "month",
    "season": "season",
    "cause": "cause wxcodes presentwx presentweather weather condition conditions",
    "wmo_ww": "ww wmocode weathercode weathercodewmocode wmo4677",
    "wmo_wawa": "wawa wmo4680",
    "metar": "metar rawmetar",
}
_QUANTITY_OF_NAME = {name: quantity for quantity, names in _NAMES.items() for name in names.split()}
_LONGEST_FIRST = sorted(_QUANTITY_OF_NAME, key=len, reverse=True)
# Iowa Environmental Mesonet. Its p01i is a running total, not a rate, so it is left alone.
_IEM = {"vsby": "visibilitymi", "tmpf": "tempf", "tmpc": "tempc", "relh": "rhpct"}
_IEM |= {"sknt": "windkt", "sped": "windmph", "alti": "pressureinhg"}
_FILLER = re.compile(r"(?<![a-z])(avg|average|mean|intensity|conc|hourly)(?![a-z])", re.IGNORECASE)
_MAY_HOLD_AN_AMOUNT = re.compile(r"(?!used_|input_|if_dust).*?(?<![a-z])(rain|snow|precip|dust)(?!.*(depth|prob))")
_AMOUNT_UNIT = re.compile(r"(mm|(?<![a-z])in)[\W_]*(per|p)?[\W_]*h|g[\W_]*m[3³]")
_TIME_ZONES = ("", "utc", "gmt", "z", "local", "lst", "iso8601")
# Ignoring one of these would understate the loss.
_LOSS_QUANTITIES = ("visibility_km", "rain_mm_h", "snow_mm_h", "precipitation_mm_h", "dust_mg_m3")
_OUR_LOSS_HEADERS = {squash(quantity): quantity for quantity in _LOSS_QUANTITIES}


@dataclass(frozen=True)
class Column:
    """`conversion` is None for text, and for a number whose unit is not known.

    A METAR that `is_remark` to checked values never strikes one out.
    """

    header: str
    quantity: str
    conversion: Conversion | None = None
    is_remark: bool = False

    @property
    def is_free_text(self) -> bool:
        return squash(self.header) in ("weather", "condition", "conditions")


def recognise(header: str) -> Column | None:
    squashed = squash(_FILLER.sub("", header))
    squashed = _IEM.get(squashed, squashed)
    for name in (name for name in _LONGEST_FIRST if squashed.startswith(name)):
        quantity, unit = _QUANTITY_OF_NAME[name], squashed.removeprefix(name)
        if quantity not in UNITS:
            if unit in (_TIME_ZONES if quantity == "time" else ("",)):
                return Column(header, quantity)
            continue
        unit = "pct" if quantity == "humidity_pct" and not unit else unit
        if conversion := UNITS[quantity].get(unit) or UNITS[quantity].get(unit.removeprefix("in")):
            return Column(header, quantity, conversion)
        if not unit or unit in ("mm", "cm", "in") or squash(re.split(r"[(\[]", header)[0]) == name:
            return Column(header, quantity)
    return None


def find_columns(headers: list[str], visibility_unit: str | None) -> dict[str, Column]:
    """The column for each quantity. Anything doubtful that bears on the loss is refused."""
    recognised = {header: recognise(header) for header in headers}
    found: dict[str, Column] = {}
    for column in sorted(filter(None, recognised.values()), key=precedence):
        if first := found.get(column.quantity):
            if column.quantity in _LOSS_QUANTITIES and column.conversion:
                raise TableError(
                    f"Both {quote(first.header)} and {quote(column.header)} give {column.quantity}. "
                    "Remove or rename one."
                )
        elif column.conversion or column.quantity not in UNITS:
            found[column.quantity] = column
        elif column.quantity == "visibility_km" and visibility_unit:
            conversion = UNITS["visibility_km"][VISIBILITY_UNIT.check(visibility_unit)]
            found[column.quantity] = Column(column.header, column.quantity, conversion)
        elif column.quantity in _LOSS_QUANTITIES:
            raise TableError(_unit_needed(column))

    for header in (header for header, column in recognised.items() if column is None):
        for close in get_close_matches(squash(header), _OUR_LOSS_HEADERS, n=1, cutoff=0.85):
            if _OUR_LOSS_HEADERS[close] not in found:
                raise TableError(
                    f"Column {quote(header)} is not known. Did you mean {_OUR_LOSS_HEADERS[close]}? Rename it."
                )
        if (word := _unread_amount(header, found)) and _AMOUNT_UNIT.search(header.lower()):
            raise TableError(
                f"Column {quote(header)} seems to hold {word}, but its name is not known. "
                "Rename it to rain_mm_h, snow_mm_h or dust_mg_m3, or remove it."
            )
    if "visibility_km" not in found and "metar" not in found:
        listed = ", ".join(map(quote, headers[:12])) + (", …" if len(headers) > 12 else "")
        raise TableError(f"No visibility column among {listed}. Name one visibility_km, visibility_m, vsby or metar.")
    return found


def precedence(column: Column) -> tuple[bool, bool]:
    """A rate wins over a total in mm beside it, and a cause over a description of the sky."""
    return column.conversion is None, column.is_free_text


def unused_caveats(headers: list[str], found: dict[str, Column]) -> list[Note]:
    """Columns that were passed over although they seem to bear on the loss."""
    used = {column.header for column in found.values()}
    return [
        Note("column_not_used", header=header, holds=word)
        for header in headers
        if header not in used and (word := _unread_amount(header, found))
    ]


def _unread_amount(header: str, found: dict[str, Column]) -> str | None:
    match = _MAY_HOLD_AN_AMOUNT.match(header.lower())
    return match[1] if match and not any(quantity.startswith(match[1]) for quantity in found) else None


def _unit_needed(column: Column) -> str:
    if column.quantity == "visibility_km":
        return (
            f"Column {quote(column.header)} names no known unit. Rename it to visibility_km or "
            f"visibility_m, or pass --visibility-unit ({VISIBILITY_UNIT.allowed})."
        )
    meaning = "mg/m³" if column.quantity == "dust_mg_m3" else "a rate in mm/h of water, or hourly totals in mm"
    return (
        f"Column {quote(column.header)} has no unit that can be used. "
        f"If it holds {meaning}, rename it to {column.quantity}; otherwise remove it."
    )
