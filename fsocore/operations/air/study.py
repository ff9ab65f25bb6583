"""An air-quality evaluation as a stored run, and a forecast or a separation on its own."""

import re
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

from fsocore.core.errors import AirError
from fsocore.core.extras import require
from fsocore.core.quantities import PARTICLE_UNIT, REPEATS, SOURCES, counted
from fsocore.core.result import Result
from fsocore.jobs.job import Job, Manifest, Progress, Say
from fsocore.jobs.machine import hardware, library_versions
from fsocore.jobs.run import ScoredRun
from fsocore.link.budget import Link
from fsocore.link.safety import laser_safety
from fsocore.operations.air.hourly import Hourly, particles_of
from fsocore.operations.air.margins import Margins, margins_of, outlook_rows
from fsocore.operations.air.reading import check_length, read_hourly
from fsocore.operations.air.settings import LSTMS, AirSettings
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.planning.judge import Judge
from fsocore.tables.read import Source


class AirStudy(ScoredRun):
    """A stored evaluation. Its `predictions` are every test forecast, with `low` and `high` for our model."""

    required_keys = ("data", "horizon_h")

    @cached_property
    def outlook(self) -> dict[str, Any] | None:
        """A run from before version 0.5 has only a sentence to say when its sensor stopped."""
        if not (outlook := self.manifest.get("outlook")):
            return None
        said = re.search(r"is ([\d,]+) hours? before the table's end", " ".join(self.manifest["data"]["notes"]))
        return {"unread_h": int(said[1].replace(",", "")) if said else 0, **outlook}


class AirOutlook(Result, dict[str, Any]):
    """What `forecast_air` gives: the command's JSON."""

    @classmethod
    def of(cls, data: dict[str, Any], outlook: dict[str, Any], margins: Margins | None) -> Self:
        return cls(
            data=data,
            issued=outlook["issued"],
            hours=outlook_rows(outlook, margins),
            verdict=margins and margins.verdict,
            reason=margins and margins.reason,
            assessment=margins and margins.assessment.as_dict(),
            safety=margins and laser_safety(margins.link)._asdict(),
            caveats=margins.caveats if margins else [],
        )


class AirSources(Result, dict[str, Any]):
    """What `separate_air` gives: the command's JSON, and `table`."""


@dataclass(frozen=True)
class AirRequest:
    hourly: Hourly
    settings: AirSettings

    def __post_init__(self) -> None:
        check_length(self.hourly, self.settings.horizon_h)
        if self.settings.full:
            check_length(self.hourly, 24)
            particles_of(self.hourly, self.settings.unit)
        if self.lstms:
            require("keras", "An LSTM")
        if any(LSTMS[name].separated for name in self.lstms):
            from fsocore.operations.air.sources import mixture_of

            mixture_of(self.hourly)

    @property
    def lstms(self) -> list[str]:
        return [name for name in self.settings.models if name in LSTMS]

    @property
    def title(self) -> str:
        return f"{self.hourly.name}: {self.hourly.target}, {self.settings.horizon_h} h ahead"

    @property
    def details(self) -> str:
        return f"{counted(len(self.lstms), 'LSTM')}, {self.settings.budget} budget" if self.lstms else "no LSTM"

    def stored(self) -> dict[str, Any]:
        return asdict(self.settings)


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
    say: Say = lambda _: None,
    **more: Any,
) -> AirStudy:
    """Fit air-quality forecasts on the first 80% of a record, score them on the rest, and store the run.

    Args:
        source: A path, bytes or a DataFrame, with a time and at least three weeks of hourly readings.
        target: The pollutant's column.
        horizon_h: How far ahead to forecast, in hours.
        models: `default`, an LSTM such as `ggo-lstm`, or `all`. The LSTMs need the `study` extra.
        say: Called with each line of progress, such as `print`.
        more: The command's other flags by name: `budget`, `repeats`, `seed`, `jobs`, `scheduler`, `full` and `unit`,
            and the answers `columns`, `time_column`, `time_format`, `date_order` and `decimal`, as for `read_record`.

    Returns:
        A result with `models` (scores by name, in the target's unit), `predictions`, `manifest` and `run.id`.

    References:
        Ben Ghorbal et al. 2024, doi:10.3389/fenvs.2024.1429410. docs/air.md has the method.
    """
    reading = {name: more.pop(name) for name in list(more) if name not in AirSettings.__dataclass_fields__}
    settings = AirSettings(horizon_h, models, **more)
    hourly = source if isinstance(source, Hourly) else read_hourly(source, target, **reading)
    return AirStudy(AIR_EVALUATION.run(AirRequest(hourly, settings), say))


