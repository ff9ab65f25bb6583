import pytest

from fsocore import train
from tests.study.logs import foggy_site


@pytest.fixture(scope="session")
def small_study(shared_home):
    """Every model, trained for real but briefly."""
    return train(rows=400, epochs=2, folds=2)


@pytest.fixture(scope="session")
def site_study(shared_home):
    return train(foggy_site(), models="best,linear,physics", single_rows=True, folds=0)
