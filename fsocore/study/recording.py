"""`python -m fsocore.study.recording` rebuilds the runs and the SHAP values that ship in models_store."""

import json
import sys

from fsocore.runs.recording import recording
from fsocore.study.explaining import explain_planner
from fsocore.study.explanation import PLANNER, TREE_MODELS, explain, explanation_path, save_explanation
from fsocore.study.training import train

RECIPES: dict[str, dict[str, str | int]] = {"paper": {}, "planning": {"set": "planning", "rows": 3000}}


def record(name: str) -> None:
    with recording("runs") as keep:
        study = train(say=print, **RECIPES[name])  # type: ignore[arg-type]
        for model in TREE_MODELS:
            explain(model, study.run.id)
        flags = "".join(f" --{key} {value}" for key, value in RECIPES[name].items())
        study.run.finish(study.manifest | {"command": f"fsocore train{flags}"})
        keep(name, study.run)
    print(json.dumps({"run": name, "failed": study.failed, "wall_s": study.manifest["wall_s"]}))


if __name__ == "__main__":
    for chosen in sys.argv[1:] or [*RECIPES, PLANNER]:
        if chosen == PLANNER:
            save_explanation(explain_planner(), explanation_path(PLANNER, ""))
        else:
            record(chosen)
