"""An underwater link's loss, margin and range: from the pruned network where it was tested, or else by simulation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import UnderwaterError
from fsocore.core.quantities import LINK, UNDERWATER, Quantity, check_names, significant
from fsocore.core.result import Result
from fsocore.jobs.job import Job, Manifest, Progress
from fsocore.underwater.channel import CHANNEL_RULES, DB_PER_NEPER, Channel
from fsocore.underwater.request import MOST_DEPTH, USUAL_FOV_DEG, USUAL_RADIUS_M, Request, affordable
from fsocore.underwater.surrogate import FOVS_DEG, RADII_M, SCOPES, SHORTEST_M, surrogate_for
from fsocore.version import __version__

SIZE_RULES = tuple(UNDERWATER[name] for name in ("length_m", "radius_m", "fov_deg"))
BUDGET_RULES: tuple[Quantity, ...] = (
    LINK["power_dbm"],
    LINK["sensitivity_dbm"],
    UNDERWATER["system_loss_db"],
    LINK["required_margin_db"],
)
LINK_KEYS = tuple(rule.name for rule in (*CHANNEL_RULES, *SIZE_RULES, *BUDGET_RULES))

CHECK_PRECISION_PCT = 2.0
# `Simulation.as_dict()` for a link's one length and receiver.
Point = dict[str, Any]


@dataclass(frozen=True)
class UnderwaterLink:
    channel: Channel
    length_m: float = 25.0
    radius_m: float = USUAL_RADIUS_M
    fov_deg: float = USUAL_FOV_DEG
    power_dbm: float = 20.0
    sensitivity_dbm: float = -35.0
    system_loss_db: float = 3.0
    required_margin_db: float = 3.0

    @classmethod
    def of(cls, **settings: Any) -> Self:
        check_names(settings, (*LINK_KEYS, "pencil"), "setting of an underwater link")
        given = {rule: settings.pop(rule.name, None) for rule in (*SIZE_RULES, *BUDGET_RULES)}
        own = {rule.name: rule.check(value) for rule, value in given.items() if value is not None}
        return cls(Channel.of(**settings), **own)

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {own.name: own.default for own in fields(cls)[1:]}

    @property
    def budget_db(self) -> float:
        """The path loss that the link can bear."""
        return self.power_dbm - self.system_loss_db - self.sensitivity_dbm

    @property
    def untested(self) -> str:
        """How it lies outside what the pruned networks were tested on, if it does."""
        channel = self.channel
        if channel.water not in SCOPES:
            return "there is no network for this water"
        if channel != Channel.of(channel.water):
            return "the network knows only the usual beam and phase function"
        spans = (SHORTEST_M, SCOPES[channel.water].tested_m), RADII_M, FOVS_DEG
        for rule, (low, high) in zip(SIZE_RULES, spans, strict=True):
            if not low <= getattr(self, rule.name) <= high:
                return f"the network was tested on a {rule.label.lower()} of {low:g} to {high:g} {rule.unit}"
        return ""


class Curve(NamedTuple):
    source: Literal["network", "simulation"]
    lengths_m: Floats
    loss_db: Floats


@dataclass(frozen=True, repr=False)
class UnderwaterPlan(Result):
    """`doubt_db` is how much more the loss may be: the network's worst flattery in tests, or two standard errors."""

    link: UnderwaterLink
    source: Literal["network", "simulation"]
    path_loss_db: float
    doubt_db: float
    curve: Curve

    @property
    def margin_db(self) -> float:
        return self.link.budget_db - self.path_loss_db

    @property
    def verdict(self) -> str:
        if self.margin_db < 0:
            return "down"
        return "up" if self.margin_db - self.doubt_db >= self.link.required_margin_db else "marginal"

    @property
    def reason(self) -> str:
        required = f"{self.link.required_margin_db:g} dB"
        is_enough = self.margin_db >= self.link.required_margin_db
        doubt = f" and the {self.source} may be {self.doubt_db:.1f} dB off" if is_enough else ""
        return {
            "down": f"The path takes {self.path_loss_db:.1f} dB, and the link can bear {self.link.budget_db:g} dB.",
            "up": f"The link has {self.margin_db:.1f} dB of margin, where {required} is required.",
            "marginal": f"The link closes with {self.margin_db:.1f} dB of margin, but {required} is required{doubt}.",
        }[self.verdict]

    @property
    def range_m(self) -> float | None:
        """Where the margin reaches zero, if that is on the curve."""
        _, lengths_m, loss_db = self.curve
        if not len(loss_db) or not loss_db[0] <= self.link.budget_db <= loss_db.max():
            return None
        return float(np.interp(self.link.budget_db, np.maximum.accumulate(loss_db), lengths_m))

    @property
    def range_words(self) -> str:
        _, lengths_m, loss_db = self.curve
        if self.range_m is not None:
            return f"{significant(self.range_m)} m"
        if not len(loss_db):
            return "not known"
        is_short = self.link.budget_db < loss_db[0]
        return f"under {significant(lengths_m[0])} m" if is_short else f"over {significant(lengths_m[-1])} m"

    @property
    def provenance(self) -> str:
        if self.source == "simulation":
            why = f", since {self.link.untested}" if self.link.untested else ""
            return f"By Monte Carlo, to ±{self.doubt_db / 2:.2f} dB{why}."
        tested = _fresh_errors(self.link)
        return f"By the pruned network, which was within {tested['p95_db']:.1f} dB of simulation at 95% of such points."

    def as_dict(self) -> dict[str, Any]:
        keys = ("path_loss_db", "doubt_db", "margin_db", "range_m", "verdict", "reason", "source", "provenance")
        channel = self.link.channel
        beside = {"beer_lambert_db": channel.beer_lambert_db(self.link.length_m), "caveats": list(channel.caveats)}
        return {key: getattr(self, key) for key in keys} | beside


