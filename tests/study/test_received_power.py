"""Models trained on a log of received power, from a link whose fog is far worse than the physics says."""

import json

import numpy as np
import pandas as pd
import pytest

from fsocore import Link, Weather, open_site, plan, predict, site_availability, train
from fsocore.jobs.run import Run
from fsocore.link.budget import budget
from fsocore.ml.inputs import Inputs
from fsocore.ml.stored_model import find_floor
from tests.notes import codes
from tests.study.logs import foggy_site, kim_db_km

pytestmark = pytest.mark.slow

LINK, OFFSET_DB = Link(length_km=1), 6.0


def power_log(floor_dbm, noise_db, rows=1500):
    rng = np.random.default_rng(0)
    is_foggy = rng.random(rows) < 0.12
    visibility_km = np.where(is_foggy, rng.uniform(0.6, 0.9, rows), rng.uniform(3, 20, rows)).round(2)
    level_dbm = budget(LINK, 0.07 + np.where(is_foggy, 4, 1) * kim_db_km(visibility_km)).expected_level_dbm
    level_dbm = np.maximum(level_dbm - OFFSET_DB + rng.normal(0, 0.2, rows), floor_dbm + rng.normal(0, noise_db, rows))
    times = pd.date_range("2024-03-01", periods=rows, freq="h")
    return pd.DataFrame({"time": times, "visibility_km": visibility_km, "rx_dbm": level_dbm.round(1)})


def trained(log):
    return train(
        log, target="rx_dbm", target_kind="received-power", link=LINK, models="best,rf", single_rows=True, folds=0
    )


@pytest.mark.parametrize(("floor_dbm", "noise_db"), [(-32, 0), (-32, 1), (-25, 0.4)])
def test_where_the_log_was_at_its_floor_the_link_is_down(floor_dbm, noise_db):
    study = trained(power_log(floor_dbm, noise_db))
    assert "the receiver was at its floor" in " ".join(study.data["notes"])
    assert study.models["best"]["rmse"] < 0.3, "the rows at the floor are not scored as true values"
    for model in (f"{study.run.id}/{name}" for name in ("best", "rf")):
        assert plan(Weather(0.85, "fog"), LINK).verdict == "up"
        for weather in (Weather(0.85, "fog"), Weather(0.85, "fog", rain_mm_h=30), Weather(0.3, "dust")):
            assert plan(weather, LINK, model=model).verdict == "down"
        assert plan(Weather(8, "fog"), LINK, model=model).verdict == "up"
        # A shorter link bears the floor's loss, but nothing shows that the true loss was no more.
        assert plan(Weather(0.85, "fog"), Link(length_km=0.3), model=model).verdict == "marginal"


def test_the_clear_air_offset_comes_off_every_margin():
    model = f"{trained(power_log(-90, 0)).run.id}/best"
    plain, learned = plan(Weather(10), LINK), plan(Weather(10), LINK, model=model)
    assert plain.judged.margin_db - learned.judged.margin_db == pytest.approx(OFFSET_DB, abs=0.2)
    assert plain.expected_level_dbm - learned.expected_level_dbm == pytest.approx(OFFSET_DB, abs=0.2)
    assert predict(b"visibility_km\n10\n", LINK, model=model).table["margin_db"][0] == pytest.approx(
        learned.judged.margin_db
    )
    period = site_availability(open_site("jfk"), LINK, model=model)
    assert period.bearable_db_km == pytest.approx(
        site_availability(open_site("jfk"), LINK).bearable_db_km - OFFSET_DB, abs=0.2
    )


def test_a_run_that_learned_its_floor_as_true_values_finds_it_when_opened(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("fsocore.ml.study.measurements.find_floor", lambda *_: None)
        folder = trained(power_log(-28, 0.3)).run.folder
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["data"]["floor"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    result = plan(Weather(0.85, "fog"), LINK, model=f"{Run(folder).id}/rf")
    assert result.verdict == "down" and "log_at_floor" in codes(result.notes)


@pytest.mark.parametrize("seed", range(20))
def test_a_log_without_a_floor_has_none(seed):
    log = foggy_site(int(np.random.default_rng(seed).integers(60, 3000)), seed)
    inputs = Inputs(("visibility_km",), log[["visibility_km"]].to_numpy(), 1550)
    assert find_floor(log["attenuation_db_km"].to_numpy(), inputs, np.arange(len(log))) is None
