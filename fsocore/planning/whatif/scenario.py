"""Everything that a plan depends on, and its form as flat text keys for URLs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.errors import FsoError
from fsocore.core.quantities import LINK_RULES, check_names
from fsocore.link.budget import RATING_KEYS, Link
from fsocore.link.state import PathLoss
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.planning.judge import Judge, pinned
from fsocore.weather.observation import CLEARED_BY_A_CHANGE, SCENARIOS, Weather

_MAX_QUERY_KEYS = 80


@dataclass(frozen=True)
class Scenario:
    """`model` names a stored model as RUN/MODEL, to stand in for the shipped forest."""

    weather: Weather = SCENARIOS["Clear"]
    link: Link = field(default_factory=Link)
    models: Models = BASELINE
    model: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", pinned(self.model))

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.link, self.models, self.weather.visibility_kind, self.model)

    @property
    def model_word(self) -> str:
        return self.judge.model_word

    def path_loss(self, **swept: Floats) -> PathLoss:
        """`swept` puts an array in place of a weather input or the wavelength."""
        if (wavelength_nm := swept.pop("wavelength_nm", None)) is None:
            return self.judge.path_loss(self.weather.conditions(**swept))
        return self.judge.path_loss(self.weather.conditions().take(np.zeros(len(wavelength_nm), int)), wavelength_nm)

    def changed(self, /, **values: Any) -> Self:
        """A copy with any weather, link or model keys changed."""
        groups = {"weather": vars(self.weather), "link": LINK_RULES, "models": vars(self.models)}
        check_names(values, [name for names in groups.values() for name in names] + ["model"], "setting")
        weather, link, models = (
            {name: value for name, value in values.items() if name in names} for names in groups.values()
        )
        parts = self.weather.changed(**weather), self.link.changed(**link), replace(self.models, **models)
        return type(self)(*parts, values.get("model", self.model))

    def query(self) -> dict[str, str]:
        """The keys that differ from the default scenario, with every digit needed to reproduce it."""
        default = Scenario()._values()
        return {
            name: str(value).lower().removesuffix(".0")
            for name, value in self._values().items()
            if value != default.get(name) and value is not None
        }

    def _values(self) -> dict[str, Any]:
        return vars(self.weather) | self.link.settings() | vars(self.models) | {"model": self.model}


def scenario_from_query(query: Mapping[str, str]) -> tuple[Scenario, list[str]]:
    """The inverse of `Scenario.query`, from the keys that are valid, and a message for each of the others."""
    rating = {name: query[name] for name in RATING_KEYS if name in query}
    # A new mount or weather would clear these.
    last = {name: query[name] for name in ("sway_mrad", "pointing_loss_db") if name in query}
    last |= {name: query[name] for name in CLEARED_BY_A_CHANGE if name in query}
    singles = [{name: value} for name, value in query.items() if name not in rating | last]
    scenario, problems = Scenario(), []
    # A rating depends on the other link settings.
    for values in [*singles[:_MAX_QUERY_KEYS], *({name: value} for name, value in last.items()), rating]:
        try:
            scenario = scenario.changed(**values)
        except FsoError as error:
            problems.append(str(error))
    return scenario, problems
