import shutil

import numpy as np
import pytest

from benchmarks.accuracy import random_weathers
from fsocore import FsoError, Weather, plan, predict
from fsocore.ml.planner_forest import FOREST_FOLDER, load_forest, planner_forest, read_manifest
from fsocore.ml.planner_training import ForestRecipe, build, probes, score
from fsocore.ml.planning_set import planning_set

FRESH = random_weathers(20_000, seed=77)


@pytest.mark.parametrize("name", FRESH)
def test_the_shipped_forest_fits_the_physics_on_fresh_weather(name):
    scores = score(planner_forest(), FRESH[name])
    assert scores["median_error_pct"] <= 1
    assert scores["p95_error_pct"] <= 5
    assert 88 <= scores["coverage_pct"] <= 93


@pytest.mark.parametrize("name", ["iem_jfk.txt", "iem_delhi.csv.gz"])
def test_it_fits_on_real_weather(real_data, name):
    summary = predict(real_data / "weather" / name).as_dict()
    assert summary["median_difference_pct"] <= 1
    assert summary["p95_difference_pct"] <= 5


@pytest.mark.parametrize("temperature_c", [0, 0.1, None])
@pytest.mark.parametrize("snow_mm_h", [0.2, 2, 10])
def test_it_tells_wet_snow_from_dry_at_freezing(temperature_c, snow_mm_h):
    result = plan(Weather(30, snow_mm_h=snow_mm_h, temperature_c=temperature_c))
    assert result.model.attenuation_db_km == pytest.approx(result.physics.attenuation_db_km, rel=0.05)


def test_it_is_small_and_not_stale():
    assert sum(path.stat().st_size for path in FOREST_FOLDER.iterdir()) <= 15_000_000
    manifest = read_manifest()
    assert ForestRecipe(**manifest["settings"]) == ForestRecipe(), "run `make model`"
    for name, values in probes(planner_forest(), ForestRecipe()).items():
        assert values == pytest.approx(manifest["probes"][name], rel=1e-6), "run `make model`"


def test_a_rebuilt_forest_reloads_and_its_interval_covers(tmp_path):
    recipe = ForestRecipe(drawn_rows=30_000, rows_per_tree=10_000, trees=8, leaves_per_tree=2000, held_out_rows=20_000)
    manifest = build(recipe, tmp_path)
    reloaded = load_forest(tmp_path)
    assert probes(reloaded, recipe) == manifest["probes"]
    scores = score(reloaded, planning_set(20_000, np.random.default_rng(1)))
    assert 88 <= scores["coverage_pct"] <= 92
    assert scores["p95_error_pct"] < scores["naive_p95_error_pct"]


def test_a_damaged_forest_is_a_clear_error(tmp_path):
    shutil.copy(FOREST_FOLDER / "manifest.json", tmp_path)
    (tmp_path / "trees.npz").write_bytes((FOREST_FOLDER / "trees.npz").read_bytes()[:1000])
    with pytest.raises(FsoError, match="make model"):
        load_forest(tmp_path)
