"""Which link ends are at the same site."""

import math
from contextlib import suppress
from itertools import product
from typing import Any

# Lines drawn by hand never meet exactly.
SAME_SITE_M = 20.0
_M_PER_DEGREE = 111_195.0
_NEIGHBOURS = tuple(product((0, -1, 1), repeat=2))
Place = tuple[float, float]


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
