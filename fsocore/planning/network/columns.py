"""Which column of a table of links or sites holds what, in which unit, under the names that planners give them."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import product
from typing import NamedTuple

import numpy as np

from fsocore.core.errors import ColumnQuestionError, quote
from fsocore.core.quantities import Quantity, squash
from fsocore.link.catalogue import NO_RADIO
from fsocore.physics.visibility import KM_PER_MILE
from fsocore.planning.network.project import COLUMNS, RESULT_KEYS, RULES, TEXT_COLUMNS, tidy
from fsocore.tables.columns import read_numbers
from fsocore.tables.importing import IGNORE, FileKind, Import
from fsocore.tables.read import Table, text_of
from fsocore.weather.columns import M_PER_FOOT


class Meaning(NamedTuple):
    """`key` is our own column, and `scale` converts to its unit. Milliwatts have no scale."""

    key: str
    label: str
    scale: float | None = 1.0


_LABELS = {"name": "Name", "a_site": "Site at end A", "b_site": "Site at end B", "weather": "Weather file or station"}
_LABELS |= {f"{end}_height_m": f"Height of end {end.upper()} above the ground" for end in "ab"}
_LABELS |= {f"{end}_altitude_m": f"Height of end {end.upper()} above the sea" for end in "ab"}
_LABELS |= {
    "latitude": "Latitude of a site",
    "longitude": "Longitude of a site",
    "position": "Latitude and longitude of a site",
}
_LABELS |= {
    "height_m": "Height above the ground",
    "altitude_m": "Height above the sea",
    "ground_m": "Ground above the sea",
}
_OF_A_SITE = ("latitude", "longitude", "position", "altitude_m", "ground_m")
_HEIGHTS = ("height_m", "altitude_m", "ground_m", "a_height_m", "b_height_m", "a_altitude_m", "b_altitude_m")
# For each of our columns, the other units that it may come in: a meaning's ending, the unit, and its scale.
_OTHER_UNITS: dict[str, list[tuple[str, str, float | None]]] = {
    "length_km": [("m", "m", 1e-3), ("mi", "miles", KM_PER_MILE), ("ft", "feet", M_PER_FOOT / 1000)],
    "power_dbm": [("mw", "mW", None)],
    "divergence_mrad": [("urad", "µrad", 1e-3)],
    **{key: [("mbps", "Mbit/s", 1e-3)] for key in ("bit_rate_gbps", "rate_gbps")},
    **{key: [("mm", "mm", 0.1)] for key in ("tx_aperture_cm", "rx_aperture_cm")},
    **{key: [("ft", "feet", M_PER_FOOT)] for key in _HEIGHTS},
}


def _meanings() -> Iterator[tuple[str, Meaning]]:
    for key in (*COLUMNS, *_OF_A_SITE):
        rule = RULES.get(key)
        label, unit = (
            _LABELS.get(key) or RULES[key].label,
            "m" if key in _HEIGHTS else rule.unit if isinstance(rule, Quantity) else "",
        )
        yield key, Meaning(key, f"{label}, {unit}" if unit.strip("°") else label)
        for ending, other, scale in _OTHER_UNITS.get(key, ()):
            yield f"{key.rpartition('_')[0]}_{ending}", Meaning(key, f"{label}, {other}", scale)


MEANINGS = dict(_meanings())
NETWORK_FILE = FileKind("network", {name: own.label for name, own in MEANINGS.items()}, "Carried into the results")
SITE_FORMATS = ("table of sites", "pins on a map")

_LATITUDE, _LONGITUDE = "lat latitude", "lon long lng longitude"
_HEIGHT = "height antennaheight mastheight towerheight heightagl agl heightaboveground"
_ALTITUDE = "altitude alt heightamsl amsl asl heightasl heightabovesealevel"
_ENDS = {"a": "a 1 from start src source sitea site1 enda", "b": "b 2 to end dst dest destination siteb site2 endb"}
# Other words for the start of a meaning, before its unit. The surest come first.
_WORDS = {
    "name": "link linkname linkid hop site sitename siteid node id label title",
    "weather": "weatherfile",
    "preset": "terminal",
    "radio_preset": "radiomodel",
    "rate": "targetrate requiredrate",
    "radio_polarisation": "radiopolarization",
    "latitude": _LATITUDE,
    "longitude": _LONGITUDE,
    "position": "coordinates latlon latlong gps",
    "height": _HEIGHT,
    "altitude": _ALTITUDE,
    "ground": "elevation groundelevation groundlevel elev",
    "length": "distance linklength pathlength range",
    "power": "txpower transmitpower outputpower laserpower",
    "sensitivity": "rxsensitivity receiversensitivity rxthreshold",
    "divergence": "beamdivergence",
    "target": "targetavailability availabilitytarget requiredavailability sla",
}
_UNIT_WORDS = {"m": "m metres meters", "ft": "ft feet", "mi": "mi miles", "urad": "urad μrad", "pct": "pct percent"}
_ANY_UNIT = re.compile(
    r"[(\[].*|[\W_](k?m|[cmnuµμ]m|ft|mi|in|m?w|db[mw]?|[muµμ]?rad|deg|[gm]bps|[gm]hz)$", re.IGNORECASE
)


def _starts(stem: str) -> list[str]:
    """How a header with this meaning may start."""
    end, _, rest = stem.partition("_")
    if end not in _ENDS:
        return [squash(stem), *_WORDS.get(stem, "").split()]
    words = {
        "lat": _LATITUDE,
        "lon": _LONGITUDE,
        "height": _HEIGHT,
        "altitude": _ALTITUDE,
        "site": "site name node id",
    }[rest]
    pairs = list(product(_ENDS[end].split(), words.split()))
    alone = [own for own in _ENDS[end].split() if rest == "site" and own not in ("1", "2", "start", "end")]
    return [*(mark + word for mark, word in pairs), *(word + mark for mark, word in pairs), *alone]


def _spellings() -> tuple[dict[str, str], dict[str, list[str]]]:
    """The meaning of each header, and the meanings that each start of a header could have, given a unit."""
    whole, bare = {squash(name): name for name in MEANINGS}, dict[str, list[str]]()
    for name, meaning in MEANINGS.items():
        rule = RULES.get(meaning.key)
        has_unit = meaning.key in _HEIGHTS or (
            isinstance(rule, Quantity) and rule.unit and "_" in name and name[2:] not in ("lat", "lon")
        )
        stem, _, unit = name.rpartition("_") if has_unit else (name, "", "")
        endings = _UNIT_WORDS.get(unit, unit).split() or (
            ["", "deg", "dd", "dms"] if "lat" in name or "lon" in name else [""]
        )
        for start in _starts(stem):
            whole |= {start + ending: name for ending in endings if start + ending not in whole}
            if has_unit:
                bare.setdefault(start, []).append(name)
    return whole, bare


_MEANING_OF, _WITHOUT_UNIT = _spellings()
_WITHOUT_UNIT |= {word: ["target_pct"] for word in ("availability", "availabilitypct")}
_RANK = {spelling: rank for rank, spelling in enumerate(_MEANING_OF)}
_SETTINGS = {squash(key): key for key in COLUMNS if key not in TEXT_COLUMNS and key[1] != "_"}


def is_known(header: str) -> bool:
    return squash(header) in _MEANING_OF


def is_of_a_site(header: str) -> bool:
    return is_known(header) and MEANINGS[_MEANING_OF[squash(header)]].key in ("height_m", *_OF_A_SITE)


def is_of_a_link(header: str) -> bool:
    return is_known(header) and not is_of_a_site(header)


def is_export(headers: Collection[str]) -> bool:
    return "verdict" in headers


class FoundColumns(NamedTuple):
    """`headers` and `meanings` go by our own key. `others` are carried along."""

    headers: dict[str, str]
    meanings: dict[str, str]
    others: list[str]
    holds_sites: bool


def find_columns(step: Import, shapes: str = "") -> FoundColumns:
    """`shapes` is "lines" or "pins" for the properties of a map's features, whose coordinates are known."""
    chosen, ours = step.answers.columns, RESULT_KEYS if is_export(step.rows) else []
    free = [header for header in step.rows if header not in (*chosen, *ours)]
    found = {
        header: _MEANING_OF[squash(header)]
        for header in sorted(filter(is_known, free), key=lambda own: _RANK[squash(own)])
    }
    # An edge list calls its two ends source and target.
    if "source" in map(squash, found):
        found |= {header: "b_site" for header in free if squash(header) == "target"}
    found = {header: meaning for header, meaning in {**chosen, **found}.items() if meaning != IGNORE}
    keys = {MEANINGS[meaning].key for meaning in found.values()}
    has_ends = shapes == "lines" or "a_lat" in keys or keys >= {"a_site", "b_site"}
    is_placed = shapes == "pins" or "position" in keys or keys >= {"latitude", "longitude"}
    holds_sites = shapes == "pins" or (is_placed and not has_ends and "lengthkm" not in map(squash, found))
    wanted = {"name", "height_m", *_OF_A_SITE} if holds_sites else {*COLUMNS}

    headers: dict[str, str] = {}
    for header, meaning in found.items():
        key = MEANINGS[meaning].key
        # Another tool's length is often rounded, or along the ground. Only our own is checked against the ends.
        is_spare = key == "length_km" and has_ends and header not in chosen and squash(header) != "lengthkm"
        if key not in wanted or is_spare:
            continue
        first = headers.setdefault(key, header)
        if first != header and (header in chosen or (key not in TEXT_COLUMNS and first not in chosen)):
            raise ColumnQuestionError(
                f"Both {quote(first)} and {quote(header)} give {key}, and only one can", header, [IGNORE, meaning]
            )
    step.taken = {header: found[header] for header in headers.values()} | dict.fromkeys(
        set(ours) & set(step.rows), "A result, worked out again"
    )
    step.format = f"{shapes} on a map" if shapes else SITE_FORMATS[0] if holds_sites else "table of links"
    others = [header for header in step.rows if header not in step.taken]
    lacking = wanted - {*headers, *(["length_km"] if has_ends else [])}
    for header in (
        header for header in others if header not in chosen and header not in found and any(step.rows[header])
    ):
        _ask_if_close(header, lacking)
    return FoundColumns(headers, {key: found[header] for key, header in headers.items()}, others, holds_sites)


