"""A verdict and its notes. Approval needs every check to have run and passed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from fsocore.core.notes import Note, Severity


class Scale(NamedTuple):
    """The checks that approval takes, and the verdict for each severity from the least to the greatest."""

    checks: tuple[str, ...]
    verdicts: tuple[str, str, str, str]


MOMENT = Scale(("link", "weather", "margin", "alternatives"), ("up", "marginal", "marginal", "down"))
PERIOD = Scale(("link", "record", "rain", "target", "alternatives"), ("meets", "marginal", "unproven", "fails"))


@dataclass(frozen=True)
class Assessment:
    """`findings` has the notes of each check that ran, even if it raised none."""

    scale: Scale
    findings: Mapping[str, tuple[Note, ...]]

    def of_checks(self, *checks: str) -> list[Note]:
        return [note for check in checks for note in self.findings.get(check, (Note("not_checked", check=check),))]

    @cached_property
    def notes(self) -> list[Note]:
        """The gravest first."""
        return gravest_first(self.of_checks(*dict.fromkeys([*self.scale.checks, *self.findings])))

    @property
    def severity(self) -> Severity:
        return severity_of(self.notes)

    @property
    def verdict(self) -> str:
        return self.scale.verdicts[self.severity]

    @property
    def is_approved(self) -> bool:
        return self.severity == Severity.INFO

    def as_dict(self) -> dict[str, Any]:
        return {
            "approved": self.is_approved,
            "passed": {check: not severity_of(self.of_checks(check)) for check in self.scale.checks},
            "notes": [note.as_dict() for note in self.notes],
        }


def severity_of(notes: Iterable[Note]) -> Severity:
    return max((note.severity for note in notes), default=Severity.INFO)


def gravest_first(notes: Iterable[Note]) -> list[Note]:
    return sorted(dict.fromkeys(notes), key=lambda note: -note.severity)
