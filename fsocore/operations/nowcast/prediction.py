"""A forecast from the end of a record, by a stored model."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsocore.core.assessment import Assessment, gravest_first
from fsocore.core.errors import FsoError, NowcastError
from fsocore.core.notes import Note, texts
from fsocore.core.quantities import LEAD
from fsocore.core.result import Result
from fsocore.jobs.run import Run, find_run, new_run, own_runs, writing
from fsocore.link.budget import Link
from fsocore.link.safety import Safety, laser_safety
from fsocore.link.state import LinkState, caveats_of
from fsocore.operations.nowcast.forecaster import SHELF, TREND, about, forecaster_of, keep_forecaster
from fsocore.operations.nowcast.scoring import limits_km
from fsocore.operations.nowcast.series import CAP_KM, FOG_KM, Series, on_a_clock, split, usual_step_min
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.planning.judge import Judge
from fsocore.tables.times import misdated_at_end
from fsocore.weather.archives.read import Sources, read_record
from fsocore.weather.record import DAY_S, Record

_SHORT_HISTORY_MIN = 120


@dataclass(frozen=True, repr=False)
class Nowcast(Result):
    """Times are the site's. `limit_km` is the visibility under which the link is down, in the present weather.

    `assessment` is of the link in the last report.
    """

    visibility_km: float
    interval_km: tuple[float, float]
    outage_probability: float
    fog_probability: float
    limit_km: float
    assessment: Assessment
    observed_visibility_km: float
    observed_at: str
    valid_at: str
    times: str
    observation_age_min: float
    lead_min: int
    model: str
    notes: tuple[Note, ...]
    safety: Safety

    @property
    def state(self) -> str:
        return self.assessment.verdict

    @property
    def is_down_now(self) -> bool:
        return self.state == "down"

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(texts(self.notes))

    def as_dict(self) -> dict[str, Any]:
        plain = {name: value for name, value in vars(self).items() if name != "notes"}
        words = {"state": self.state, "is_down_now": self.is_down_now, "caveats": self.caveats}
        return plain | words | {"assessment": self.assessment.as_dict(), "safety": self.safety._asdict()}


def predict_nowcast(
    weather: Record | Sources,
    link: Link | None = None,
    models: Models = BASELINE,
    *,
    lead_min: int | None = None,
    model: str | None = None,
    refit: bool = False,
    visibility_kind: str = "auto",
    attenuation_model: str = "",
    **answers: Any,
) -> Nowcast:
    """Forecast the visibility and the chance of an outage from the last report of a record.

    Args:
        weather: A record, or files as `read_record` takes them.
        link: The link. By default, `Link()`.
        models: The formula for each term of the loss.
        lead_min: How far ahead to forecast, in minutes. By default, 60.
        model: A stored nowcast run. Without one, that of this station and lead is used, or else fitted and stored
            now.
        refit: Whether to fit a new one, on the whole record.
        visibility_kind: The visibility convention: `auto`, `2pct`, `mor`, `asos` or `icao`.
        attenuation_model: A stored model as RUN/NAME, in place of the planner's forest.
        answers: The answers that `read_record` takes.

    Returns:
        A result with the command's keys as fields, such as `visibility_km` and `outage_probability`, from 0 to 1.

    References:
        Gultepe et al. 2024, doi:10.3389/feart.2023.1321422. docs/nowcast.md has the method.
    """
    judge = Judge(link or Link(), models, visibility_kind, attenuation_model)
    asked_min = None if lead_min is None else int(LEAD.check(lead_min))
    record = weather if isinstance(weather, Record) else read_record(weather, **answers)
    misdated = sum(own.count for own in record.origin.skipped if own.reason.code == "dated_in_future")
    if (slips := misdated_at_end(record.times_s)) and len(record) - slips >= 2:
        record, misdated = record.take(slice(-slips)), misdated + slips
    run = find_run(model, SHELF) if model else (None if refit else _stored_for(record, asked_min or 60))
    run = run or _fit(record, asked_min or 60)
    about, forecaster = run.manifest, forecaster_of(run)
    if asked_min not in (None, about["lead_min"]):
        raise NowcastError(
            f"Run {run.id} forecasts {about['lead_min']} minutes ahead, not {asked_min}. Leave --model out."
        )
    if (step_min := usual_step_min(record)) > about["step_min"]:
        raise NowcastError(f"Run {run.id} needs reports every {about['step_min']} minutes, not every {step_min}.")

    # A day holds all that the model looks back on.
    recent = record.take(slice(min(record.times_s.searchsorted(record.times_s[-1] - DAY_S), len(record) - 2), None))
    series = on_a_clock(recent, about["lead_min"], about["step_min"], int(record.times_s[-1]))
    last = np.array([len(series) - 1])
    seen, now = forecaster.see(series, last), series.weather(last)
    (expected_km,), (low_km,), (high_km,) = (own.tolist() for own in forecaster.forecast(seen))
    limit_km, age_min = limits_km(judge, series, last, about["lead_min"]), (time.time() - int(record.times_s[-1])) / 60
    observed_at, valid_at = series.local(last[0] + np.array([0, series.steps_in(about["lead_min"])]))
    loss = judge.path_loss(now)
    assessment = LinkState.of(judge.link, loss).assessment()
    notes = [Note("misdated_rows", count=misdated)] if misdated else []
    notes += _notes(series, about, age_min, float(limit_km[0]), seen.now_km[0] < forecaster.densest_km)
    notes += [] if _is_same_station(record, about) else [Note("another_stations_model", site=about["site"])]
    return Nowcast(
        expected_km,
        (low_km, high_km),
        float(forecaster.chance_under(seen, limit_km)[0]),
        float(forecaster.chance_under(seen, FOG_KM)[0]),
        float(limit_km[0]),
        assessment,
        float(now.visibility_km[0]),
        observed_at.isoformat(),
        valid_at.isoformat(),
        record.origin.time_words,
        age_min,
        about["lead_min"],
        run.id,
        tuple(gravest_first([*caveats_of(assessment), *notes, *loss.conventions])),
        laser_safety(judge.link),
    )


def _is_same_station(record: Record, about: dict[str, Any]) -> bool:
    """By its name and place, or by still holding the last reports that the model learned from."""
    if record.origin.place and [about["site"], about["place"]] == [record.origin.name, list(record.origin.place)]:
        return True
    times_s, visibility_km = about["model"]["fingerprint"]
    rows = np.minimum(record.times_s.searchsorted(times_s), len(record) - 1)
    is_same = (record.times_s[rows] == times_s).all() and (record.conditions.visibility_km[rows] == visibility_km).all()
    return bool(len(rows) and is_same)


def _stored_for(record: Record, lead_min: int) -> Run | None:
    wanted = [lead_min, usual_step_min(record), record.origin.zone]
    for run in own_runs(SHELF):
        with suppress(FsoError, KeyError):
            about = run.manifest
            if [about["lead_min"], about["step_min"], about["zone"]] == wanted and _is_same_station(record, about):
                return run
    return None


def _fit(record: Record, lead_min: int) -> Run:
    from fsocore.operations.nowcast.forecaster import fit_forecaster

    series = on_a_clock(record, lead_min)
    try:
        examples = split(series, lead_min, train_share=1)
    except NowcastError as error:
        raise NowcastError(f"{error} To use a model stored from a longer record, pass --model RUN.") from None
    forecaster = fit_forecaster(series, examples.train, examples.lead)
    run = new_run("nowcast", f"{record.origin.name}, {lead_min} min ahead, model only", {"lead_min": lead_min}, SHELF)
    with writing(run.folder):
        run.finish(about(series, lead_min) | {"model": keep_forecaster(run, forecaster, series, examples.train)})
    return run


def _notes(series: Series, about: dict[str, Any], age_min: float, limit_km: float, is_denser: bool) -> list[Note]:
    origin, last = series.origin, len(series) - 1
    lacking = [name for name in about["model"]["variables"] if name != TREND and np.isnan(series.latest(name)[-1])]
    history_min = (last - series.run_start[last]) * series.step_min
    applies = {
        Note("observation_is_old", hours=max(age_min, 0) / 60): age_min > about["lead_min"],
        Note("observation_in_future"): age_min < -5,
        Note("clock_taken_as_utc"): not origin.zone,
        Note("limit_past_forecast", km=CAP_KM): limit_km > CAP_KM,
        Note("denser_than_learned"): is_denser,
        Note("short_history", minutes=int(history_min)): history_min < _SHORT_HISTORY_MIN,
        Note("inputs_lacking", names=", ".join(lacking)): lacking,
        Note("synthetic_model"): about["kind"] == "synthetic",
    }
    return [note for note, does in applies.items() if does]
