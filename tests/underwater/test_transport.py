import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from fsocore import simulate_underwater
from fsocore.underwater import batch, transport
from fsocore.underwater.channel import NS_PER_M, Channel
from fsocore.underwater.result import DELAY_EDGES_NS
from fsocore.underwater.simulation import photon_paths

pytestmark = pytest.mark.slow

PENCIL = {"phase": "hg", "pencil": True, "device": "cpu"}


def cell(*sizes, **more):
    (found,) = simulate_underwater(*sizes, **{"device": "cpu"} | more).cells()
    return found


def agrees(value, error, expected, expected_error=0.0):
    return abs(value - expected) <= 3 * np.hypot(error, expected_error)


def test_fournier_forand_has_its_reference_values():
    shares = batch.fournier_forand_cdf(np.radians([0.1, 1, 10, 90, 180]))
    assert shares == pytest.approx([0.068287, 0.254567, 0.711860, 0.981687, 1], abs=1e-6)
    singular = 2 * np.arcsin(np.sqrt(0.0075)) + np.array([-1e-5, 0, 1e-5])
    assert (np.diff(batch.fournier_forand_cdf(singular)) > 0).all()
    assert batch.mean_cosine(batch.deflections("ff", 0)) == pytest.approx(0.92996, abs=1e-5)


@given(st.floats(-0.95, 0.95))
@settings(max_examples=20)
def test_henyey_greensteins_table_has_its_asymmetry(asymmetry):
    assert batch.mean_cosine(batch.deflections("hg", asymmetry)) == pytest.approx(asymmetry, abs=1e-5)


def test_the_hand_made_logarithm_and_circle_match_numpy():
    with np.errstate(over="ignore"):
        states = [transport.stream(7, slot)[0] for slot in range(2000)]
        uniform, exponential, circle = (
            np.array(list(map(own, states)), float)
            for own in (transport.uniform, transport.exponential, transport.on_circle)
        )
    assert stats.kstest(uniform, "uniform").pvalue > 0.01
    assert exponential == pytest.approx(-np.log(uniform), rel=1e-6, abs=1e-7)
    assert circle @ [1, 1j] == pytest.approx(np.exp(2j * np.pi * (uniform - 0.5)), abs=3e-6)


@pytest.mark.parametrize("weighting", ["continuous", "albedo"])
def test_van_de_hulsts_slab(weighting):
    slab = {"absorption_per_m": 0.1, "scattering_per_m": 0.9, "asymmetry": 0.75, "weighting": weighting}
    result = simulate_underwater("custom", 2, photons=2e6, **slab, **PENCIL).as_dict()
    assert agrees(result["transmittance"], result["transmittance_stderr"], 0.66096, 5e-6)
    assert agrees(result["reflectance"], result["reflectance_stderr"], 0.09739, 5e-6)
    assert result["transmittance_stderr"] < 5e-4


@pytest.mark.parametrize(
    ("water", "length_m", "by_hg", "by_ff"),
    [
        ("harbour", 10, 4.53364e-3, 5.60138e-3),
        ("harbour", 60, 7.29408e-16, 2.39435e-15),
        ("coastal", 20, 1.80800e-2, 1.92135e-2),
        ("clear", 132, 1.17749e-7, 1.39584e-7),
    ],
)
def test_transmittance_matches_a_doubling_solver(water, length_m, by_hg, by_ff):
    for name, weighting, expected in (
        ("hg", "continuous", by_hg),
        ("ff", "continuous", by_ff),
        ("hg", "albedo", by_hg),
    ):
        found = cell(water, length_m, 5, 180, photons=5e5, pencil=True, phase=name, weighting=weighting)
        assert agrees(found["transmittance"], found["transmittance_stderr"], expected)
        assert found["transmittance_stderr"] < 0.015 * expected


@pytest.mark.parametrize(
    ("water", "length_m", "radius_m", "fov_deg", "expected", "error"),
    [
        ("harbour", 10, 0.15, 25, 2.58e-6, 0.11e-6),
        ("harbour", 10, 0.75, 180, 2.08e-4, 0.01e-4),
        ("coastal", 20, 0.15, 25, 5.54e-4, 0.07e-4),
        ("coastal", 20, 0.75, 180, 2.238e-3, 0.014e-3),
        ("harbour", 60, 0.15, 25, 1.00e-20, 0.023e-20),
        ("harbour", 60, 0.75, 180, 2.283e-18, 0.014e-18),
        ("clear", 132, 0.15, 25, 2.378e-9, 0.0024e-9),
        ("clear", 132, 0.75, 180, 3.407e-9, 0.007e-9),
    ],
)
def test_receivers_match_separate_simulations(water, length_m, radius_m, fov_deg, expected, error):
    found = cell(water, length_m, radius_m, fov_deg, precision_pct=5, **PENCIL)
    assert agrees(found["received_fraction"], found["received_stderr"], expected, error)
    assert found["received_stderr"] <= 0.05 * found["received_fraction"]


@pytest.mark.parametrize(
    ("link", "weighting"),
    [
        (("clear", 132, 0.15, 25), "continuous"),
        (("clear", 132, 0.15, 25), "albedo"),
        (("harbour", 25, 0.75, 180), "continuous"),
    ],
)
def test_reported_errors_match_the_scatter_between_seeds(link, weighting):
    runs = [cell(*link, photons=5e4, seed=seed, weighting=weighting) for seed in range(40)]
    for value, error in (("received_fraction", "received_stderr"), ("transmittance", "transmittance_stderr")):
        scatter = np.std([run[value] for run in runs], ddof=1)
        assert 0.7 < scatter / np.sqrt(np.mean([run[error] ** 2 for run in runs])) < 1.35


