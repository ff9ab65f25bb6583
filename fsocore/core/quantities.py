"""Every input's label, unit, bounds and help, for widgets, flags, validation and docs."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from fsocore.core.errors import ValueRangeError, did_you_mean, quote


@dataclass(frozen=True)
class Quantity:
    """A number. Outside `low` to `high` it is refused; `usual` is what sliders and the forest span."""

    name: str
    label: str
    unit: str
    low: float
    high: float
    help: str
    usual: tuple[float, float] | None = None
    log: bool = False
    whole: bool = False

    @property
    def span(self) -> tuple[float, float]:
        return self.usual or (self.low, self.high)

    @property
    def allowed(self) -> str:
        return f"{self.low:.10g} to {self.high:.10g} {self.unit}".rstrip()

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def show(self, value: float) -> str:
        return f"{significant(value)}{'' if self.unit == '°' else ' '}{self.unit}".rstrip()

    def check(self, value: object) -> float:
        """The value as a float, from a number or its text."""
        if type(value) is float and self.low <= value <= self.high and not self.whole:
            return value
        _refuse_several(self.name, value)
        try:
            number = float(str(value).replace("−", "-"))
        except ValueError:
            number = math.nan
        if math.isnan(number):
            if value is None or value == "":
                raise ValueRangeError(f"{self.name} is empty. Allowed: {self.allowed}.")
            hint = " Write decimals with a point." if "," in str(value) else ""
            raise ValueRangeError(
                f"{self.name} is {quote(value)}, which is not a number. Allowed: {self.allowed}.{hint}"
            )
        if not self.low <= number <= self.high:
            raise ValueRangeError(f"{self.name} is {number:.10g}, which is out of range. Allowed: {self.allowed}.")
        if self.whole and not number.is_integer():
            raise ValueRangeError(f"{self.name} is {number:g}. Allowed: a whole number, {self.allowed}.")
        return int(number) if self.whole else number


@dataclass(frozen=True)
class Choice:
    """One of a few words."""

    name: str
    label: str
    options: tuple[str, ...]
    help: str

    @property
    def allowed(self) -> str:
        return ", ".join(self.options)

    def check(self, value: object) -> str:
        _refuse_several(self.name, value)
        word = str(value).strip().lower()
        if word not in self.options:
            raise ValueRangeError(
                f"{self.name} is {quote(value)}. Allowed: {self.allowed}.{did_you_mean(word, self.options)}"
            )
        return word


@dataclass(frozen=True)
class Switch:
    """Yes or no."""

    name: str
    label: str
    help: str
    allowed = "true, false"

    def check(self, value: object) -> bool:
        _refuse_several(self.name, value)
        if (truth := _TRUTH.get(str(value).strip().lower())) is None:
            raise ValueRangeError(f"{self.name} is {quote(value)}. Allowed: {self.allowed}.")
        return truth


@dataclass(frozen=True)
class Name:
    """The name of an entry in a list that users extend. Whoever holds the list checks that it is there."""

    name: str
    label: str
    help: str
    allowed = "a name in the equipment catalogue"

    def check(self, value: object) -> str:
        _refuse_several(self.name, value)
        return str(value).strip().lower()


@dataclass(frozen=True)
class RateTable:
    """A figure for each of a few rates, kept as a text such as `10 at 99; 1 at 99.99`.

    So it fits a flag, a URL and a cell, and no spreadsheet takes it for a time or a formula.
    """

    name: str
    label: str
    figure: Quantity
    example: str
    help: str
    takes_any_rate: bool = False

    @property
    def allowed(self) -> str:
        return f"up to {_MOST_RATES} pairs of Gbit/s and {self.figure.unit}, such as {self.example}"

    def check(self, value: Any) -> str:
        """From such a text, or from pairs of numbers."""
        if value is None or (isinstance(value, str) and not value.strip()):
            return ""
        try:
            written = list(value) if is_several(value) else _written_pairs(str(value))
            pairs = [(self._rate(rate), self.figure.check(figure)) for rate, figure in written[: _MOST_RATES + 1]]
        except (TypeError, ValueError):
            raise ValueRangeError(f"{self.name} is {quote(value)}. Allowed: {self.allowed}.") from None
        except ValueRangeError as error:
            raise ValueRangeError(f"In {self.name}, {error}") from None
        if len(pairs) > _MOST_RATES:
            raise ValueRangeError(f"{self.name} has too many rates. Allowed: {self.allowed}.")
        ordered = sorted(set(pairs), reverse=True)
        return "; ".join(f"{f'{rate:.10g}' if rate else _ANY_RATE} at {figure:.10g}" for rate, figure in ordered)

    def _rate(self, value: object) -> float:
        return 0.0 if self.takes_any_rate and str(value).strip() == _ANY_RATE else RATE.check(value)


def _written_pairs(text: str) -> list[list[str]]:
    bare = re.sub(r"gbit/s|gb/?p?s|dbm|%", "", text[: 50 * _MOST_RATES].lower())
    parts = re.split(r";|, |,(?=[\d.]+ *(?:at|for|@|:))(?<=\d,)", bare) if ";" not in bare else bare.split(";")
    return [re.split(r"at|for|@|:", part.replace(",", ".")) for part in parts if part.strip()]


@lru_cache(maxsize=1024)
def rate_pairs(checked: str) -> tuple[tuple[float, float], ...]:
    """Of a text that a `RateTable` has checked, from the fastest rate down. Any rate is 0."""
    return tuple((float(rate.replace(_ANY_RATE, "0")), float(figure)) for rate, figure in _written_pairs(checked))


def is_several(value: object) -> bool:
    """A list, a range, an array or the like."""
    return (
        not isinstance(value, float | int | str | bytes)
        and isinstance(value, Iterable)
        and getattr(value, "ndim", 1) > 0
    )


def _refuse_several(name: str, value: object) -> None:
    if is_several(value):
        raise ValueRangeError(f"{name} is a list or an array. Give one value, or use fsocore.sweep() to try several.")


_TRUTH = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
_MOST_RATES, _ANY_RATE = 20, "any"
Rule = Quantity | Choice | Switch | Name | RateTable


def significant(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, never with an exponent in everyday sizes."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded + 0.0:g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def squash(header: str) -> str:
    """Only the letters and digits, so that `Rain (mm/h)` equals `rain_mm_h`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header).lower().replace("%", "pct")))


