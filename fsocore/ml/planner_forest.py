"""The shipped forest: attenuation from weather and wavelength, with a 90% interval."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats, Numbers
from fsocore.core.errors import ModelError
from fsocore.core.notes import Note
from fsocore.core.paths import MODELS_STORE
from fsocore.core.quantities import WEATHER
from fsocore.ml.inputs import FEATURES, feature_matrix
from fsocore.ml.trees import TreeArrays, Trees
from fsocore.physics.conditions import Conditions, Prediction, Resolved
from fsocore.physics.particles import snow_is_wet
from fsocore.physics.visibility import resolve

FOREST_FOLDER = MODELS_STORE / "planner_forest"
FORMAT_VERSION = 1
FOREST_FEATURES = (*FEATURES, "snow_alone")
_SHAPE_THE_LOSS = ("visibility_km", "rain_mm_h", "snow_mm_h", "dust_mg_m3")
_WITHOUT_EFFECT = ("humidity_pct", "wind_m_s", "pressure_hpa", "month", "season")
# Keeps the interval open where every tree agrees.
LEAST_SPREAD = 1e-4
_LOG_LOSS_EDGES = np.log([1, 3, 10, 30, 100, 300])
_VISIBILITY_EDGES_KM = (0.1, 0.5, 2, 6)
INTERVAL_GROUPS = (8, len(_LOG_LOSS_EDGES) + 1, len(_VISIBILITY_EDGES_KM) + 1)

_loading = Lock()


@dataclass(frozen=True)
class PlannerForest:
    """The trees predict log attenuation. The interval is their spread times a calibrated factor."""

    trees: Trees
    interval_factors: Floats
    decides = True
    offset_db = 0.0

    def predict(self, resolved: Resolved, wavelength_nm: Numbers) -> Prediction:
        mean, spread = self.trees.mean_and_spread(asked_matrix(resolved, wavelength_nm))
        half_width = self.interval_factors[interval_group(resolved, mean)] * (spread + LEAST_SPREAD)
        return Prediction(np.exp(mean), np.exp(mean - half_width), np.exp(mean + half_width))

    def notes(self, resolved: Resolved, wavelength_nm: Numbers) -> Iterator[tuple[Flags, Note]]:
        """Beyond its range the forest levels off near the physics, and the worse of the two still counts."""
        for name in _SHAPE_THE_LOSS:
            quantity = WEATHER[name]
            low, high = quantity.span
            note = Note("past_forest_range", label=quantity.label, low=low, high=high, unit=quantity.unit)
            yield getattr(resolved, name) > high, note


def forest_matrix(resolved: Resolved, wavelength_nm: Numbers) -> NDArray[np.float32]:
    return np.column_stack([feature_matrix(resolved, wavelength_nm), resolved.is_snow_alone])


def asked_matrix(resolved: Resolved, wavelength_nm: Numbers) -> NDArray[np.float32]:
    """Inputs with no physical effect take typical values.

    What the trees learned from them is noise, and it must not give the same weather two verdicts.
    """
    unstated = np.full(len(resolved), np.nan)
    is_dry = (resolved.snow_mm_h > 0) & ~snow_is_wet(resolved.snow_mm_h, resolved.temperature_c, wavelength_nm)
    typical = replace(resolved, temperature_c=np.where(is_dry, -5.0, 15.0), **dict.fromkeys(_WITHOUT_EFFECT, unstated))
    return forest_matrix(typical, wavelength_nm)


def mixture(resolved: Resolved) -> NDArray[np.intp]:
    """Which of rain, snow and dust are present, as 0 to 7."""
    return np.asarray((resolved.rain_mm_h > 0) + 2 * (resolved.snow_mm_h > 0) + 4 * (resolved.dust_mg_m3 > 0))


def interval_group(resolved: Resolved, log_db_km: Floats) -> NDArray[np.intp]:
    """Each kind of weather has its own interval factor, so that coverage holds whatever the climate."""
    bands = np.digitize(log_db_km, _LOG_LOSS_EDGES), np.digitize(resolved.visibility_km, _VISIBILITY_EDGES_KM)
    return np.asarray(np.ravel_multi_index((mixture(resolved), *bands), INTERVAL_GROUPS))


def read_manifest(folder: Path = FOREST_FOLDER) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    return manifest


def load_arrays(folder: Path = FOREST_FOLDER) -> TreeArrays:
    with (folder / "trees.npz").open("rb") as file, np.load(file) as stored:
        return TreeArrays(*(stored[name] for name in TreeArrays._fields))


def load_forest(folder: Path) -> PlannerForest:
    try:
        manifest = read_manifest(folder)
        if manifest["format_version"] != FORMAT_VERSION or tuple(manifest["features"]) != FOREST_FEATURES:
            raise ValueError("it was made for another version")
        return PlannerForest(Trees(load_arrays(folder), len(FOREST_FEATURES)), np.array(manifest["interval_factors"]))
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(
            f"The planner's forest in {folder} cannot be loaded ({error}). Reinstall, or run `make model`."
        ) from error


def planner_forest() -> PlannerForest:
    """Loaded once, however many sessions ask at the same moment."""
    with _loading:
        return _shipped_forest()


@cache
def _shipped_forest() -> PlannerForest:
    return load_forest(FOREST_FOLDER)


def warm_up() -> None:
    """Predict enough rows to load the compiled kernel, or to compile and cache it on a new install."""
    planner_forest().predict(resolve(Conditions.of(visibility_km=np.ones(25_000)), 1550.0), 1550.0)


if __name__ == "__main__":
    warm_up()
