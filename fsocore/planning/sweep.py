"""A link's verdict and figures for every combination of some inputs, as one table."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd

from fsocore.core.assessment import MOMENT
from fsocore.core.errors import ValueRangeError
from fsocore.core.notes import texts
from fsocore.core.quantities import LINK_RULES, PLACE, RAIN_PEAKS, RATE, TARGET, WEATHER_RULES, check_names, is_several
from fsocore.link.budget import Link, range_km, snr_db
from fsocore.link.radio import RADIO_KEYS, radio_from
from fsocore.link.state import LinkState, link_barriers
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.physics.conditions import Conditions
from fsocore.planning.availability.result import site_availability
from fsocore.planning.judge import Judge
from fsocore.weather.observation import Weather
from fsocore.weather.record import Record

MOST_ROWS = 1_000_000
_OF_JUDGE = (*LINK_RULES, *vars(BASELINE), "visibility_kind", "model")
_OF_MOMENT = tuple(rule.name for rule in WEATHER_RULES if rule.name not in _OF_JUDGE)
_OF_PERIOD = (TARGET.name, RATE.name, RAIN_PEAKS.name, *PLACE)
_PERIOD_FIGURES = ("verdict", "availability_pct", "outage_hours", "max_length_km")
Axes = Mapping[str, list[Any]]


def sweep(
    weather: Weather | Record | None = None, link: Link | None = None, models: Models = BASELINE, **inputs: Any
) -> pd.DataFrame:
    """Judge a link for every combination of some inputs, up to a million.

    Args:
        weather: A `Weather`, as for `plan`, or a record, as for `site_availability`. It may be left out if
            `visibility_km` is among the inputs.
        link: The link. By default, `Link()`.
        models: The formula for each term of the loss.
        inputs: Any setting of the weather, the link or the models, and `model`, each as one value or several. Each
            name ends in its unit. With a record, `target_pct`, `rate_gbps`, `rain_peaks`, `latitude`, `longitude` and
            the radio's settings take the place of the weather's.

    Returns:
        A DataFrame with a row for each combination, in which the last input changes fastest. After the inputs come
        `verdict`, `attenuation_db_km`, `margin_db`, `range_km`, `snr_db`, `model_db_km`, `physics_db_km` and
        `caveat`. With a record they are `verdict`, `availability_pct`, `outage_hours`, `max_length_km` and `caveat`.
    """
    is_period = isinstance(weather, Record)
    check_names(inputs, (*_OF_JUDGE, *((*_OF_PERIOD, *RADIO_KEYS) if is_period else _OF_MOMENT)), "setting of a sweep")
    axes = {name: list(islice(own, MOST_ROWS + 1)) if is_several(own) else [own] for name, own in inputs.items()}
    if not 1 <= (count := math.prod(map(len, axes.values()))) <= MOST_ROWS:
        raise ValueRangeError(f"These inputs have {count:,} combinations. Allowed: 1 to {MOST_ROWS:,}.")
    if isinstance(weather, Record):
        results = pd.DataFrame(_period(weather, link or Link(), models, own) for own in _combinations(axes))
    else:
        results = _moments(weather, link or Link(), models, axes)
    return pd.concat([pd.DataFrame(_combinations(axes)), results], axis="columns")


def _combinations(axes: Axes) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _judge(link: Link, models: Models, visibility_kind: str, given: Mapping[str, Any]) -> Judge:
    of_link, of_models = (
        {name: given[name] for name in names if name in given} for names in (LINK_RULES, vars(models))
    )
    kind = given.get("visibility_kind", visibility_kind)
    return Judge(link.changed(**of_link), replace(models, **of_models), kind, given.get("model", ""))


def _period(record: Record, link: Link, models: Models, given: dict[str, Any]) -> dict[str, Any]:
    judge = _judge(link, models, "auto", given)
    settings = {name: given[name] for name in _OF_PERIOD if name in given}
    settings |= {"visibility_kind": judge.visibility_kind, "model": judge.model, "radio": radio_from(given)}
    result = site_availability(record, judge.link, judge.models, **settings)
    caveat = " ".join(texts(note for note in result.notes if note.severity))
    return {name: getattr(result, name) for name in _PERIOD_FIGURES} | {"caveat": caveat}


def _moments(weather: Weather | None, link: Link, models: Models, axes: Axes) -> pd.DataFrame:
    """Each link is judged in all of the weathers at once."""
    if weather is None and "visibility_km" not in axes:
        raise ValueRangeError("Give the weather: a Weather, a record, or visibility_km.")
    of_weather = {name: values for name, values in axes.items() if name in _OF_MOMENT}
    of_judge = {name: values for name, values in axes.items() if name not in _OF_MOMENT}
    weathers = [weather.changed(**own) if weather else Weather(**own) for own in _combinations(of_weather)]
    each = [vars(own.conditions()) for own in weathers]
    reported = Conditions(**{name: np.concatenate([own[name] for own in each]) for name in each[0]})
    parts, losses = [], {}
    for own in _combinations(of_judge):
        judge = _judge(link, models, weathers[0].visibility_kind, own)
        key = judge.link.wavelength_nm, judge.link.height_m, judge.models, judge.visibility_kind, judge.model
        if key not in losses:
            losses = {key: judge.path_loss(reported)}
        loss = losses[key]
        state = LinkState.of(judge.link, loss)
        caveats = np.full(len(weathers), " ".join(texts(link_barriers(judge.link))), object)
        for note, applies in loss.notes.items():
            caveats[applies] += f" {note}"
        parts.append(
            {
                "verdict": np.array(MOMENT.verdicts)[state.severities()],
                "attenuation_db_km": state.expected_db_km,
                "margin_db": state.margin_db(),
                "range_km": range_km(judge.link, state.expected_db_km),
                "snr_db": snr_db(judge.link, state.margin_db()),
                "model_db_km": loss.prediction.db_km,
                "physics_db_km": loss.physics_db_km,
                "caveat": np.array([caveat.strip() for caveat in caveats], object),
            }
        )
    # From the order in which they were judged, to that in which the inputs were named.
    judged = [*of_judge, *of_weather]
    places = np.arange(len(parts) * len(weathers)).reshape([len(axes[name]) for name in judged])
    order = places.transpose([judged.index(name) for name in axes]).ravel()
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts])[order] for name in parts[0]})
