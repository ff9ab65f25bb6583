"""All that leans on a library's insides, for want of a public way. tests/core/test_insides.py guards each."""

import atexit
import gc
from typing import Any


def skip_collection_at_exit() -> None:
    """Python would walk every object that pandas and SciPy have made, which takes a quarter of a short command."""
    atexit.register(gc.freeze)


def monthly_rain_mm(latitudes: Any, longitudes: Any) -> list[Any]:
    """For each month, from the maps of ITU-R P.837-7. itur offers only what it derives from them."""
    from itur.models import itu837

    maps = itu837._ITU837_7()
    return [maps.Mt(latitudes, longitudes % 360, month) for month in range(1, 13)]
