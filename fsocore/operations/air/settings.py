"""The forecast models, what a search may spend, and what to do with a record."""

from dataclasses import dataclass
from typing import NamedTuple

from fsocore.core.quantities import HORIZON, JOBS, PARTICLE_UNIT, REPEATS, SEED, Choice

OPTIMISERS = {"ggo": "GGO", "pso": "PSO", "gwo": "GWO", "woa": "WOA", "random": "Random search"}
BASELINES = {"persistence": "Persistence", "yesterday": "Same hour yesterday"}
# Measured for an average candidate, on one core.
_ROW_EPOCH_S, _START_S = 1.8e-4, 15


class Lstm(NamedTuple):
    method: str
    separated: bool

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.method, ("bss" if self.separated else ""), "lstm"]))

    @property
    def label(self) -> str:
        return f"LSTM, {OPTIMISERS.get(self.method, 'untuned').replace('R', 'r')}" + (
            ", separated" if self.separated else ""
        )


LSTMS = {own.name: own for own in (Lstm(method, bss) for bss in (False, True) for method in ("", *OPTIMISERS))}
MODELS = {"default": "Our model", **{name: own.label for name, own in LSTMS.items()}, **BASELINES}
MODEL = Choice("models", "Models", (*MODELS, "all"), "What to fit and score.")


class SearchBudget(NamedTuple):
    agents: int
    iterations: int
    epochs: int
    final_epochs: int
    most_rows: int

    @property
    def evaluations(self) -> int:
        return self.agents * (self.iterations + 1)


BUDGETS = {"quick": SearchBudget(6, 4, 6, 30, 6000), "paper": SearchBudget(10, 100, 12, 60, 20_000)}
BUDGET = Choice("budget", "Budget", tuple(BUDGETS), "quick is 6 agents for 4 iterations; the paper's is 10 for 100.")


def estimated_s(models: tuple[str, ...], budget: SearchBudget, hours: int, repeats: int, workers: int) -> float:
    """Of the LSTMs. A swarm that closes in early needs less."""
    epoch_s = _ROW_EPOCH_S * min(0.64 * hours, budget.most_rows)
    search_s = repeats * budget.evaluations * budget.epochs * epoch_s / workers
    times_s = [
        budget.final_epochs * epoch_s + (search_s if LSTMS[name].method else 0) for name in models if name in LSTMS
    ]
    return sum(times_s) + _START_S if times_s else 0.0


@dataclass(frozen=True)
class AirSettings:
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
