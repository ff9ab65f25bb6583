"""The water, how it scatters, and the beam that is sent into it."""

import math
import warnings
from dataclasses import dataclass, fields
from typing import Any, Self

from fsocore.core.errors import UnderwaterError
from fsocore.core.quantities import JERLOV_SOURCE, PHASE, UNDERWATER, WATER, Rule, check_names

# Absorption and scattering per metre (Petzold 1972).
PETZOLD = {"clear": (0.114, 0.037), "coastal": (0.179, 0.219), "harbour": (0.366, 1.824)}
NS_PER_M = 1.34 / 0.299792458
# Not rounded as in the air's formulas, so that with no scattering the two losses are equal.
DB_PER_NEPER = 10 / math.log(10)
USUAL_WAVELENGTH_NM = 520.0
_CITED = {"williamson2022": "Williamson and Hollins 2022", "solonenko2015": "Solonenko and Mobley 2015"}
_COEFFICIENTS = ("absorption_per_m", "scattering_per_m")

CHANNEL_RULES: tuple[Rule, ...] = (
    WATER,
    *(UNDERWATER[name] for name in (*_COEFFICIENTS, "wavelength_nm")),
    JERLOV_SOURCE,
    PHASE,
    *(UNDERWATER[name] for name in ("asymmetry", "waist_mm", "divergence_mrad")),
)


@dataclass(frozen=True)
class Channel:
    """Make one with `Channel.of`, which checks it."""

    water: str
    name: str
    absorption_per_m: float
    scattering_per_m: float
    phase: str = "ff"
    asymmetry: float = 0.924
    waist_mm: float = 1.0
    divergence_mrad: float = 1.5
    caveats: tuple[str, ...] = ()

    @classmethod
    def of(cls, water: str | None = None, *, pencil: bool = False, **settings: Any) -> Self:
        rules = {rule.name: rule for rule in CHANNEL_RULES}
        check_names(settings, rules, "setting of the water or the beam")
        given = {name: rules[name].check(value) for name, value in settings.items() if value is not None}
        if water is None:
            water = "custom" if given.keys() & _COEFFICIENTS else "coastal"
        water = WATER.check(str(water).lower().replace("harbor", "harbour"))
        _only_with(water == "custom", given, _COEFFICIENTS, "--water custom")
        _only_with(water.startswith("jerlov"), given, ("wavelength_nm", "jerlov_source"), "a Jerlov water")
        _only_with(given.get("phase") == "hg", given, ("asymmetry",), "--phase hg")
        _only_with(not pencil, given, ("waist_mm", "divergence_mrad"), "a beam other than --pencil")
        if pencil:
            given |= {"waist_mm": 0.0, "divergence_mrad": 0.0}
        known: dict[str, Any] = given | _water(water, given)
        return cls(water, **{own.name: known[own.name] for own in fields(cls) if own.name in known})

    @property
    def attenuation_per_m(self) -> float:
        return self.absorption_per_m + self.scattering_per_m

    @property
    def spread_m(self) -> float:
        """The standard deviation of a photon's place on one axis, as it leaves."""
        return self.waist_mm / 2000

    @property
    def spread_slope(self) -> float:
        """The same for the tangent of its angle to the axis."""
        return math.tan(self.divergence_mrad / 2000) / 2

    def beer_lambert_db(self, length_m: Any) -> Any:
        """The loss if every scattered photon were lost and every other one received."""
        return DB_PER_NEPER * self.attenuation_per_m * length_m

    def __str__(self) -> str:
        phase = "Fournier-Forand" if self.phase == "ff" else f"Henyey-Greenstein {self.asymmetry:g}"
        beam = f"a beam of {self.waist_mm:g} mm waist and {self.divergence_mrad:g} mrad"
        return (
            f"{self.name} (a = {self.absorption_per_m:.4g} /m, b = {self.scattering_per_m:.4g} /m), {phase} "
            f"scattering, {beam if self.waist_mm or self.divergence_mrad else 'a pencil beam'}"
        )


def _only_with(applies: bool, given: dict[str, Any], names: tuple[str, ...], what: str) -> None:
    for name in names:
        if name in given and not applies:
            raise UnderwaterError(f"{name} applies only to {what}. Leave it out, or change that.")


def _water(water: str, given: dict[str, Any]) -> dict[str, Any]:
    if water in PETZOLD:
        return {"name": f"Petzold's {water} water", **dict(zip(_COEFFICIENTS, PETZOLD[water], strict=True))}
    if water == "custom":
        if not given.keys() >= set(_COEFFICIENTS):
            raise UnderwaterError("Custom water needs both absorption_per_m and scattering_per_m.")
        return {"name": "Custom water"}
    return _jerlov(water.removeprefix("jerlov-").upper(), given)


def _jerlov(kind: str, given: dict[str, Any]) -> dict[str, Any]:
    import jerlov

    measured = kind not in ("I", "IA", "7C", "9C")
    source = given.get("jerlov_source", JERLOV_SOURCE.options[not measured])
    wavelength_nm = given.get("wavelength_nm", USUAL_WAVELENGTH_NM)
    name = f"Jerlov {kind} at {wavelength_nm:g} nm, after {_CITED[source]}"
    # The package says by warnings which published values are doubtful.
    with warnings.catch_warnings(record=True, category=jerlov.ProvenanceWarning, action="always") as doubts:
        try:
            found: Any = jerlov.water(kind, source=source)
            values = [float(found.a(wavelength_nm)), float(found.b(wavelength_nm))]
        except (KeyError, ValueError):
            values = [math.nan]
    if math.isnan(sum(values)):
        raise UnderwaterError(f"There are no coefficients for {name}. Try another jerlov_source or wavelength_nm.")
    caveats = tuple(str(doubt.message) for doubt in doubts or () if doubt.category is jerlov.ProvenanceWarning)
    return {"name": name, **dict(zip(_COEFFICIENTS, values, strict=True)), "caveats": caveats}
