import numpy as np
import pandas as pd
import pytest

from fsocore import evaluate_nowcast
from fsocore.operations.nowcast.paper_models import BOOSTING
from tests.availability.records import record_of


def misty(days=20, step="10min", seed=0):
    """Fog on most dawns, which humidity gives an hour's notice of."""
    rng, times = (
        np.random.default_rng(seed),
        pd.date_range("2021-03-01", periods=days * pd.Timedelta("1D") // pd.Timedelta(step), freq=step),
    )
    depth = rng.uniform(0, 4.5, days + 1)[np.asarray((times - times[0]).days)]

    def dawn(hour):
        return depth * np.exp(-(((np.asarray(times.hour + times.minute / 60) - hour) / 2.5) ** 2))

    visibility_km = 12 * np.exp(-dawn(6) + rng.normal(0, 0.15, len(times)))
    return record_of(times, visibility_km, humidity_pct=70 + 6 * dawn(5), wind_m_s=rng.uniform(0, 9, len(times)))


@pytest.fixture(autouse=True, scope="package")
def fewer_cycles():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(BOOSTING, "cycles", 100)
        patch.setattr("fsocore.operations.nowcast.paper_models.EPOCHS", 4)
        patch.setattr("fsocore.operations.nowcast.paper_models._MAPPED_ROWS", 100)
        yield


@pytest.fixture(scope="package")
def evaluated(fewer_cycles):
    return evaluate_nowcast(misty())
