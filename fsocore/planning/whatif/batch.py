"""Attenuation for every row of a weather table."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fsocore.core.arrays import Flags, Floats
from fsocore.core.assessment import MOMENT, gravest_first
from fsocore.core.errors import TableError, quote
from fsocore.core.notes import Note, texts
from fsocore.core.result import Result
from fsocore.link.budget import Link
from fsocore.link.safety import Safety, laser_safety
from fsocore.link.state import LinkState, PathLoss, link_barriers, link_notes
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.planning.judge import Judge
from fsocore.tables.read import Source
from fsocore.weather.archives.each_row import read_weather
from fsocore.weather.observation import AMOUNT_OF_CAUSE

_DECIMALS = 6
_CHUNK_ROWS = 1 << 17


@dataclass(frozen=True, repr=False)
class Predictions(Result):
    """`table` is the input's columns followed by the results. The counts are of rows."""

    table: pd.DataFrame
    predicted: int
    skipped: dict[str, int]
    notes: dict[str, int]
    columns: dict[str, str]
    file_notes: list[Note]
    safety: Safety

    @property
    def caveats(self) -> list[str]:
        return texts(self.file_notes)

    def as_dict(self) -> dict[str, Any]:
        """The summary, as `fsocore predict --json` prints it."""
        difference_pct = 100 * (self.table["model_db_km"] / self.table["physics_db_km"] - 1).abs().dropna()
        return {
            "rows": len(self.table),
            "predicted": self.predicted,
            "skipped": sum(self.skipped.values()),
            "verdicts": {word: int((self.table["verdict"] == word).sum()) for word in dict.fromkeys(MOMENT.verdicts)},
            "skipped_reasons": self.skipped,
            "notes": self.notes,
            "columns": self.columns,
            "median_difference_pct": float(difference_pct.median()),
            "p95_difference_pct": float(difference_pct.quantile(0.95)),
            "safety": self.safety._asdict(),
            "caveats": self.caveats,
        }


def predict(
    source: Source,
    link: Link | None = None,
    models: Models = BASELINE,
    *,
    model: str = "",
    visibility_kind: str = "auto",
    **answers: Any,
) -> Predictions:
    """Predict the attenuation for each row of a table. No row is dropped or reordered.

    Args:
        source: A path, a file's bytes or a DataFrame.
        link: The link. By default, `Link()`.
        models: The formula for each term of the loss.
        model: A stored model as RUN/NAME, such as `latest/best`, in place of the planner's forest.
        visibility_kind: The visibility convention: `auto`, `2pct`, `mor`, `asos` or `icao`.
        answers: The answers that `read_record` takes, such as `columns`, `visibility_unit` and `decimal`.

    Returns:
        A result whose `table` is the input's columns, and then the results in dB/km and dB. `predicted`
        counts rows, and `skipped` counts them by reason.

    References:
        docs/files.md describes the table.
    """
    judge = Judge(link or Link(), models, visibility_kind, model)
    rows = read_weather(source, **answers)
    usable, skipped = ~rows.skipped.any, rows.skipped.texts()
    if not usable.any():
        raise TableError(
            f"{quote(rows.table.name)}: none of its {len(usable):,} rows can be predicted. "
            f"Line {rows.table.lines[0]}: {skipped[0]}. Check the visibility column and its unit."
        )
    results: dict[str, Floats] = defaultdict(lambda: np.full(len(usable), np.nan))
    flagged: dict[Note, Flags] = defaultdict(lambda: np.zeros(len(usable), bool))
    severities, file_notes = np.full(len(usable), len(MOMENT.verdicts)), [*rows.caveats, *link_notes(judge.link)]
    positions = np.flatnonzero(usable)
    for chunk in np.split(positions, range(_CHUNK_ROWS, len(positions), _CHUNK_ROWS)):
        loss = judge.path_loss(rows.conditions.take(chunk))
        state = LinkState.of(judge.link, loss)
        for name, values in _columns(loss, state).items():
            results[name][chunk] = values.round(_DECIMALS)
        severities[chunk] = state.severities()
        for note, applies in loss.notes.items():
            flagged[note][chunk] = applies
        file_notes += loss.conventions
    # A row may be taken out of its table, so it carries whatever keeps the link from being approved.
    for note, applies in (dict.fromkeys(link_barriers(judge.link), usable) | flagged).items():
        rows.notes.add(applies, note)

    verdicts = pd.Series([*MOMENT.verdicts, ""], dtype="str").array.take(severities)
    added = pd.DataFrame({**results, "skipped": skipped, "caveat": rows.notes.texts(), "verdict": verdicts}, copy=False)
    return Predictions(
        pd.concat([_renamed_apart(rows.table.cells, set(added.columns)), added], axis="columns"),
        int(usable.sum()),
        _by_text(rows.skipped.counts(once_a_row=True)),
        _by_text(rows.notes.counts()),
        {name: column.header for name, column in rows.columns.items()},
        gravest_first(file_notes),
        laser_safety(judge.link),
    )


def _by_text(counts: dict[Note, int]) -> dict[str, int]:
    totals: dict[str, int] = {}
    for note, count in counts.items():
        totals[str(note)] = totals.get(str(note), 0) + count
    return totals


def _columns(loss: PathLoss, state: LinkState) -> dict[str, Floats]:
    return {
        "model_db_km": loss.prediction.db_km,
        "physics_db_km": loss.physics_db_km,
        "model_low_db_km": loss.prediction.low_db_km,
        "model_high_db_km": loss.prediction.high_db_km,
        "if_dust_db_km": loss.if_dust_db_km,
        "margin_db": state.margin_db(),
        **{f"used_{name}": getattr(loss.resolved, name) for name in ("visibility_km", *AMOUNT_OF_CAUSE.values())},
    }


def _renamed_apart(cells: pd.DataFrame, results: set[str]) -> pd.DataFrame:
    """An input column that bears a result's name is kept, under another."""
    names = {}
    for name in results.intersection(cells.columns):
        names[name] = f"input_{name}"
        while names[name] in cells.columns:
            names[name] = f"input_{names[name]}"
    return cells.rename(columns=names)
