"""Everything that a plan depends on, and its form as flat text keys for URLs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from fsocore.errors import FsoError
from fsocore.link.settings import RATING_KEYS, Link
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.quantities import LINK, check_names
from fsocore.weather.observation import SCENARIOS, Weather

_MAX_QUERY_KEYS = 60


@dataclass(frozen=True)
class Scenario:
    """`model` names a stored model as RUN/MODEL, to stand in for the shipped forest."""

    weather: Weather = SCENARIOS["Clear"]
    link: Link = field(default_factory=Link)
    models: Models = BASELINE
    model: str = ""

    def __post_init__(self) -> None:
        if self.model:
            from fsocore.learn.stored_model import stored_model

            # Checked now, and `latest` pinned to the run that it means now.
            object.__setattr__(self, "model", stored_model(self.model).reference)

    @property
    def model_word(self) -> str:
        return "model" if self.model else "forest"

    def changed(self, /, **values: Any) -> Self:
        """A copy with any weather, link or model keys changed."""
        groups = {"weather": vars(self.weather), "link": LINK, "models": vars(self.models)}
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
    last = {name: query[name] for name in ("visibility_is_upper_bound",) if name in query}
    singles = [{name: value} for name, value in query.items() if name not in rating | last]
    scenario, problems = Scenario(), []
    # A rating depends on the other link settings, and a new visibility would clear the bound.
    for values in [*singles[:_MAX_QUERY_KEYS], rating, last]:
        try:
            scenario = scenario.changed(**values)
        except FsoError as error:
            problems.append(str(error))
    return scenario, problems
