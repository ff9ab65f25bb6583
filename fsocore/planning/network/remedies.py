"""What would make a link of a network reach its target, and the project with that change made."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from fsocore.core import numbers
from fsocore.core.quantities import POLARISATION, PRESET, RADIO_ONLY, RADIO_PRESET, counted
from fsocore.link.budget import TERMINAL_KEYS
from fsocore.link.catalogue import NO_RADIO
from fsocore.link.entries import RadioSet, Terminal
from fsocore.link.equipment import GENERIC, Equipment
from fsocore.link.radio import RADIO_KEYS
from fsocore.planning.availability.result import Availability
from fsocore.planning.compare import Option, Trials, combinations
from fsocore.planning.network.links import PlannedLink
from fsocore.planning.network.project import RULES, Project, Row, check_count, without
from fsocore.terrain.sight import Profile, Sight
from fsocore.weather.airports import ellipsoid

MOST_RELAYS = 9
SAFE_CLEARANCE_M = 1.0
_LOCAL = ("light_rain_pct", "radio_rain_pct", "multipath_pct")
_HEIGHTS = ("a_height_m", "b_height_m", "a_altitude_m", "b_altitude_m")


class Remedy(NamedTuple):
    """`value` is the terminal's name, the radio's frequency, both names, the number of relays, or metres of mast.

    `extra_cost` is what the equipment costs beyond the link's own, or in all where that has no price.
    """

    kind: Literal["preset", "radio", "pair", "relays", "height"]
    value: str | float
    words: str
    availability_pct: float | None
    extra_cost: float | None = None
    caution: str = ""
    option: Option | None = None

    def as_dict(self) -> dict[str, Any]:
        plain = {name: value for name, value in self._asdict().items() if name != "option"}
        return plain | {"equipment": self.option and self.option.equipment.as_dict()}


def higher_masts(sight: Sight) -> Remedy:
    metres = math.ceil(SAFE_CLEARANCE_M - sight.clearance_m)
    return Remedy("height", metres, f"Raise both ends by {metres} m", None)


def find_remedies(present: Availability, sight: Sight | None) -> list[Remedy]:
    """The cheapest of each kind, cheapest first. Relays come last, because each needs a roof of its own."""
    trials, now = Trials(present), present.equipment
    terminals, radios, pairs = _changes(now, *_usable(present, sight))
    found = [_remedy(option, now) for own in (terminals, radios) if (option := trials.cheapest(own))]
    under = min((own.extra_cost or 0 for own in found), default=math.inf)
    if option := trials.cheapest(pairs[: bisect_left(pairs, under, key=lambda own: _extra_cost(own, now))]):
        found.append(_remedy(option, now))
    return [*sorted(found, key=lambda own: own.extra_cost or 0), *_relays(present)]


def cheapest_option(present: Availability, sight: Sight | None = None) -> Option | None:
    """Of all that has a price: terminals, a radio, or both."""
    return Trials(present).cheapest(_all_priced(*_usable(present, sight)))


def _usable(present: Availability, sight: Sight | None) -> tuple[tuple[Terminal, ...], tuple[RadioSet, ...]]:
    """What has a price, without the radios that cannot be judged here, or whose Fresnel zone is not clear."""
    catalogue = present.setting.catalogue
    least_ghz = math.inf if not present.setting.rain else sight.least_clear_ghz if sight else 0.0
    radios = (own for own in catalogue.radio_sets.values() if own.hardware.radio_ghz >= least_ghz)
    return (
        tuple(own for own in catalogue.terminals.values() if own.price is not None),
        tuple(own for own in radios if own.price is not None),
    )


_all_priced = lru_cache(maxsize=16)(combinations)


@lru_cache(maxsize=256)
def _changes(now: Equipment, terminals: tuple[Terminal, ...], radios: tuple[RadioSet, ...]) -> list[list[Equipment]]:
    """Other terminals, another radio, and both, each from the cheapest up."""
    with_terminals = [now._replace(terminal=own, has_terminals=True) for own in terminals if own != now.terminal]
    others = [own for own in radios if own != now.radio]
    with_radio = [now._replace(radio=own, has_radio=True) for own in others]
    with_both = [own._replace(radio=radio, has_radio=True) for own in with_terminals for radio in others]
    return [sorted(own, key=lambda one: _extra_cost(one, now)) for own in (with_terminals, with_radio, with_both)]


def _extra_cost(new: Equipment, now: Equipment) -> float:
    changed = [(one, old) for one, old in ((new.terminal, now.terminal), (new.radio, now.radio)) if one and one != old]
    return sum((one.price or 0) - ((old and old.price) or 0) for one, old in changed)


def _remedy(option: Option, now: Equipment) -> Remedy:
    new = option.equipment
    terminal, radio = (
        (new.terminal if new.terminal != now.terminal else None),
        (new.radio if new.radio != now.radio else None),
    )
    figures = option.result.availability_pct, _extra_cost(new, now), option.caution, option
    if terminal and radio:
        return Remedy("pair", f"{terminal.name} + {radio.name}", f"{_short(terminal)} + {_short(radio)}", *figures)
    if terminal:
        return Remedy("preset", terminal.name, f"Terminals: {_short(terminal)}", *figures)
    assert radio
    return Remedy("radio", radio.hardware.radio_ghz, f"Radio: {_short(radio)}", *figures)


def _short(entry: Terminal | RadioSet) -> str:
    return entry.label.removesuffix(GENERIC)


def _relays(present: Availability) -> Iterator[Remedy]:
    link = present.link

    def hours(own: Availability, relays: int, spare_db: float) -> float:
        """Fog takes every hop at once. Cloudbursts and multipath are local, so each hop is given its own."""
        limits = own.downtime.limits(link.length_km / (relays + 1), spare_db)
        in_turn = {name: (relays + 1) * getattr(limits, name) for name in _LOCAL}
        return own.downtime.hours(limits._replace(**in_turn))

    def reaches(relays: int) -> bool:
        return all(own.reaches_target(hours(own, relays, link.required_margin_db)) for own in present.each)

    def passes(relays: int) -> bool:
        hop = replace(link, length_km=link.length_km / (relays + 1))
        return present.with_equipment(hop, present.hop.radio).is_sufficient

    # The downtime alone costs little to find, and nearly always settles it.
    counts = range(1, MOST_RELAYS + 1)
    counts = counts[bisect_left(counts, True, key=reaches) :]
    if not counts:
        return
    if passes(counts[0]):
        relays = counts[0]
    elif passes(counts[-1]):
        relays = counts[bisect_left(counts, True, 1, len(counts) - 1, key=passes)]
    else:
        return
    words = f"{counted(relays, 'relay')}, in hops of {numbers.length(link.length_km / (relays + 1))}"
    cost = present.equipment.cost
    yield Remedy("relays", relays, words, present.up_pct(hours(present, relays, 0)), cost and relays * cost)


def with_remedy(project: Project, link: PlannedLink, remedy: Remedy, weather_name: str = "") -> Project:
    """`weather_name` finds the link's record, which the hops of a relay keep."""
    if remedy.kind == "relays":
        return _with_relays(project, link, int(remedy.value), weather_name)
    cells = dict(link.row.cells)
    if remedy.option:
        cells = fitted(cells, remedy.option)
    else:
        heights_m = {key: float(RULES[key].check(cells[key])) for key in _HEIGHTS if key in cells}
        cells |= {key: f"{metres + float(remedy.value):.10g}" for key, metres in heights_m.items()}
    return with_cells(project, {link.row.number: cells})


