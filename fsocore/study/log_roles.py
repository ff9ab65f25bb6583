"""Which column of a log is the target, and which may be inputs."""

import re

import numpy as np
import pandas as pd

from fsocore.errors import TableError, quote
from fsocore.learn.inputs import Rows
from fsocore.physics.arrays import Floats
from fsocore.quantities import WEATHER
from fsocore.study.logs import Log
from fsocore.tables.columns import counts_rows
from fsocore.tables.header import squash
from fsocore.weather.observation import AMOUNT_OF_CAUSE

_ATTENUATION = re.compile(r"(?!model|physics|ifdust|rated).*db(per)?km1?")
_RECEIVED_POWER = re.compile(r"(rx|prx|rssi|rsl|rec).*(dbm|[munμ]w)|rssi")
# Columns of one family are computed from each other, or measure the same thing.
_FAMILIES = {
    "an outcome of the link": re.compile(
        r"(?!.*(?<![a-z])(tx|transmit(ted|ter)?|sent)(?![a-z])).*?(?<![a-z])(p?rx|rssi|rsl|received|snr|ber(?![a-z])|margin"
        r"|range km|atten|loss|extinction|transmi(tta|ssi)|fade|dbm?(?![a-z]))"
    ),
    "a measure of the same turbulence": re.compile(r".*?(?<![a-z])(c[nt](2|²)|r0|fried|rytov|scint|seeing)"),
}
_LEAST_FILLED = 0.2
_COPY_FROM, _NAMESAKE_FROM = 0.999, 0.95


def guess_kind(header: str) -> str:
    return "attenuation" if _ATTENUATION.fullmatch(squash(header)) else "other"


def is_received_power(header: str) -> bool:
    return bool(_RECEIVED_POWER.fullmatch(squash(header)))


def spans_decades(values: Floats) -> bool:
    low, high = np.nanpercentile(values, [1, 99])
    return bool(0 < 100 * low < high)


def guess_target(log: Log) -> str | None:
    by_name = (name for name in log.columns if guess_kind(name) == "attenuation")
    return next(by_name, None) or next(filter(is_received_power, log.columns), None)


def unfit_inputs(log: Log, target: str, kind: str) -> dict[str, str]:
    """Columns that are no input unless asked for by name, each with the reason."""
    family = _family("attenuation" if kind != "other" else target)
    reasons = {}
    for name in (name for name in log.columns if name not in (target, *WEATHER)):
        if family and _family(name) == family:
            reasons[name] = f"it is {family}, and would give the target away"
        elif counts_rows(name, log.columns[name]):
            reasons[name] = "it only counts the rows"
    return reasons


def choose_inputs(log: Log, target: str, kind: str, asked: tuple[str, ...], train: Rows, notes: list[str]) -> list[str]:
    """Judged on the training rows alone."""
    names = list(dict.fromkeys(map(log.find, asked))) or [name for name in log.columns if name != target]
    if target in names:
        raise TableError(f"{quote(log.header_of[target])} is the target, so it cannot also be an input.")
    left_out = {} if asked else unfit_inputs(log, target, kind)
    varies = {name: pd.Series(log.columns[name][train]).nunique() > 1 for name in names}
    for name in (name for name in names if name not in left_out):
        values = log.columns[name][train]
        # The physics needs these, and a rate may be logged only while it rains.
        if name == "visibility_km" or name in AMOUNT_OF_CAUSE.values():
            continue
        likeness = _likeness(values, log.columns[target][train]) if varies[name] and name not in WEATHER else 0.0
        if np.mean(~np.isnan(values)) < _LEAST_FILLED:
            left_out[name] = "it is nearly empty"
        elif not varies[name]:
            left_out[name] = "it never changes"
        elif not asked and likeness > _NAMESAKE_FROM and _stem(target) in _words(name):
            left_out[name] = "it is the target in another form"
        elif likeness > _COPY_FROM:
            notes.append(f"{quote(name)} ranks the rows just as the target does. If it follows from it, leave it out.")
    reasons = [f"{quote(log.header_of[name])} is not an input: {reason}." for name, reason in left_out.items()]
    chosen = [name for name in names if name not in left_out]
    if not any(varies[name] for name in chosen):
        raise TableError(
            " ".join(
                [
                    "There is no usable feature: a model needs a numeric column that varies, beside the target.",
                    *reasons[:5],
                ]
            )
        )
    notes += reasons
    # In an order of our own, so that the file's order of columns does not change the models.
    return [name for name in WEATHER if name in chosen] + sorted(set(chosen) - set(WEATHER), key=_sort_key)


def _sort_key(name: str) -> tuple[str, str]:
    return squash(name), name


def _words(name: str) -> list[str]:
    return re.split(r"[\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{2})", " ", name).lower())


def _family(name: str) -> str | None:
    return next((family for family, pattern in _FAMILIES.items() if pattern.match(" ".join(_words(name)))), None)


def _stem(name: str) -> str:
    return max(_words(name), key=len)


def _likeness(values: Floats, target: Floats) -> float:
    every = 1 + len(values) // 5000
    pair = pd.DataFrame({"values": values[::every], "target": target[::every]})
    return float(abs(pair.corr("spearman").to_numpy()[0, 1]))
