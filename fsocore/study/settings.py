"""What a training run can be asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from fsocore.errors import ValueRangeError, did_you_mean, quote
from fsocore.learn.catalogue import MODELS, PAPER_MODELS
from fsocore.link.settings import Link
from fsocore.quantities import DATE_ORDER, DECIMAL, VISIBILITY_KIND, VISIBILITY_UNIT, Choice, Quantity, check_names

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


@dataclass(frozen=True)
class TrainSettings:
    """The defaults are the paper's. `rename` maps a log's headers to names that are understood."""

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
