import subprocess
import sys

import pandas as pd
import pytest

from fsocore import FsoError, Link, keep_site, open_site, predict_nowcast, read_record
from fsocore.jobs.run import find_run
from fsocore.operations.nowcast.evaluation import is_run_of
from fsocore.planning.judge import Judge
from tests.availability.records import record_of
from tests.notes import codes, values
from tests.nowcast.conftest import misty

pytestmark = pytest.mark.slow


def write(record, path, minutes_old=20):
    """Dated so that its last report is recent."""
    times = pd.to_datetime(record.times_s, unit="s", utc=True)
    times += (pd.Timestamp.now("UTC") - pd.Timedelta(minutes=minutes_old)).floor("s") - times[-1]
    table = pd.DataFrame({"time": times, "visibility_km": record.conditions.visibility_km})
    table.to_csv(path, index=False)
    return table


def test_a_stored_model_repeats_its_test_forecast(evaluated):
    record, row = misty(), 180
    expected = evaluated.predictions.iloc[row]
    so_far = record.take(slice(record.times_s.searchsorted(expected["time_s"]) + 1))
    result = predict_nowcast(so_far, model=evaluated.run.id)
    assert (result.visibility_km, *result.interval_km) == pytest.approx(
        expected[["default", "low_km", "high_km"]].tolist()
    )
    assert result.outage_probability == pytest.approx(evaluated.outlook(Judge(Link())).chance[row])
    assert "observation_is_old" in codes(result.notes)
    for wrong, words in (
        ({"lead_min": 30}, "60 minutes ahead, not 30"),
        ({"weather": misty(9, "30min")}, "every 10 minutes"),
    ):
        with pytest.raises(FsoError, match=words):
            predict_nowcast(**{"weather": record, "model": evaluated.run.id} | wrong)


def test_a_growing_file_reuses_its_model_and_another_station_gets_its_own(run_json, run, tmp_path, empty_home):
    path = tmp_path / "log.csv"
    table = write(misty(8), path)
    table[:-3].to_csv(path, index=False)
    first = run_json("nowcast", "predict", path)
    table[50:].to_csv(path, index=False)
    later = run_json("nowcast", "predict", path, "--lead-min", 60)
    assert later["model"] == first["model"] and later["valid_at"] > first["valid_at"]
    assert later["observation_age_min"] == pytest.approx(20, abs=2) and len(later["caveats"]) == 2
    assert "min old" in run("nowcast", "predict", path).stdout

    # Nothing heavy is loaded to forecast.
    code = f"import sys, fsocore; fsocore.predict_nowcast({str(path)!r}); print(*sys.modules)"
    assert not {"lightgbm", "sklearn", "numba", "scipy"} & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
    write(misty(8, seed=1), path)
    other = run_json("nowcast", "predict", path)["model"]
    assert other != first["model"]
    assert [own["id"] for own in run_json("nowcast", "runs", "--delete", other)["runs"]] == [
        first["model"],
        "jfk",
        "synthetic",
    ]
    assert "`fsocore nowcast runs`" in run("nowcast", "predict", path, "--model", other).stderr


def test_a_metars_trend_and_wind_direction_reach_a_kept_site(empty_home):
    groups = ("27005KT 2000 BR NSC BECMG FM1230 0800 FG", "VRB02KT 2000 NSC NOSIG", "00000KT 2000 NSC RMK TEMPO 0100")
    record = read_record(
        "".join(f"20200115{12 + at}00 VIDP 15{12 + at}00Z {own}=\n" for at, own in enumerate(groups)).encode()
    )
    keep_site(record, "Delhi")
    assert record.conditions.visibility_km.tolist() == [2, 2, 2]
    extras = pd.DataFrame(open_site("Delhi").extras).fillna(-1).to_dict("list")
    assert extras == {"trend_visibility_km": [0.8, -1, -1], "wind_direction_deg": [270, -1, -1]}


@pytest.mark.parametrize(
    ("visibility_km", "is_bound", "length_km", "is_down"),
    [
        (0.03, False, 0.2, True),
        (0.3, True, 0.2, True),
        (0, True, 0.1, True),
        (40, False, 10, False),
        (12, False, 11, True),
    ],
)
def test_steady_weather_beyond_the_models_knowledge_is_taken_to_last(
    evaluated, visibility_km, is_bound, length_km, is_down
):
    # These end in the small hours for fog and at midday for clear air, when the model expects no change.
    times = pd.date_range(end=f"2021-04-01 {4 if visibility_km < 1 else 13}:00", periods=20, freq="10min")
    record = record_of(times, visibility_km, is_bound, humidity_pct=90 if visibility_km < 1 else 70)
    result = predict_nowcast(record, Link(length_km=length_km), model=evaluated.run.id)
    assert result.is_down_now == is_down == (result.outage_probability > 0.7)
    assert result.interval_km[1] == 10 if visibility_km > 1 else result.visibility_km < 1
    assert "wind_m_s" in values(result.notes, "inputs_lacking")["names"]


@pytest.mark.parametrize("year", [2072, 2024])
def test_a_mistyped_date_does_not_become_the_last_report(evaluated, year):
    times = pd.date_range(end="2021-04-01 04:00", periods=40, freq="10min")
    table = pd.DataFrame({"time": times, "visibility_km": [12.0] * 20 + [0.2] * 20})
    table.loc[3, "time"] = times[3].replace(year=year)
    result = predict_nowcast(table, Link(length_km=1), model=evaluated.run.id)
    assert (result.observed_at, result.state) == ("2021-04-01T04:00:00", "down") and result.outage_probability > 0.7
    assert values(result.notes, "misdated_rows") == {"count": 1}


def test_a_run_belongs_to_what_a_file_holds_and_not_to_its_name(evaluated):
    assert misty(seed=1).origin.name == misty().origin.name
    assert is_run_of(misty(), evaluated.run) and not is_run_of(misty(seed=1), evaluated.run)
    assert is_run_of(open_site("jfk"), find_run("jfk", "nowcast"))