def check_names(given: Iterable[str], known: Iterable[str], what: str) -> None:
    """Refuse a misspelt key, which would otherwise leave its default in force unnoticed."""
    names = list(known)
    for name in given:
        if name not in names:
            raise ValueRangeError(
                f"{quote(name)} is not a {what}.{did_you_mean(name, names)} Allowed: {', '.join(names)}."
            )


def _by_name(*quantities: Quantity) -> dict[str, Quantity]:
    return {quantity.name: quantity for quantity in quantities}


_NO_EFFECT = "It has no physical effect. Only a model from a stored run can be moved by it."

# fmt: off
WEATHER = _by_name(
    Quantity("visibility_km", "Visibility", "km", 0, 200,
             "How far one can see. It already includes any rain, snow or dust.", (0.02, 50), log=True),
    Quantity("rain_mm_h", "Rain", "mm/h", 0, 400, "Rain rate.", (0, 150), log=True),
    Quantity("snow_mm_h", "Snow", "mm/h", 0, 40, "Snowfall as melted water.", (0, 15), log=True),
    Quantity("dust_mg_m3", "Dust", "mg/m³", 0, 800, "Mineral dust in the air.", (0, 300), log=True),
    Quantity("temperature_c", "Temperature", "°C", -90, 60,
             "Tells wet snow (above 0 °C) from dry. If not known, the worse is taken.", (-30, 55)),
    Quantity("humidity_pct", "Humidity", "%", 0, 100,
             "Relative humidity. Above 60%, haze of unknown cause is not suspected of being dust."),
    Quantity("wind_m_s", "Wind", "m/s", 0, 115, _NO_EFFECT, (0, 40)),
    Quantity("pressure_hpa", "Pressure", "hPa", 400, 1100,
             _NO_EFFECT, (600, 1080)),
    Quantity("month", "Month", "", 1, 12, _NO_EFFECT, whole=True),
)

