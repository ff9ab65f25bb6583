import json
import shutil

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from fsocore import FsoError, open_run, train
from fsocore.jobs.run import Run
from fsocore.ml.catalogue import MODELS, PAPER_MODELS
from fsocore.ml.fitting import Method, fit, predict_held_out
from fsocore.ml.scores import scores
from fsocore.ml.storage import load_model, load_rows
from fsocore.ml.study.datasets import built_in
from fsocore.ml.study.fits import fit_splits
from fsocore.ml.study.results import NOT_FOR_PLANNING, Study
from fsocore.ml.study.settings import TrainSettings
from fsocore.present.study import leaderboard
from tests.study.logs import foggy_site, kim_db_km, turbulent_site

pytestmark = pytest.mark.slow


def test_all_fifteen_are_trained_and_cross_validated(small_study):
    assert len(PAPER_MODELS) == 15 and not small_study.failed
    assert set(small_study.models) == {*PAPER_MODELS, "best", "physics", "mean"}
    for name, model in small_study.models.items():
        rows = small_study.predictions[["actual", name]].dropna().to_numpy().T
        expected = r2_score(*rows), root_mean_squared_error(*rows), mean_absolute_error(*rows)
        assert (model["r2"], model["rmse"], model["mae"]) == pytest.approx(expected)
        assert model["cv_folds"] == 2
        assert len(model.get("losses", [])) == 2 * (MODELS[name].family == "Deep learning")
    assert NOT_FOR_PLANNING in small_study.caveats


def test_sequence_models_are_marked_and_scored_on_fewer_rows(small_study):
    marked = [row[0] for row in leaderboard(small_study) if row[0].endswith("†")]
    assert sorted(marked) == ["CNN-LSTM †", "LSTM †"]
    in_each_regime = small_study.predictions["regime"].value_counts()
    assert small_study.models["lstm"]["test_rows"] == (in_each_regime - 10).clip(lower=0).sum() < 80


@pytest.mark.parametrize("run_id", ["own", "paper", "planning"])
def test_every_stored_model_reloads_to_the_same_predictions(run_id, small_study):
    """For the recorded runs this also shows that the stored format still opens, and is not stale."""
    study = small_study if run_id == "own" else open_run(run_id)
    inputs, _, split = load_rows(study.run.folder)
    assert len(study.models) == 18
    for name in study.models:
        predicted = predict_held_out(load_model(study.run.folder / "models", name), inputs, split)
        np.testing.assert_allclose(predicted, study.predictions[name], rtol=1e-4, atol=1e-3, err_msg=name)
    assert {path.suffix for path in (study.run.folder / "models").iterdir()} == {".npz", ".keras"}


@pytest.mark.parametrize("run_id", ["paper", "planning"])
def test_the_recorded_runs_used_todays_data(run_id):
    study = open_run(run_id)
    today, stored = built_in(TrainSettings.of(**study.manifest["settings"])), load_rows(study.run.folder)
    np.testing.assert_allclose(today.inputs.values, stored.inputs.values, rtol=1e-5, err_msg="run `make study`")
    np.testing.assert_allclose(today.target, stored.target, rtol=1e-5)
    assert study.manifest["command"].startswith("fsocore train") and "cores" in study.manifest["hardware"]


def test_the_hybrids_follow_their_equations(small_study):
    predicted, (inputs, _, split) = small_study.predictions, load_rows(small_study.run.folder)
    np.testing.assert_allclose(predicted["voting"], predicted[["rf", "xgboost", "dnn"]].mean(axis=1))
    kim = kim_db_km(inputs.column("visibility_km")[split.test])
    blend = np.where(predicted["regime"] == "fog", 0.7 * predicted["attention"] + 0.3 * kim, predicted["attention"])
    np.testing.assert_allclose(predicted["physics_informed"], blend)