@pytest.mark.parametrize("weighting", ["continuous", "albedo"])
def test_with_no_scattering_it_is_beer_lambert(weighting):
    clean = {"absorption_per_m": 0.3, "scattering_per_m": 0, "weighting": weighting}
    found = cell("custom", 70, photons=1e4, pencil=True, **clean)
    assert found["received_fraction"] == pytest.approx(np.exp(-21), rel=1e-9) == found["transmittance"]
    assert found["received_stderr"] == 0
    assert found["path_loss_db"] == pytest.approx(found["beer_lambert_db"])


@given(st.floats(0, 80), st.floats(0, 100), st.floats(0.005, 0.3))
@settings(max_examples=25)
def test_in_a_vacuum_a_gaussian_beam_fills_a_circle_as_it_should(waist_mm, divergence_mrad, radius_m):
    beam = {"waist_mm": waist_mm, "divergence_mrad": divergence_mrad, "absorption_per_m": 0, "scattering_per_m": 0}
    spot_squared = (waist_mm / 1000) ** 2 + (5 * np.tan(divergence_mrad / 2000)) ** 2 + 1e-30
    found = cell("custom", 5, radius_m, 180, photons=1000, **beam)
    assert found["received_fraction"] == pytest.approx(-np.expm1(-2 * radius_m**2 / spot_squared), rel=1e-3)


def test_a_sampled_wide_beam_and_its_integral_add_up():
    """Scattering by almost nothing moves light from the integral to the photons, and must leave the total alone."""
    beam = {"waist_mm": 200, "divergence_mrad": 300, "absorption_per_m": 0.2, "phase": "hg", "asymmetry": 0.99}
    unscattered = cell("custom", 2, 0.3, 20, photons=1000, scattering_per_m=0, **beam)
    found = cell("custom", 2, 0.3, 20, photons=3e5, scattering_per_m=0.35, **beam)
    assert 0.92 < found["received_fraction"] / unscattered["received_fraction"] < 1


def test_delays_match_single_scattering():
    length_m, b, radius_m = 2.0, 0.002, 1.0
    water = {"absorption_per_m": 0, "scattering_per_m": b, "asymmetry": 0}
    result = simulate_underwater("custom", length_m, radius_m, 180, photons=1e7, **water, **PENCIL)

    def moment(order):
        def density(cosine, left_m):
            return b / 2 * (NS_PER_M * left_m * (1 / cosine - 1)) ** order

        return integrate.dblquad(density, 0, length_m, lambda left_m: left_m / np.hypot(left_m, radius_m), 1)[0]

    (found,) = result.cells()
    assert agrees(found["mean_delay_ns"], found["mean_delay_stderr_ns"], moment(1), 0.01 * moment(1))
    assert agrees(found["delay_spread_ns"], found["delay_spread_stderr_ns"], moment(2) ** 0.5, 0.01 * moment(2) ** 0.5)
    assert found["mean_delay_stderr_ns"] < 0.05 * moment(1)


def test_the_impulse_response_adds_up_to_the_power_and_its_mean_delay():
    result = simulate_underwater("harbour", 10, 0.75, 180, photons=1e6, device="cpu")
    (found,), shares = result.cells(), np.nan_to_num(result.impulse.value[0])
    assert shares.sum() == pytest.approx(found["received_fraction"], rel=0.01)
    middles_ns = np.sqrt(DELAY_EDGES_NS[1:] * DELAY_EDGES_NS[:-1])
    assert np.average(middles_ns, weights=shares) == pytest.approx(found["mean_delay_ns"], rel=0.05)


def test_a_grids_cells_agree_with_single_runs_and_grow_with_the_receiver():
    grid = simulate_underwater("coastal", "5:20:5", [0.75, 0.15], "25,180", photons=1e6, **PENCIL)
    assert grid.received.value.shape == (4, 2, 2)
    assert agrees(*(own[3, 0, 0] for own in grid.received), 5.54e-4, 0.07e-4)
    assert agrees(*(own[3, 1, 1] for own in grid.received), 2.238e-3, 0.014e-3)
    single = cell("coastal", 10, 0.75, 25, photons=1e6, seed=1, **PENCIL)
    assert agrees(*(own[1, 1, 0] for own in grid.received), single["received_fraction"], single["received_stderr"])
    assert all((sign * np.diff(grid.received.value, axis=at) >= 0).all() for at, sign in enumerate((-1, 1, 1)))


def test_a_noisy_cell_is_no_number_even_if_the_direct_beam_is_exact():
    result = simulate_underwater("harbour", 60, [0.001, 20], [0.5, 180], photons=2e4, device="cpu")
    least, *_, most = result.cells()
    assert (
        least["too_noisy"] and least["received_fraction"] is least["path_loss_db"] is least["delay_spread_ns"] is None
    )
    assert not most["too_noisy"]
    assert "too noisy" in result.caveats[0]


@pytest.mark.parametrize("stop", [{"photons": 5e5}, {"precision_pct": 0.7}])
def test_a_seed_gives_the_same_for_any_number_of_workers(stop):
    one, two = (cell("harbour", 8, 0.3, 90, jobs=jobs, seed=3, **stop) for jobs in (1, 2))
    assert one == two != cell("harbour", 8, 0.3, 90, seed=4, **stop)


def test_drawn_paths_start_at_the_source_and_fly_a_mean_free_path():
    corners = photon_paths(Channel.of("harbour", pencil=True), 10, 300)
    assert not corners[:, 0].any()
    assert np.nanmax(corners[..., 2]) == 10
    assert np.nanmean(np.linalg.norm(np.diff(corners, axis=1), axis=-1)) == pytest.approx(1 / 1.824, rel=0.08)