LINK = _by_name(
    Quantity("length_km", "Link length", "km", 0.001, 200,
             "Distance between the terminals.", (0.05, 30), log=True),
    Quantity("wavelength_nm", "Wavelength", "nm", 780, 1600, "Laser wavelength."),
    Quantity("power_dbm", "Transmit power", "dBm", -20, 50, "Of all the beams together. 20 dBm is 100 mW."),
    Quantity("divergence_mrad", "Beam divergence", "mrad", 0.001, 100, "Full angle of the beam."),
    Quantity("tx_aperture_cm", "Transmit aperture", "cm", 0.1, 100, "Diameter of the beam as it leaves."),
    Quantity("rx_aperture_cm", "Receive aperture", "cm", 0.1, 200, "Diameter of the receiving lens."),
    Quantity("tx_efficiency", "Transmit efficiency", "", 0.01, 1, "Share of the light that the optics pass."),
    Quantity("rx_efficiency", "Receive efficiency", "", 0.01, 1, "Share of the light that the optics pass."),
    Quantity("sensitivity_dbm", "Receiver sensitivity", "dBm", -80, 10,
             "Received power that gives a bit error rate of 1e-9 at the full rate."),
    Quantity("pointing_loss_db", "Pointing loss", "dB", 0, 40,
             "A fixed allowance for misalignment and sway, in place of the loss that follows from the mount."),
    Quantity("window_loss_db", "Window loss", "dB", 0, 40, "Glass in the path, both ends together."),
    Quantity("cn2", "Turbulence Cn²", "m⁻²ᐟ³", 0, 1e-11,
             "Strength of turbulence: 1e-16 is weak, 1e-14 moderate, 1e-13 strong."),
    Quantity("bit_rate_gbps", "Bit rate", "Gbit/s", 0.001, 1000,
             "The full rate. It also sets the noise bandwidth, and the best sensitivity that is possible."),
    Quantity("required_margin_db", "Required margin", "dB", 0, 60,
             "Below this margin the verdict is marginal."),
    Quantity("height_m", "Beam height", "m", 0, 9000,
             "Of the beam's highest point, above the weather station. Cloud at or below it counts as dense fog."),
    Quantity("rated_range_km", "Rated range", "km", 0.01, 200,
             "The x of a vendor's 'x km at y dB/km', in place of the sensitivity."),
    Quantity("rated_attenuation_db_km", "Rated attenuation", "dB/km", 0, 400,
             "The y of a vendor's 'x km at y dB/km'."),
    Quantity("longest_km", "Vendor's longest link", "km", 0.01, 200, "A longer link is not approved."),
    Quantity("beams", "Beams", "", 1, 8, "Beams from separate apertures average the scintillation.", whole=True),
    Quantity("overload_dbm", "Overload level", "dBm", -40, 30, "The most power that the receiver takes."),
    Quantity("power_control_db", "Power control", "dB", 0, 60, "How far the terminal can turn its power down."),
    Quantity("sway_mrad", "Sway", "mrad", 0, 100,
             "The greatest twist or tilt of the mount to either side, in place of the mount's usual figure."),
    Quantity("alignment_mrad", "Alignment error", "mrad", 0, 10, "How far off an untracked beam is after aiming."),
    Quantity("tracking_range_mrad", "Tracking range", "mrad", 0.01, 500, "To either side of the middle."),
    Quantity("tracking_residual_mrad", "Tracking residual", "mrad", 0, 10, "The error that the tracker leaves."),
    Quantity("mtbf_h", "Terminal MTBF", "h", 100, 1e8, "The mean time between failures of one terminal."),
    Quantity("repair_h", "Repair time", "h", 0, 10_000, "From a failure of equipment until it works again."),
)
RATE = Quantity("rate_gbps", "Rate", "Gbit/s", 0.001, 1000, "The least rate that counts as up. By default, any rate.")
FALLBACK_RATES = RateTable("fallback_rates", "Fallback rates", LINK["sensitivity_dbm"], "2.5 at -29; 1 at -33",
                           "Slower rates that the terminal falls back to, each with its sensitivity.")
MOUNT = Choice("mount", "Mount", ("building", "mast", "tower"),
               "What the terminals stand on. Its sway gives the pointing loss.")
RATING_ONLY = Switch("rating_only", "Only the rating is known",
                     "The power and the optics are stand-ins, so the laser class and the pointing are not known.")
TRACKING = Switch("tracking", "Active tracking", "The terminals steer the beam. A beam under 0.5 mrad needs that.")
LINK_RULES: dict[str, Rule] = {**LINK, **{rule.name: rule for rule in (TRACKING, MOUNT, FALLBACK_RATES, RATING_ONLY)}}
PRESET = Name("preset", "Terminal", "A terminal of the equipment catalogue.")

