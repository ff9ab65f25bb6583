"""Attenuation from a log of received power."""

from typing import NamedTuple

import numpy as np

from fsocore.errors import TableError
from fsocore.learn.inputs import Inputs, Rows
from fsocore.link.budget import budget
from fsocore.link.settings import Link
from fsocore.physics.arrays import Floats
from fsocore.physics.attenuation import GAS_DB_KM, losses

_CLEAREST_SHARE = 0.1
# Where even the clearest rows lose more than this, weather and offset cannot be told apart.
_CLEAR_UP_TO_DB_KM = 2.0


class Converted(NamedTuple):
    attenuation_db_km: Floats
    offset_db: float
    notes: list[str]


def attenuation_from_power(received_dbm: Floats, inputs: Inputs, train: Rows, link: Link) -> Converted:
    """The budget misses a real link by a constant, which is fitted on the clearest training rows."""
    lost_db = float(budget(link, 0.0).expected_level_dbm) - received_dbm
    if "visibility_km" in inputs.names:
        physics_db_km = losses(*inputs.take(train).weather()).total_db_km
        is_clear = physics_db_km <= np.nanquantile(physics_db_km, _CLEAREST_SHARE)
        offset_db = float(np.median((lost_db[train] - physics_db_km * link.length_km)[is_clear]))
        basis = "the clearest tenth of the training rows"
        if np.median(physics_db_km[is_clear]) > _CLEAR_UP_TO_DB_KM:
            basis += ", which are not clear, so it leans on the physics"
    else:
        offset_db = float(np.quantile(lost_db[train], _CLEAREST_SHARE / 2)) - GAS_DB_KM * link.length_km
        basis = "the strongest tenth of the training rows, as there is no visibility"
    if np.median(received_dbm) > link.power_dbm:
        raise TableError(
            f"The received power is mostly above the {link.power_dbm:g} dBm that is sent. Give it in dBm, "
            "and check power_dbm."
        )
    notes = [
        f"Received power became attenuation over {link.length_km:g} km. In clear air the link gets "
        f"{abs(offset_db):.1f} dB {'less' if offset_db >= 0 else 'more'} than its budget, fitted on {basis}."
    ]
    if offset_db < 0:
        notes.append("The planner does not count on that gain.")
    return Converted((lost_db - offset_db) / link.length_km, offset_db, notes)
