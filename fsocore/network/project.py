"""Everything that a network's result depends on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fsocore.link.radio import RADIO_KEYS, Radio
from fsocore.link.settings import Link
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.quantities import LINK_RULES, PATH
from fsocore.weather.record import Record

MAX_LINKS = 50_000
NO_RADIO = "none"
TEXT_COLUMNS = ("name", "a_site", "b_site", "weather", "preset", "radio_polarisation", "tracking")
COLUMNS = tuple(
    dict.fromkeys(
        ["name", "a_site", "b_site", *PATH, "length_km", "weather", "preset", "target_pct", *RADIO_KEYS, *LINK_RULES]
    )
)


class Row(NamedTuple):
    """One link as it was written, without its empty cells. `number` is its place in its file."""

    number: int
    cells: Mapping[str, str]
    fault: str = ""


class Profile(NamedTuple):
    """Along a link from its first end. `ground_m` is empty on flat ground; obstacles stand on the ground."""

    ground_km: tuple[float, ...]
    ground_m: tuple[float, ...]
    obstacle_km: tuple[float, ...]
    obstacle_m: tuple[float, ...]


@dataclass(frozen=True)
class Project:
    """`link`, `radio` and `target_pct` fill in what a row leaves empty.

    `records` holds the weather that came with the project, or why it could not be read, by the name that rows use.
    `model` names a stored model. That belongs to one machine, so it is not saved with the project.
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
