"""An air-quality run: made here or in the background, stored, and opened again."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from fsocore.air.hourly import Hourly
from fsocore.air.reading import air_table, check_length, read_hourly
from fsocore.air.settings import Settings
from fsocore.errors import AirError
from fsocore.runs import jobs
from fsocore.runs.machine import hardware, library_versions
from fsocore.runs.store import Run, new_run, writing
from fsocore.tables.read import Source

SHELF = "air"
Say = Callable[[str], None]


@dataclass(frozen=True)
class AirStudy:
    run: Run

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return self.run.manifest

    @property
    def models(self) -> dict[str, dict[str, Any]]:
        return {own["name"]: own for own in self.manifest["models"]}

    @cached_property
    def outlook(self) -> dict[str, Any] | None:
        """A run from before version 0.5 has only a sentence to say when its sensor stopped."""
        if not (outlook := self.manifest.get("outlook")):
            return None
        said = re.search(r"is ([\d,]+) hours? before the table's end", " ".join(self.manifest["data"]["notes"]))
        return {"unread_h": int(said[1].replace(",", "")) if said else 0, **outlook}

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Every test forecast, with `low` and `high` for our model's interval."""
        return self.run.predictions()


def about(hourly: Hourly) -> dict[str, Any]:
    low, high = (fence[hourly.target] for fence in hourly.fences)
    start, test_from, end = (time.isoformat() for time in hourly.times[[0, hourly.cut, -1]])
    return {
        "name": hourly.name,
        "target": hourly.target,
        "is_synthetic": hourly.true_sources is not None,
        "start": start,
        "test_from": test_from,
        "end": end,
        "hours": len(hourly),
        "missing_hours": int(hourly.measured[hourly.target].isna().sum()),
        "outlier_hours": int(((hourly.truth < low) | (hourly.truth > high)).sum()),
        "inputs": hourly.inputs,
        "notes": list(hourly.notes),
    }


def evaluate_air(
    source: Source | Hourly,
    target: str | None = None,
    horizon_h: int = 6,
    models: Any = ("default",),
    *,
    date_order: str | None = None,
    decimal: str | None = None,
    say: Say = lambda _: None,
    **more: Any,
) -> AirStudy:
    """`more` are the other fields of `Settings`."""
    settings = Settings(horizon_h, models, **more)
    hourly = source if isinstance(source, Hourly) else read_hourly(source, target, date_order, decimal)
    run = _new_run(hourly, settings)
    with jobs.running(run, say):
        _study_into(run, hourly, settings, say)
    return AirStudy(run)


def evaluate_in_background(hourly: Hourly, content: bytes, reading: dict[str, Any], settings: Settings) -> Run:
    """`reading` holds the arguments with which `read_hourly` made the record from `content`."""
    run = _new_run(hourly, settings)
    with writing(run.folder):
        (run.folder / "upload").mkdir()
        (run.folder / "upload" / "table").write_bytes(content)
        (run.folder / "upload" / "reading.json").write_text(json.dumps([hourly.name, reading]), encoding="utf-8")
    jobs.start_in_background(run, ("air", "job"))
    return run


def run_job(run: Run) -> None:
    with jobs.running(run, lambda _: None):
        name, reading = json.loads((run.folder / "upload" / "reading.json").read_text(encoding="utf-8"))
        hourly = read_hourly(air_table(run.folder / "upload" / "table", name=name), **reading)
        _study_into(run, hourly, Settings(**run.request["settings"]), lambda _: None)


def _new_run(hourly: Hourly, settings: Settings) -> Run:
    """What can be refused is refused before anything is stored."""
    check_length(hourly, settings.horizon_h)
    if settings.full:
        from fsocore.air.particles import particles_of

        check_length(hourly, 24)
        particles_of(hourly, settings.unit)
    if any("bss" in name for name in settings.models):
        from fsocore.air.sources import mixture_of

        mixture_of(hourly)
    return new_run("air", f"{hourly.name}: {hourly.target}, {settings.horizon_h} h ahead", asdict(settings), SHELF)


def _study_into(run: Run, hourly: Hourly, settings: Settings, say: Say) -> None:
    from fsocore.air.evaluation import evaluate
    from fsocore.air.outlook import outlook_of
    from fsocore.air.sources import analyse_sources

    # The LSTMs take nearly all of the time, if there are any.
    first_share = 1.0 if not settings.full else 0.85 if any("lstm" in name for name in settings.models) else 0.1
    said: set[str] = set()

    def advance(start: float, end: float, share: float, words: str) -> None:
        jobs.advance(run, start + (end - start) * share, words)
        if words not in said:
            said.add(words)
            say(f"{words}.")

    found, predictions = evaluate(hourly, settings, run.folder / "log.txt", lambda *now: advance(0, first_share, *now))
    if settings.full:
        second = (first_share + 2) / 3
        found["outlook"] = outlook_of(
            hourly, settings.unit, lambda now: advance(first_share, second, now, "Forecasting the next day")
        )
        try:
            found["sources"] = analyse_sources(
                hourly, advance=lambda now: advance(second, 1, now, "Separating sources")
            )
        except AirError as error:
            found["no_sources"] = str(error)
    predictions.to_parquet(run.folder / "predictions.parquet", index=False)
    made = {"hardware": hardware(), "versions": library_versions("keras", "lightgbm", "scikit-learn")}
    run.finish({"data": about(hourly), "horizon_h": settings.horizon_h, "budget": settings.budget, **found, **made})
