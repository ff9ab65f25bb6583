"""What to do with an air-quality record, checked."""

from dataclasses import dataclass

from fsocore.air.catalogue import BUDGET, MODEL, MODELS
from fsocore.quantities import HORIZON, JOBS, PARTICLE_UNIT, REPEATS, SEED


@dataclass(frozen=True)
class Settings:
    """The baselines are always scored. A `full` run also has the next day's outlook and the sources."""

    horizon_h: int = 6
    models: tuple[str, ...] = ("default",)
    budget: str = "quick"
    repeats: int = 1
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    full: bool = False
    unit: str | None = None

    def __post_init__(self) -> None:
        given = self.models.split(",") if isinstance(self.models, str) else self.models
        names = {MODEL.check(str(name).replace("_", "-")) for name in given} | ({"default"} if self.full else set())
        object.__setattr__(self, "models", tuple(name for name in MODELS if names & {name, "all"}))
        for rule in (HORIZON, BUDGET, REPEATS, SEED, JOBS, PARTICLE_UNIT):
            if (value := getattr(self, rule.name)) is not None or rule not in (JOBS, PARTICLE_UNIT):
                object.__setattr__(self, rule.name, rule.check(value))
