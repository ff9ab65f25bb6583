"""The paper's ten variables, their correlations with visibility, and its t-SNE view of them."""

from typing import Any

import numpy as np

from fsocore.learn.scaling import Scaling
from fsocore.learn.splits import thinned
from fsocore.nowcast.series import Series, Steps
from fsocore.physics.arrays import Floats
from fsocore.weather.units import dew_point_c

VISIBILITY = "Visibility"
LEAST_CORRELATION, MOST_P = 0.3, 0.001
_MEASURED = {"Temperature": "temperature_c", "Humidity": "humidity_pct", "Pressure": "pressure_hpa"}
_WIND = {"Wind speed": "wind_m_s", "Wind direction": "wind_direction_deg"}
# The paper has the spread within each minute. A record has one value a step, so it is taken over the last few.
_SPREAD_STEPS = 3
_MAPPED_ROWS = 1000


def paper_variables(series: Series, train: Steps) -> dict[str, Floats]:
    """Those that vary, and that most training steps have."""
    found = {VISIBILITY: series.visibility_km} | {
        label: series.column(name) for label, name in (_MEASURED | _WIND).items()
    }
    found["Dew-point depression"] = found["Temperature"] - dew_point_c(found["Temperature"], found["Humidity"])
    steps = np.arange(len(series))
    recent = np.minimum(series.back(steps[:, None], np.arange(_SPREAD_STEPS)), steps[:, None])
    found |= {f"{label} spread": found[label][recent].std(axis=1) for label in _MEASURED}
    is_known = {label: ~np.isnan(values[train]) for label, values in found.items()}
    return {
        label: values
        for label, values in found.items()
        if label == VISIBILITY or (is_known[label].mean() > 0.5 and np.ptp(values[train][is_known[label]]) > 1e-9)
    }


def correlate(variables: dict[str, Floats], steps: Steps) -> dict[str, Any]:
    """Pearson's r between each two, and the variables that pass the paper's two tests against visibility."""
    import pandas as pd
    from scipy.stats import t

    table = pd.DataFrame({label: values[steps] for label, values in variables.items()})
    matrix = table.corr().fillna(0)
    r, freedom = matrix[VISIBILITY].clip(-0.999999, 0.999999), np.maximum(table.count() - 2, 1)
    p = 2 * t.sf(r.abs() * np.sqrt(freedom / (1 - r**2)), freedom)
    passes = (r.abs() > LEAST_CORRELATION) & (p < MOST_P)
    selected = [VISIBILITY, *(label for label in variables if passes[label] and label != VISIBILITY)]
    return {"names": list(variables), "r": matrix.to_numpy().round(3).tolist(), "p": p.tolist(), "selected": selected}


def t_sne(rows: Floats, visibility_km: Floats, seed: int) -> dict[str, list[float]]:
    from sklearn.manifold import TSNE

    kept = thinned(len(rows), _MAPPED_ROWS, seed)
    scaled = Scaling.standard(rows[kept]).apply(rows[kept])
    # Equal rows, which observers' round numbers make many of, would leave it nothing to measure.
    scaled += np.random.default_rng(seed).normal(0, 0.01, scaled.shape)
    x, y = (
        TSNE(perplexity=min(30, len(kept) / 4), max_iter=500, random_state=seed).fit_transform(scaled).T.astype(float)
    )
    return {"x": x.round(2).tolist(), "y": y.round(2).tolist(), "visibility_km": visibility_km[kept].round(3).tolist()}
