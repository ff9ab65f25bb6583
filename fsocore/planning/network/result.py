"""A whole network, judged."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fsocore.core import numbers
from fsocore.core.errors import quote
from fsocore.core.notes import Note, texts
from fsocore.core.quantities import PRESET, RADIO_PRESET, counted
from fsocore.core.result import Result
from fsocore.link.budget import Link
from fsocore.link.catalogue import Catalogue, kept, whole
from fsocore.link.entries import hardware_of
from fsocore.link.equipment import Equipment
from fsocore.link.itu import RainClimate, rain_climate
from fsocore.planning.availability.climate import Assumptions, climate_of
from fsocore.planning.availability.result import DEMONSTRATION, Availability, Setting, targets_from
from fsocore.planning.judge import Judge
from fsocore.planning.network.connections import Connections, connect
from fsocore.planning.network.link_result import VERDICTS, LinkResult
from fsocore.planning.network.links import BadRow, Place, PlannedLink, WeatherChoice, apart_m, planned_links
from fsocore.planning.network.project import Project
from fsocore.planning.network.remedies import Remedy, cheapest_option, fitted, with_cells, with_remedy
from fsocore.planning.network.sun import seasons
from fsocore.version import __version__
from fsocore.weather.record import Record
from fsocore.weather.sites import damaged_sites

_ONE_SITE_WITHIN_M = 300
_CREDITS = ("from_nycflights", "station_is")
_NAMES_LISTED, _NOTES_LISTED = 3, 20


@dataclass(frozen=True, eq=False, repr=False)
class NetworkResult(Result):
    """`links` are in the project's order. `records` has the weather in use, by the name that finds it.

    `left_out` are the rows that could not be used.
    """

    project: Project
    links: list[LinkResult]
    connections: Connections
    records: dict[str, Record]
    left_out: list[BadRow]

    @cached_property
    def weakest_first(self) -> list[LinkResult]:
        return sorted(self.links, key=lambda link: (VERDICTS.index(link.verdict), -link.overspend))

    @cached_property
    def counts(self) -> dict[str, int]:
        found = Counter(link.verdict for link in self.links)
        return {verdict: found[verdict] for verdict in reversed(VERDICTS)}

    @property
    def cost(self) -> float | None:
        """Of the equipment on all links. None unless each has a price."""
        costs = [link.equipment.cost for link in self.links]
        return None if None in costs else sum(cost or 0.0 for cost in costs)

    @cached_property
    def catalogue(self) -> Catalogue:
        return whole(self.project.catalogue)

    @property
    def equipment(self) -> Catalogue:
        """The project's own entries, and those that its links take from the user's."""
        names = {row.cells.get(rule.name, "") for row in self.project.rows for rule in (PRESET, RADIO_PRESET)}
        names |= {own.name for link in self.links for own in (link.equipment.terminal, link.equipment.radio) if own}
        used = {name.partition("/")[0].strip().lower() for name in names}
        return kept().where(lambda _, entry: entry.name in used) | self.project.catalogue

    def fixed(self, link: LinkResult, fix: Remedy) -> Project:
        """The project with one of a link's fixes applied."""
        weather = next((name for name, own in self.records.items() if own is link.planned.record), "")
        return with_remedy(self.project, link.planned, fix, link.planned.row.cells.get("weather", weather))

    @property
    def is_demonstration(self) -> bool:
        return any(record.origin.kind == "synthetic" for record in self.records.values())

    @property
    def tone(self) -> str:
        """The verdict on the whole."""
        worst = self.weakest_first[0].verdict
        if self.left_out and worst in ("meets", "marginal"):
            return "unproven"
        if self.hazardous and worst == "meets":
            return "marginal"
        return "fails" if worst == "blocked" else worst

    @cached_property
    def hazardous(self) -> int:
        """How many links have a laser that can harm the naked eye."""
        return sum(bool(link.safety and link.safety.harms_naked_eye) for link in self.links)

    @property
    def summary(self) -> str:
        counts, weakest = self.counts, self.weakest_first[0]
        meeting, marginal = counts["meets"], counts["marginal"]
        text = (
            f"{meeting:,} of {counted(len(self.links), 'link')} {'meets its' if meeting == 1 else 'meet their'} target."
        )
        if marginal:
            text += f" {marginal:,} {'is' if marginal == 1 else 'are'} marginal."
        if undecided := sum(link.meets_target is None for link in self.links):
            text += f" For {undecided:,} the evidence is missing or cannot show it."
        if count := len(self.left_out):
            text += f" {counted(count, 'more row')} could not be used, and {'is' if count == 1 else 'are'} left out."
        if count := self.hazardous:
            text += f" {counted(count, 'link')} {'has' if count == 1 else 'have'} a laser that can harm the naked eye."
        if weakest.meets_target is False:
            state = "is blocked" if weakest.is_blocked else f"is up {numbers.percent(weakest.availability_pct or 0)}"
            text += f" The weakest, {weakest.name}, {state}. Cheapest fix: {weakest.fix}."
        return text

    @cached_property
    def caveats(self) -> list[str]:
        planned = [link.planned for link in self.links]
        said = [
            *texts([DEMONSTRATION] if self.is_demonstration else []),
            *self._link_caveats(),
            *self.project.notes,
            *self.connections.notes,
            *damaged_sites().values(),
        ]
        origins = [record.origin for record in dict.fromkeys(self.records.values())]
        unused = [name for name, own in self.project.records.items() if own not in self.records.values()]
        if any(PRESET.name in link.row.cells for link in planned) and hardware_of(self.project.link) != hardware_of(
            Link()
        ):
            said.append("Rows that name a preset keep its terminals, whatever the link settings for the whole network.")
        for names, words in (
            (unused, "No link uses this weather. Name it in the weather column: {}."),
            ([own.name for own in origins if not own.shows_dust], "Without weather codes, dust cannot show in: {}."),
            ([own.name for own in origins if own.kind == "typical year"], "A typical year understates extremes: {}."),
        ):
            said += [words.format("; ".join(names))] if names else []
        for record in dict.fromkeys(self.records.values()):
            notes = *record.origin.notes, *(defect.note for defect in climate_of(record).defects)
            said += [f"{record.origin.name}: {note}" for note in notes if note.code not in _CREDITS]
        for count, words in (
            (
                sum(bool(link.weather and not link.weather.hop.rain) for link in self.links),
                "Heavy-rain statistics are not counted for {}.",
            ),
            (
                sum(link.sight is None and link.link.height_m is None for link in planned),
                "Line of sight is not checked for {} without heights. Nor is low cloud.",
            ),
            (
                sum(link.sight is None and link.link.height_m is not None for link in planned),
                "Line of sight is not checked for {}, because the height of each end above the ground is not known.",
            ),
            (
                sum(bool(link.sight and not link.sight.has_profile) for link in planned),
                "The ground is taken as flat and bare under {}.",
            ),
            (sum(any(link.warnings()) for link in self.links), "See the warnings in the reasons of {}."),
        ):
            said += [words.format(counted(count, "link"))] if count else []
        if scattered := _scattered_sites(planned):
            said.append(f"Links end over {_ONE_SITE_WITHIN_M} m apart at {quote(scattered[0])}. Is it one site?")
        losses = dict.fromkeys(link.weather.losses for link in self.links if link.weather)
        return [*said, *texts(note for own in losses for note in own.path.conventions)]

    def _link_caveats(self) -> list[str]:
        """Each note on a link's settings, with the links that it applies to."""
        names_of: dict[Note, list[str]] = {}
        for link in self.weakest_first:
            for note in link.link_notes:
                names_of.setdefault(note, []).append(link.name)
        gravest = sorted(names_of, key=lambda note: -note.severity)[:_NOTES_LISTED]
        return [f"{_listed(names_of[note])}: {note}" for note in gravest]

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `fsocore network --json` prints them."""
        return {
            "name": self.project.name,
            "summary": self.summary,
            "counts": self.counts,
            "equipment_cost": self.cost,
            "links": [self._link_dict(link) for link in self.links],
            "left_out": [{"row": own.row.number, "name": own.name, "reason": own.reason} for own in self.left_out],
            "weakest_first": [link.name for link in self.weakest_first],
            "site_to_site": [pair._asdict() for pair in self.connections.pairs],
            "matters_most": self.connections.matters_most,
            "caveats": self.caveats,
            "version": __version__,
        }

    def _link_dict(self, link: LinkResult) -> dict[str, Any]:
        route = link.planned.route
        return link.figures | {
            **dict(zip(("a_site", "b_site"), (site or None for site in link.planned.sites), strict=True)),
            **dict(zip(("latitude", "longitude"), route.middle if route else (None, None), strict=True)),
            "other_columns": dict(link.planned.row.others),
            "assessment": link.weather and link.weather.assessment.as_dict(),
            "state_hours": link.weather and link.weather.state_hours,
            "caveats": link.caveats,
            "targets": link.weather and [own.target_figures for own in link.weather.each],
            "by_rate": link.weather and link.weather.capacity.as_dict()["by_rate"],
            "faults": link.weather and link.weather.faults._asdict(),
            "safety": link.safety and link.safety._asdict(),
            "fixes": [fix.as_dict() for fix in link.fixes],
            "radio": link.weather and link.weather.radio_figures,
            "gain_pct": self.connections.gains_pct.get(link.name),
            "sun": [
                {
                    "receiver": end,
                    "first_utc": str(np.datetime64(int(own.starts_s[0]), "s")),
                    "last_utc": str(np.datetime64(int(own.starts_s[-1]), "s")),
                    "longest_minutes": float(own.minutes.max()),
                }
                for end, found in zip("ab", link.sun, strict=False)
                for own in seasons(found)
            ],
        }


def plan_network(project: Project, from_site: str | None = None) -> NetworkResult:
    """Judge every link of a network, and the routes between its sites.

    Args:
        project: What `open_network` gives.
        from_site: The site from which every other site's availability is given.

    Returns:
        A result with `links`, `weakest_first`, `left_out`, `connections`, `summary` and `caveats`. `.as_dict()` is
        the command's JSON.

    References:
        docs/network.md has the method.
    """
    links, weather, left_out = _judged(project)
    return NetworkResult(project, links, connect(links, from_site), weather.opened, left_out)


def choose_equipment(project: Project) -> Project:
    """Give each link of a network the cheapest equipment of the catalogue that meets its targets.

    Args:
        project: What `open_network` gives.

    Returns:
        The project with those choices, for `plan_network`. A link for which nothing with a price passes stays as it is.

    References:
        docs/equipment.md has the method.
    """
    changed, names_of = {}, dict[str, list[str]]()
    for link in _judged(project)[0]:
        if link.tried and not link.is_blocked and (option := cheapest_option(link.tried, link.planned.sight)):
            changed[link.planned.row.number] = fitted(link.planned.row.cells, option)
            names_of.setdefault(option.caution, []).append(link.name)
    said = [
        f"Other equipment was chosen for {_listed(names)}. {caution}" for caution, names in names_of.items() if caution
    ]
    return replace(with_cells(project, changed), notes=(*project.notes, *said))


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _judged(project: Project) -> tuple[list[LinkResult], WeatherChoice, list[BadRow]]:
    targets_from(project.target_pct, project.rate_gbps, project.targets)
    judge, weather = Judge(project.link, project.models, project.visibility_kind, project.model), WeatherChoice(project)
    planned, left_out = planned_links(project, weather, catalogue := whole(project.catalogue))
    shared, offset_db = Assumptions.of(judge), judge.link.measured_offset_db
    highest_m = max((own.link.height_m for own in planned if own.link.height_m is not None), default=None)
    links = []
    for own in planned:
        figures = None
        presets = tuple(rule.check(own.row.cells.get(rule.name, "")) for rule in (PRESET, RADIO_PRESET))
        if own.record:
            link = replace(own.link, measured_offset_db=offset_db) if offset_db else own.link
            assumed = shared._replace(wavelength_nm=link.wavelength_nm, height_m=link.height_m, highest_m=highest_m)
            setting = Setting(_rain(own, own.record), project.rain_peaks, catalogue, presets)
            figures = Availability.of(own.record, link, own.radio, own.targets, assumed, setting)
        equipment = figures.equipment if figures else Equipment.found(catalogue, own.link, own.radio, presets)
        links.append(LinkResult(own, figures, equipment))
    return links, weather, left_out


def _rain(link: PlannedLink, record: Record) -> RainClimate | None:
    """At the link's middle, or else at its station."""
    place = link.route.middle if link.route else record.origin.place
    return rain_climate(*place) if place else None


def _scattered_sites(links: list[PlannedLink]) -> list[str]:
    first: dict[str, Place] = {}
    ends = (
        (site, place) for link in links if link.route for site, place in zip(link.sites, link.route.ends, strict=True)
    )
    return [site for site, place in ends if apart_m(first.setdefault(site, place), place) > _ONE_SITE_WITHIN_M]
