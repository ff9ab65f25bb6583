"""Timing a command, with the peak memory of all of its processes together."""

import subprocess
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def measure(*command):
    with tempfile.TemporaryFile() as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(own.memory_info().rss for own in [process, *process.children(recursive=True)]))
            # Less often as it goes on, so that watching takes no share of a long job's cores.
            time.sleep(min(0.5, 0.005 + (time.perf_counter() - started) / 100))
        seconds = time.perf_counter() - started
        assert process.returncode == 0, command
        output.seek(0)
        return Measured(seconds, peak / 1e6, output.read())
