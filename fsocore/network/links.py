"""A project's rows as checked links. Every bad row is reported, together."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fsocore.errors import FsoError, LinkError, NetworkError, quote
from fsocore.link.presets import PRESET, preset_link
from fsocore.link.radio import RADIO_RULES, Radio, radio_from
from fsocore.link.settings import Link
from fsocore.network.project import NO_RADIO, Profile, Project, Row
from fsocore.network.sight import Sight, line_of_sight
from fsocore.network.sites import Place, SiteFinder
from fsocore.network.weather_choice import WeatherChoice
from fsocore.quantities import LINK, LINK_RULES, PATH, TARGET, Rule, counted
from fsocore.weather.airports import ellipsoid
from fsocore.weather.record import Record

USUAL_FOV_DEG = 2.0
_LISTED: tuple[Rule, ...] = (*LINK_RULES.values(), *PATH.values(), TARGET, PRESET, *RADIO_RULES)
RULES = {rule.name: rule for rule in _LISTED}
_ENDS = ("a_lat", "a_lon", "b_lat", "b_lon")
_LENGTHS_AGREE_WITHIN = 0.05
_LONGEST_NAME = 200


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
    target_pct: float
    record: Record | None
    sight: Sight | None
    fov_deg: float


def route_between(one: Place, other: Place) -> Route:
    out_deg, back_deg, length_m = ellipsoid().inv(one[1], one[0], other[1], other[0])
    longitude, latitude, _ = ellipsoid().fwd(one[1], one[0], out_deg, length_m / 2)
    return Route((one, other), (latitude, longitude), length_m / 1000, (out_deg % 360, back_deg % 360))


def planned_links(project: Project, weather: WeatherChoice) -> list[PlannedLink]:
    links, problems = [], []
    first_row: dict[str, int] = {}
    for row in project.rows:
        faults = [f"{row.fault.capitalize()}."] * bool(row.fault)
        name = row.cells.get("name", "")
        if not name:
            faults.append("It has no name.")
        elif first_row.setdefault(name, row.number) != row.number:
            faults.append(f"Row {first_row[name]} has the same name.")
        if link := _planned(row, project, weather, faults):
            links.append(link)
        if faults:
            problems.append(f"Row {row.number}{f' ({quote(name)})' * bool(name)}: {' '.join(faults)}")
    strays = [
        f"A profile is for {quote(name)}, but no link has that name."
        for name in project.profiles
        if name not in first_row
    ]
    if problems or strays or not links:
        lead = f"{counted(len(problems), 'row')} cannot be used:" if problems else "it cannot be planned:"
        raise NetworkError(f"In {quote(project.name, 80)}, {lead}", [*problems, *strays] or ["There are no links."])
    return _with_sites(links)


def _planned(row: Row, project: Project, weather: WeatherChoice, faults: list[str]) -> PlannedLink | None:
    def attempt(action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except FsoError as error:
            faults.append(str(error))
            return None

    cells = {key: text for key, text in row.cells.items() if (key, text) != ("radio_ghz", NO_RADIO)}
    values = {key: attempt(RULES[key].check, text) for key, text in cells.items() if key in RULES}
    sites = cells.get("a_site", ""), cells.get("b_site", "")
    attempt(_check_names, cells.get("name", ""), *sites)
    record = attempt(weather.named, cells["weather"]) if "weather" in cells else None
    if None in values.values():
        return None
    faults_before = len(faults)
    route = attempt(_route, values)
    if len(faults) > faults_before or not (link := attempt(_link, values, route, project)):
        return None
    if route and "weather" not in cells:
        record = attempt(weather.nearest, route.middle)
    has_radio = "radio_ghz" in values or (project.radio and "radio_ghz" not in row.cells)
    radio, name = radio_from(values, project.radio) if has_radio else None, cells.get("name", "")
    if radio and record and not route and not record.origin.place:
        faults.append("A radio needs coordinates for its rain, and neither the link nor its weather has any.")
    sight = attempt(_sight, values, link, project, name)
    if sight:
        height_m = _beam_height_m(values, sight, project.profiles.get(name), record)
        link = attempt(partial(link.changed, height_m=max(height_m, values.get("height_m", 0))))
    settings = values.get("target_pct", project.target_pct), record, sight, values.get("fov_deg", USUAL_FOV_DEG)
    return None if faults else PlannedLink(row, name, sites, route, link, radio, *settings)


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


def _link(values: dict[str, Any], route: Route | None, project: Project) -> Link:
    link = preset_link(values["preset"], project.link) if "preset" in values else project.link
    own = {key: value for key, value in values.items() if key in LINK_RULES}
    return link.changed(**own | ({"length_km": route.length_km} if route else {}))


def _sight(values: dict[str, Any], link: Link, project: Project, name: str) -> Sight | None:
    heights_m, profile = (
        [values[key] for key in ("a_height_m", "b_height_m") if key in values],
        project.profiles.get(name),
    )
    if len(heights_m) == 2:
        return line_of_sight(link.length_km, (heights_m[0], heights_m[1]), profile)
    if heights_m or profile:
        raise LinkError("Its line of sight needs both a_height_m and b_height_m.")
    return None


def _beam_height_m(values: dict[str, Any], sight: Sight, profile: Profile | None, record: Record | None) -> float:
    """Of the higher end above the weather station. Unless both grounds are known, they are taken to be level."""
    if profile and profile.ground_m and record and record.origin.elevation_m is not None:
        return max(round(float(sight.beam_m.max()) - record.origin.elevation_m, 1), 0.0)
    return float(max(values["a_height_m"], values["b_height_m"]))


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
