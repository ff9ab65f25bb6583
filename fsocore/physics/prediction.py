"""What the link's state asks of a model that has learned the loss."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from fsocore.core.notes import Note
from fsocore.physics.arrays import Flags, Floats, Numbers
from fsocore.physics.conditions import Resolved


class Prediction(NamedTuple):
    """With its 90% interval."""

    db_km: Floats
    low_db_km: Floats
    high_db_km: Floats


class Learned(Protocol):
    @property
    def decides(self) -> bool:
        """Whether it may take a link down. If not, it is only shown."""

    @property
    def offset_db(self) -> float:
        """How much weaker than its budget the link was in clear air, where the model learned from one."""

    def predict(self, resolved: Resolved, wavelength_nm: Numbers) -> Prediction: ...

    def notes(self, resolved: Resolved, wavelength_nm: Numbers) -> Iterator[tuple[Flags, Note]]:
        """Each with the rows that it applies to."""
