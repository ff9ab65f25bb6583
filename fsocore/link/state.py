"""Whether a link is up, marginal or down in each row of weather. Nothing else decides that.

Reported weather becomes an expected loss and its alternatives, and those become margins and an assessment.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats, Numbers
from fsocore.core.assessment import MOMENT, Assessment
from fsocore.core.notes import Note, Severity
from fsocore.link.budget import SWAY_MRAD, Link, bearable_db_km, budget, launched_mrad
from fsocore.link.pointing import TRACKING_BELOW_MRAD
from fsocore.link.safety import is_class_4, laser_safety
from fsocore.physics import visibility
from fsocore.physics.attenuation import (
    BASELINE,
    GAS_DB_KM,
    MODEL_CHOICES,
    MODEL_LABELS,
    MODEL_VALIDITY,
    Losses,
    Models,
    acts,
    is_valid,
    losses,
)
from fsocore.physics.conditions import Conditions, Learned, Prediction, Resolved
from fsocore.physics.optics import MOST_RYTOV_VARIANCE, diffraction_limit_mrad, quantum_limit_dbm, rytov_variance
from fsocore.physics.visibility import as_dust, may_be_dust, resolve

_WATER_BANDS_NM = ((925, 970), (1110, 1165), (1330, 1490))

IF_DUST, TOP_OF_RAIN_CLASS = Note("if_dust"), Note("top_of_rain_class")


def link_checks(link: Link, **swept: Floats) -> Iterator[tuple[Flags, Note]]:
    """Each note, with the `swept` values that it applies to."""
    wavelength_nm, divergence_mrad = link.wavelength_nm, swept.get("divergence_mrad", link.divergence_mrad)
    narrowest_mrad = diffraction_limit_mrad(wavelength_nm, link.tx_aperture_cm)
    best_dbm = quantum_limit_dbm(wavelength_nm, link.bit_rate_gbps)
    length_km, most_dbm = swept.get("length_km", link.length_km), link.overload_dbm + link.power_control_db
    rytov, safety = rytov_variance(link.cn2, length_km, wavelength_nm), laser_safety(link)
    sways_unjudged = link.rating_only and link.pointing_loss_db is None and link.swing_mrad > SWAY_MRAD["building"]
    checks = [
        (
            any(low <= wavelength_nm <= high for low, high in _WATER_BANDS_NM),
            Note("absorption_band", wavelength_nm=wavelength_nm),
        ),
        (
            not link.rating_only and budget(link, GAS_DB_KM, **swept).expected_level_dbm > most_dbm,
            Note("overload", dbm=most_dbm),
        ),
        (
            not link.tracking and launched_mrad(link, **swept) < TRACKING_BELOW_MRAD,
            Note("needs_tracking", mrad=TRACKING_BELOW_MRAD),
        ),
        (
            link.tracking and not link.follows_sway and not link.rating_only,
            Note("sway_past_tracker", sway_mrad=link.swing_mrad, range_mrad=link.tracking_range_mrad),
        ),
        (sways_unjudged, Note("sway_not_judged")),
        (length_km > (link.longest_km or np.inf), Note("past_vendors_length", km=link.longest_km)),
        (rytov > MOST_RYTOV_VARIANCE, Note("turbulence_past_range", cn2=link.cn2, most=MOST_RYTOV_VARIANCE)),
        (
            link.threshold_dbm < best_dbm,
            Note("past_quantum_limit", dbm=link.threshold_dbm, best_dbm=best_dbm, gbps=link.bit_rate_gbps),
        ),
        (divergence_mrad < narrowest_mrad, Note("diffraction_limited", cm=link.tx_aperture_cm, mrad=narrowest_mrad)),
        (link.rating_only, Note("rating_only")),
        (link.sensitivity_dbm is None and not link.rating_only, Note("rated_link", dbm=link.threshold_dbm)),
        (is_class_4(link, **swept), Note("laser_not_approved")),
        (True, safety.note),
        (link.measured_offset_db > 0, Note("offset_applied", db=link.measured_offset_db)),
    ]
    return ((np.asarray(applies), note) for applies, note in checks)


def link_notes(link: Link) -> tuple[Note, ...]:
    return tuple(note for applies, note in link_checks(link) if applies)


def link_barriers(link: Link) -> list[Note]:
    """What keeps a link from approval in any weather."""
    return [note for note in link_notes(link) if note.severity]


@dataclass(frozen=True, eq=False)
class PathLoss:
    """One element a row of weather, in dB/km. Each part is worked out when first asked for."""

    reported: Conditions
    wavelength_nm: Numbers
    height_m: float | None
    visibility_kind: str
    models: Models
    learned: Learned

    @cached_property
    def resolved(self) -> Resolved:
        return resolve(self.reported, self.wavelength_nm, self.visibility_kind, self.height_m)

    @cached_property
    def losses(self) -> Losses:
        return losses(self.resolved, self.wavelength_nm, self.models)

    @cached_property
    def physics_db_km(self) -> Floats:
        return self.losses.total_db_km

    @cached_property
    def prediction(self) -> Prediction:
        return self.learned.predict(self.resolved, self.wavelength_nm)

    @cached_property
    def expected_db_km(self) -> Floats:
        """The worse of the physics and the ML model."""
        return np.maximum(self.physics_db_km, self.prediction.db_km) if self.learned.decides else self.physics_db_km

    @cached_property
    def other_models_db_km(self) -> dict[str, Floats]:
        """With each other model swapped in, one at a time; NaN where that model is not valid."""
        found = {}
        for choice in MODEL_CHOICES:
            for model in choice.options:
                valid = is_valid(model, self._baseline, self.wavelength_nm)
                if model != getattr(self.models, choice.name) and valid.any():
                    swapped = replace(self.models, **{choice.name: model})
                    found[model] = self._where(valid, self.resolved, swapped)
        return found

    @cached_property
    def if_dust_db_km(self) -> Floats:
        """The loss if the haze is dust; NaN where it cannot be, or where there is no haze."""
        dusty = as_dust(self.resolved, self.wavelength_nm)
        return self._where(
            may_be_dust(self.resolved) & (dusty.dust_mg_m3 > self.resolved.dust_mg_m3), dusty, self.models
        )

    @cached_property
    def alternatives_db_km(self) -> dict[Note, Floats]:
        """Every other reading that could be the truth, under the note that names it; NaN where it could not."""
        resolved = self.resolved
        found = {
            Note("by_model", model=model, label=MODEL_LABELS[model]): loss_db_km
            for model, loss_db_km in self.other_models_db_km.items()
        }
        found[IF_DUST] = self.if_dust_db_km
        if (may_be_heavier := resolved.most_rain_mm_h > resolved.rain_mm_h).any():
            heavier = replace(resolved, rain_mm_h=resolved.most_rain_mm_h)
            found[TOP_OF_RAIN_CLASS] = self._where(may_be_heavier, heavier, self.models)
        return {note: loss_db_km for note, loss_db_km in found.items() if not np.isnan(loss_db_km).all()}

    @cached_property
    def notes(self) -> dict[Note, Flags]:
        """Each with the rows that it applies to."""
        return {note: rows for rows, note in self._notes() if rows.any()} | self.learned_notes

    @cached_property
    def learned_notes(self) -> dict[Note, Flags]:
        return {note: rows for rows, note in self.learned.notes(self.resolved, self.wavelength_nm) if rows.any()}

    @property
    def conventions(self) -> dict[Note, Flags]:
        """How the visibility was read, with the rows that were read so."""
        kinds, is_day = visibility.conventions_of(self.reported, self.visibility_kind), self.reported.is_day
        rows_of = {
            Note("read_at_contrast"): kinds == visibility.CONTRAST,
            Note("read_as_mor"): kinds == visibility.MOR,
            Note("read_as_asos_by_night"): (kinds == visibility.ASOS) & ~is_day,
            Note("read_as_asos_by_day"): (kinds == visibility.ASOS) & is_day,
            Note("read_as_icao_by_night"): (kinds == visibility.ICAO) & ~is_day,
            Note("read_as_icao_by_day"): (kinds == visibility.ICAO) & is_day,
        }
        return {note: rows for note, rows in rows_of.items() if rows.any()}

    @cached_property
    def _baseline(self) -> Losses:
        return self.losses if self.models == BASELINE else losses(self.resolved, self.wavelength_nm)

    def _where(self, rows: Flags, weather: Resolved, models: Models) -> Floats:
        return np.where(rows, losses(weather, self.wavelength_nm, models).total_db_km, np.nan)

    def _notes(self) -> Iterator[tuple[Flags, Note]]:
        reported, resolved, floor_km = self.reported, self.resolved, visibility.VISIBILITY_FLOOR_KM
        at_surface = visibility.takes_surface(reported, self.height_m)
        is_bound = reported.is_upper_bound & ~at_surface
        yield is_bound, Note("visibility_is_bound", km=floor_km)
        yield (reported.visibility_km < floor_km) & ~is_bound, Note("visibility_under_floor", km=floor_km)
        yield at_surface, Note("surface_visibility", height_m=visibility.AT_SURFACE_UNDER_M)
        yield visibility.is_in_cloud(reported, self.height_m), Note("in_cloud", km=visibility.IN_CLOUD_KM)
        yield np.isnan(reported.temperature_c) & (resolved.snow_mm_h > 0), Note("snow_without_temperature")
        # The baseline is then among the alternatives, so the verdict still rests on a valid model.
        for model in (model for model in vars(self.models).values() if model in MODEL_VALIDITY):
            yield (
                acts(model, self._baseline) & ~is_valid(model, self._baseline, self.wavelength_nm),
                Note("model_out_of_range", label=MODEL_LABELS[model], validity=MODEL_VALIDITY[model]),
            )


@dataclass(frozen=True, eq=False)
class LinkState:
    """The losses that a link must survive, and the notes on the weather with the rows that each applies to.

    In any method, `swept` puts an array in place of one of the link's settings, as in `budget`.
    """

    link: Link
    expected_db_km: Floats
    alternatives_db_km: Mapping[Note, Floats] = field(default_factory=dict)
    notes: Mapping[Note, Flags] = field(default_factory=dict)

    @classmethod
    def of(cls, link: Link, loss: PathLoss) -> Self:
        return cls(link, loss.expected_db_km, loss.alternatives_db_km, loss.notes)

    def margin_db(self, alternative: Note | None = None) -> Floats:
        return budget(self.link, self.alternatives_db_km[alternative] if alternative else self.expected_db_km).margin_db

    def is_down(self, **swept: Floats) -> Flags:
        return self.expected_db_km > bearable_db_km(self.link, 0.0, **swept)

    def is_up(self, **swept: Floats) -> Flags:
        return np.asarray(self.severities(**swept) == Severity.INFO)

    def severities(self, **swept: Floats) -> NDArray[np.int8]:
        worst = np.zeros(1, np.int8)
        for checks in self._checks(**swept).values():
            for rows, note in checks:
                worst = np.maximum(worst, rows * np.int8(note.severity))
        return worst

    def verdicts(self) -> NDArray[np.str_]:
        return np.array(MOMENT.verdicts)[self.severities()]

    def assessment(self, row: int | None = None) -> Assessment:
        """Of one row, or of all together."""

        def applies(rows: Flags) -> bool:
            return bool(rows.any() if row is None or not rows.ndim else rows[row])

        found = {name: tuple(note for rows, note in own if applies(rows)) for name, own in self._checks().items()}
        return Assessment(MOMENT, found)

    def _checks(self, **swept: Floats) -> dict[str, Iterator[tuple[Flags, Note]]]:
        link, limit_db_km = self.link, bearable_db_km(self.link, 0.0, **swept)
        is_down = self.expected_db_km > limit_db_km
        is_short = self.expected_db_km > bearable_db_km(link, link.required_margin_db, **swept)
        margin = (is_down, Note("no_margin")), (is_short & ~is_down, Note("short_margin", db=link.required_margin_db))
        return {
            "link": link_checks(link, **swept),
            "weather": ((rows, note) for note, rows in self.notes.items()),
            "margin": iter(margin),
            "alternatives": (
                ((loss_db_km > limit_db_km) & ~is_down, Note("down_by_alternative", reading=reading))
                for reading, loss_db_km in self.alternatives_db_km.items()
            ),
        }


def caveats_of(assessment: Assessment) -> list[Note]:
    """What a reader must know beside a moment's verdict and its reason."""
    return assessment.of_checks("link", "weather")
