"""Every input's label, unit, bounds and help, for widgets, flags, validation and docs."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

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
Rule = Quantity | Choice | Switch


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
    Quantity("power_dbm", "Transmit power", "dBm", -20, 50, "Optical power of the laser. 20 dBm is 100 mW."),
    Quantity("divergence_mrad", "Beam divergence", "mrad", 0.001, 100, "Full angle of the beam."),
    Quantity("tx_aperture_cm", "Transmit aperture", "cm", 0.1, 100, "Diameter of the beam as it leaves."),
    Quantity("rx_aperture_cm", "Receive aperture", "cm", 0.1, 200, "Diameter of the receiving lens."),
    Quantity("tx_efficiency", "Transmit efficiency", "", 0.01, 1, "Share of the light that the optics pass."),
    Quantity("rx_efficiency", "Receive efficiency", "", 0.01, 1, "Share of the light that the optics pass."),
    Quantity("sensitivity_dbm", "Receiver sensitivity", "dBm", -80, 10,
             "Received power that gives a bit error rate of 1e-9."),
    Quantity("pointing_loss_db", "Pointing loss", "dB", 0, 40, "Allowance for misalignment and sway."),
    Quantity("window_loss_db", "Window loss", "dB", 0, 40, "Glass in the path, both ends together."),
    Quantity("cn2", "Turbulence Cn²", "m⁻²ᐟ³", 0, 1e-11,
             "Strength of turbulence: 1e-16 is weak, 1e-14 moderate, 1e-13 strong."),
    Quantity("bit_rate_gbps", "Bit rate", "Gbit/s", 0.001, 1000,
             "Sets the noise bandwidth for SNR, and the best sensitivity that is possible."),
    Quantity("required_margin_db", "Required margin", "dB", 0, 60,
             "Below this margin the verdict is marginal."),
    Quantity("height_m", "Beam height", "m", 0, 9000,
             "Of the beam's highest point, above the weather station. Cloud at or below it counts as dense fog."),
    Quantity("rated_range_km", "Rated range", "km", 0.01, 200,
             "The x of a vendor's 'x km at y dB/km', in place of the sensitivity."),
    Quantity("rated_attenuation_db_km", "Rated attenuation", "dB/km", 0, 400,
             "The y of a vendor's 'x km at y dB/km'."),
)
TRACKING = Switch("tracking", "Active tracking", "The terminals steer the beam. A beam under 0.5 mrad needs that.")
LINK_RULES: dict[str, Rule] = {**LINK, TRACKING.name: TRACKING}

RADIO = _by_name(
    Quantity("radio_ghz", "Radio frequency", "GHz", 60, 86, "Giving it adds a backup radio to the link."),
    Quantity("radio_power_dbm", "Radio power", "dBm", -20, 40, "Transmit power of the backup radio."),
    Quantity("radio_gain_dbi", "Dish gain", "dBi", 10, 60, "Of each of the two antennas."),
    Quantity("radio_sensitivity_dbm", "Radio sensitivity", "dBm", -100, -20, "At the slowest rate that is of use."),
)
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
