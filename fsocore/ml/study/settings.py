"""What a training run can be asked for, and what the attenuation paper publishes (doi:10.3791/73069)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from fsocore.core.errors import ValueRangeError, did_you_mean, quote
from fsocore.core.quantities import DATE_ORDER, DECIMAL, VISIBILITY_KIND, VISIBILITY_UNIT, Choice, Quantity, check_names
from fsocore.link.budget import Link
from fsocore.ml.catalogue import MODELS, PAPER_MODELS

PAPER_COUNTS = {"clear": 814, "dust": 375, "fog": 157, "rain": 111, "snow": 43}
LEAST_ROWS, MOST_ROWS, MOST_INPUTS = 50, 1_000_000, 100
ALL_MODELS = (*PAPER_MODELS, "best", "physics")
# The others take many minutes on a log of ten thousand rows.
QUICK_MODELS = ("rf", "xgboost", "lightgbm", "knn", "linear", "best", "physics")

# fmt: off
ROWS = Quantity("rows", "Rows", "", 1, 1e6, "Rows of a built-in set.", whole=True)
SEED = Quantity("seed", "Seed", "", 0, 2e9, "The same seed gives the same rows, splits and models.", whole=True)
TEST_FRACTION = Quantity("test_fraction", "Test fraction", "", 0.01, 0.9,
                         "Share of the rows kept out for scoring: the latest, if the log has times.")
FOLDS = Quantity("folds", "Folds", "", 0, 10, "Cross-validation folds on the training rows. 0 skips it.", whole=True)
EPOCHS = Quantity("epochs", "Most epochs", "", 1, 2000, "A network stops sooner after 20 without gain.", whole=True)
SET = Choice("set", "Built-in set", ("paper", "planning"), "The data to train on, where no file is given.")
TARGET_KIND = Choice("target_kind", "The target is", ("attenuation", "received-power", "other"),
                     "attenuation is in dB/km, and is assumed if the header says so. received-power is in dBm, "
                     "and becomes attenuation through the link budget.")
# fmt: on
RUN_RULES = (SET, ROWS, SEED, TEST_FRACTION, FOLDS, EPOCHS)
LOG_RULES = (TARGET_KIND, VISIBILITY_KIND, VISIBILITY_UNIT, DECIMAL, DATE_ORDER)

SCORES = {"rf": {"r2": 0.9654, "rmse": 1.324, "cv_r2": 0.960}}
# It does not say which model of each family reached these.
BEST_R2_OF_FAMILY = {"Machine learning": 0.9654, "Deep learning": 0.7766, "Hybrid": 0.9571}
P_FOREST_AGAINST_BEST_HYBRID = 0.083

IMPURITY_IMPORTANCE = {
    "dust_mg_m3": 0.673,
    "visibility_km": 0.212,
    "rain_mm_h": 0.060,
    "wind_m_s": 0.021,
    "temperature_c": 0.015,
    "humidity_pct": 0.009,
    "month": 0.005,
    "season": 0.003,
    "snow_mm_h": 0.001,
    "pressure_hpa": 0.001,
}

# Mean and standard deviation.
ATTENUATION_DB_KM = {
    "clear": (0.27, 0.06),
    "dust": (13.10, 7.32),
    "fog": (1.88, 1.92),
    "rain": (13.58, 6.32),
    "snow": (6.45, 2.54),
    "all": (4.80, 7.20),
}
RANGE_KM = {
    "clear": (7.12, 1.85),
    "dust": (3.72, 1.08),
    "fog": (5.81, 1.92),
    "rain": (3.81, 0.98),
    "snow": (5.42, 1.56),
    "all": (5.74, 1.97),
}
COLUMNS = {
    "temperature_c": (28.55, 11.18),
    "humidity_pct": (42.01, 25.56),
    "visibility_km": (13.10, 10.91),
    "dust_mg_m3": (0.74, 1.30),
    "snr_db": (64.88, 15.07),
}


@dataclass(frozen=True)
class TrainSettings:
    """The defaults are the paper's. `rename` gives a log's columns a meaning, or another name."""

    models: tuple[str, ...] = ()
    set: str = "paper"
    rows: int = 1500
    shares: Mapping[str, float] | None = None
    seed: int = 42
    test_fraction: float = 0.2
    folds: int = 5
    epochs: int = 200
    search: bool = False
    target: str | None = None
    target_kind: str | None = None
    log_target: bool = False
    features: tuple[str, ...] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    single_rows: bool = False
    visibility_kind: str = "auto"
    visibility_unit: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    time_format: str | None = None
    saved_mapping: bool = True
    link: Link | None = None

    def __post_init__(self) -> None:
        for rule in (*RUN_RULES, *LOG_RULES):
            if (value := getattr(self, rule.name)) is not None:
                object.__setattr__(self, rule.name, rule.check(value))
        if self.folds == 1:
            raise ValueRangeError("folds is 1. Allowed: 2 to 10, or 0 for no cross-validation.")
        chosen = (name for word in _words(self.models) for name in _model_names(word))
        object.__setattr__(self, "models", tuple(dict.fromkeys(chosen)))
        object.__setattr__(self, "features", _words(self.features))

    @classmethod
    def of(cls, /, **settings: Any) -> Self:
        if "columns" in settings:
            settings["rename"] = settings.pop("columns")
        check_names(settings, cls.__dataclass_fields__, "training setting")
        if isinstance(settings.get("link"), Mapping):
            settings["link"] = Link(**settings["link"])
        return cls(**settings)

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"link": self.link and self.link.settings()}


def model_name(word: str) -> str:
    name = word.strip().lower().replace("-", "_")
    if name not in MODELS:
        raise ValueRangeError(
            f"{quote(word)} is not a model.{did_you_mean(name, MODELS)} Allowed: {', '.join(MODELS)}."
        )
    return name


def _model_names(word: str) -> tuple[str, ...]:
    return ALL_MODELS if word.lower() == "all" else (model_name(word),)


def _words(listed: str | tuple[str, ...]) -> tuple[str, ...]:
    words = listed.split(",") if isinstance(listed, str) else listed
    return tuple(word.strip() for word in words if word.strip())
