import os
import signal
import time

import pytest

from fsocore.core.errors import RunError
from fsocore.jobs.workers import workers
from tests.cluster import dask_cluster

pytestmark = [pytest.mark.slow, pytest.mark.timeout(120)]


def test_a_lone_worker_gets_the_work():
    with dask_cluster(1) as (address, (worker,), _), workers(None, address) as spread:
        assert set(spread(lambda _: os.getpid(), range(3))) == {worker.pid}


@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
@pytest.mark.parametrize(
    ("victim", "how"),
    [("scheduler", "SIGINT"), ("scheduler", "SIGKILL"), ("scheduler", "SIGSTOP"), ("worker", "SIGKILL")],
)
def test_a_lost_cluster_ends_the_run_with_an_error(victim, how, monkeypatch):
    monkeypatch.setattr("fsocore.jobs.workers._PATIENCE_S", 2)
    with (
        dask_cluster(1) as (address, (worker,), scheduler),
        pytest.raises(RunError, match=f"failed.*{victim}"),
        workers(None, address) as spread,
    ):
        results = spread(time.sleep, [0.05] * 10_000)
        next(results)
        {"scheduler": scheduler, "worker": worker}[victim].send_signal(getattr(signal, how))
        list(results)
