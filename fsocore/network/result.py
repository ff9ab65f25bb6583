"""A whole network, judged."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fsocore.availability import numbers
from fsocore.availability.caveats import DEMONSTRATION
from fsocore.availability.climate import Assumptions
from fsocore.availability.hop import Hop
from fsocore.availability.result import Availability
from fsocore.errors import quote
from fsocore.link.itu import RainClimate, rain_climates
from fsocore.link.presets import PRESET, matching_preset
from fsocore.network.connections import Connections, connect
from fsocore.network.link_result import VERDICTS, LinkResult
from fsocore.network.links import PlannedLink, planned_links
from fsocore.network.project import Project
from fsocore.network.sites import Place, apart_m
from fsocore.network.sun import seasons
from fsocore.network.weather_choice import WeatherChoice
from fsocore.quantities import TARGET, VISIBILITY_KIND, counted
from fsocore.version import __version__
from fsocore.weather.record import Record
from fsocore.whatif.caveats import convention_caveat

_ONE_SITE_WITHIN_M = 300


@dataclass(frozen=True, eq=False)
class Network:
    """`links` are in the project's order. `records` has the weather in use, by the name that finds it."""

    project: Project
    links: list[LinkResult]
    connections: Connections
    records: dict[str, Record]

    @cached_property
    def weakest_first(self) -> list[LinkResult]:
        return sorted(self.links, key=lambda link: (VERDICTS.index(link.verdict), -link.overspend))

    @cached_property
    def counts(self) -> dict[str, int]:
        found = Counter(link.verdict for link in self.links)
        return {verdict: found[verdict] for verdict in reversed(VERDICTS)}

    @property
    def is_demonstration(self) -> bool:
        return any(record.origin.kind == "synthetic" for record in self.records.values())

    @property
    def tone(self) -> str:
        """The verdict on the whole."""
        worst = self.weakest_first[0].verdict
        return "fails" if worst == "blocked" else worst

    @property
    def summary(self) -> str:
        counts, weakest = self.counts, self.weakest_first[0]
        passing = counts["meets"] + counts["marginal"]
        text = (
            f"{passing:,} of {counted(len(self.links), 'link')} {'meets its' if passing == 1 else 'meet their'} target"
        )
        text += f", {counts['marginal']:,} only marginally." if counts["marginal"] else "."
        if undecided := sum(link.meets_target is None for link in self.links):
            text += f" For {undecided:,} the weather is missing or cannot show it."
        if weakest.meets_target is False:
            state = "is blocked" if weakest.is_blocked else f"is up {numbers.percent(weakest.availability_pct or 0)}"
            text += f" The weakest, {weakest.name}, {state}. Cheapest fix: {weakest.fix}."
        return text

    @cached_property
    def caveats(self) -> list[str]:
        planned = [link.planned for link in self.links]
        said = [*[DEMONSTRATION] * self.is_demonstration, *self.project.notes, *self.connections.notes]
        origins = [record.origin for record in dict.fromkeys(self.records.values())]
        unused = [name for name, own in self.project.records.items() if own not in self.records.values()]
        if (
            any("preset" in link.row.cells for link in planned)
            and matching_preset(self.project.link) != PRESET.options[0]
        ):
            said.append("Rows that name a preset keep its terminals, whatever the link settings for the whole network.")
        for names, words in (
            (unused, "No link uses this weather. Name it in the weather column: {}."),
            ([own.name for own in origins if not own.shows_dust], "Without weather codes, dust cannot show in: {}."),
            ([own.name for own in origins if own.kind == "typical year"], "A typical year understates extremes: {}."),
        ):
            said += [words.format("; ".join(names))] * bool(names)
        said += [f"{own.name}: {note}" for own in origins for note in own.notes if "is read as" in note]
        for count, words in (
            (
                sum(bool(link.weather and not link.weather.hop.rain) for link in self.links),
                "Rain peaks are not counted for {}.",
            ),
            (sum(link.sight is None for link in planned), "Line of sight is not checked for {} without heights."),
            (
                sum(bool(link.sight and not link.sight.has_profile) for link in planned),
                "The ground is taken as flat and bare under {}.",
            ),
            (sum(any(link.warnings()) for link in self.links), "See the warnings in the reasons of {}."),
        ):
            said += [words.format(counted(count, "link"))] * bool(count)
        if scattered := _scattered_sites(planned):
            said.append(f"Links end over {_ONE_SITE_WITHIN_M} m apart at {quote(scattered[0])}. Is it one site?")
        return [*said, convention_caveat(self.project.visibility_kind)]

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `fsocore network --json` prints them."""
        return {
            "name": self.project.name,
            "summary": self.summary,
            "links": [self._link_dict(link) for link in self.links],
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
            "fixes": [fix._asdict() for fix in link.fixes],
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


def plan_network(project: Project, from_site: str | None = None) -> Network:
    TARGET.check(project.target_pct)
    kind, weather = VISIBILITY_KIND.check(project.visibility_kind), WeatherChoice(project)
    planned = planned_links(project, weather)
    links = []
    for link, rain in zip(planned, _rains(planned, project.rain_peaks), strict=True):
        figures = None
        if link.record:
            assumed = Assumptions(link.link.wavelength_nm, kind, project.models, "")
            figures = Availability.of(link.record, Hop(link.link, link.radio, rain), link.target_pct, assumed)
        links.append(LinkResult(link, figures, rain))
    return Network(project, links, connect(links, from_site), weather.opened)


def _rains(links: list[PlannedLink], rain_peaks: bool) -> list[RainClimate | None]:
    """At the link's middle. A radio without one takes its station's."""
    places: dict[int, Place] = {}
    for at, link in enumerate(links):
        if link.record and link.route and (rain_peaks or link.radio):
            places[at] = link.route.middle
        elif link.record and link.radio and link.record.origin.place:
            places[at] = link.record.origin.place
    found = dict(zip(places, rain_climates(*np.array(list(places.values())).T), strict=True)) if places else {}
    return [found.get(at) for at in range(len(links))]


def _scattered_sites(links: list[PlannedLink]) -> list[str]:
    first: dict[str, Place] = {}
    ends = (
        (site, place) for link in links if link.route for site, place in zip(link.sites, link.route.ends, strict=True)
    )
    return [site for site, place in ends if apart_m(first.setdefault(site, place), place) > _ONE_SITE_WITHIN_M]
