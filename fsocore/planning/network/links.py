"""A project's rows as checked links, with their sites and their weather. Nothing here reads a path that a row names."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from fsocore.core.errors import FsoError, LinkError, NetworkError, NoSuchSiteError, quote
from fsocore.core.quantities import LINK, LINK_RULES, PRESET, RADIO_PRESET, RATE, TARGET, TARGETS, counted
from fsocore.link.budget import Link
from fsocore.link.catalogue import NO_RADIO, Catalogue
from fsocore.link.equipment import chosen_radio
from fsocore.link.radio import Radio
from fsocore.planning.availability.result import Target, targets_from
from fsocore.planning.network.project import RULES, Project, Row
from fsocore.terrain.sight import Profile, Sight, line_of_sight
from fsocore.weather import sites
from fsocore.weather.airports import distance_km, ellipsoid
from fsocore.weather.record import Origin, Record

# Lines drawn by hand never meet exactly.
SAME_SITE_M = 20.0
_M_PER_DEGREE = 111_195.0
_NEIGHBOURS = tuple(product((0, -1, 1), repeat=2))
Place = tuple[float, float]

NEAR_KM = 100.0

USUAL_FOV_DEG = 2.0
_ENDS = ("a_lat", "a_lon", "b_lat", "b_lon")
_LENGTHS_AGREE_WITHIN = 0.05
_LONGEST_NAME = 200


class SiteFinder:
    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], dict[Place, str]] = {}

    def add(self, name: str, latitude: float, longitude: float) -> None:
        self._cells.setdefault(_cell(latitude, longitude), {}).setdefault((latitude, longitude), name)

    def named_near(self, latitude: Any, longitude: Any, other_than: str = "") -> str:
        """Empty if there is none, or if these are not coordinates."""
        with suppress(ValueError, TypeError, OverflowError):
            place = float(latitude), float(longitude)
            north, east = _cell(*place)
            for up, across in _NEIGHBOURS:
                for own, name in self._cells.get((north + up, east + across), {}).items():
                    if name != other_than and apart_m(own, place) <= SAME_SITE_M:
                        return name
        return ""


def apart_m(one: Place, other: Place) -> float:
    """For places close together."""
    return _M_PER_DEGREE * math.hypot(one[0] - other[0], (one[1] - other[1]) * math.cos(math.radians(one[0])))


def _cell(latitude: float, longitude: float) -> tuple[int, int]:
    # Wide enough from east to west up to 84° of latitude.
    return math.floor(latitude * _M_PER_DEGREE / SAME_SITE_M), math.floor(longitude * _M_PER_DEGREE / SAME_SITE_M / 10)


def missing(name: str) -> str:
    return f"Its weather, {quote(name, 80)}, is missing: there is no such file or site."


class WeatherChoice:
    """`opened` has every record handed out, by the name that finds it."""

    def __init__(self, project: Project) -> None:
        self._own = project.records
        self.opened: dict[str, Record] = {}

    def named(self, name: str) -> Record:
        """One of the project's, also by its file name alone, or else a site."""
        if name not in self.opened:
            found = self._own.get(name) or self._own.get(re.split(r"[/\\]", name)[-1])
            if isinstance(found, str):
                raise LinkError(found)
            try:
                self.opened[name] = found or self._site(sites.find_site(name))
            except NoSuchSiteError:
                raise LinkError(missing(name)) from None
        return self.opened[name]

    def _site(self, name: str) -> Record:
        return self.opened.get(name) or self.opened.setdefault(name, sites.open_site(name))

    def nearest(self, place: Place) -> Record | None:
        """Of the user's own. The built-in records, and anything synthetic, are only ever used by name."""
        names, places = self._candidates
        if not names:
            return None
        distances_km = distance_km(*place, places[:, 0], places[:, 1])
        return self.named(names[int(distances_km.argmin())]) if distances_km.min() <= NEAR_KM else None

    @cached_property
    def _candidates(self) -> tuple[list[str], np.ndarray]:
        origins: dict[str, Origin] = {name: own.origin for name, own in self._own.items() if isinstance(own, Record)}
        origins |= {origin.name: origin for origin in sites.kept_origins() if origin.name not in origins}
        usable = {name: origin.place for name, origin in origins.items() if origin.place and origin.kind != "synthetic"}
        return list(usable), np.array(list(usable.values()))


@dataclass(frozen=True)
class Route:
    """`bearings_deg` are those in which each end looks, from true north."""

    ends: tuple[Place, Place]
    middle: Place
    length_km: float
    bearings_deg: tuple[float, float]


