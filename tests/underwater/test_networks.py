import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from fsocore import simulate_underwater
from fsocore.underwater.study import PAPER_RECEIVERS, SIZES
from fsocore.underwater.surrogate import FOVS_DEG, RADII_M, SCOPES, STORE, Perceptron, features, surrogate_for

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("water", "parameters"), [("clear", 161), ("coastal", 281), ("harbour", 401)])
def test_a_shipped_network_is_as_sparse_and_as_good_as_its_record_says(water, parameters):
    surrogate, rows = surrogate_for(water), pd.read_parquet(STORE / f"{water}.parquet").dropna()
    assert sum(map(np.size, surrogate.network.weights)) == 701
    assert len(np.load(STORE / f"{water}.npz")["values"]) == parameters <= 0.6 * 701
    rows["error_db"] = (surrogate.path_loss_db(*rows[SIZES].to_numpy().T) - rows["path_loss_db"]).abs()
    test, fresh, train = (rows[rows["part"] == part] for part in ("test", "fresh", "train"))
    assert set(zip(test["radius_m"], test["fov_deg"], strict=True)) == set(PAPER_RECEIVERS)
    assert not set(test["radius_m"]) & set(train["radius_m"])
    assert test["length_m"].max() == SCOPES[water].tested_m > 1.19 * train["length_m"].max()
    mse = ((test["error_db"] / 10) ** 2).mean()
    assert mse == pytest.approx(surrogate.study["models"]["pruned"]["test_mse"], rel=0.01) and mse < 0.05
    assert fresh[fresh["length_m"] <= SCOPES[water].trained_m]["error_db"].quantile(0.95) < 1
    assert fresh["error_db"].max() < 3


@pytest.mark.parametrize("water", SCOPES)
def test_a_shipped_network_agrees_with_todays_simulator(water):
    rng = np.random.default_rng(5)
    lengths_m = rng.uniform(1, SCOPES[water].trained_m, 6)
    receivers = [np.exp(rng.uniform(*np.log(span), 3)) for span in (RADII_M, FOVS_DEG)]
    cells = pd.DataFrame(simulate_underwater(water, lengths_m, *receivers, photons=1e6, seed=99, device="cpu").cells())
    cells = cells[cells["path_loss_stderr_db"] < 0.2]
    errors_db = surrogate_for(water).path_loss_db(*cells[SIZES].to_numpy().T) - cells["path_loss_db"]
    assert len(cells) > 15 and np.percentile(errors_db.abs(), 90) < 1


def test_prediction_loads_no_heavy_library():
    code = "import fsocore, sys; fsocore.plan_underwater('harbour', 8); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "fsocore.underwater.surrogate" in loaded
    assert not {"tensorflow", "keras", "numba", "pandas", "sklearn"} & set(loaded)


def test_the_schedule_is_the_papers():
    from fsocore.underwater.study import Schedule

    at = [Schedule().sparsity(epoch, 0.9) for epoch in (0, 699, 700, 900, 999, 1500, 1999)]
    assert at == pytest.approx([0, 0, 0.9 * (1 - (8 / 9) ** 3), 0.9 * 19 / 27, 0.9 * 19 / 27, 0.9, 0.9])


def test_a_short_study_prunes_the_right_layers_and_never_looks_at_the_test_rows(tmp_path):
    from fsocore.underwater.study import Schedule, study_water

    rows, schedule = pd.read_parquet(STORE / "coastal.parquet")[::17], Schedule(120, 20, 80, 10)
    network, study = study_water("coastal", rows, 1, schedule, sweep=())
    assert [np.count_nonzero(kernel) for kernel in network.weights[::2]] == [30, 60, 120, 20]
    sizes = {name: own.get("parameters") for name, own in study["models"].items()}
    assert (sizes["dense"], sizes["scratch"], sizes["full"], sizes["one_layer"]) == (701, 281, 246, 501)
    assert study["models"]["pruned"]["test_r2"] > 0.95 and study["models"]["pruned"]["bytes"] == 281 * 4 + 88

    np.savez(tmp_path / "network.npz", **network.packed())
    inputs = features("coastal", [3, 90], 0.3, 40)
    assert Perceptron.load(tmp_path / "network.npz").predict(inputs) == pytest.approx(network.predict(inputs), abs=1e-4)

    rows.loc[rows["part"].isin(["test", "fresh"]), "path_loss_db"] += 50
    _, again = study_water("coastal", rows, 1, schedule, sweep=())
    assert all(own["train_mse"] == again["models"][name]["train_mse"] for name, own in study["models"].items())
