"""The forecast models, and what a search may spend."""

from typing import NamedTuple

from fsocore.quantities import Choice

OPTIMISERS = {"ggo": "GGO", "pso": "PSO", "gwo": "GWO", "woa": "WOA", "random": "Random search"}
BASELINES = {"persistence": "Persistence", "yesterday": "Same hour yesterday"}


class Lstm(NamedTuple):
    method: str
    separated: bool

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.method, "bss" * self.separated, "lstm"]))

    @property
    def label(self) -> str:
        return f"LSTM, {OPTIMISERS.get(self.method, 'untuned').replace('R', 'r')}" + ", separated" * self.separated


LSTMS = {own.name: own for own in (Lstm(method, bss) for bss in (False, True) for method in ("", *OPTIMISERS))}
MODELS = {"default": "Our model", **{name: own.label for name, own in LSTMS.items()}, **BASELINES}
MODEL = Choice("models", "Models", (*MODELS, "all"), "What to fit and score.")


class Budget(NamedTuple):
    agents: int
    iterations: int
    epochs: int
    final_epochs: int
    most_rows: int

    @property
    def evaluations(self) -> int:
        return self.agents * (self.iterations + 1)


BUDGETS = {"quick": Budget(6, 4, 6, 30, 6000), "paper": Budget(10, 100, 12, 60, 20_000)}
BUDGET = Choice("budget", "Budget", tuple(BUDGETS), "quick is 6 agents for 4 iterations; the paper's is 10 for 100.")
# Measured for an average candidate, on one core.
_ROW_EPOCH_S, _START_S = 1.8e-4, 15


def estimated_s(models: tuple[str, ...], budget: Budget, hours: int, repeats: int, workers: int) -> float:
    """Of the LSTMs. A swarm that closes in early needs less."""
    epoch_s = _ROW_EPOCH_S * min(0.64 * hours, budget.most_rows)
    search_s = repeats * budget.evaluations * budget.epochs * epoch_s / workers
    times_s = [budget.final_epochs * epoch_s + search_s * bool(LSTMS[name].method) for name in models if name in LSTMS]
    return sum(times_s) + _START_S * bool(times_s)