@dataclass(frozen=True)
class PlannedLink:
    """A site is empty for an end with neither a name nor coordinates."""

    row: Row
    name: str
    sites: tuple[str, str]
    route: Route | None
    link: Link
    radio: Radio | None
    targets: tuple[Target, ...]
    record: Record | None
    sight: Sight | None
    fov_deg: float


class BadRow(NamedTuple):
    row: Row
    reason: str

    @property
    def name(self) -> str:
        return self.row.cells.get("name", "")

    def __str__(self) -> str:
        return f"Row {self.row.number}{f' ({quote(self.name)})' if self.name else ''}: {self.reason}"


def route_between(one: Place, other: Place) -> Route:
    out_deg, back_deg, length_m = ellipsoid().inv(one[1], one[0], other[1], other[0])
    longitude, latitude, _ = ellipsoid().fwd(one[1], one[0], out_deg, length_m / 2)
    return Route((one, other), (latitude, longitude), length_m / 1000, (out_deg % 360, back_deg % 360))


def planned_links(
    project: Project, weather: WeatherChoice, catalogue: Catalogue
) -> tuple[list[PlannedLink], list[BadRow]]:
    """With the rows that are left out, if the project allows that."""
    links, bad = [], []
    first_row: dict[str, int] = {}
    for row in project.rows:
        faults = [f"{row.fault[0].upper()}{row.fault[1:]}."] if row.fault else []
        name = row.cells.get("name", "")
        if not name:
            faults.append("It has no name.")
        elif first_row.setdefault(name, row.number) != row.number:
            faults.append(f"Row {first_row[name]} has the same name.")
        if link := _planned(row, project, weather, catalogue, faults):
            links.append(link)
        if faults:
            bad.append(BadRow(row, " ".join(faults)))
    strays = [
        f"A profile is for {quote(name)}, but no link has that name."
        for name in project.profiles
        if name not in first_row
    ]
    if (bad and not project.skips_bad_rows) or strays or not links:
        lead = f"{counted(len(bad), 'row')} cannot be used" if bad else "it cannot be planned"
        can_skip, problems = bool(links and not strays), [*map(str, bad), *strays] or ["There are no links."]
        raise NetworkError(f"In {quote(project.name, 80)}, {lead}.", problems, can_skip)
    return _with_sites(links), bad


