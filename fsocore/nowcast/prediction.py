"""A forecast from the end of a record, by a stored model."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from fsocore.availability import numbers
from fsocore.errors import FsoError, NowcastError
from fsocore.link.settings import Link
from fsocore.nowcast import store
from fsocore.nowcast.examples import split
from fsocore.nowcast.features import TREND
from fsocore.nowcast.link_limits import Judge
from fsocore.nowcast.series import CAP_KM, FOG_KM, Series, on_a_clock, usual_step_min
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.quantities import LEAD, VISIBILITY_KIND
from fsocore.runs.store import Run, new_run, own_runs, writing
from fsocore.weather.archives.read import Sources, read_record
from fsocore.weather.record import DAY_S, Record
from fsocore.whatif.caveats import convention_caveat

_SHORT_HISTORY_MIN = 120


@dataclass(frozen=True)
class Nowcast:
    """Times are the site's. `limit_km` is the visibility under which the link is down, in the present weather."""

    visibility_km: float
    interval_km: tuple[float, float]
    outage_probability: float
    fog_probability: float
    limit_km: float
    is_down_now: bool
    observed_visibility_km: float
    observed_at: str
    valid_at: str
    times: str
    observation_age_min: float
    lead_min: int
    model: str
    caveats: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def predict_nowcast(
    weather: Record | Sources,
    link: Link | None = None,
    models: Models = BASELINE,
    *,
    lead_min: int | None = None,
    model: str | None = None,
    refit: bool = False,
    visibility_kind: str = "2pct",
    **answers: str | None,
) -> Nowcast:
    """Without a `model`, the one stored for this station and lead is used, or else fitted and stored now."""
    judge = Judge(link or Link(), models, VISIBILITY_KIND.check(visibility_kind))
    asked_min = None if lead_min is None else int(LEAD.check(lead_min))
    record = weather if isinstance(weather, Record) else read_record(weather, **answers)
    run = store.find_nowcast(model) if model else (None if refit else _stored_for(record, asked_min or 60))
    run = run or _fit(record, asked_min or 60)
    about, forecaster = run.manifest, store.forecaster_of(run)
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
    limit_km, age_min = judge.limits_km(series, last), (time.time() - int(record.times_s[-1])) / 60
    observed_at, valid_at = series.local(last[0] + np.array([0, series.steps_in(about["lead_min"])]))
    return Nowcast(
        expected_km,
        (low_km, high_km),
        float(forecaster.chance_under(seen, limit_km)[0]),
        float(forecaster.chance_under(seen, FOG_KM)[0]),
        float(limit_km[0]),
        bool(judge.is_down(now)[0] or record.is_upper_bound[-1]),
        float(now.visibility_km[0]),
        observed_at.isoformat(),
        valid_at.isoformat(),
        record.origin.time_words,
        age_min,
        about["lead_min"],
        run.id,
        (
            *_caveats(series, about, age_min, float(limit_km[0]), seen.now_km[0] < forecaster.densest_km),
            convention_caveat(judge.visibility_kind),
        ),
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
    for run in own_runs(store.SHELF):
        with suppress(FsoError, KeyError):
            about = run.manifest
            if [about["lead_min"], about["step_min"], about["zone"]] == wanted and _is_same_station(record, about):
                return run
    return None


def _fit(record: Record, lead_min: int) -> Run:
    from fsocore.nowcast.fitting import fit_forecaster

    series = on_a_clock(record, lead_min)
    try:
        examples = split(series, lead_min, train_share=1)
    except NowcastError as error:
        raise NowcastError(f"{error} To use a model stored from a longer record, pass --model RUN.") from None
    forecaster = fit_forecaster(series, examples.train, examples.lead)
    run = new_run(
        "nowcast", f"{record.origin.name}, {lead_min} min ahead, model only", {"lead_min": lead_min}, store.SHELF
    )
    with writing(run.folder):
        run.finish(
            store.about(series, lead_min) | {"model": store.keep_forecaster(run, forecaster, series, examples.train)}
        )
    return run


def _caveats(series: Series, about: dict[str, Any], age_min: float, limit_km: float, is_denser: bool) -> list[str]:
    origin, last = series.origin, len(series) - 1
    lacking = [name for name in about["model"]["variables"] if name != TREND and np.isnan(series.latest(name)[-1])]
    history_min = (last - series.run_start[last]) * series.step_min
    age = numbers.duration(max(age_min, 0) / 60)
    said = {
        f"The last observation is {age} old, so this forecast is for a time that has passed.": (
            age_min > about["lead_min"]
        ),
        "The last observation is dated in the future.": age_min < -5,
        "The age takes the file's clock as UTC. Pass --time-zone if it is not.": not origin.zone,
        f"The link needs over {CAP_KM:g} km, past what is forecast, so its chance leans on the present.": limit_km
        > CAP_KM,
        "This fog is denser than nearly all that the model learned from, so it is taken to last.": is_denser,
        f"There are only {history_min} minutes of reports since the last gap.": history_min < _SHORT_HISTORY_MIN,
        f"The model learned from {', '.join(lacking)}, which the latest reports lack.": lacking,
        f"The model learned from {about['site']}. At another station its chances are not calibrated.": (
            about["site"] != origin.name and not _is_same_station(series.record, about)
        ),
        "The model learned from synthetic weather.": about["kind"] == "synthetic",
    }
    return [text for text, applies in said.items() if applies]
