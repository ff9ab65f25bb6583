"""Photon transport against a plain compiled loop, and the time to reach a precision."""

import sys
import time

from benchmarks.plain_photons import plain_transport
from benchmarks.processes import measure
from fsocore import simulate_underwater
from fsocore.jobs.machine import gpu_name, hardware
from fsocore.underwater.study import PAPER_RECEIVERS
from fsocore.underwater.surrogate import SCOPES


def plain():
    started = time.perf_counter()
    mean, variance, scatterings = plain_transport(0.366, 1.824, 0.924, 10.0, 1_000_000, 1)
    seconds = time.perf_counter() - started
    return scatterings / seconds, mean**2 / variance / seconds


def ours(receiver, jobs=1, device="cpu", photons=1e7):
    link = {"phase": "hg", "pencil": True, "jobs": jobs, "device": device}
    result = simulate_underwater("harbour", 10, *receiver, photons=photons, **link)
    (mean,), (error,) = result.transmittance
    return result.scatterings / result.seconds, (mean / error) ** 2 / result.seconds


def main():
    print(f"{hardware()}. Harbour water, 10 m, Henyey-Greenstein 0.924; the best of three.")
    wide = PAPER_RECEIVERS[1]
    runs = {
        "Plain loop": plain,
        "Ours, 0.75 m and 180°": lambda: ours(wide),
        "Ours, 0.15 m and 25°": lambda: ours(PAPER_RECEIVERS[0]),
        "Ours, 0.75 m and 180°, two cores": lambda: ours(wide, 2),
    }
    if gpu_name():
        runs["Ours, on the GPU"] = lambda: ours(wide, device="cuda", photons=1e9)
    rounds = [[run() for run in runs.values()] for _ in range(3)]
    best = [max(own) for own in zip(*rounds, strict=True)]
    for name, (rate, merit) in zip(runs, best, strict=True):
        print(f"{name}: {rate / 1e6:.1f} M/s ({rate / best[0][0]:.1f}x), merit {merit:.3g} ({merit / best[0][1]:.0f}x)")

    result = simulate_underwater("harbour", 60, 1000, 180, precision_pct=1, jobs=1, device="cpu")
    print(f"Harbour transmittance at 60 m to 1%, one core: {result.seconds:.2f} s")
    for water, scope in SCOPES.items():
        for receiver in PAPER_RECEIVERS:
            result = simulate_underwater(water, scope.tested_m, *receiver, precision_pct=5, jobs=1, device="cpu")
            error = (result.received.stderr / result.received.value).item()
            print(f"{water} {scope.tested_m:g} m, {receiver}, one core: {error:.1%} in {result.seconds:.2f} s")

    command = sys.executable, "-m", "fsocore", "underwater", "simulate", "--water", "harbour", "--length-m", 10
    for photons in (1e5, 2e8):
        print(f"{photons:g} photons: {measure(*command, '--device', 'cpu', '--photons', photons).megabytes:.0f} MB")


if __name__ == "__main__":
    main()
