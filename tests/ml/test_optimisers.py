import numpy as np
import pytest
from scipy import stats

from benchmarks.shifted_functions import FUNCTIONS, final_values
from fsocore.ml.optimisers import METHODS, Search, minimise
from fsocore.operations.air.sources import compare


@pytest.mark.parametrize("function", FUNCTIONS)
def test_away_from_the_origin_every_swarm_but_the_whale_beats_random_search(function):
    """The docs say so of the whale."""
    at_random = final_values(function, "random")
    for method in ("ggo", "pso", "gwo", "woa"):
        p = stats.wilcoxon(final_values(function, method), at_random, alternative="less").pvalue
        assert (p < 0.05) == (method != "woa"), method


@pytest.mark.parametrize("method", METHODS)
def test_a_search_is_seeded_bounded_and_keeps_its_budget(method):
    asked = []

    def objective(places):
        asked.append(places)
        return np.where(places[:, 0] > 9, np.nan, ((places - [3, -40]) ** 2).sum(axis=1))

    found, again, other = (minimise(objective, [2, -50], [10, -30], method, 4, 20, seed) for seed in (1, 1, 2))
    tried = np.concatenate(asked[:21])
    assert len(asked) == 3 * 21 and tried.shape == (84, 2)
    assert (tried >= [2, -50]).all() and (tried <= [10, -30]).all()
    assert found.value == np.nanmin(objective(tried)) == objective(found.best[None])[0] == found.curve[-1]
    assert (np.diff(found.curve) <= 0).all()
    assert (found.curve == again.curve).all() and (found.curve != other.curve).any()


def test_the_comparison_has_textbook_statistics():
    def runs(values):
        return [Search(np.zeros(1), value, np.array([value])) for value in values]

    found = compare(
        {"ggo": runs([6, 8, 4, 5, 3, 4]), "pso": runs([8, 12, 9, 11, 6, 8]), "woa": runs([13, 9, 11, 8, 7, 12])}
    )
    # Between the groups 84 on 2 degrees of freedom, within them 68 on 15.
    assert found["anova_f"] == pytest.approx(42 / (68 / 15)) and found["anova_p"] == pytest.approx(0.0024, abs=1e-4)
    # Six differences of one sign have 2/64, doubled by Holm.
    assert [own["wilcoxon_p"] for own in found["methods"]] == [None, pytest.approx(4 / 64), pytest.approx(4 / 64)]
    assert compare({"ggo": runs([1, 1]), "pso": runs([1, 1])})["anova_p"] is None