def with_cells(project: Project, changed: Mapping[int, Mapping[str, str]]) -> Project:
    """By the rows' numbers."""
    return replace(project, rows=tuple(row._replace(cells=changed.get(row.number, row.cells)) for row in project.rows))


def fitted(cells: Mapping[str, str], option: Option) -> dict[str, str]:
    """A row with the option's equipment. A cell of the earlier equipment would win over the preset, so it goes."""
    new, now, found = option.equipment, option.present.equipment, dict(cells)
    if new.terminal and new.terminal != now.terminal:
        found = without(found, TERMINAL_KEYS) | {PRESET.name: new.terminal.name}
    if new.radio and option.radio:
        found = without(found, RADIO_KEYS) | {RADIO_PRESET.name: new.radio.name}
        found |= {POLARISATION.name: option.radio.radio_polarisation}
    elif now.has_radio and not new.has_radio:
        found = without(found, RADIO_KEYS) | {RADIO_PRESET.name: NO_RADIO}
    if new.has_radio and not (new.has_terminals and now.has_terminals):
        found[RADIO_ONLY.name] = str(not new.has_terminals).lower()
    return found


def _with_relays(project: Project, link: PlannedLink, relays: int, weather_name: str) -> Project:
    """The relays stand evenly along the beam, at its own height."""
    check_count(len(project.rows) + relays)
    row, length_km, profile = link.row, link.link.length_km, project.profiles.get(link.name)
    marks_km = np.linspace(0, length_km, relays + 2)
    taken = {own.cells.get(key, "").casefold() for own in project.rows for key in ("name", "a_site", "b_site")}
    stem = link.name[:150]
    while any(own.startswith((f"{stem}, hop ".casefold(), f"{stem}, relay ".casefold())) for own in taken):
        stem += "'"
    ends = [{"site": f"{stem}, relay {number}"} for number in range(relays + 2)]
    for end, mark_km in zip(ends[1:-1], marks_km[1:-1], strict=True):
        end |= _relay_cells(link, mark_km)
    for end, side, site in zip((ends[0], ends[-1]), "ab", link.sites, strict=True):
        end |= {key[2:]: text for key, text in row.cells.items() if key.startswith(f"{side}_")} | {
            "site": site or f"{stem}, end {side.upper()}"
        }
    shared = without(row.cells, [key for key in row.cells if key.startswith(("a_", "b_")) or key == "length_km"])
    shared |= {"weather": weather_name} if weather_name else {}
    shared |= {} if link.route else {"length_km": f"{marks_km[1]:.10g}"}
    shared |= {} if link.link.height_m is None else {"height_m": f"{link.link.height_m:.10g}"}
    hops, profiles, last = [], without(project.profiles, [link.name]), max(own.number for own in project.rows)
    for at in range(relays + 1):
        placed = {
            f"{side}_{key}": text for side, end in zip("ab", ends[at:], strict=False) for key, text in end.items()
        }
        cells = {key: text for key, text in (shared | placed | {"name": f"{stem}, hop {at + 1}"}).items() if text}
        hops.append(Row(last + at if at else row.number, cells, others=row.others))
        if profile:
            profiles[cells["name"]] = _part_of(profile, marks_km[at], marks_km[at + 1])
    rows = (own for old in project.rows for own in (hops if old.number == row.number else [old]))
    return replace(project, rows=tuple(rows), profiles=profiles)


def _relay_cells(link: PlannedLink, mark_km: float) -> dict[str, str]:
    cells: dict[str, str] = {}
    if route := link.route:
        longitude, latitude, _ = ellipsoid().fwd(*route.ends[0][::-1], route.bearings_deg[0], 1000 * mark_km)
        cells |= {"lat": f"{latitude:.7f}", "lon": f"{longitude:.7f}"}
    if sight := link.sight:
        cells["height_m"] = f"{np.interp(mark_km, sight.distance_km, sight.beam_m - sight.ground_m):.2f}"
    return cells


def _part_of(profile: Profile, from_km: float, to_km: float) -> Profile:
    inside_km = [from_km, *(km for km in profile.ground_km if from_km < km < to_km), to_km] if profile.ground_km else []
    ground_m = np.interp(inside_km, profile.ground_km, profile.ground_m).tolist() if inside_km else []
    standing = [
        (km, m) for km, m in zip(profile.obstacle_km, profile.obstacle_m, strict=True) if from_km <= km <= to_km
    ]
    return Profile(
        tuple(float(km - from_km) for km in inside_km),
        tuple(ground_m),
        tuple(float(km - from_km) for km, _ in standing),
        tuple(metres for _, metres in standing),
    )
