"""Everything that a network's result depends on, with its table of links as rows of text."""

import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from fsocore.core.errors import TableError
from fsocore.core.quantities import (
    LINK_RULES,
    PATH,
    PRESET,
    RADIO_PRESET,
    RATE,
    TARGET,
    TARGETS,
    Quantity,
    Rule,
    counted,
)
from fsocore.link.budget import Link
from fsocore.link.catalogue import NO_RADIO, Catalogue
from fsocore.link.radio import RADIO_RULES, Radio
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.terrain.sight import Profile
from fsocore.weather.record import Record

Value = TypeVar("Value")

MAX_LINKS = 50_000
_LISTED: tuple[Rule, ...] = (
    *(*PATH.values(), LINK_RULES["length_km"], PRESET, LINK_RULES["mount"], TARGET, RATE, RADIO_PRESET),
    *(*RADIO_RULES, TARGETS, *LINK_RULES.values()),
)
RULES = {rule.name: rule for rule in _LISTED}
_NAMES = ("name", "a_site", "b_site")
COLUMNS = (*_NAMES, *[*RULES][: len(PATH) + 1], "weather", *[*RULES][len(PATH) + 1 :])
TEXT_COLUMNS = tuple(key for key in COLUMNS if not isinstance(RULES.get(key), Quantity))

