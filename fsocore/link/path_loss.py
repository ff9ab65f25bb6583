"""What reported weather takes from a beam for each km: the expected loss, and each alternative to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fsocore.core.notes import Note
from fsocore.physics import visibility
from fsocore.physics.arrays import Flags, Floats, Numbers
from fsocore.physics.attenuation import (
    BASELINE,
    MODEL_CHOICES,
    MODEL_LABELS,
    MODEL_VALIDITY,
    Losses,
    Models,
    acts,
    is_valid,
    losses,
)
from fsocore.physics.causes import as_dust, may_be_dust, resolve
from fsocore.physics.conditions import Conditions, Resolved
from fsocore.physics.prediction import Learned, Prediction

IF_DUST, TOP_OF_RAIN_CLASS = Note("if_dust"), Note("top_of_rain_class")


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