def test_stacking_is_a_ridge_on_out_of_fold_predictions(small_study):
    inputs, target, split = load_rows(small_study.run.folder)
    out_of_fold = np.full((len(target), 3), np.nan)
    for number, part in enumerate(fit_splits(inputs, split, 2, 42)[1:], 1):
        for column, name in enumerate(("rf", "xgboost", "attention")):
            fitted = fit(name, inputs.take(part.train), target[part.train], Method(42 + number, epochs=2))
            out_of_fold[part.test, column] = fitted.model.predict(inputs.take(part.test))
    assert np.isnan(out_of_fold[split.test]).all()
    ridge = Ridge(1.0).fit(out_of_fold[split.train], target[split.train])
    stored = load_model(small_study.run.folder / "models", "stacking")
    np.testing.assert_allclose(stored.weights, ridge.coef_, atol=0.02)


def test_no_scaler_search_or_stack_sees_the_test_rows():
    """Scramble the test rows: every stored number that was fitted must stay as it was."""
    log = foggy_site(150)
    scrambled = log.copy()
    scrambled.iloc[120:, 1:] = np.random.default_rng(1).uniform(30, 55, (30, 3))
    settings = {"models": "svr,knn,linear,lstm,best,stacking", "epochs": 1, "folds": 2}
    searches = {"models": "svr,knn", "search": True, "folds": 2}
    for chosen in (settings, searches):
        first, second = (train(table, **chosen) for table in (log, scrambled))
        assert not first.failed
        for name, model in first.models.items():
            assert model["rmse"] != second.models[name]["rmse"]
            for key in ("cv_r2", "settings"):
                np.testing.assert_equal(model.get(key), second.models[name].get(key))
            own, other = (dict(np.load(study.run.folder / "models" / f"{name}.npz")) for study in (first, second))
            np.testing.assert_equal(own, other, name)
    assert first.models["knn"]["settings"] != MODELS["knn"].settings


def test_the_forest_reaches_the_paper_and_ours_halves_its_error():
    found = {"rf": [], "best": []}
    for seed in range(5):
        data = built_in(TrainSettings(seed=seed))
        train_rows, test_rows = data.split
        for name, own in found.items():
            fitted = fit(name, data.inputs.take(train_rows), data.target[train_rows], Method(seed, has_physics=True))
            own.append(scores(data.target[test_rows], fitted.model.predict(data.inputs.take(test_rows))))
    assert min(own["r2"] for own in found["rf"]) >= 0.9654
    assert np.mean([own["rmse"] for own in found["best"]]) <= 0.5 * np.mean([own["rmse"] for own in found["rf"]])


def test_ours_finds_a_difference_the_time_of_day_and_trailing_means():
    study = train(turbulent_site(), target="strength", log_target=True, models="best,lightgbm", folds=0)
    assert study.data["split"] == "by time" and study.unit == "log10"
    assert study.models["best"]["uses_history"]
    assert study.models["best"]["rmse"] < 0.25 < 0.6 < study.models["lightgbm"]["rmse"]


def test_ours_on_measured_turbulence(real_data):
    log = real_data / "turbulence" / "usna_cn2.csv"
    study = train(log, target="Cn2_3m", log_target=True, models="best", folds=0)
    assert study.models["best"]["rmse"] < 0.26 < 0.5 < study.models["mean"]["rmse"]


def test_one_models_failure_keeps_the_others():
    study = train(foggy_site(50), models="lstm,linear,physics_informed", features="temperature_c", epochs=1, folds=0)
    assert set(study.failed) == {"lstm", "physics_informed"}
    assert "too few test rows" in study.failed["lstm"] and "visibility" in study.failed["physics_informed"]
    assert [model["name"] for model in study.as_dict()["models"]] == ["linear"]


def test_a_damaged_or_newer_run_is_a_clear_error(site_study, tmp_path):
    folder = shutil.copytree(site_study.run.folder, tmp_path / "copy")
    (folder / "models" / "best.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(FsoError, match="cannot be loaded"):
        load_model(folder / "models", "best")
    for content, message in (("{", "damaged"), (json.dumps({"format_version": 2}), "newer version")):
        (folder / "manifest.json").write_text(content)
        with pytest.raises(FsoError, match=message):
            Study(Run(folder)).as_dict()
