"""A hybrid's outcome, from its members' predictions and with no further fitting of theirs."""

from collections.abc import Mapping

import numpy as np

from fsocore.errors import RunError
from fsocore.learn.catalogue import MODELS
from fsocore.learn.hybrids import fit_hybrid
from fsocore.learn.model_files import save_model
from fsocore.learn.splits import Split
from fsocore.runs.store import Run
from fsocore.study.datasets import Dataset
from fsocore.study.fit_tasks import FINAL, Outcome


def combine(name: str, outcomes: Mapping[str, Outcome], dataset: Dataset, splits: list[Split], run: Run) -> Outcome:
    members, outcome = [outcomes[member] for member in MODELS[name].members], Outcome()
    shared = [number for number in range(len(splits)) if all(number in own.predicted for own in members)]
    if FINAL not in shared or (name == "stacking" and len(shared) < len(splits)):
        needed = ", ".join(MODELS[member].label for member in MODELS[name].members)
        raise RunError(f"It needs {needed}, and not all of their fits were made.")
    for number in shared:
        # Stacking learns from out-of-fold predictions, never from the fold that it is scored on or a later one.
        others = [other for other in shared if other not in (FINAL, number)]
        if dataset.inputs.times is not None and number != FINAL:
            others = [other for other in others if other < number]
        if name == "stacking" and not others:
            continue
        learned = [np.concatenate([[], *(own.predicted[other] for other in others)]) for own in members]
        target = np.concatenate([[], *(dataset.target[splits[other].test] for other in others)])
        hybrid, held_out = fit_hybrid(name, learned, target), dataset.inputs.take(splits[number].test)
        outcome.predicted[number] = hybrid.combine([own.predicted[number] for own in members], held_out)
        if number == FINAL:
            save_model(hybrid, run.folder / "models", name)
    counted = shared if name == "stacking" else [FINAL]
    outcome.seconds[FINAL] = sum(own.seconds[number] for own in members for number in counted)
    outcome.facts = {
        "device": " and ".join(sorted({own.facts["device"] for own in members})),
        "predict_us_per_row": sum(own.facts["predict_us_per_row"] for own in members),
    }
    return outcome
