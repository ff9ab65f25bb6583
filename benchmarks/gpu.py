"""A GPU beside the same machine's CPU: photons, their reference values, and the networks' training.

Name parts to run only those: `python -m benchmarks.gpu photons references jax`.
"""

import json
import os
import statistics
import sys
import tempfile
from importlib.util import find_spec

import numpy as np

from benchmarks.processes import measure
from fsocore import open_run, simulate_underwater
from fsocore.jobs.machine import gpu_name, hardware, library_versions
from fsocore.ml.catalogue import NETWORKS

BACKENDS = ("tensorflow", "jax", "torch")
PENCIL = {"phase": "hg", "pencil": True}
SMALL, WIDE = (0.15, 25), (0.75, 180)
GRID = "5:60:5", "0.1:1:0.1", "20:180:20"
JOBS = {
    "Harbour, 10 m, 10⁵ photons": (("harbour", 10, *SMALL), 1e5),
    "Harbour, 10 m, 10⁸ photons": (("harbour", 10, *SMALL), 1e8),
    "Harbour, 60 m, 3 × 10⁷ photons": (("harbour", 60, *SMALL), 3e7),
    "Clear, 132 m, 10⁸ photons": (("clear", 132, *SMALL), 1e8),
    "Coastal, 1,080 cells to 60 m, 3 × 10⁷ photons": (("coastal", *GRID), 3e7),
}
# From a doubling solver, with Henyey-Greenstein's and Fournier-Forand's scattering.
TRANSMITTANCES = {
    ("harbour", 10): (4.53364e-3, 5.60138e-3),
    ("harbour", 60): (7.29408e-16, 2.39435e-15),
    ("coastal", 20): (1.80800e-2, 1.92135e-2),
    ("clear", 132): (1.17749e-7, 1.39584e-7),
}
# From separate simulations, each with its standard error.
RECEIVED = {
    ("harbour", 10): ((2.58e-6, 0.11e-6), (2.08e-4, 0.01e-4)),
    ("harbour", 60): ((1.00e-20, 0.023e-20), (2.283e-18, 0.014e-18)),
    ("coastal", 20): ((5.54e-4, 0.07e-4), (2.238e-3, 0.014e-3)),
    ("clear", 132): ((2.378e-9, 0.0024e-9), (3.407e-9, 0.007e-9)),
}


def errors_apart(one, other):
    """The largest difference between two estimates, in standard errors of one of them."""
    return np.nanmax(np.abs(one.value - other.value) / other.stderr)


def photons():
    for device in ("cpu", "cuda"):
        first = simulate_underwater("harbour", 10, photons=1e4, device=device)
        print(f"The first call on {device}: {first.seconds:.2f} s")
    print("| | One core | All cores | GPU | Scatterings a second | Errors apart | Repeats |")
    for name, (link, count) in JOBS.items():
        # One core takes so long that once is enough.
        one, every, gpu = (
            [simulate_underwater(*link, photons=count, device=device, jobs=jobs, **PENCIL) for _ in range(times)]
            for device, jobs, times in (("cpu", 1, 1), ("cpu", None, 3), ("cuda", None, 3))
        )
        seconds = [statistics.median(run.seconds for run in runs) for runs in (one, every, gpu)]
        apart = max(errors_apart(getattr(gpu[0], own), getattr(one[0], own)) for own in ("received", "transmittance"))
        print(
            f"| {name} | {' | '.join(f'{own:.3g} s' for own in seconds)} | {gpu[0].scatterings / seconds[2]:.3g} "
            f"| {apart:.2g} | {all(run.cells() == gpu[0].cells() for run in gpu)} |"
        )


def commands():
    command = sys.executable, "-m", "fsocore", "underwater", "simulate", "--water", "harbour", "--json"
    for flags in ("--length-m 10", "--length-m 60", "--length-m 60 --photons 2e8"):
        for device in ("cpu", "cuda", "auto"):
            run = measure(*command, *flags.split(), "--device", device)
            print(f"{flags} --device {device}: {run.seconds:.1f} s, on {json.loads(run.output)['device']}")


def references():
    def compare(name, estimate, expected, expected_error=0.0):
        value, error = (own.item() for own in estimate)
        apart = (value - expected) / np.hypot(error, expected_error)
        print(f"{name}: {value:.6g} ± {error / value:.4%}, {value / expected - 1:+.4%}, {apart:+.1f} errors")

    def simulate(*link, **more):
        return simulate_underwater(*link, photons=3e7, device="cuda", **PENCIL | more)

    for weighting in ("continuous", "albedo"):
        slab = simulate("custom", 2, absorption_per_m=0.1, scattering_per_m=0.9, asymmetry=0.75, weighting=weighting)
        compare(f"Van de Hulst's transmittance, {weighting}", slab.transmittance, 0.66096, 5e-6)
        compare(f"Van de Hulst's reflectance, {weighting}", slab.reflectance, 0.09739, 5e-6)
    for link, values in TRANSMITTANCES.items():
        for phase, expected in zip(("hg", "ff"), values, strict=True):
            compare(f"Transmittance {link}, {phase}", simulate(*link, 5, 180, phase=phase).transmittance, expected)
    for link, values in RECEIVED.items():
        for receiver, expected in zip((SMALL, WIDE), values, strict=True):
            compare(f"Received {link}, {receiver}", simulate(*link, *receiver).received, *expected)


def training(backend):
    """Each command is a new process, since a process keeps the backend and the devices that it started with."""
    train = sys.executable, "-m", "fsocore", "train", "--models", ",".join(NETWORKS), "--folds", 0, "--json"
    on_gpu, on_cpu = (("env", f"KERAS_BACKEND={backend}", *hidden) for hidden in ((), ("CUDA_VISIBLE_DEVICES=-1",)))
    for setting in (on_gpu, on_cpu):
        run = measure(*setting, *train)
        print(f"{' '.join(setting[1:])}: {run.seconds:.0f} s")
        study = open_run("latest")
        assert not study.failed, study.failed
        for name in NETWORKS:
            own = study.models[name]
            print(f"  {name}: R² {own['r2']:.4f}, {own['epochs'][0]} epochs, {own['train_s']:.1f} s, {own['device']}")
        if setting is on_gpu:
            for where, loading in (("GPU", on_gpu), ("CPU", on_cpu)):
                found = measure(*loading, sys.executable, "-c", "import benchmarks.gpu as own; own.predict_again()")
                print(f"  Loaded on the {where}, predictions differ by at most {float(found.output):.2g} dB/km")


def predict_again():
    import pandas as pd

    from fsocore.ml.fitting import predict_held_out
    from fsocore.ml.storage import load_model, load_rows

    folder = open_run("latest").run.folder
    rows, stored = load_rows(folder), pd.read_parquet(folder / "predictions.parquet")
    again = {name: predict_held_out(load_model(folder / "models", name), rows.inputs, rows.split) for name in NETWORKS}
    assert all((np.isnan(own) == stored[name].isna()).all() for name, own in again.items())
    print(max(np.nanmax(np.abs(own - stored[name])) for name, own in again.items()))


def main():
    if not gpu_name():
        sys.exit("This needs an NVIDIA GPU.")
    print(hardware(), library_versions("numpy", "numba", "numba-cuda", "keras", *BACKENDS))
    parts = {own.__name__: own for own in (photons, commands, references)}
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        for name in sys.argv[1:] or [*parts, *filter(find_spec, BACKENDS)]:
            training(name) if name in BACKENDS else parts[name]()


if __name__ == "__main__":
    main()
