"""Where a link's settings leave the range that the budget holds for."""

from collections.abc import Iterator

import numpy as np

from fsocore.core.notes import Note
from fsocore.link.budget import budget
from fsocore.link.settings import Link
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.attenuation import GAS_DB_KM
from fsocore.physics.beam import diffraction_limit_mrad
from fsocore.physics.receiver import quantum_limit_dbm
from fsocore.physics.scintillation import MOST_RYTOV_VARIANCE, rytov_variance

TRACKING_BELOW_MRAD = 0.5
# A generic receiver takes 0 dBm, and its terminal can turn the power down by 20 dB.
MOST_LEVEL_DBM = 20.0
_WATER_BANDS_NM = ((925, 970), (1110, 1165), (1330, 1490))


def link_checks(link: Link, **swept: Floats) -> Iterator[tuple[Flags, Note]]:
    """Each note, with the `swept` values that it applies to."""
    wavelength_nm, divergence_mrad = link.wavelength_nm, swept.get("divergence_mrad", link.divergence_mrad)
    narrowest_mrad = diffraction_limit_mrad(wavelength_nm, link.tx_aperture_cm)
    best_dbm = quantum_limit_dbm(wavelength_nm, link.bit_rate_gbps)
    rytov = rytov_variance(link.cn2, swept.get("length_km", link.length_km), wavelength_nm)
    checks = [
        (
            any(low <= wavelength_nm <= high for low, high in _WATER_BANDS_NM),
            Note("absorption_band", wavelength_nm=wavelength_nm),
        ),
        (budget(link, GAS_DB_KM, **swept).expected_level_dbm > MOST_LEVEL_DBM, Note("overload", dbm=MOST_LEVEL_DBM)),
        (
            not link.tracking and np.maximum(divergence_mrad, narrowest_mrad) < TRACKING_BELOW_MRAD,
            Note("needs_tracking", mrad=TRACKING_BELOW_MRAD),
        ),
        (rytov > MOST_RYTOV_VARIANCE, Note("turbulence_past_range", cn2=link.cn2, most=MOST_RYTOV_VARIANCE)),
        (
            link.threshold_dbm < best_dbm,
            Note("past_quantum_limit", dbm=link.threshold_dbm, best_dbm=best_dbm, gbps=link.bit_rate_gbps),
        ),
        (divergence_mrad < narrowest_mrad, Note("diffraction_limited", cm=link.tx_aperture_cm, mrad=narrowest_mrad)),
        (link.sensitivity_dbm is None, Note("rated_link", dbm=link.threshold_dbm)),
        (link.measured_offset_db > 0, Note("offset_applied", db=link.measured_offset_db)),
    ]
    return ((np.asarray(applies), note) for applies, note in checks)


def link_notes(link: Link) -> tuple[Note, ...]:
    return tuple(note for applies, note in link_checks(link) if applies)
