"""The weather at one moment, as a person states it."""

from dataclasses import dataclass, replace
from typing import Any, Self

from fsocore.errors import ValueRangeError, quote
from fsocore.physics.arrays import Floats
from fsocore.physics.conditions import CAUSE_OF_WORD, Conditions
from fsocore.quantities import SEASON, WEATHER, WEATHER_RULES, check_names

AMOUNT_OF_CAUSE = {"rain": "rain_mm_h", "snow": "snow_mm_h", "dust": "dust_mg_m3"}
_TRUTH = {"true": True, "false": False}


@dataclass(frozen=True)
class Weather:
    """`quantities.WEATHER` has each number's meaning and bounds. None means not stated.

    `visibility_is_upper_bound` marks a report such as "under 1/4 mile".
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
    visibility_kind: str = "2pct"
    visibility_is_upper_bound: bool = False

    def __post_init__(self) -> None:
        for rule in WEATHER_RULES:
            value = getattr(self, rule.name)
            if value is not None or rule.name in ("visibility_km", "cause", "visibility_kind"):
                object.__setattr__(self, rule.name, rule.check(value))
        is_bound = _TRUTH.get(str(self.visibility_is_upper_bound).lower())
        if is_bound is None:
            raise ValueRangeError(
                f"visibility_is_upper_bound is {quote(self.visibility_is_upper_bound)}. Allowed: true, false."
            )
        object.__setattr__(self, "visibility_is_upper_bound", is_bound)

    def changed(self, /, **values: Any) -> Self:
        """A copy with these values. A new visibility is no longer a report's bound."""
        check_names(values, vars(self), "weather input")
        measured = {"visibility_is_upper_bound": False} if "visibility_km" in values else {}
        return replace(self, **{**measured, **values})

    def conditions(self, **swept: Floats) -> Conditions:
        """This weather as one row, or as many where `swept` puts an array in place of a number."""
        numbers = {name: getattr(self, name) for name in WEATHER}
        season = SEASON.options.index(self.season) if self.season else None
        return Conditions.of(CAUSE_OF_WORD[self.cause], season=season, **{**numbers, **swept})

    def summary(self) -> str:
        bound = "under " if self.visibility_is_upper_bound else ""
        kind = " (MOR)" if self.visibility_kind == "mor" else ""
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
