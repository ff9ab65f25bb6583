"""Finding the column that tells one device's rows from another's, whatever it is called."""

import re

import numpy as np
import pandas as pd

from fsocore.tables.header import squash

_MOST_DEVICES, _SAMPLE_ROWS, _LEAST_ROWS = 12, 1000, 10
_ON_ITS_STEP, _STEP_WITHIN = 0.7, 0.1
# These take turns in a regular way too.
_PART_OF_CLOCK = re.compile(r"(h|hh|hr|hour|m|mi|mm|mn|min|minute|sec|second|time|day|weekday)s?(ofday|utc|local)?")


def device_labels(candidates: pd.DataFrame, times: "pd.Series[pd.Timestamp]") -> "pd.Series[str] | None":
    """Each device reports at a steady step of its own, in between the reports of the others."""
    dated = np.flatnonzero(times.notna())
    if not len(dated) or candidates.empty:
        return None
    seconds = times.to_numpy().astype("datetime64[s]").astype(np.int64)
    order = dated[np.argsort(seconds[dated], kind="stable")]
    sample = np.random.default_rng(0).choice(dated, _SAMPLE_ROWS)
    for header, cells in candidates.items():
        is_few = 1 < cells.iloc[sample].nunique() <= _MOST_DEVICES and not _PART_OF_CLOCK.fullmatch(squash(str(header)))
        if is_few and _take_turns(pd.factorize(cells)[0][order], seconds[order]):
            return cells
    return None


def _take_turns(labels: np.ndarray, seconds: np.ndarray) -> bool:
    counts = np.bincount(labels)
    main = [label for label in np.argsort(-counts)[:_MOST_DEVICES] if counts[label] >= _LEAST_ROWS]
    if len(main) < 2:
        return False
    for label in main:
        steps = np.diff(seconds[labels == label])
        usual = np.median(steps)
        if not usual or np.mean(np.abs(steps - usual) <= _STEP_WITHIN * usual) < _ON_ITS_STEP:
            return False
    is_last = labels == main[-1]
    return bool(np.mean(~is_last[1:][is_last[:-1]]) > 0.5)