def plan_underwater(
    water: str | None, length_m: float, radius_m: float | None = None, fov_deg: float | None = None, **settings: Any
) -> UnderwaterPlan:
    """The path loss, margin and range of a link under water. Outside what the networks were tested on, it simulates.

    Args:
        water: `clear`, `coastal`, `harbour`, a Jerlov type such as `jerlov-ii`, or `custom`.
        length_m: The link's length, in m.
        radius_m: The receiver's radius, in m. By default, 0.15.
        fov_deg: The receiver's full field of view, in degrees. By default, 25.
        settings: The beam, the water and the budget, as docs/inputs.md lists them. Each name ends in its unit.

    Returns:
        A result with `verdict`, `reason`, `path_loss_db`, `margin_db` and `range_m`. `.as_dict()` is the command's
        JSON.

    References:
        Optics Express 30(8), 12835 (2022). docs/underwater.md has the method.
    """
    link = UnderwaterLink.of(water=water, length_m=length_m, radius_m=radius_m, fov_deg=fov_deg, **settings)
    if not link.untested:
        return by_network(link)
    point = simulate_point(link)
    if point["too_noisy"]:
        raise UnderwaterError(
            f"There is no answer: {link.untested}, and {point['photons']:,} photons were too few. "
            "Give `fsocore underwater simulate` more."
        )
    return by_simulation(link, point, loss_curve(link, 1_000_000))


def by_network(link: UnderwaterLink) -> UnderwaterPlan:
    loss_db = float(_network_db(link, np.array(link.length_m)))
    return UnderwaterPlan(link, "network", loss_db, _fresh_errors(link)["most_low_db"], loss_curve(link))


def by_simulation(link: UnderwaterLink, point: Point, curve: Curve) -> UnderwaterPlan:
    return UnderwaterPlan(link, "simulation", point["path_loss_db"], 2 * point["path_loss_stderr_db"], curve)


def simulate_point(
    link: UnderwaterLink, photons: int | None = None, on_progress: Callable[[float], None] | None = None
) -> Point:
    """To the check's precision or, for a quick look on the CPU, with this many photons."""
    from fsocore.underwater.simulation import run_request

    precision_pct, device = (None, "cpu") if photons else (CHECK_PRECISION_PCT, "auto")
    request = Request.of(link.channel, link.length_m, link.radius_m, link.fov_deg, photons, precision_pct)
    return run_request(request, device=device, on_progress=on_progress).as_dict()


def loss_curve(link: UnderwaterLink, photons: int = 128_000) -> Curve:
    """The same for every length of the link. A simulated curve stops where it gets too noisy."""
    channel = link.channel
    if not replace(link, length_m=SHORTEST_M).untested:
        lengths_m = np.linspace(SHORTEST_M, SCOPES[channel.water].tested_m, 240)
        return Curve("network", lengths_m, _network_db(link, lengths_m))
    from fsocore.underwater.simulation import run_request

    # Absorption alone bounds the range, and scattered light seldom carries a link past six times Beer-Lambert's.
    least_per_m = max(channel.absorption_per_m, channel.attenuation_per_m / 6, 1e-9)
    longest_m = min(
        1.05 * max(link.budget_db, 10) / DB_PER_NEPER / least_per_m,
        0.999 * MOST_DEPTH / max(channel.attenuation_per_m, 1e-9),
        UNDERWATER["length_m"].high,
    )
    lengths_m = np.maximum(longest_m * np.linspace(0.1, 1, 24) ** 2, UNDERWATER["length_m"].low)
    photons = affordable(channel, longest_m, 200 * photons, photons)
    request = Request.of(channel, lengths_m, link.radius_m, link.fov_deg, photons)
    received = run_request(request, device="cpu").received.value[:, 0, 0]
    is_sound = np.logical_and.accumulate(~np.isnan(received))
    return Curve("simulation", request.lengths_m[is_sound], -10 * np.log10(received[is_sound]))


def quick_photons(link: UnderwaterLink) -> int:
    """About a fifth of a second's worth."""
    return affordable(link.channel, link.length_m, 2e7, 256_000)


def _network_db(link: UnderwaterLink, lengths_m: Floats) -> Floats:
    """Never less than absorption along the straight path, which no light escapes."""
    predicted_db = surrogate_for(link.channel.water).path_loss_db(lengths_m, link.radius_m, link.fov_deg)
    return np.maximum(predicted_db, DB_PER_NEPER * link.channel.absorption_per_m * lengths_m)


def _fresh_errors(link: UnderwaterLink) -> dict[str, float]:
    water = link.channel.water
    return dict(surrogate_for(water).study["fresh"]["inside" if link.length_m <= SCOPES[water].trained_m else "beyond"])


@dataclass(frozen=True)
class CheckRequest:
    """The Monte Carlo check of one link. A finished one serves anyone who asks for the same."""

    settings: Mapping[str, Any]
    title = "Check by Monte Carlo"

    @property
    def details(self) -> str:
        link = UnderwaterLink.of(**self.settings)
        return f"{link.length_m:g} m of {link.channel.water} water"

    def stored(self) -> dict[str, Any]:
        """The budget does not change what the photons do, but a new version may."""
        budget = {rule.name for rule in BUDGET_RULES}
        return {key: value for key, value in self.settings.items() if key not in budget} | {"version": __version__}


def _check(request: CheckRequest, progress: Progress) -> Manifest:
    link = UnderwaterLink.of(**request.settings)
    return {"point": simulate_point(link, on_progress=lambda share: progress(share, "Sending photons"))}


PHOTON_CHECK = Job("underwater", "underwater", _check, most_kept=30)
