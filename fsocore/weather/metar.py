"""The observed part of METARs: visibility, its causes, cloud, temperature, humidity, wind and pressure.

Archives repeat the same few thousand groups, so each is matched once, and all reports are then read together.
"""

import math
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum, auto
from functools import lru_cache, reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats
from fsocore.jobs.machine import give_memory_back
from fsocore.physics.visibility import KM_PER_MILE
from fsocore.weather.codes import PARTED_SIGNS, group_causes
from fsocore.weather.columns import HPA_PER_INHG, M_PER_FOOT, M_S_PER_KNOT, humidity_pct

if TYPE_CHECKING:
    import pandas as pd

# Codes of notes.
PROBLEMS = ("", "metar_is_nil", "metar_marks_missing", "metar_bad_fraction", "metar_lacks_group", "not_a_metar")
# A layer whose height is not given. It sorts after every real ceiling, and before a sky with none.
UNKNOWN_CEILING_M = 1e9
_NIL, _MISSING, _BAD_FRACTION, NO_GROUP, NOT_A_METAR = range(1, 6)

_FORECAST_OR_REMARK = re.compile(r"RMKS?|TEMPO?|BECMG|BCMG|NOSIG|INTER|TAF|PROB\d\d|(FM|TL|AT)\d{4,6}|\d{4}/\d{4}")
_WIND_FORM = re.compile(r"(?:\d{3}|VRB|///)P?(\d{2,3}|//)(?:GP?\d{2,3})?(KTS?|MPS|KMH)")
_M_S_PER_WIND_UNIT = {"KT": M_S_PER_KNOT, "KTS": M_S_PER_KNOT, "MPS": 1.0, "KMH": 1 / 3.6}
_METRES_FORM = re.compile(r"([MP]?)(\d{4})(?:NDV|M|[NS][EW]?|[EW])?|(\d{1,2})KM")
_MILES_FORM = re.compile(r"([MP]?)(\d{1,3})(?:/(\d{1,2}))?SM")
_SKY_FORM = re.compile(r"(BKN|OVC|VV)([\d/]{3}).*|(?:FEW|SCT)[\d/]{3}.*|NSC|NCD|SKC|CLR")
_RUNWAY_FORM = re.compile(r"R\d\d[LCR]?/[MP]?(\d{4})(?:V[MP]?\d{4})?(FT)?/?[UDN]?")
_TEMPERATURES_FORM = re.compile(r"(M?\d\d)/(M?\d\d)?/*")
_PRESSURE_FORM = re.compile(r"([QA])(\d{4})")
_TIME_FORM = re.compile(r"(\d\d)(\d\d)(\d\d)Z")
_CORRECTION_FORM = re.compile(r"COR|CC[A-Z]")
# What a reported zero is less than.
_LEAST_METRIC_KM, _LEAST_MILES_KM = 0.05, KM_PER_MILE / 16

# A station and its time group: what tells a report from other text.
REPORT_START = r"\b[A-Z][A-Z0-9]{3} +(?:COR +)?\d{6}Z\b"
_RESPELLINGS = (*PARTED_SIGNS, ("=", " = "), (" SM ", "SM "))
_STATION = re.compile(r"[A-Z][A-Z0-9]{3}")
_SURFACE_REMARK = r" SFC VIS (?P<miles>M?(?:\d )?\d/\d\d?|\d\d?)\b"
_GENERATED_REMARK = "IEM_(?:DS3505|GHCNH)"
_CHUNK_ROWS = 1 << 14
Places = NDArray[np.intp]

# Each step as written, and the least visibility that is written so. Above them, miles are rounded to the nearest.
_STEPS_MI = np.array([1 / 8, 1 / 4, 3 / 8, 1 / 2, 1, 1.25, 1.5, 2, 2.5, 3])
_LEAST_MI = np.array([0, 1 / 8, 1 / 4, 3 / 8, 1 / 2, 1.1, 1.25, 1.6, 2.1, 2.6])
_DECODED_TO_MI, _ROUNDED_DOWN_BY = 0.011, 1.2


class Group(IntEnum):
    OTHER = auto()
    CORRECTION = auto()
    AUTOMATIC = auto()
    TIME = auto()  # minutes since the month began
    WIND = auto()  # m/s, and degrees
    WHOLE_MILES = auto()
    MILES = auto()  # km, and whether that is only an upper bound
    METRES = auto()  # the same
    NO_VISIBILITY = auto()  # an index into PROBLEMS
    WEATHER = auto()  # `Cause` bits
    RUNWAY_RANGE = auto()  # km
    SKY = auto()  # the ceiling that it makes, m
    TEMPERATURES = auto()  # air and dew point, °C
    PRESSURE = auto()  # hPa
    FORECAST_OR_REMARK = auto()  # whether it starts a trend
    END = auto()


