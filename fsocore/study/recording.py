"""`python -m fsocore.study.recording` rebuilds the runs and the SHAP values that ship in models_store."""

import json
import os
import shutil
import sys
import tempfile

from fsocore.runs.store import RECORDED
from fsocore.study.explaining import explain_planner
from fsocore.study.explanation import PLANNER, TREE_MODELS, explain, explanation_path, save_explanation
from fsocore.study.training import train

RECIPES: dict[str, dict[str, str | int]] = {"paper": {}, "planning": {"set": "planning", "rows": 3000}}


def record(name: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        study = train(say=print, **RECIPES[name])  # type: ignore[arg-type]
        for model in TREE_MODELS:
            explain(model, study.run.id)
        flags = "".join(f" --{key} {value}" for key, value in RECIPES[name].items())
        study.run.finish(study.manifest | {"command": f"fsocore train{flags}"})
        shutil.rmtree(RECORDED / name, ignore_errors=True)
        shutil.copytree(study.run.folder, RECORDED / name, ignore=shutil.ignore_patterns("lock", "log.txt"))
    print(json.dumps({"run": name, "failed": study.failed, "wall_s": study.manifest["wall_s"]}))


if __name__ == "__main__":
    for chosen in sys.argv[1:] or [*RECIPES, PLANNER]:
        if chosen == PLANNER:
            save_explanation(explain_planner(), explanation_path(PLANNER, ""))
        else:
            record(chosen)
