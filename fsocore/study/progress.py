"""How far a running training has come, from its workers' reports."""

from dataclasses import dataclass, field

from fsocore.learn.catalogue import MODELS
from fsocore.runs.jobs import events
from fsocore.runs.store import Run


@dataclass
class ModelProgress:
    """`losses` holds the training and validation loss at each epoch of the fit that reported last."""

    fits: int
    done: int = 0
    state: str = "waiting"
    losses: list[list[float]] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    device: str = ""
    error: str = ""


def progress(run: Run) -> dict[str, ModelProgress]:
    """Empty until the data have been read."""
    models: dict[str, ModelProgress] = {}
    curves: dict[tuple[str, int], list[list[float]]] = {}
    for event in events(run):
        models |= {name: ModelProgress(fits) for name, fits in event.get("plan", {}).items()}
        if (model := models.get(event.get("model", ""))) is None:
            continue
        model.scores, model.device = event.get("scores", model.scores), event.get("device", model.device)
        if "error" in event:
            model.state, model.error, model.done = "failed", event["error"], model.fits
        elif "searched" in event:
            model.state = "searching, {} of {}".format(*event["searched"])
        elif "losses" in event:
            model.losses = curves.setdefault((event["model"], event["fit"]), [])
            model.losses.append(event["losses"])
            model.state = f"epoch {len(model.losses)}"
        elif "state" in event and not model.error:
            model.done = min(model.fits, model.done + (event["state"] == "done"))
            model.state = "done" if model.done == model.fits else "fitting"
    return models


def share_done(models: dict[str, ModelProgress]) -> float:
    total = sum(MODELS[name].cost for name in models) or 1.0
    return min(1.0, sum(MODELS[name].cost * model.done / model.fits for name, model in models.items()) / total)