def _planned(
    row: Row, project: Project, weather: WeatherChoice, catalogue: Catalogue, faults: list[str]
) -> PlannedLink | None:
    def attempt(action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except FsoError as error:
            faults.append(str(error))
            return None

    declined = {key for key in ("radio_ghz", RADIO_PRESET.name) if row.cells.get(key) == NO_RADIO}
    cells = {key: text for key, text in row.cells.items() if key not in declined}
    values = {key: attempt(RULES[key].check, text) for key, text in cells.items() if key in RULES}
    sites = cells.get("a_site", ""), cells.get("b_site", "")
    attempt(_check_names, cells.get("name", ""), *sites)
    record = attempt(weather.named, cells["weather"]) if "weather" in cells else None
    if None in values.values() or (row.fault and not values.keys() >= set(_ENDS)):
        return None
    faults_before = len(faults)
    route = attempt(_route, values)
    if len(faults) > faults_before or not (link := attempt(_link, values, route, project, catalogue)):
        return None
    if route and "weather" not in cells:
        record = attempt(weather.nearest, route.middle)
    has_radio = values.keys() & {"radio_ghz", RADIO_PRESET.name} or (project.radio and not declined)
    radio, name = attempt(chosen_radio, values, project.radio, catalogue) if has_radio else None, cells.get("name", "")
    if values.get("radio_only") and not has_radio:
        faults.append("It is radio_only, but has no radio. Give radio_preset or radio_ghz.")
    if radio and record and not route and not record.origin.place:
        faults.append("A radio needs coordinates for its rain, and neither the link nor its weather has any.")
    sight = attempt(_sight, values, link, project, name)
    if (height_m := _beam_height_m(values, sight, project.profiles.get(name), record)) is not None:
        link = attempt(partial(link.changed, height_m=max(height_m, values.get("height_m", 0))))
    settings = _targets(values, project), record, sight, values.get("fov_deg", USUAL_FOV_DEG)
    return None if faults else PlannedLink(row, name, sites, route, link, radio, *settings)


def _targets(values: dict[str, Any], project: Project) -> tuple[Target, ...]:
    """A row that states any target has only its own."""
    pct, rate_gbps, several = (values.get(rule.name) for rule in (TARGET, RATE, TARGETS))
    if several:
        return targets_from(pct, rate_gbps, several)
    further = None if pct or rate_gbps else project.targets
    return targets_from(pct or project.target_pct, rate_gbps or project.rate_gbps, further)


def _check_names(name: str, a_site: str, b_site: str) -> None:
    if any(len(text) > _LONGEST_NAME or any(ord(letter) < 32 for letter in text) for text in (name, a_site, b_site)):
        raise LinkError(f"A name is over {_LONGEST_NAME} characters long, or holds a control character.")
    if a_site and a_site.casefold() == b_site.casefold():
        raise LinkError("Both ends are at the same site.")


def _route(values: dict[str, Any]) -> Route | None:
    missing = [key for key in _ENDS if key not in values]
    if len(missing) == len(_ENDS) and "length_km" in values:
        return None
    if missing:
        raise LinkError(f"It lacks {', '.join(missing)}. Give all four coordinates, or else only length_km.")
    route = route_between((values["a_lat"], values["a_lon"]), (values["b_lat"], values["b_lon"]))
    if route.length_km < LINK["length_km"].low:
        raise LinkError("Its length is zero: both ends have the same coordinates.")
    if route.length_km > LINK["length_km"].high:
        raise LinkError(f"Its ends are {route.length_km:,.0f} km apart. Allowed: {LINK['length_km'].allowed}.")
    if abs(values.get("length_km", route.length_km) - route.length_km) > max(
        _LENGTHS_AGREE_WITHIN * route.length_km, 0.005
    ):
        raise LinkError(f"Its ends are {route.length_km:.4g} km apart, not {values['length_km']:g}. Empty length_km.")
    return route


def _link(values: dict[str, Any], route: Route | None, project: Project, catalogue: Catalogue) -> Link:
    link = catalogue.terminal(values[PRESET.name]).on(project.link) if PRESET.name in values else project.link
    own = {key: value for key, value in values.items() if key in LINK_RULES}
    return link.changed(**own | ({"length_km": route.length_km} if route else {}))


def _sight(values: dict[str, Any], link: Link, project: Project, name: str) -> Sight | None:
    """A height above the sea needs the ground of a profile."""
    profile, heights_m = project.profiles.get(name), []
    for end, place in (("a", 0), ("b", -1)):
        if f"{end}_height_m" in values:
            heights_m.append(values[f"{end}_height_m"])
        elif f"{end}_altitude_m" in values and profile and profile.ground_m:
            heights_m.append(values[f"{end}_altitude_m"] - profile.ground_m[place])
    if len(heights_m) == 2:
        return line_of_sight(link.length_km, (heights_m[0], heights_m[1]), profile)
    if profile:
        raise LinkError("Its line of sight needs both a_height_m and b_height_m.")
    return None


def _beam_height_m(
    values: dict[str, Any], sight: Sight | None, profile: Profile | None, record: Record | None
) -> float | None:
    """Of the higher end above the weather station. Unless both grounds are known, they are taken to be level.

    With only a height above the sea, a station of unknown elevation is taken to be at sea level.
    """
    station_m = record.origin.elevation_m if record else None
    if sight and profile and profile.ground_m and station_m is not None:
        return max(round(float(sight.beam_m.max()) - station_m, 1), 0.0)
    heights_m = []
    for above_ground, above_sea in ((values.get(f"{end}_height_m"), values.get(f"{end}_altitude_m")) for end in "ab"):
        if above_sea is not None and (station_m is not None or above_ground is None):
            heights_m.append(max(round(above_sea - (station_m or 0), 1), 0.0))
        elif above_ground is not None:
            heights_m.append(above_ground)
    return max(heights_m, default=None)


def _with_sites(links: list[PlannedLink]) -> list[PlannedLink]:
    """One spelling for each site. An end without a name joins a site that it stands on, or becomes one."""
    finder = SiteFinder()
    spelling: dict[str, str] = {}
    for link in links:
        for end, site in enumerate(link.sites):
            site = spelling.setdefault(site.casefold(), site)
            if site and link.route:
                finder.add(site, *link.route.ends[end])
    named = []
    for link in links:
        sites = [spelling[site.casefold()] for site in link.sites]
        for end, place in enumerate(link.route.ends if link.route else ()):
            if not sites[end]:
                sites[end] = finder.named_near(*place, other_than=sites[1 - end]) or f"{place[0]:.5f}, {place[1]:.5f}"
                finder.add(sites[end], *place)
        named.append(replace(link, sites=(sites[0], sites[1])))
    return named
