"""A link's loss, margin and range: from the pruned network where it was tested, and otherwise by simulation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from fsocore.errors import UnderwaterError
from fsocore.physics.arrays import Floats
from fsocore.quantities import UNDERWATER, significant
from fsocore.underwater.channel import DB_PER_NEPER
from fsocore.underwater.link import UnderwaterLink
from fsocore.underwater.request import MOST_DEPTH, Request, affordable
from fsocore.underwater.surrogate import SCOPES, SHORTEST_M, surrogate_for

CHECK_PRECISION_PCT = 2.0
# `Simulation.as_dict()` for a link's one length and receiver.
Point = dict[str, Any]


class Curve(NamedTuple):
    source: Literal["network", "simulation"]
    lengths_m: Floats
    loss_db: Floats


@dataclass(frozen=True)
class UnderwaterPlan:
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
        return {
            "down": f"The path takes {self.path_loss_db:.1f} dB, and the link can bear {self.link.budget_db:g} dB.",
            "up": f"The link has {self.margin_db:.1f} dB of margin, where {required} is required.",
            "marginal": f"The link closes with {self.margin_db:.1f} dB of margin, but {required} is required"
            + f" and the {self.source} may be {self.doubt_db:.1f} dB off"
            * (self.margin_db >= self.link.required_margin_db)
            + ".",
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
            why = f", since {self.link.untested}" * bool(self.link.untested)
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