RADIO = _by_name(
    Quantity("radio_ghz", "Radio frequency", "GHz", 6, 86, "Giving it adds a backup radio to the link."),
    Quantity("radio_power_dbm", "Radio power", "dBm", -20, 40, "Transmit power of the backup radio."),
    Quantity("radio_gain_dbi", "Antenna gain", "dBi", 10, 65, "Of each of the two antennas."),
    Quantity("radio_sensitivity_dbm", "Radio sensitivity", "dBm", -100, -20, "At the slowest rate that is of use."),
    Quantity("radio_rate_gbps", "Slowest radio rate", "Gbit/s", 0.001, 1000, "The rate at that sensitivity."),
    Quantity("radio_mtbf_h", "Radio MTBF", "h", 100, 1e8, "The mean time between failures of one radio."),
)
FASTER_RATES = RateTable("radio_faster_rates", "Faster radio rates", RADIO["radio_sensitivity_dbm"],
                         "10 at -48; 5 at -56", "The radio's higher modulations, each with its sensitivity.")
RADIO_ONLY = Switch("radio_only", "Radio only", "The radio carries the link, and there are no optical terminals.")
RADIO_PRESET = Name("radio_preset", "Radio", "A radio of the catalogue, as NAME/DISH with the dish in metres.")
POLARISATION = Choice("radio_polarisation", "Polarisation", ("vertical", "horizontal"), "Vertical loses less in rain.")
PLACE = _by_name(
    Quantity("latitude", "Latitude", "°", -90, 90, "Of the link's middle, north positive. By default, the station's."),
    Quantity("longitude", "Longitude", "°", -180, 180, "Of the link's middle, east positive."),
)

PATH = _by_name(
    Quantity("a_lat", "A latitude", "°", -90, 90, "Of the first end, north positive."),
    Quantity("a_lon", "A longitude", "°", -180, 180, "Of the first end, east positive."),
    Quantity("b_lat", "B latitude", "°", -90, 90, "Of the second end."),
    Quantity("b_lon", "B longitude", "°", -180, 180, "Of the second end."),
    Quantity("a_height_m", "A height", "m", 0, 2000, "Of the first terminal, above the ground."),
    Quantity("b_height_m", "B height", "m", 0, 2000, "Of the second terminal, above the ground."),
    Quantity("a_altitude_m", "A altitude", "m", -500, 9000, "Of the first terminal, above the sea."),
    Quantity("b_altitude_m", "B altitude", "m", -500, 9000, "Of the second terminal, above the sea."),
    Quantity("fov_deg", "Field of view", "°", 0.01, 30, "The full angle within which the sun blinds a receiver."),
)

CAUSE = Choice("cause", "Cause", ("unknown", "haze", "fog", "dust", "rain", "snow"),
               "What limits the visibility. Dust, rain and snow get the amount that explains it.")
SEASON = Choice("season", "Season", ("spring", "summer", "autumn", "winter"),
                f"{_NO_EFFECT} If not given, it follows the month.")
CONVENTION = Choice("report_convention", "The report's convention", ("2pct", "mor", "asos", "icao"),
                    "How the report's source measures visibility.")
VISIBILITY_KIND = Choice("visibility_kind", "Visibility convention", ("auto", *CONVENTION.options),
                         "auto reads each report as its source meant it. 2pct is 2% contrast, and mor is an "
                         "instrument's 5% optical range. asos and icao are the range of lamps, as airports report it.")
CEILING = Quantity("ceiling_m", "Cloud ceiling", "m", 0, 31_000,
                   "The base of the lowest broken or overcast layer. It matters only with a beam height.")
DAYTIME = Switch("daytime", "The sun is up", "A range of lamps stands for less loss by day. If not known, it is night.")
WEATHER_RULES: tuple[Rule, ...] = (*WEATHER.values(), CAUSE, SEASON, VISIBILITY_KIND, CEILING, DAYTIME)
# What only a report can give.
REPORT_RULES: tuple[Rule, ...] = (
    CONVENTION,
    Switch("visibility_is_upper_bound", "Visibility is a bound", "The report says only that it is under this."),
    Quantity("surface_visibility_km", "Surface visibility", "km", 0, 200, "Where a report also has a tower's."),
)
RAIN_PEAKS = Switch("rain_peaks", "Heavy-rain statistics",
                    "Short, heavy rain from ITU-R P.837, which hourly reports miss. A backup radio always has them.")

VISIBILITY_UNIT = Choice("visibility_unit", "Visibility unit", ("km", "m", "mi", "ft", "wmo4377"),
                         "For a visibility column whose header names none. wmo4377 is the SYNOP code VV.")
