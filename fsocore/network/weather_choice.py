"""Which weather record each link takes. Nothing here reads a path that a row names."""

import re
from functools import cached_property

import numpy as np

from fsocore.errors import LinkError, NoSuchSiteError, quote
from fsocore.network.project import Project
from fsocore.network.sites import Place
from fsocore.weather import sites
from fsocore.weather.airports import distance_km
from fsocore.weather.record import Origin, Record

NEAR_KM = 100.0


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
