"""A Dask scheduler and its workers on loopback, each a process that a test can stop."""

import subprocess
import sys
from contextlib import contextmanager

from distributed import Client

from tests.browser.harness import free_port


def _start(module, *flags):
    command = [sys.executable, "-m", f"distributed.cli.{module}", "--host", "127.0.0.1", "--no-dashboard"]
    return subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0", *flags], stderr=subprocess.DEVNULL)


@contextmanager
def dask_cluster(count=2, threads=1):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    scheduler = _start("dask_scheduler", "--port", str(port))
    workers = [_start("dask_worker", address, "--nthreads", str(threads), "--no-nanny") for _ in range(count)]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(count, 60)
        yield address, workers, scheduler
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()
