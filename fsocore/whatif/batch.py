"""Attenuation for every row of a weather table."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fsocore.errors import TableError, quote
from fsocore.link.budget import budget
from fsocore.link.settings import Link
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.quantities import VISIBILITY_KIND
from fsocore.tables.read import Source
from fsocore.weather.observation import AMOUNT_OF_CAUSE
from fsocore.weather.rows import read_weather
from fsocore.whatif.caveats import convention_caveat, link_caveats, row_caveats
from fsocore.whatif.estimate import Estimate, estimate
from fsocore.whatif.scenario import Scenario

_DECIMALS = 6
_CHUNK_ROWS = 1 << 17


@dataclass(frozen=True)
class Predictions:
    """`table` is the input's columns, as text, followed by the results. The counts are of rows."""

    table: pd.DataFrame
    predicted: int
    skipped: dict[str, int]
    notes: dict[str, int]
    columns: dict[str, str]
    caveats: list[str]

    def as_dict(self) -> dict[str, Any]:
        """The summary, as `fsocore predict --json` prints it."""
        difference_pct = 100 * (self.table["model_db_km"] / self.table["physics_db_km"] - 1).abs().dropna()
        return {
            "rows": len(self.table),
            "predicted": self.predicted,
            "skipped": sum(self.skipped.values()),
            "skipped_reasons": self.skipped,
            "notes": self.notes,
            "columns": self.columns,
            "median_difference_pct": float(difference_pct.median()),
            "p95_difference_pct": float(difference_pct.quantile(0.95)),
            "caveats": self.caveats,
        }


def predict(
    source: Source,
    link: Link | None = None,
    models: Models = BASELINE,
    *,
    model: str = "",
    visibility_kind: str = "2pct",
    visibility_unit: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> Predictions:
    """Predict each row of a file, a file's bytes or a DataFrame. No row is dropped or reordered."""
    link, visibility_kind = link or Link(), VISIBILITY_KIND.check(visibility_kind)
    model = Scenario(model=model).model
    rows = read_weather(source, visibility_unit, decimal, date_order)
    usable, skipped = ~rows.skipped.any, rows.skipped.texts()
    if not usable.any():
        raise TableError(
            f"{quote(rows.table.name)}: none of its {len(usable):,} rows can be predicted. "
            f"Line {rows.table.lines[0]}: {skipped[0]}. Check the visibility column and its unit."
        )
    results: dict[str, Floats] = defaultdict(lambda: np.full(len(usable), np.nan))
    flagged: dict[str, Flags] = defaultdict(lambda: np.zeros(len(usable), bool))
    positions = np.flatnonzero(usable)
    for chunk in np.split(positions, range(_CHUNK_ROWS, len(positions), _CHUNK_ROWS)):
        reported = rows.conditions.take(chunk)
        result = estimate(reported, link.wavelength_nm, visibility_kind, models, model)
        for name, values in _columns(result, link).items():
            results[name][chunk] = values.round(_DECIMALS)
        for applies, text in row_caveats(reported, rows.is_upper_bound[chunk], result, visibility_kind, model):
            flagged[text][chunk] = applies
    for text, applies in flagged.items():
        rows.notes.add(applies, text)

    added = pd.DataFrame({**results, "skipped": skipped, "caveat": rows.notes.texts()}, copy=False)
    return Predictions(
        pd.concat([_renamed_apart(rows.table.cells, set(added.columns)), added], axis="columns"),
        int(usable.sum()),
        rows.skipped.counts(once_a_row=True),
        rows.notes.counts(),
        {name: column.header for name, column in rows.columns.items()},
        [convention_caveat(visibility_kind), *rows.caveats, *link_caveats(link)],
    )


def _columns(result: Estimate, link: Link) -> dict[str, Floats]:
    return {
        "model_db_km": result.model_db_km,
        "physics_db_km": result.physics_db_km,
        "model_low_db_km": result.low_db_km,
        "model_high_db_km": result.high_db_km,
        "if_dust_db_km": result.if_dust_db_km(),
        "margin_db": budget(link, result.worse_db_km).margin_db,
        **{f"used_{name}": getattr(result.resolved, name) for name in ("visibility_km", *AMOUNT_OF_CAUSE.values())},
    }


def _renamed_apart(cells: pd.DataFrame, results: set[str]) -> pd.DataFrame:
    """An input column that bears a result's name is kept, under another."""
    names = {}
    for name in results.intersection(cells.columns):
        names[name] = f"input_{name}"
        while names[name] in cells.columns:
            names[name] = f"input_{names[name]}"
    return cells.rename(columns=names)