_FIXED = {
    "=": (Group.END, 0, 0),
    "NIL": (Group.NO_VISIBILITY, _NIL, 0),
    **dict.fromkeys(["////", "////SM", "////NDV"], (Group.NO_VISIBILITY, _MISSING, 0)),
    "AUTO": (Group.AUTOMATIC, 0, 0),
    "CAVOK": (Group.METRES, 10, 0),
    "1": (Group.WHOLE_MILES, 1, 0),
    "2": (Group.WHOLE_MILES, 2, 0),
}


@lru_cache(maxsize=1 << 17)
def classify(token: str) -> tuple[Group, float, float]:
    if token in _FIXED:
        return _FIXED[token]
    if match := _TIME_FORM.fullmatch(token):
        return Group.TIME, (int(match[1]) - 1) * 1440 + int(match[2]) * 60 + int(match[3]), 0
    if _FORECAST_OR_REMARK.fullmatch(token):
        return Group.FORECAST_OR_REMARK, token in ("TEMPO", "BECMG"), 0
    if match := _WIND_FORM.fullmatch(token):
        speed_m_s = math.nan if match[1] == "//" else int(match[1]) * _M_S_PER_WIND_UNIT[match[2]]
        return Group.WIND, speed_m_s, int(token[:3]) if token[:3].isdigit() and speed_m_s else math.nan
    if match := _METRES_FORM.fullmatch(token):
        km = float(match[3]) if match[3] else 10.0 if match[2] == "9999" else int(match[2]) / 1000
        return Group.METRES, km or _LEAST_METRIC_KM, not km or match[1] == "M"
    if match := _MILES_FORM.fullmatch(token):
        return _miles(match)
    if match := _SKY_FORM.fullmatch(token):
        if not match[1]:
            return Group.SKY, math.inf, 0
        return Group.SKY, round(100 * M_PER_FOOT * int(match[2]), 2) if match[2].isdigit() else UNKNOWN_CEILING_M, 0
    if match := _RUNWAY_FORM.fullmatch(token):
        return Group.RUNWAY_RANGE, int(match[1]) * (M_PER_FOOT if match[2] else 1) / 1000, 0
    if match := _TEMPERATURES_FORM.fullmatch(token):
        air_c, dew_c = (float(part.replace("M", "-")) + 0.0 if part else math.nan for part in match.groups())
        return Group.TEMPERATURES, air_c, dew_c
    if match := _PRESSURE_FORM.fullmatch(token):
        return Group.PRESSURE, int(match[2]) * (1 if match[1] == "Q" else HPA_PER_INHG / 100), 0
    if (causes := group_causes(token)) is not None:
        return Group.WEATHER, causes, 0
    return Group.CORRECTION if _CORRECTION_FORM.fullmatch(token) else Group.OTHER, 0, 0


def remarked_km(miles: str) -> float:
    """A visibility as remarks write it, such as 1 1/2. An upper bound gives 0, and anything else NaN."""
    group, km, is_bound = classify(miles.replace(" ", "") + "SM")
    return math.nan if group != Group.MILES else 0.0 if is_bound else km


def _miles(match: re.Match[str]) -> tuple[Group, float, float]:
    sign, miles, denominator = match[1], float(match[2]), match[3]
    if denominator is not None:
        # A proper fraction, or one that lost the space after its whole miles, as in 11/2SM.
        whole, numerator = (0.0, miles) if miles < int(denominator) else divmod(miles, 10)
        if not 0 < numerator < int(denominator):
            return Group.NO_VISIBILITY, _BAD_FRACTION, 0
        miles = whole + numerator / int(denominator)
    return Group.MILES, miles * KM_PER_MILE or _LEAST_MILES_KM, not miles or sign == "M"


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
    report = _Words(_Vocabulary(words), np.arange(len(words)), np.array([len(words)])).read(*map(np.array, remarks))
    return Metar(*(values.tolist()[0] for values in report))


