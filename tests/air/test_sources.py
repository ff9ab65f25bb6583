import numpy as np
import pytest
from scipy import stats

from fsocore.operations.air.separation import Copula, Separation, reconstruction_scores, source_scores
from fsocore.operations.air.sources import analyse_sources
from fsocore.operations.air.synthetic import synthetic_station


def mixture(seed, noise=0.01):
    rng, hours = np.random.default_rng(seed), np.arange(6000)
    sources = np.column_stack([np.sin(hours / 3.8), rng.laplace(size=6000), rng.exponential(size=6000)])
    mixed = sources @ rng.normal(size=(3, 7))
    return mixed + noise * mixed.std(axis=0) * rng.normal(size=(6000, 7)), sources


def least(scores, key="sdr_db"):
    return min(own[key] for own in scores)


@pytest.mark.parametrize("seed", range(4))
def test_known_sources_are_recovered_by_fast_ica_and_not_by_pca(seed):
    rows, sources = mixture(seed)
    pca = Separation.by_pca(rows, 3)
    assert least(source_scores(pca.by_fast_ica(rows), rows, sources)) >= 20
    assert least(source_scores(pca, rows, sources)) < 15


@pytest.mark.parametrize("method", ["ggo", "pso", "gwo"])
def test_a_swarm_recovers_them_too(method):
    rows, sources = mixture(0)
    assert least(source_scores(Separation.by_pca(rows, 3).by_swarm(rows, method, 0)[0], rows, sources)) >= 20


def test_the_reconstruction_is_nearer_the_truth_than_the_measurement():
    (noisy, _), (clean, _) = mixture(1, 0.2), mixture(1, 0)
    denoised = Separation.by_pca(noisy, 3).by_fast_ica(noisy).denoised(noisy)
    assert np.std(denoised - clean) < 0.8 * np.std(noisy - clean)


def test_the_ratios_have_their_values_by_hand():
    angles = np.linspace(0, 2 * np.pi, 1000, endpoint=False)[:, None]
    (found,) = reconstruction_scores(np.sin(angles), 0.9 * np.sin(angles) + 0.05 * np.cos(angles))
    expected = {"sdr_db": 1 / (0.1**2 + 0.05**2), "isr_db": 1 / 0.1**2, "sar_db": 0.9**2 / 0.05**2}
    assert found == pytest.approx({key: 10 * np.log10(ratio) for key, ratio in expected.items()})


def test_the_copula_recovers_a_known_correlation_behind_skewed_columns():
    known = np.array([[1, 0.8, -0.4], [0.8, 1, -0.1], [-0.4, -0.1, 1]])
    normal = np.random.default_rng(0).multivariate_normal(np.zeros(3), known, 5000)
    rows = np.column_stack([np.exp(2 * normal[:, 0]), stats.norm.cdf(normal[:, 1]), normal[:, 2] ** 3])
    copula = Copula.fit(rows)
    assert np.corrcoef(rows.T)[0, 1] < 0.4
    assert copula.correlation == pytest.approx(known, abs=0.03)
    assert copula.misfit == pytest.approx(np.log(np.linalg.det(known)) / 2, abs=0.03)
    for method in ("ggo", "pso"):
        assert Copula.by_swarm(rows, method, 0)[0].correlation == pytest.approx(known, abs=0.04)
    drawn = copula.sample(5000)
    assert stats.spearmanr(drawn).statistic == pytest.approx(6 / np.pi * np.arcsin(known / 2), abs=0.04)
    assert stats.ks_2samp(drawn[:, 0], rows[:, 0]).pvalue > 0.01


def test_the_synthetic_stations_sources_are_found():
    found = analyse_sources(synthetic_station(), repeats=2)
    assert [own["name"] for own in found["source_scores"]] == ["Traffic", "Regional haze", "Blown dust"]
    assert least(found["source_scores"]) >= 20
