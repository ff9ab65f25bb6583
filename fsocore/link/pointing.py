"""How much sway a link tolerates, and the divergence that suits its mount best."""

from dataclasses import replace
from typing import NamedTuple

from fsocore.core.numbers import round_numbers
from fsocore.core.quantities import LINK
from fsocore.link.budget import Link, budget
from fsocore.physics.optics import diffraction_limit_mrad, pointing_error_mrad

TRACKING_BELOW_MRAD = 0.5


class Pointing(NamedTuple):
    """`tolerated_mrad` is the twist or the tilt, each alone, at which the link goes down. None if it is down anyway.

    `best_gain_db` is what `best_divergence_mrad` adds to the margin. None where the pointing loss is stated.
    """

    mount: str | None
    sway_mrad: float
    loss_db: float
    tolerated_mrad: float | None
    best_divergence_mrad: float
    best_gain_db: float | None


def pointing_of(link: Link, attenuation_db_km: float) -> Pointing | None:
    """None where the width of the beam is not known."""
    if link.rating_only:
        return None
    best_mrad = best_divergence_mrad(link)
    gain_db = budget(link, 0.0, divergence_mrad=best_mrad).margin_db - budget(link, 0.0).margin_db
    return Pointing(
        link.mount,
        link.swing_mrad,
        link.own_pointing_db,
        tolerated_mrad(link, attenuation_db_km),
        best_mrad,
        float(gain_db) if link.pointing_loss_db is None else None,
    )


def tolerated_mrad(link: Link, attenuation_db_km: float) -> float | None:
    items = budget(link, attenuation_db_km)
    if link.rating_only or (spare_db := float(items.margin_db + items.pointing_db)) < 0:
        return None
    error_mrad = pointing_error_mrad(spare_db, link.beam_mrad)
    untracked_mrad = error_mrad - link.alignment_mrad
    if link.tracking:
        return link.tracking_range_mrad if error_mrad >= link.tracking_residual_mrad else None
    return untracked_mrad if untracked_mrad > 0 else None


def best_divergence_mrad(link: Link) -> float:
    """To three digits. A narrower beam has less geometric loss, and a wider one less pointing loss."""
    narrowest_mrad = diffraction_limit_mrad(link.wavelength_nm, link.tx_aperture_cm)
    tried = round_numbers(
        max(narrowest_mrad, 0 if link.tracking else TRACKING_BELOW_MRAD), LINK["divergence_mrad"].high
    )
    # Of those that are equally good, the widest.
    return float(tried[::-1][budget(_by_mount(link), 0.0, divergence_mrad=tried[::-1]).margin_db.argmax()])


def _by_mount(link: Link) -> Link:
    return link if link.pointing_loss_db is None else replace(link, pointing_loss_db=None)
