"""The observed part of METARs: visibility, its causes, temperature, humidity, wind and pressure.

Archives repeat the same few thousand groups, so each is matched once, and all reports are then read together.
"""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.visibility import KM_PER_MILE
from fsocore.weather.metar_groups import (
    NO_GROUP,
    NOT_A_METAR,
    PROBLEMS,
    UNKNOWN_CEILING_M,
    Group,
    classify,
    remarked_km,
)
from fsocore.weather.present_weather import PARTED_SIGNS
from fsocore.weather.units import humidity_pct

if TYPE_CHECKING:
    import pandas as pd

# A station and its time group: what tells a report from other text.
REPORT_START = r"\b[A-Z][A-Z0-9]{3} +(?:COR +)?\d{6}Z\b"
_RESPELLINGS = (*PARTED_SIGNS, ("=", " = "), (" SM ", "SM "))
_STATION = re.compile(r"[A-Z][A-Z0-9]{3}")
_SURFACE_REMARK = r" SFC VIS (?P<miles>M?(?:\d )?\d/\d\d?|\d\d?)\b"
_GENERATED_REMARK = "IEM_(?:DS3505|GHCNH)"
_CHUNK_ROWS = 1 << 15
Places = NDArray[np.intp]


class Metar(NamedTuple):
    """One report, or an array in each field for many. NaN where a report is silent.

    `problem` says why there is no visibility. `denies_visibility` is set when the report itself shows
    that none was observed, as against text that is cut short or garbled. `trend_visibility_km` is the
    forecaster's, for the next two hours. A report that `is_generated` was written by IEM from an archive's numbers.
    """

    visibility_km: Any
    is_upper_bound: Any
    causes: Any
    temperature_c: Any
    humidity_pct: Any
    wind_m_s: Any
    pressure_hpa: Any
    lowest_visibility_km: Any
    problem: Any
    denies_visibility: Any
    station: Any
    minute_of_month: Any
    is_correction: Any
    wind_direction_deg: Any
    trend_visibility_km: Any
    ceiling_m: Any
    runway_range_km: Any
    is_automatic: Any
    surface_km: Any
    is_generated: Any


def parse_metar(text: str) -> Metar:
    """Read one report. Forecast trends and remarks are never taken for observations."""
    words = reduce(lambda text, pair: text.replace(*pair), _RESPELLINGS, text.upper()).split()
    surface = re.search(_SURFACE_REMARK, " ".join(words))
    remarks = [remarked_km(surface[1] if surface else "")], [bool(re.search(_GENERATED_REMARK, text.upper()))]
    report = _Words(words, np.arange(len(words)), np.array([len(words)])).read(*map(np.array, remarks))
    return Metar(*(values.tolist()[0] for values in report))