# What an exported table adds, which is worked out afresh.
RESULT_KEYS = [
    *("verdict", "meets_target", "availability_pct", "downtime_hours_a_year", "full_rate_pct", "backup_pct"),
    *("down_pct", "full_rate_gbps", "mean_gbps", "with_faults_pct", "equipment", "equipment_cost", "laser_class"),
    *("nohd_m", "enohd_m", "fix", "record", "record_distance_km", "bearing_deg", "clearance_m"),
    *("sun_minutes_a_year", "reason"),
]
_MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", "—", "?")
# Degrees, then perhaps minutes and seconds, with a sign or a point of the compass at either end.
_PART = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([-+−NSEW])? ?{_PART}(?:[°º˚d: -]+{_PART}(?:['′’´m: -]+{_PART})?)?[°º˚'′’´\"″” ]*(?:s ?(?=[NSEW]))?([NSEW])?",
    re.I,
)
_PACKED_ANGLE = re.compile(r"(\d{2,3})(\d\d)(\d\d(?:\.\d+)?) ?([NSEW])", re.I)
_GUARDED = re.compile(r"^'(?=\s*[=@+\-])")

_HEADER = "name,a_site,b_site,a_lat,a_lon,b_lat,b_lon,a_height_m,b_height_m,weather,preset,target_pct,radio_ghz\n"
_BAGHDAD = """
Exchange to Bank,Exchange,Bank,33.3152,44.3661,33.3153,44.3697,40,35,iraq,paper,99.9,
Bank to Hospital,Bank,Hospital,33.3153,44.3697,33.3228,44.3742,35,30,iraq,paper,99.5,
Hospital to University,Hospital,University,33.3228,44.3742,33.3266,44.3561,30,28,iraq,paper,99.9,80
University to Exchange,University,Exchange,33.3266,44.3561,33.3152,44.3661,28,40,iraq,paper,99.9,
Exchange to Data centre,Exchange,Data centre,33.3152,44.3661,33.3051,44.3583,40,25,iraq,tracked-long-haul,99.9,
"""
_NEW_YORK = """
Downtown to Brooklyn Heights,Downtown,Brooklyn Heights,40.7061,-74.0087,40.6966,-73.9952,180,60,jfk,paper,99.9,80
Brooklyn Heights to Navy Yard,Brooklyn Heights,Navy Yard,40.6966,-73.9952,40.7003,-73.9731,60,55,jfk,paper,99.9,
Navy Yard to Lower East Side,Navy Yard,Lower East Side,40.7003,-73.9731,40.7138,-73.9838,55,70,lga,paper,99.9,80
Lower East Side to Downtown,Lower East Side,Downtown,40.7138,-73.9838,40.7061,-74.0087,70,180,lga,tracked-long-haul,97,
Downtown to Jersey City,Downtown,Jersey City,40.7061,-74.0087,40.7155,-74.0338,180,120,ewr,paper,99.99,80
Jersey City to Liberty Harbor,Jersey City,Liberty Harbor,40.7155,-74.0338,40.7150,-74.0365,120,90,ewr,paper,99.5,
"""
EXAMPLES = {"new-york": "New York, on real weather", "baghdad": "Baghdad, on the synthetic year"}
_TABLES = {"new-york": _NEW_YORK, "baghdad": _BAGHDAD}


class Row(NamedTuple):
    """One link as it was written, without its empty cells. `number` is its place in its file.

    `others` are its cells in columns that are not ours, which are carried into the results.
    """

    number: int
    cells: Mapping[str, str]
    fault: str = ""
    others: Mapping[str, str] = {}


@dataclass(frozen=True)
class Project:
    """`link`, `radio`, `target_pct`, `rate_gbps` and the further `targets` fill in what a row leaves empty.

    `records` holds the weather that came with the project, or why it could not be read, by the name that rows use.
    `model` names a stored model. That belongs to one machine, so it is not saved with the project. If it
    `skips_bad_rows`, a row that cannot be used is listed in the result, and does not stop the others. `catalogue`
    is the project's own equipment, which adds to what ships and what the user keeps.
    """

    name: str
    rows: tuple[Row, ...]
    records: Mapping[str, Record | str] = field(default_factory=dict)
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    link: Link = field(default_factory=Link)
    radio: Radio | None = None
    target_pct: float = 99.9
    rain_peaks: bool = True
    models: Models = BASELINE
    visibility_kind: str = "auto"
    notes: tuple[str, ...] = ()
    model: str = ""
    skips_bad_rows: bool = False
    rate_gbps: float | None = None
    targets: str = ""
    catalogue: Catalogue = field(default_factory=Catalogue)

    def __repr__(self) -> str:
        return f"Project {self.name}: {counted(len(self.rows), 'link')}, with a target of {self.target_pct:g}%"


def tidy(column: str, cell: object) -> str:
    """Without the apostrophe that keeps a name from running as a formula in a spreadsheet."""
    text = "" if cell is None else _GUARDED.sub("", " ".join(str(cell).split()))
    if column in ("radio_ghz", RADIO_PRESET.name) and text.lower() in (NO_RADIO, "no", "off", "0"):
        return NO_RADIO
    if column == "radio_polarisation":
        text = {"v": "vertical", "h": "horizontal"}.get(text.lower(), text)
    if column.endswith(("_lat", "_lon")):
        text = _degrees(text, "NS" if column.endswith("_lat") else "EW")
    text = text.removesuffix("°") if column.endswith("_deg") else text
    is_kept = column == "name" or (column.endswith("_site") and text.isalpha())
    return "" if text.lower() in _MISSING and not is_kept else text


def _degrees(text: str, points: str) -> str:
    """In decimal degrees. Any other text stays as it is, to be refused with its row."""
    if packed := _PACKED_ANGLE.fullmatch(text):
        text = " ".join(packed.groups())
    if not (match := _ANGLE.fullmatch(text)) or text.lstrip("-+").replace(".", "").replace(",", "").isdigit():
        return text
    before, *written, after = (part or "" for part in match.groups())
    parts, sign = [float(part.replace(",", ".")) for part in written if part], (before + after).upper()
    if (
        sign not in ("", "+", "-", "−", *points)
        or max(parts[1:], default=0) >= 60
        or any(own % 1 for own in parts[:-1])
    ):
        return text
    degrees = sum(part / 60**place for place, part in enumerate(parts))
    return f"{-degrees if sign in ('-', '−', 'S', 'W') else degrees:.10g}"


def without(cells: Mapping[str, Value], keys: Iterable[str]) -> dict[str, Value]:
    dropped = set(keys)
    return {key: value for key, value in cells.items() if key not in dropped}


def check_count(count: int) -> None:
    if not 0 < count <= MAX_LINKS:
        raise TableError(f"It has {count:,} links. Allowed: 1 to {MAX_LINKS:,}.")


_PROFILES = {
    "new-york": {"Brooklyn Heights to Navy Yard": Profile((0, 0.5, 1.1, 1.9), (20, 22, 12, 3), (0.4, 0.9), (45, 38))},
    "baghdad": {"Exchange to Data centre": Profile((), (), (0.3, 0.8, 1.0), (24, 27, 18))},
}


def example(name: str) -> Project:
    lines = csv.DictReader((_HEADER + _TABLES[name].lstrip()).splitlines())
    numbered = tuple(
        Row(number, {key: text for key, text in cells.items() if text}) for number, cells in enumerate(lines, 1)
    )
    note = "This network is an example: its sites, heights and profiles are made up."
    return Project(EXAMPLES[name], numbered, profiles=_PROFILES[name], notes=(note,))
