"""The simulated rows that a water's networks are trained, chosen and tested on. Each part has seeds of its own."""

from typing import Any

import numpy as np
import pandas as pd

from fsocore.underwater.simulation import simulate_underwater
from fsocore.underwater.surrogate import FOVS_DEG, RADII_M, SCOPES, SHORTEST_M

PAPER_RECEIVERS = ((0.15, 25.0), (0.75, 180.0))
SIZES = ["length_m", "radius_m", "fov_deg"]
_FRESH_RUNS = 12


def simulated_rows(water: str, photons: float = 3e7, scheduler: str | None = None) -> pd.DataFrame:
    """`part` is train, validation, test (the paper's receivers) or fresh (random points). Noisy cells are NaN."""
    scope, rng = SCOPES[water], np.random.default_rng(0)
    parts: list[pd.DataFrame] = []

    def add(part: str, *sizes: Any, precision_pct: float) -> None:
        settings: dict[str, Any] = {"photons": photons, "precision_pct": precision_pct, "seed": len(parts)}
        cells = simulate_underwater(water, *sizes, device="cpu", scheduler=scheduler, **settings).cells()
        parts.append(pd.DataFrame(cells)[[*SIZES, "path_loss_db", "path_loss_stderr_db"]].assign(part=part))

    # Closer together at first, where the direct beam gives way to scattered light.
    trained_m = SHORTEST_M + (scope.trained_m - SHORTEST_M) * np.linspace(0, 1, 36) ** 1.5
    receivers = np.geomspace(*RADII_M, 12), np.geomspace(*FOVS_DEG, 8)
    add("train", trained_m, *receivers, precision_pct=1)
    add("validation", np.linspace(scope.trained_m, scope.validated_m, 4)[1:], *receivers, precision_pct=2)
    for receiver in PAPER_RECEIVERS:
        add("test", np.linspace(0, scope.tested_m, 25)[1:], *receiver, precision_pct=2)
    for _ in range(_FRESH_RUNS):
        lengths_m = [*rng.uniform(SHORTEST_M, scope.trained_m, 5), *rng.uniform(scope.trained_m, scope.tested_m, 3)]
        add(
            "fresh",
            lengths_m,
            *(np.exp(rng.uniform(np.log(low), np.log(high), 3)) for low, high in (RADII_M, FOVS_DEG)),
            precision_pct=4,
        )
    return pd.concat(parts, ignore_index=True).astype({"path_loss_db": float, "path_loss_stderr_db": float})
