"""`python -m fsocore.cli.recording NAME` rebuilds what ships in models_store. The Makefile has a target for each."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fsocore.core.paths import MODELS_STORE
from fsocore.jobs.machine import hardware, library_versions
from fsocore.jobs.run import FORMAT_VERSION, Run
from fsocore.ml.study.explanation import (
    PLANNER,
    TREE_MODELS,
    explain,
    explain_planner,
    explanation_path,
    save_explanation,
)
from fsocore.ml.study.training import train
from fsocore.operations.air.study import evaluate_air
from fsocore.operations.air.synthetic import synthetic_station
from fsocore.operations.nowcast.evaluation import evaluate_nowcast
from fsocore.operations.nowcast.series import fog_minutes
from fsocore.underwater.study import Schedule, simulated_rows, study_water
from fsocore.underwater.surrogate import SCOPES, STORE
from fsocore.weather.sites import open_site

STUDIES: dict[str, dict[str, Any]] = {"paper": {}, "planning": {"set": "planning", "rows": 3000}}
NOWCASTS = {"jfk": partial(open_site, "jfk"), "synthetic": partial(fog_minutes, 0)}
SEEDS = 8


def _ship(name: str, run: Run) -> None:
    target = MODELS_STORE / run.folder.parent.name / name
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(run.folder, target, ignore=shutil.ignore_patterns("lock", "log.txt"))


def record_study(*names: str) -> None:
    for name in names or [*STUDIES, PLANNER]:
        if name == PLANNER:
            save_explanation(explain_planner(), explanation_path(PLANNER, ""))
            continue
        study = train(say=print, **STUDIES[name])
        for model in TREE_MODELS:
            explain(model, study.run.id)
        flags = "".join(f" --{key} {value}" for key, value in STUDIES[name].items())
        study.run.finish(study.manifest | {"command": f"fsocore train{flags}"})
        _ship(name, study.run)
        print(json.dumps({"run": name, "failed": study.failed, "wall_s": study.manifest["wall_s"]}))


def record_nowcast() -> None:
    for name, record in NOWCASTS.items():
        _ship(name, evaluate_nowcast(record(), say=print).run)


def record_air() -> None:
    _ship("synthetic", evaluate_air(synthetic_station(), models="all", full=True, say=print).run)


def record_underwater(*waters: str) -> None:
    STORE.mkdir(exist_ok=True)
    made = {"format_version": FORMAT_VERSION, "hardware": hardware(), "versions": library_versions("keras", "numba")}
    for water in waters or SCOPES:
        print(f"Simulating and training for {water} water.", flush=True)
        rows = simulated_rows(water)
        network, study = study_water(water, rows, SEEDS, Schedule())
        rows.to_parquet(STORE / f"{water}.parquet", index=False)
        np.savez(STORE / f"{water}.npz", **network.packed())
        (STORE / f"{water}.json").write_text(json.dumps(made | study) + "\n", encoding="utf-8")


RECORDERS: dict[str, Callable[..., None]] = {
    "study": record_study,
    "nowcast": record_nowcast,
    "air": record_air,
    "underwater": record_underwater,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        RECORDERS[sys.argv[1]](*sys.argv[2:])