def _evaluate(request: AirRequest, progress: Progress) -> Manifest:
    from fsocore.operations.air.evaluation import evaluate
    from fsocore.operations.air.forecaster import outlook_of
    from fsocore.operations.air.sources import analyse_sources

    # The LSTMs take nearly all of the time, if there are any.
    hourly, settings = request.hourly, request.settings
    first_share = 1.0 if not settings.full else 0.85 if request.lstms else 0.1

    def advance(start: float, end: float, share: float, words: str) -> None:
        progress(start + (end - start) * share, words)

    found, predictions = evaluate(hourly, settings, progress, lambda *now: advance(0, first_share, *now))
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
    predictions.to_parquet(progress.run.folder / "predictions.parquet", index=False)
    made = {"hardware": hardware(), "versions": library_versions("keras", "lightgbm", "scikit-learn")}
    return {"data": about(hourly), "horizon_h": settings.horizon_h, "budget": settings.budget, **found, **made}


AIR_EVALUATION = Job("air", "air", _evaluate)


def forecast_air(
    source: Source,
    target: str | None,
    link: Link | None = None,
    models: Models = BASELINE,
    *,
    model: str = "",
    unit: str | None = None,
    **reading: Any,
) -> AirOutlook:
    """Forecast the 24 hours after a record's last reading. For particles, each hour also has the link's margin.

    Args:
        source: A path, bytes or a DataFrame, with a time and at least three weeks of hourly readings.
        target: The pollutant's column.
        link: The link. By default, `Link()`.
        models: The formula for each term of the loss.
        model: A stored model as RUN/NAME, such as `latest/best`, in place of the planner's forest.
        unit: `ug-m3` or `mg-m3`, for particles whose header names no unit.
        reading: The answers `columns`, `time_column`, `time_format`, `date_order` and `decimal`, as for `read_record`.

    Returns:
        The command's JSON as a dictionary. Its `hours` are in the target's unit, with margins in dB.

    References:
        Ben Ghorbal et al. 2024, doi:10.3389/fenvs.2024.1429410. docs/air.md has the method.
    """
    from fsocore.operations.air.forecaster import outlook_of

    judge, hourly = Judge(link or Link(), models, model=model), read_hourly(source, target, **reading)
    outlook = outlook_of(hourly, unit and PARTICLE_UNIT.check(unit))
    return AirOutlook.of(about(hourly), outlook, margins_of(outlook, judge))


def separate_air(
    source: Source, target: str | None, *, sources: int | None = None, repeats: int = 10, **reading: Any
) -> AirSources:
    """Find a record's sources and its copula, and compare the optimisers at both.

    Args:
        source: A path, bytes or a DataFrame, with a time and at least three weeks of hourly readings.
        target: The pollutant's column.
        sources: How many to look for. By default, PCA tells.
        repeats: The runs of each optimiser.
        reading: The answers `columns`, `time_column`, `time_format`, `date_order` and `decimal`, as for `read_record`.

    Returns:
        The command's JSON as a dictionary, and `table`, with each hour's sources and denoised columns.

    References:
        Ben Ghorbal et al. 2024, doi:10.3389/fenvs.2024.1429410. docs/air.md has the method.
    """
    from fsocore.operations.air.sources import analyse_sources, separated

    count, repeats = None if sources is None else int(SOURCES.check(sources)), int(REPEATS.check(repeats))
    hourly = read_hourly(source, target, **reading)
    found = analyse_sources(hourly, count, repeats)
    del found["drawn"]
    return AirSources(data=about(hourly), **found, table=separated(hourly, count).rename_axis("time").reset_index())
