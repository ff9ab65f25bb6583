"""Which column of a log is the target, and which may be inputs."""

import re

import numpy as np
import pandas as pd

from fsocore.errors import TableError, quote
from fsocore.learn.inputs import Rows
from fsocore.physics.arrays import Floats
from fsocore.quantities import WEATHER
from fsocore.study.logs import Log
from fsocore.tables.header import squash

_ATTENUATION = re.compile(r"(?!model|physics|ifdust|rated).*db(per)?km1?")
_RECEIVED_POWER = re.compile(r"(rx|prx|rssi|rsl|rec).*dbm|rssi")
_LINK_OUTCOME = re.compile(r"(?<![a-z])(p?rx|rssi|rsl|received|snr|ber|margin|range[\W_]*km|atten|db[\W_]*km)")
_COUNTER = re.compile(r"|unnamed\d*|no|nr|n|id|index|idx|row|record|sample|seq")
_LEAST_FILLED = 0.2
_COPY_FROM = 0.999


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
    is_link_target = kind != "other" or _is_link_outcome(target)
    reasons = {}
    for name in (name for name in log.columns if name not in (target, *WEATHER)):
        if is_link_target and _is_link_outcome(name):
            reasons[name] = "it is an outcome of the link, and would give the target away"
        elif _COUNTER.fullmatch(squash(name)) and pd.Series(log.columns[name]).dropna().is_unique:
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
        # A rate logged only while it rains, or never above 0, still tells the physics what fell.
        if name in WEATHER and (not np.isnan(values).all() or name.endswith(("mm_h", "mg_m3"))):
            continue
        if np.mean(~np.isnan(values)) < _LEAST_FILLED:
            left_out[name] = "it is nearly empty"
        elif not varies[name]:
            left_out[name] = "it never changes"
        elif _is_copy(values, log.columns[target][train]):
            if not asked and _stem(target) in squash(name):
                left_out[name] = "it is the target in another form"
            else:
                notes.append(
                    f"{quote(name)} ranks the rows just as the target does. If it follows from it, leave it out."
                )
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


def _is_link_outcome(name: str) -> bool:
    return bool(_LINK_OUTCOME.search(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower()))


def _stem(name: str) -> str:
    return squash(max(re.split(r"[\W_]+", name), key=len))


def _is_copy(values: Floats, target: Floats) -> bool:
    every = 1 + len(values) // 5000
    pair = pd.DataFrame({"values": values[::every], "target": target[::every]})
    return bool(abs(pair.corr("spearman").to_numpy()[0, 1]) > _COPY_FROM)
