"""What a run trains on, and the two built-in sets in that form."""

from dataclasses import dataclass, field, replace

import numpy as np

from fsocore.errors import TableError, ValueRangeError, quote
from fsocore.learn.features import FEATURES, feature_matrix
from fsocore.learn.inputs import Inputs
from fsocore.learn.planning_set import planning_set
from fsocore.learn.receiver_floor import Floor
from fsocore.learn.regimes import regime_by_loss
from fsocore.learn.splits import Split, hold_out
from fsocore.physics.arrays import Floats
from fsocore.quantities import SEASON, WEATHER
from fsocore.study.paper_set import WAVELENGTH_NM, paper_set
from fsocore.study.settings import LEAST_ROWS, TrainSettings

ATTENUATION = "attenuation_db_km"
SET_NAMES = {"paper": "Paper set (synthetic replica)", "planning": "Planning set (synthetic)"}
_LEAST_TRAIN_ROWS, _LEAST_TEST_ROWS = 30, 5


@dataclass(frozen=True)
class Dataset:
    """`kind` is paper (also when saved and read back), planning or log.

    An attenuation `target` is in dB/km; with `log_target` it is the log10.
    """

    name: str
    kind: str
    inputs: Inputs
    target: Floats
    split: Split
    target_name: str = ATTENUATION
    is_attenuation: bool = True
    log_target: bool = False
    has_clock: bool = False
    notes: list[str] = field(default_factory=list)
    clear_air_offset_db: float | None = None
    floor: Floor | None = None
    is_built_in: bool = False

    @property
    def has_physics(self) -> bool:
        return self.is_attenuation and not self.log_target and "visibility_km" in self.inputs.names


def built_in(settings: TrainSettings) -> Dataset:
    if settings.rows < LEAST_ROWS:
        raise ValueRangeError(f"rows is {settings.rows}. Training needs at least {LEAST_ROWS}.")
    if settings.set == "paper":
        table = paper_set(settings.rows, settings.seed, settings.shares)
        values = np.column_stack(
            [table[list(WEATHER)].to_numpy(float), one_hot(np.asarray(table["season"].cat.codes, float))]
        )
        inputs = Inputs(FEATURES[:-1], values, WAVELENGTH_NM, strata=np.asarray(table["condition"].cat.codes, np.int8))
        target = table[ATTENUATION].to_numpy()
    else:
        drawn = planning_set(settings.rows, np.random.default_rng(settings.seed))
        inputs = Inputs(FEATURES, feature_matrix(drawn.weather, drawn.wavelength_nm).astype(float), WAVELENGTH_NM)
        inputs = replace(inputs, strata=regime_by_loss(drawn.weather, drawn.wavelength_nm))
        target = drawn.attenuation_db_km
    target = np.log10(target) if settings.log_target else target
    split = checked_split(inputs, settings)
    return Dataset(
        SET_NAMES[settings.set], settings.set, inputs, target, split, log_target=settings.log_target, is_built_in=True
    )


def one_hot(season: Floats) -> Floats:
    return np.asarray(season[:, None] == np.arange(len(SEASON.options)), float)


def checked_split(inputs: Inputs, settings: TrainSettings) -> Split:
    return check_sizes(hold_out(inputs, settings.test_fraction, settings.seed), inputs, settings)


def check_sizes(split: Split, inputs: Inputs, settings: TrainSettings) -> Split:
    if len(split.train) < _LEAST_TRAIN_ROWS or len(split.test) < _LEAST_TEST_ROWS:
        raise TableError(
            f"A test fraction of {quote(settings.test_fraction)} leaves too few rows: {len(split.train):,} to train on "
            f"and {len(split.test):,} to test on, where {_LEAST_TRAIN_ROWS} and {_LEAST_TEST_ROWS} are needed. "
            "Change it, or add rows" + (" from other times." if inputs.times is not None else ".")
        )
    return split
