"""What a reader must know before relying on a result."""

from collections.abc import Iterator

import numpy as np

from fsocore.link.settings import Link
from fsocore.physics.arrays import Flags
from fsocore.physics.attenuation import MODEL_LABELS, MODEL_VALIDITY, acts, is_valid, losses
from fsocore.physics.beam import diffraction_limit_mrad
from fsocore.physics.causes import VISIBILITY_FLOOR_KM, contrast_visibility_km
from fsocore.physics.conditions import Conditions
from fsocore.quantities import WEATHER
from fsocore.whatif.estimate import Estimate
from fsocore.whatif.fixes import TRACKING_BELOW_MRAD

_WATER_BANDS_NM = ((925, 970), (1110, 1165), (1330, 1490))
_SHAPE_THE_LOSS = ("visibility_km", "rain_mm_h", "snow_mm_h", "dust_mg_m3")


def convention_caveat(visibility_kind: str) -> str:
    if visibility_kind == "mor":
        return "Visibility is taken as instrument MOR (5% contrast) and multiplied by 1.306."
    return "Visibility is taken at 2% contrast, which is cautious."


def row_caveats(
    reported: Conditions, is_upper_bound: Flags, result: Estimate, visibility_kind: str, model: str
) -> Iterator[tuple[Flags, str]]:
    """Each caveat with the rows that it applies to."""
    yield is_upper_bound, "The reported visibility is an upper bound, so the loss is at least this."
    yield (
        contrast_visibility_km(reported.visibility_km, visibility_kind) < VISIBILITY_FLOOR_KM,
        f"Visibility under {VISIBILITY_FLOOR_KM} km is computed as {VISIBILITY_FLOOR_KM} km; the loss may be higher.",
    )
    yield from ((rows, f"{reason}, so the verdict follows the physics.") for rows, reason in result.distrust)
    for name in () if model else _SHAPE_THE_LOSS:
        quantity = WEATHER[name]
        low, high = quantity.span
        yield (
            getattr(result.resolved, name) > high,
            f"{quantity.label} is outside the forest's range of {low:g} to {high:g} {quantity.unit}: "
            "rely on the physics.",
        )
    yield (
        np.isnan(reported.temperature_c) & (result.resolved.snow_mm_h > 0),
        "With no temperature, snow is taken as the worse of wet and dry.",
    )
    for rival in (rival for rival in vars(result.models).values() if rival in MODEL_VALIDITY):
        baseline = losses(result.resolved, result.wavelength_nm)
        yield (
            acts(rival, baseline) & ~is_valid(rival, baseline, result.wavelength_nm),
            f"The {MODEL_LABELS[rival]} model is used outside its range: {MODEL_VALIDITY[rival]}.",
        )


def link_caveats(link: Link) -> Iterator[str]:
    limit_mrad = diffraction_limit_mrad(link.wavelength_nm, link.tx_aperture_cm)
    if link.divergence_mrad < limit_mrad:
        yield (
            f"A {link.tx_aperture_cm:g} cm aperture cannot launch a beam of {link.divergence_mrad:g} mrad. "
            f"Its diffraction limit, {limit_mrad:.3g} mrad, is used."
        )
    if link.divergence_mrad < TRACKING_BELOW_MRAD:
        yield f"A beam under {TRACKING_BELOW_MRAD} mrad needs active tracking, or building sway will break the link."
    if any(low <= link.wavelength_nm <= high for low, high in _WATER_BANDS_NM):
        yield f"Water vapour absorbs strongly near {link.wavelength_nm:g} nm. That loss is not modelled."
    if link.sensitivity_dbm is None:
        yield (
            f"The vendor's rating stands for a sensitivity of {link.threshold_dbm:.1f} dBm. A rating cancels "
            "any change of power or optics: to try one, give that sensitivity in its place."
        )