def _ask_if_close(header: str, lacking: Collection[str]) -> None:
    """Carried along, such a column would leave a default in force in its place."""
    name = squash(header)
    likely = _WITHOUT_UNIT.get(name) or _WITHOUT_UNIT.get(squash(_ANY_UNIT.sub("", header.strip())), [])
    close = get_close_matches(name, [own for own in _SETTINGS if abs(len(own) - len(name)) <= 1], 1, 0.85)
    if likely := [own for own in likely or map(_SETTINGS.__getitem__, close) if MEANINGS[own].key in lacking]:
        doubt = f"Column {quote(header)} looks like a setting, but its name or unit is not certain. Say what it holds"
        raise ColumnQuestionError(doubt, header, [*likely, IGNORE])


def read_rows(
    table: Table, columns: FoundColumns, decimal: str | None
) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    """For each row, its cells in our own units and its other cells, both without those that are empty."""
    ours = {key: _cells(table, header, columns.meanings[key], decimal) for key, header in columns.headers.items()}
    others = {
        header.strip(): [tidy("name", cell) for cell in text_of(table.cells[header]).tolist()]
        for header in columns.others
    }
    for row in range(len(table)):
        own, carried = ({key: cells[row] for key, cells in part.items() if cells[row]} for part in (ours, others))
        yield own, carried


def _cells(table: Table, header: str, meaning: str, decimal: str | None) -> list[str]:
    key, _, scale = MEANINGS[meaning]
    key = {"latitude": "a_lat", "longitude": "a_lon"}.get(key, key)
    texts = [tidy(key, cell) for cell in text_of(table.cells[header]).tolist()]
    if key in (*TEXT_COLUMNS, "position"):
        return texts
    unit = meaning.rpartition("_")[2]
    # Nothing else here runs to thousands, so 99,999 has a decimal comma.
    largest = np.inf if unit in ("m", "nm", "ft", "mw", "urad", "mbps") else 1000
    values, _ = read_numbers(table, header, decimal, _UNIT_WORDS.get(unit, unit).split(), largest)
    values = values * scale if scale else 10 * np.log10(np.maximum(values, 1e-9))
    return [
        text if np.isnan(value) or text == NO_RADIO else f"{value:.12g}"
        for text, value in zip(texts, values, strict=True)
    ]