DECIMAL = Choice("decimal", "Decimal mark", ("point", "comma"), "For numbers such as 1,500 that read two ways.")
DATE_ORDER = Choice("date_order", "Date order", ("day-first", "month-first"), "For dates such as 01/02/2024.")
TIME_FORMAT_HELP = "A format is written with strptime's codes, such as %d.%m.%Y %H:%M."

TARGET = Quantity("target_pct", "Target", "%", 50, 99.9999, "The share of the time that the link must be up.")
TARGETS = RateTable("targets", "Several targets", TARGET, "10 at 99; 1 at 99.99",
                    "Each is a rate and the share of the time that the link must carry it. All must be met. "
                    "A rate may be the word any.", takes_any_rate=True)
LEAD = Quantity("lead_min", "Lead", "min", 1, 360, "How far ahead to forecast.", whole=True)
ALERT = Quantity("alert_pct", "Alert from", "%", 1, 99, "The chance of an outage at which an alert is raised.")
SUBSET = Choice("subset", "The paper's subset", ("10km", "1km"),
                "Only dry times that stay under this visibility, as in the paper.")
YEARS = Quantity("years", "Years", "", 1, 50, "How many whole calendar years, up to the last one.", whole=True)

WATER = Choice("water", "Water",
               ("clear", "coastal", "harbour",
                *(f"jerlov-{kind}" for kind in ("i", "ia", "ib", "ii", "iii", "1c", "3c", "5c", "7c", "9c")), "custom"),
               "Petzold's clear, coastal or harbour water, a Jerlov type, or your own coefficients.")
JERLOV_SOURCE = Choice("jerlov_source", "Jerlov coefficients", ("williamson2022", "solonenko2015"),
                       "Measured (IB to 5C), or inverted from daylight's decay (I to 9C). They differ up to 3.8-fold.")
PHASE = Choice("phase", "Phase function", ("ff", "hg"), "Fournier-Forand, or Henyey-Greenstein.")
WEIGHTING = Choice("weighting", "Weighting", ("continuous", "albedo"),
                   "Absorption along each flight, or at each collision as in the paper. Both have the same mean.")
DEVICE = Choice("device", "Device", ("auto", "cpu", "cuda"), "auto takes a GPU if there is one.")
UNDERWATER = _by_name(
    Quantity("length_m", "Link length", "m", 0.001, 2000, "Distance between the terminals.", (1, 150)),
    Quantity("radius_m", "Receiver radius", "m", 0.0001, 1000, "Radius of the receiving aperture.",
             (0.025, 1), log=True),
    Quantity("fov_deg", "Field of view", "°", 0.01, 180, "The full angle that the receiver accepts.", (5, 180),
             log=True),
    Quantity("absorption_per_m", "Absorption", "/m", 0, 1000, "The coefficient a of custom water."),
    Quantity("scattering_per_m", "Scattering", "/m", 0, 1000, "The coefficient b of custom water."),
    Quantity("wavelength_nm", "Wavelength", "nm", 300, 800, "For a Jerlov type. Petzold's are at 514 nm."),
    Quantity("asymmetry", "Asymmetry", "", -0.99, 0.99, "Henyey-Greenstein's g, the mean cosine of a scattering."),
    Quantity("waist_mm", "Beam waist", "mm", 0, 1000, "The beam's 1/e² radius as it leaves."),
    Quantity("divergence_mrad", "Beam divergence", "mrad", 0, 2000, "The beam's full 1/e² angle."),
    Quantity("system_loss_db", "Other losses", "dB", 0, 60, "Optics, windows and pointing, both ends together."),
)
PHOTONS = Quantity("photons", "Photons", "", 1000, 1e11, "How many to launch.", whole=True)
PRECISION = Quantity("precision_pct", "Precision", "%", 0.01, 20,
                     "Stop once every received value has this standard error.")
SEED = Quantity("seed", "Seed", "", 0, 2**32 - 1, "The same seed gives the same result.", whole=True)
JOBS = Quantity("jobs", "Workers", "", 1, 1024, "How many cores to use. If not given, all.", whole=True)

HORIZON = Quantity("horizon_h", "Horizon", "h", 1, 24, "How many hours ahead to forecast.", whole=True)
REPEATS = Quantity("repeats", "Repeats", "", 1, 50, "Runs of each optimiser, to compare them by.", whole=True)
SOURCES = Quantity("sources", "Sources", "", 1, 8, "How many to look for. If not given, PCA tells.", whole=True)
PARTICLE_UNIT = Choice("unit", "Unit", ("ug-m3", "mg-m3"), "For a column of particles whose header names none.")
# fmt: on