def parse_metars(texts: "pd.Series[str]") -> Metar:
    import pyarrow as pa

    parts = [texts.iloc[start : start + _CHUNK_ROWS] for start in range(0, len(texts), _CHUNK_ROWS)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        words, counts, remarks = zip(*pool.map(_split_chunk, parts), strict=True)
        words = pa.chunked_array(words).unify_dictionaries().chunks
        vocabulary = _Vocabulary(words[0].dictionary.to_pylist())

        def read(chunk: int) -> Metar:
            return _Words(vocabulary, words[chunk].indices.to_numpy(), counts[chunk]).read(*remarks[chunk])

        chunks = list(pool.map(read, range(len(parts))))
    fields = list(zip(*chunks, strict=True))
    del chunks
    # One field at a time, so that no report is held twice.
    reports = Metar(*(np.concatenate(fields.pop(0)) for _ in Metar._fields))
    give_memory_back(len(texts))
    return reports


def minute_of_month(times: "pd.Series[pd.Timestamp]") -> NDArray[np.float64]:
    """As a report's time group counts it."""
    stamps = times.to_numpy()
    return np.asarray((stamps - stamps.astype("datetime64[M]")) / np.timedelta64(1, "m"))


def _split_chunk(texts: "pd.Series[str]") -> tuple[Any, Places, tuple[Floats, Flags]]:
    """Its words as a dictionary array, how many each report has, and what the remarks say."""
    import pyarrow as pa
    import pyarrow.compute as pc

    column = pc.ascii_upper(pa.chunked_array(texts).combine_chunks())
    # One search of all the bytes costs far less than a pass over the reports, and spares most of the passes.
    raw = column.buffers()[2].to_pybytes()
    surface_km, is_generated = np.full(len(column), np.nan), np.zeros(len(column), bool)
    if b"SFC VIS" in raw:
        found = pc.struct_field(pc.extract_regex(column, _SURFACE_REMARK), "miles")
        surfaces = pc.fill_null(found, "").dictionary_encode()
        surface_km = np.array(list(map(remarked_km, surfaces.dictionary.to_pylist())))[surfaces.indices.to_numpy()]
    if b"_" in raw:
        is_generated = np.asarray(pc.match_substring_regex(column, _GENERATED_REMARK))
    if b" RMK " in raw:
        # Remarks hold most of an archive's distinct words, and nothing else that is read.
        column = pc.replace_substring_regex(column, " RMK .*", " RMK")
    for old, new in _RESPELLINGS:
        column = pc.replace_substring(column, old, new) if old.encode() in raw else column
    lists = (pc.ascii_split_whitespace if raw.isascii() else pc.utf8_split_whitespace)(column)
    return pc.dictionary_encode(lists.flatten()), np.diff(lists.offsets), (surface_km, is_generated)


class _Vocabulary:
    """What each distinct word is. An empty one is added last, for `nowhere`."""

    def __init__(self, words: Sequence[str]) -> None:
        table = np.array([*map(classify, words), (Group.OTHER, np.nan, np.nan)], float)
        self.groups, self.values = table[:, 0].astype(np.int8), table[:, 1:].T
        self.stations = np.array(
            [*(own if len(own) == 4 and _STATION.fullmatch(own) else "" for own in words), ""], object
        )
        self.is_cavok = np.array([*(own == "CAVOK" for own in words), False])


class _Words:
    """The words of all reports in one run. A place is an index into it; `nowhere` is one past its end."""

    def __init__(self, vocabulary: _Vocabulary, words: Places, counts: Places) -> None:
        self.vocabulary, self.count, self.nowhere = vocabulary, len(counts), len(words)
        self.words: Places = np.append(words, len(vocabulary.groups) - 1)
        self.groups = vocabulary.groups[self.words]
        self.rows = np.append(np.repeat(np.arange(self.count), counts), -1)
        self.places: dict[Group, Places] = {
            group: np.flatnonzero(self.groups == int(group)) for group in Group if group != Group.OTHER
        }

    def find(self, *groups: Group, after: Places | None = None, before: Places | None = None) -> Places:
        """In no order."""
        places = np.concatenate([self.places[group] for group in groups])
        if after is not None:
            places = places[places > after[self.rows[places]]]
        return places if before is None else places[places < before[self.rows[places]]]

    def first(self, places: Places) -> Places:
        """For each report, the first of these places that is in it."""
        found = np.full(self.count, self.nowhere)
        np.minimum.at(found, self.rows[places], places)
        return found

    def last(self, places: Places) -> Places:
        found = np.full(self.count, -1)
        np.maximum.at(found, self.rows[places], places)
        return np.where(found < 0, self.nowhere, found)

    def value(self, places: Places, which: int = 0) -> Any:
        return self.vocabulary.values[which][self.words[places]]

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
        ceiling_m[self.vocabulary.is_cavok[self.words[seen]]] = np.inf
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
        return self.vocabulary.stations[self.words[named]]


def unrounded_km(written_km: Floats, decoded_km: Floats) -> tuple[Floats, Flags]:
    """The decoded visibility where it is finer, or else the bottom of the written step, and which are only a bound.

    The lowest step has no bottom. A report in metres is on no step, and stays as it is.
    """
    miles = (written_km / KM_PER_MILE).round(6)
    step = np.minimum(_STEPS_MI.searchsorted(miles), len(_STEPS_MI) - 1)
    least_mi = np.select([miles == _STEPS_MI[step], miles % 1 == 0], [_LEAST_MI[step], miles - 0.5], miles)
    is_finer = (np.abs(decoded_km / KM_PER_MILE - miles) > _DECODED_TO_MI) & (
        decoded_km < _ROUNDED_DOWN_BY * written_km
    )
    is_finer &= least_mi != miles
    is_bound = (least_mi == 0) & ~is_finer
    return np.select([is_finer, is_bound], [decoded_km, written_km], least_mi * KM_PER_MILE), is_bound
