"""The nowcast's skill on real records, and its speed. It needs FSOCORE_REAL_DATA."""

import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from sklearn.ensemble import GradientBoostingRegressor

import fsocore
from benchmarks.availability import seconds
from benchmarks.processes import measure
from fsocore.ml.scores import rmse
from fsocore.operations.nowcast import paper_models
from fsocore.operations.nowcast.series import CAP_KM, on_a_clock, split

NOWCAST = [sys.executable, "-m", "fsocore", "nowcast"]


def speed(path):
    fit = measure(*NOWCAST, "evaluate", path, "--models", "default", "--json")
    print(f"Evaluating `default`, as a whole command: {fit.seconds:.1f} s, {fit.megabytes:,.0f} MB")
    runs = [measure(*NOWCAST, "predict", path, "--model", json.loads(fit.output)["run"]) for _ in range(3)]
    print(f"A forecast from it: {median(run.seconds for run in runs):.2f} s, {runs[0].megabytes:,.0f} MB", flush=True)


def boosting(path):
    series = on_a_clock(fsocore.read_record(path), 60)
    *parts, lead = split(series, 60)
    (rows, due_km), (test_rows, test_km) = (
        (paper_models.lagged(series, [series.visibility_km], hazy), series.visibility_km[hazy + lead])
        for hazy in (steps[series.visibility_km[steps] < CAP_KM] for steps in parts)
    )
    same = paper_models.BOOSTING
    theirs = GradientBoostingRegressor(
        n_estimators=same["cycles"],
        learning_rate=same["rate"],
        max_leaf_nodes=same["leaves"],
        min_samples_leaf=same["least_rows"],
        max_depth=None,
    )
    ours = []
    our_s, their_s = (
        seconds(lambda: ours.append(paper_models.fit_boosting(rows, due_km))),
        seconds(lambda: theirs.fit(rows, due_km)),
    )
    errors = " and ".join(f"{rmse(test_km, model.predict(test_rows)):.3f}" for model in (ours[0], theirs))
    print(
        f"Boosting {rows.shape}: {our_s:.1f} s against {their_s:.1f} s, {their_s / our_s:.0f}x; RMSE {errors} km",
        flush=True,
    )


def skill(paths):
    print("\n| Record | Lead | `default` | SVR | Boosting | Network | Brier skill | Interval holds | Time |")
    for path in paths:
        for lead_min in (60, 30):
            run = measure(*NOWCAST, "evaluate", path, "--lead-min", lead_min, "--json")
            ours, *_ = models = json.loads(run.output)["models"]
            skills = " | ".join(f"{model['skill']:.3f}" for model in models)
            more = f"{ours['brier_skill']:.3f} | {ours['coverage_pct']:.1f}% | {run.seconds:.0f} s"
            print(f"| {path.name} | {lead_min} | {skills} | {more} |", flush=True)


if __name__ == "__main__":
    if not (real := os.environ.get("FSOCORE_REAL_DATA")):
        print("Skipped: FSOCORE_REAL_DATA does not name the folder of real records.")
        sys.exit()
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"], de_bilt = home, Path(real, "series", "de_bilt_10min.csv")
        speed(de_bilt)
        boosting(de_bilt)
        skill([de_bilt, Path(real, "weather", "iem_delhi.csv.gz")])
