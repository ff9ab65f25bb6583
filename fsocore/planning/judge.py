"""A link with the models that it is judged by: how every command gets from weather to the link's state."""

from dataclasses import dataclass, field, replace

from fsocore.core.arrays import Flags, Numbers
from fsocore.core.quantities import VISIBILITY_KIND
from fsocore.link.budget import Link
from fsocore.link.state import LinkState, PathLoss
from fsocore.ml.planner_forest import planner_forest
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.physics.conditions import Conditions, Learned


def predictor(model: str) -> Learned:
    """The stored model of that name, or the shipped forest if there is no name."""
    if not model:
        return planner_forest()
    from fsocore.ml.stored_model import stored_model

    return stored_model(model)


def pinned(model: str) -> str:
    """The name of a stored model, checked, and with `latest` replaced by the run that it means now."""
    if not model:
        return ""
    from fsocore.ml.stored_model import stored_model

    return stored_model(model).reference


@dataclass(frozen=True)
class Judge:
    """`model` names a stored model as RUN/MODEL, to stand in for the shipped forest. `link` takes on its offset."""

    link: Link = field(default_factory=Link)
    models: Models = BASELINE
    visibility_kind: str = "auto"
    model: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "visibility_kind", VISIBILITY_KIND.check(self.visibility_kind))
        object.__setattr__(self, "model", pinned(self.model))
        offset_db = predictor(self.model).offset_db if self.model else 0.0
        if offset_db != self.link.measured_offset_db:
            object.__setattr__(self, "link", replace(self.link, measured_offset_db=offset_db))

    @property
    def model_word(self) -> str:
        return "model" if self.model else "forest"

    def path_loss(self, reported: Conditions, wavelength_nm: Numbers | None = None) -> PathLoss:
        """At the link's wavelength, unless another is given."""
        at_nm = self.link.wavelength_nm if wavelength_nm is None else wavelength_nm
        return PathLoss(reported, at_nm, self.link.height_m, self.visibility_kind, self.models, predictor(self.model))

    def state(self, reported: Conditions) -> LinkState:
        return LinkState.of(self.link, self.path_loss(reported))

    def is_down(self, reported: Conditions) -> Flags:
        """As by `state`, without working out the alternatives, which cannot take a link below marginal."""
        return LinkState(self.link, self.path_loss(reported).expected_db_km).is_down()
