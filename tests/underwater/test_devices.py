import json
import os
import subprocess
import sys
from importlib import import_module, reload
from itertools import count
from types import SimpleNamespace

import pytest
from numba import types

from fsocore import FsoError, simulate_underwater
from fsocore.jobs.machine import gpu_name
from fsocore.underwater import simulation
from fsocore.underwater.transport import CPU
from tests.cluster import dask_cluster

pytestmark = pytest.mark.slow

GRID = ("harbour", "1,2.5", "0.1,0.5", 90)


def test_the_cuda_kernels_give_the_cpus_result_in_the_simulator():
    flags = "--water harbour --length-m 1.5 --radius-m 0.1,0.5 --fov-deg 90 --photons 1000 --device cuda --json"
    command = [sys.executable, "-W", "ignore", "-m", "fsocore", "underwater", "simulate", *flags.split()]
    found = json.loads(subprocess.check_output(command, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}))
    on_cpu = simulate_underwater("harbour", 1.5, *GRID[2:], photons=1000, device="cpu")
    assert (found["device"], found["scatterings"]) == ("cuda", on_cpu.scatterings)
    for key in ("received_fraction", "received_stderr", "transmittance", "mean_delay_ns"):
        assert [own[key] for own in found["cells"]] == pytest.approx([own[key] for own in on_cpu.cells()], rel=1e-4)


@pytest.mark.skipif(sys.platform != "linux", reason="numba-cuda is installed on Linux only")
def test_the_cuda_kernels_compile_to_ptx(monkeypatch):
    # As in NumPy 2.5, whichever version is installed.
    monkeypatch.delattr("numpy.row_stack", raising=False)
    from numba import cuda

    on_cuda = reload(import_module("fsocore.underwater.on_cuda"))

    # numba-cuda asks the driver which GPU to compile a called function for.
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0)))
    row, rows, size, key = types.float64[::1], types.float64[:, ::1], types.int64, types.uint64
    bank = types.float32[:, ::1], row
    for function, signature in {
        on_cuda.transport_kernel: (*bank, row, types.float32[::1], key),
        on_cuda.launch_kernel: (*bank, size, types.float64, types.float64, key),
        on_cuda.count_kernel: (*bank, size, rows),
        on_cuda.score_kernel: (*bank, size, row, row, rows),
        on_cuda.resample_kernel: (*bank, size, row, key, *bank),
        on_cuda.clear_kernel: (row,),
    }.items():
        ptx, _ = cuda.compile_ptx(function, signature, cc=(9, 0))
        assert ".entry" in ptx and "st.global" in ptx


@pytest.mark.skipif(bool(gpu_name()), reason="there is a GPU")
def test_without_a_gpu_cuda_is_refused_and_the_default_is_the_cpu():
    with pytest.raises(FsoError, match="No CUDA GPU"):
        simulate_underwater(*GRID, device="cuda")
    assert simulate_underwater(*GRID, photons=1000).device == "cpu"


def failing(work, error, after):
    calls = count()

    def call(*arguments):
        if next(calls) >= after:
            raise error
        return work(*arguments)

    return call


@pytest.mark.parametrize(
    ("part", "error", "after"),
    [
        ("put", OSError("the driver is too old"), 0),
        ("zeros", MemoryError("out of memory"), 2),
        ("launch", AttributeError("it does not compile"), 0),
        ("transport", RuntimeError("the launch timed out"), 1),
    ],
)
def test_a_gpu_that_fails_is_named_if_asked_for_and_otherwise_gives_way_to_the_cpu(monkeypatch, part, error, after):
    def simulate(device):
        broken = CPU._replace(**{part: failing(getattr(CPU, part), error, after)})
        monkeypatch.setitem(sys.modules, "fsocore.underwater.on_cuda", SimpleNamespace(CUDA=broken))
        return simulate_underwater(*GRID, photons=1000, jobs=1, device=device)

    monkeypatch.setattr(simulation, "gpu_name", lambda: "A card")
    on_cpu, chosen = simulate("cpu"), simulate("auto")
    assert (chosen.device, chosen.cells()) == ("cpu", on_cpu.cells())
    with pytest.raises(FsoError, match=f"No CUDA GPU.*{error}.*--device cpu"):
        simulate("cuda")


def test_a_cluster_that_loses_a_worker_gives_the_same_result():
    killed_at = []
    with dask_cluster() as (address, processes, _):

        def kill_one(share):
            if share > 0.1 and not killed_at:
                processes[0].kill()
                killed_at.append(share)

        spread = simulate_underwater(*GRID, photons=6e6, scheduler=address, on_progress=kill_one)
    assert killed_at[0] < 0.5
    assert spread.cells() == simulate_underwater(*GRID, photons=6e6, device="cpu").cells()
