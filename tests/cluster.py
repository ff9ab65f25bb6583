"""A Dask scheduler and worker processes on loopback."""

import subprocess
import sys
from contextlib import contextmanager

from distributed import Client, LocalCluster


@contextmanager
def dask_cluster(count=2, threads=1):
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        flags = ["--nthreads", str(threads), "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *flags]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(count)]
        try:
            with Client(address) as client:
                client.wait_for_workers(count, 60)
            yield address, workers, cluster
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
