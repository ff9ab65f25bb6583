import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from fsocore import FsoError, plan_underwater, simulate_underwater
from fsocore.present.charts import underwater as charts
from fsocore.underwater import planning
from fsocore.underwater.channel import Channel
from fsocore.underwater.simulation import photon_paths
from fsocore.underwater.surrogate import surrogate_for

LINK = ["--length-m", 10, "--radius-m", 0.75, "--fov-deg", 180]


def test_simulate_prints_the_documented_keys(run_json, run):
    flags = ["underwater", "simulate", "--water", "Harbor", *LINK, "--photons", "2e5", "--phase", "hg", "--pencil"]
    found = run_json(*flags)
    assert found["received_fraction"] == pytest.approx(2.08e-4, abs=4 * found["received_stderr"])
    assert found["transmittance"] == pytest.approx(4.53364e-3, abs=4 * found["transmittance_stderr"])
    assert found["photons"] == 200_000
    assert len(found["impulse_response"]["edges_ns"]) == len(found["impulse_response"]["by_length"][0]["stderr"]) + 1
    assert f"{found['received_fraction']:.4g} ±" in run(*flags).stdout


def test_a_sweep_is_written_whole_with_its_noisy_cells_empty(run, tmp_path):
    flags = "--water harbour --length-m 2:62:30 --radius-m 0.002,5 --fov-deg 1,180 --photons 3e4"
    printed = run("underwater", "simulate", *flags.split(), "--out", tmp_path / "grid.csv").stdout
    grid = pd.read_csv(tmp_path / "grid.csv")
    assert len(grid) == 12 and grid["too_noisy"].any() and "too noisy" in printed
    assert (grid["path_loss_db"].isna() == grid["too_noisy"]).all()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--absorption-per-m -0.1 --scattering-per-m 1", "absorption_per_m is -0.1"),
        ("--water custom --scattering-per-m 1", "needs both"),
        ("--water clear --scattering-per-m 1", "only to --water custom"),
        ("--fov-deg 181", "0.01 to 180"),
        ("--photons 1e15", "photons is 1e+15"),
        ("--photons 10", "photons is 10"),
        ("--length-m nan", "not a number"),
        ("--length-m 1:2000:0.001", "too many"),
        ("--length-m 1:200:1 --radius-m 1:20:1 --fov-deg 1:20:1", "80,000 cells"),
        ("--water harbour --length-m 500", "at most 137"),
        ("--water muddy", "Allowed: clear"),
        ("--water jerlov-9c --jerlov-source williamson2022", "no coefficients"),
        ("--water jerlov-i --wavelength-nm 790", "no coefficients"),
        ("--asymmetry 0.5", "--phase hg"),
        ("--pencil --waist-mm 3", "--pencil"),
        ("--scheduler nonsense://", "No Dask scheduler"),
    ],
)
def test_bad_input_is_refused(run, flags, words):
    result = run("underwater", "simulate", *flags.split())
    assert (result.exit_code, result.stdout) == (2, "") and words in result.stderr


def test_a_jerlov_water_names_its_source():
    measured, inverted = (
        Channel.of("jerlov-III", wavelength_nm=510, jerlov_source=source) for source in (None, "solonenko2015")
    )
    assert "Williamson" in str(measured) and "Solonenko" in str(inverted)
    assert 3.4 < inverted.scattering_per_m / measured.scattering_per_m < 3.9


def test_predict_agrees_with_simulation_and_beats_beer_lambert(run_json):
    predicted = run_json("underwater", "predict", "--water", "harbour", *LINK)
    simulated = run_json("underwater", "simulate", "--water", "harbour", *LINK)
    assert predicted["source"] == "network"
    assert predicted["path_loss_db"] == pytest.approx(simulated["path_loss_db"], abs=1)
    assert predicted["beer_lambert_db"] == pytest.approx(95.11, abs=0.01)
    assert predicted["margin_db"] == pytest.approx(20 - 3 + 35 - predicted["path_loss_db"])


@pytest.mark.parametrize(
    "outside",
    [{"length_m": 140}, {"length_m": 0.5}, {"radius_m": 2}, {"fov_deg": 3}, {"phase": "hg"}, {"divergence_mrad": 50}],
)
def test_outside_its_tests_the_network_is_not_asked(outside):
    link = {"water": "clear", "length_m": 40, "radius_m": 0.15, "fov_deg": 25} | outside
    plan = plan_underwater(**link)
    assert plan.source == "simulation" and "since" in plan.provenance
    assert plan.path_loss_db == pytest.approx(simulate_underwater(**link, seed=1).cells()[0]["path_loss_db"], abs=0.2)


def test_a_link_too_faint_to_simulate_gets_no_answer(monkeypatch):
    monkeypatch.setattr("fsocore.underwater.request.USUAL_MOST_PHOTONS", 10_000)
    with pytest.raises(FsoError, match="There is no answer"):
        plan_underwater("harbour", 70, 0.002, 1)


@pytest.mark.parametrize("water", ["coastal", "jerlov-3c"])
def test_the_margin_is_zero_at_the_range(water):
    range_m = plan_underwater(water, 10).range_m
    assert plan_underwater(water, range_m).margin_db == pytest.approx(0, abs=0.4)


def test_the_verdict_allows_for_the_networks_error():
    plan = plan_underwater("harbour", 8)
    assert plan.doubt_db > 0.1

    def with_margin(margin_db):
        return plan_underwater("harbour", 8, power_dbm=20 - plan.margin_db + margin_db)

    margins_db = -0.01, 2.9, 3.05, 3.01 + plan.doubt_db
    assert [with_margin(own).verdict for own in margins_db] == ["down", "marginal", "marginal", "up"]
    assert "may be" in with_margin(3.05).reason
    assert plan_underwater("clear", 8, power_dbm=50, sensitivity_dbm=-80).range_words == "over 132 m"


def test_the_charts_are_valid():
    plan = plan_underwater("harbour", 8)
    figures = [
        charts.loss_chart(plan.link, plan.curve, plan.path_loss_db, False),
        charts.paths_chart(plan.link, photon_paths(plan.link.channel, 8)),
        charts.impulse_chart(planning.simulate_point(plan.link, 100_000)),
        *charts.study_charts(surrogate_for("harbour")),
    ]
    assert all(go.Figure(own._asdict()).data for own in figures)
    assert np.isfinite(figures[-1].data[0]["z"]).sum() == 200
