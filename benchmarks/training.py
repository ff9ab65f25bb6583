"""The full 15-model run against the same models, epochs and folds by plain `fit` calls. Takes about 15 minutes."""

import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import measure
from fsocore.ml.catalogue import PAPER_MODELS


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        ours = measure(sys.executable, "-m", "fsocore", "train", "--models", ",".join(PAPER_MODELS), "--json")
        Path(home, "run.json").write_bytes(ours.output)
        plain = measure(sys.executable, "-m", "benchmarks.plain_training", Path(home, "run.json"))
    models = json.loads(ours.output)["models"]
    print(f"{len(models)} models, {sum(sum(model['epochs']) for model in models):,} epochs\n")
    print("| | Wall time | Peak memory |\n|:--|--:|--:|")
    for label, run in (("Plain `fit` calls", plain), ("`fsocore train`", ours)):
        print(f"| {label} | {run.seconds:.0f} s | {run.megabytes:,.0f} MB |")
    print(f"\nRatio: {plain.seconds / ours.seconds:.2f}")


if __name__ == "__main__":
    main()
