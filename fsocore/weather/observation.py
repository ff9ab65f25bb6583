"""The weather at one moment, as a person states it."""

from dataclasses import dataclass, replace
from typing import Any, Self

from fsocore.errors import ValueRangeError, quote
from fsocore.physics.arrays import Floats
from fsocore.physics.conditions import CAUSE_OF_WORD, Conditions
from fsocore.physics.visibility import CONVENTIONS
from fsocore.quantities import REPORT_RULES, SEASON, WEATHER, WEATHER_RULES, check_names
from fsocore.weather.present_weather import groups_of, text_causes

AMOUNT_OF_CAUSE = {"rain": "rain_mm_h", "snow": "snow_mm_h", "dust": "dust_mg_m3"}
# What a report says beside one input, and no longer holds once that input is changed.
CLEARED_BY_A_CHANGE: dict[str, tuple[str, Any]] = {
    "visibility_is_upper_bound": ("visibility_km", False),
    "surface_visibility_km": ("visibility_km", None),
    "present_weather": ("cause", ""),
}
_ALWAYS_STATED = (
    "visibility_km",
    "cause",
    "visibility_kind",
    "report_convention",
    "daytime",
    "visibility_is_upper_bound",
)


@dataclass(frozen=True)
class Weather:
    """`quantities.WEATHER` has each number's meaning and bounds. None means not stated.

    `visibility_is_upper_bound` marks a report such as "under 1/4 mile". `report_convention` is what a
    `visibility_kind` of auto comes to. `present_weather` has METAR groups, where they say more than the cause.
    """

    visibility_km: float
    cause: str = "unknown"
    rain_mm_h: float | None = None
    snow_mm_h: float | None = None
    dust_mg_m3: float | None = None
    temperature_c: float | None = None
    humidity_pct: float | None = None
    wind_m_s: float | None = None
    pressure_hpa: float | None = None
    month: int | None = None
    season: str | None = None
    visibility_kind: str = "auto"
    visibility_is_upper_bound: bool = False
    ceiling_m: float | None = None
    daytime: bool = False
    report_convention: str = "2pct"
    surface_visibility_km: float | None = None
    present_weather: str = ""

    def __post_init__(self) -> None:
        for rule in (*WEATHER_RULES, *REPORT_RULES):
            value = getattr(self, rule.name)
            if value is not None or rule.name in _ALWAYS_STATED:
                object.__setattr__(self, rule.name, rule.check(value))
        if self.present_weather:
            if (causes := text_causes(str(self.present_weather))) is None:
                raise ValueRangeError(
                    f"present_weather is {quote(self.present_weather)}. Allowed: groups such as -RA BR."
                )
            object.__setattr__(self, "present_weather", groups_of(causes))

    def changed(self, /, **values: Any) -> Self:
        """A copy with these values."""
        check_names(values, vars(self), "weather input")
        cleared = {name: blank for name, (beside, blank) in CLEARED_BY_A_CHANGE.items() if beside in values}
        return replace(self, **cleared | values)

    @property
    def convention(self) -> str:
        return self.report_convention if self.visibility_kind == "auto" else self.visibility_kind

    def conditions(self, **swept: Floats) -> Conditions:
        """This weather as one row, or as many where `swept` puts an array in place of a number."""
        columns = {name: getattr(self, name) for name in (*WEATHER, "ceiling_m")} | {
            "season": SEASON.options.index(self.season) if self.season else None,
            "convention": CONVENTIONS.index(self.report_convention),
            "is_day": self.daytime,
        }
        if "visibility_km" not in swept:
            columns |= {"is_upper_bound": self.visibility_is_upper_bound, "surface_km": self.surface_visibility_km}
        return Conditions.of(text_causes(self.present_weather) or CAUSE_OF_WORD[self.cause], **columns | swept)

    def summary(self) -> str:
        bound = "under " if self.visibility_is_upper_bound else ""
        lamps = " (lamps, by day)" if self.daytime else " (lamps, at night)"
        kind = {"2pct": "", "mor": " (MOR)"}.get(self.convention, lamps)
        cause = "of unknown cause" if self.cause == "unknown" else f"in {self.cause}"
        amounts = [
            f"{' of' if word == self.cause else f', {word}'} {WEATHER[name].show(value)}"
            for word, name in sorted(AMOUNT_OF_CAUSE.items(), key=lambda item: item[0] != self.cause)
            if (value := getattr(self, name))
        ]
        return f"visibility {bound}{WEATHER['visibility_km'].show(self.visibility_km)}{kind} {cause}" + "".join(amounts)


SCENARIOS = {
    "Clear": Weather(23),
    "Haze": Weather(4),
    "Dense fog": Weather(0.05, "fog"),
    "Downpour": Weather(1, "rain"),
    "Haboob": Weather(0.1, "dust"),
    "Snow": Weather(0.8, "snow", temperature_c=-3),
}
