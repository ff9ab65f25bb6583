"""An underwater link: its channel, its receiver and its power budget."""

from dataclasses import dataclass, fields
from typing import Any, Self

from fsocore.quantities import LINK, UNDERWATER, Quantity, check_names
from fsocore.underwater.channel import CHANNEL_RULES, Channel
from fsocore.underwater.request import USUAL_FOV_DEG, USUAL_RADIUS_M
from fsocore.underwater.surrogate import FOVS_DEG, RADII_M, SCOPES, SHORTEST_M

SIZE_RULES = tuple(UNDERWATER[name] for name in ("length_m", "radius_m", "fov_deg"))
BUDGET_RULES: tuple[Quantity, ...] = (
    LINK["power_dbm"],
    LINK["sensitivity_dbm"],
    UNDERWATER["system_loss_db"],
    LINK["required_margin_db"],
)
LINK_KEYS = tuple(rule.name for rule in (*CHANNEL_RULES, *SIZE_RULES, *BUDGET_RULES))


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