def parse_metars(texts: "pd.Series[str]") -> Metar:
    parts = [texts.iloc[start : start + _CHUNK_ROWS] for start in range(0, len(texts), _CHUNK_ROWS)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        chunks = list(pool.map(_parse_chunk, parts))
    return Metar(*map(np.concatenate, zip(*chunks, strict=True)))


def minute_of_month(times: "pd.Series[pd.Timestamp]") -> NDArray[np.float64]:
    """As a report's time group counts it."""
    stamps = times.to_numpy()
    return np.asarray((stamps - stamps.astype("datetime64[M]")) / np.timedelta64(1, "m"))


def _parse_chunk(texts: "pd.Series[str]") -> Metar:
    import pyarrow as pa
    import pyarrow.compute as pc

    column = pc.ascii_upper(pa.chunked_array(texts).combine_chunks())
    surfaces = pc.fill_null(pc.struct_field(pc.extract_regex(column, _SURFACE_REMARK), "miles"), "").dictionary_encode()
    surface_km = np.array(list(map(remarked_km, surfaces.dictionary.to_pylist())))[surfaces.indices.to_numpy()]
    is_generated = np.asarray(pc.match_substring_regex(column, _GENERATED_REMARK))
    # Remarks hold most of an archive's distinct words, and nothing else that is read.
    column = pc.replace_substring_regex(column, " RMK .*", " RMK")
    for old, new in _RESPELLINGS:
        column = pc.replace_substring(column, old, new)
    lists = pc.utf8_split_whitespace(column)
    words = pc.dictionary_encode(lists.flatten())
    return _Words(words.dictionary.to_pylist(), words.indices.to_numpy(), np.diff(lists.offsets)).read(
        surface_km, is_generated
    )


class _Words:
    """The words of all reports in one run. A place is an index into it; `nowhere` is one past its end."""

    def __init__(self, vocabulary: Sequence[str], words: Places, counts: Places) -> None:
        self.vocabulary, self.count, self.nowhere = [*vocabulary, ""], len(counts), len(words)
        table = np.array([*map(classify, vocabulary), (Group.OTHER, np.nan, np.nan)], float)
        self.words: Places = np.append(words, np.int32(len(vocabulary)))
        self.groups, self.values = table[:, 0].astype(np.int8)[self.words], table[:, 1:].T
        self.rows = np.append(np.repeat(np.arange(self.count, dtype=np.int32), counts), np.int32(-1))

    def find(self, *groups: Group, after: Places | None = None, before: Places | None = None) -> Places:
        places = np.flatnonzero(reduce(np.logical_or, (self.groups == int(group) for group in groups)))
        if after is not None:
            places = places[places > after[self.rows[places]]]
        return places if before is None else places[places < before[self.rows[places]]]

    def first(self, places: Places) -> Places:
        """For each report, the first of these places that is in it."""
        found = np.full(self.count, self.nowhere)
        starts = places[np.diff(self.rows[places], prepend=-1) != 0]
        found[self.rows[starts]] = starts
        return found

    def last(self, places: Places) -> Places:
        return self.first(places[::-1])

    def value(self, places: Places, which: int = 0) -> Any:
        return self.values[which][self.words[places]]

    def previous(self, places: Places) -> Places:
        follows = (places > 0) & (places < self.nowhere) & (self.rows[places - 1] == self.rows[places])
        return np.where(follows, places - 1, self.nowhere)

    def read(self, surface_km: Any, is_generated: Any) -> Metar:
        past_visibility = self.first(self.find(Group.SKY, Group.TEMPERATURES, Group.PRESSURE))
        next_report = self.first(self.find(Group.TIME, after=past_visibility))
        end = np.minimum(self.first(self.find(Group.FORECAST_OR_REMARK, Group.END)), next_report)
        # Some station codes, such as SASA, spell weather too.
        start = self.first(self.find(Group.TIME, Group.WIND, before=end))
        has_begun, limit = start < self.nowhere, np.minimum(past_visibility, end)

        seen = self.first(self.find(Group.MILES, Group.METRES, Group.NO_VISIBILITY, after=start, before=limit))
        is_denied = self.groups[seen] == Group.NO_VISIBILITY
        whole = self.previous(seen)
        has_whole = (self.groups[seen] == Group.MILES) & (self.groups[whole] == Group.WHOLE_MILES)
        visibility_km = np.where(is_denied, np.nan, self.value(seen))
        visibility_km += np.where(has_whole, self.value(whole) * KM_PER_MILE, 0)
        others = self.find(Group.METRES, after=seen, before=limit)
        lowest = self.last(others[self.value(others) < visibility_km[self.rows[others]]])

        causes, weather = np.zeros(self.count, np.uint16), self.find(Group.WEATHER, after=start, before=end)
        np.bitwise_or.at(causes, self.rows[weather], self.value(weather).astype(np.uint16))
        wind, air, pressure = (
            self.last(self.find(group, before=end)) for group in (Group.WIND, Group.TEMPERATURES, Group.PRESSURE)
        )
        is_silent = np.isnan(visibility_km)
        problem = np.select([is_denied, ~is_silent, has_begun], [self.value(seen), 0, NO_GROUP], NOT_A_METAR)
        is_whole = (past_visibility < end) | (self.groups[end] == Group.FORECAST_OR_REMARK)
        trend = np.where((self.groups[end] == Group.FORECAST_OR_REMARK) & (self.value(end) == 1), end, self.nowhere)
        report_end = np.minimum(self.first(self.find(Group.END)), next_report)
        time = self.first(self.find(Group.TIME, before=end))
        ceiling_m, layers = np.full(self.count, np.nan), self.find(Group.SKY, after=start, before=end)
        np.fmin.at(ceiling_m, self.rows[layers], self.value(layers))
        ceiling_m[ceiling_m == UNKNOWN_CEILING_M] = np.nan
        if "CAVOK" in self.vocabulary:
            ceiling_m[self.words[seen] == self.vocabulary.index("CAVOK")] = np.inf
        return Metar(
            visibility_km,
            self.value(seen, 1) == 1,
            causes,
            self.value(air),
            humidity_pct(self.value(air), self.value(air, 1)),
            self.value(wind),
            self.value(pressure),
            self.value(lowest),
            np.array(PROBLEMS, object)[problem.astype(int)],
            is_denied | (is_silent & has_begun & is_whole),
            self._stations(time),
            self.value(time),
            self.first(self.find(Group.CORRECTION, before=end)) < self.nowhere,
            self.value(wind, 1),
            self.value(self.first(self.find(Group.METRES, Group.MILES, after=trend, before=report_end))),
            ceiling_m,
            self.value(self.first(self.find(Group.RUNWAY_RANGE, before=end))),
            # Generated text says AUTO, whoever observed.
            (self.first(self.find(Group.AUTOMATIC, before=end)) < self.nowhere) & ~is_generated,
            surface_km,
            is_generated,
        )

    def _stations(self, time: Places) -> Any:
        named = self.previous(time)
        named = np.where(self.groups[named] == Group.CORRECTION, self.previous(named), named)
        codes = [word if len(word) == 4 and _STATION.fullmatch(word) else "" for word in self.vocabulary]
        return np.array(codes, object)[self.words[named]]
