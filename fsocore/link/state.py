"""Whether a link is up, marginal or down in each row of weather. Nothing else decides that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fsocore.core.assessment import MOMENT, Assessment
from fsocore.core.notes import Note, Severity
from fsocore.link.budget import bearable_db_km, budget
from fsocore.link.path_loss import PathLoss
from fsocore.link.settings import Link
from fsocore.link.validity import link_checks
from fsocore.physics.arrays import Flags, Floats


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
