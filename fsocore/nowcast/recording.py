"""Rebuilds the two evaluations that ship: `make nowcast`."""

import os
import shutil
import tempfile
from functools import partial

from fsocore.nowcast.evaluation import evaluate_nowcast
from fsocore.nowcast.store import RECORDED
from fsocore.nowcast.synthetic import fog_minutes
from fsocore.weather.sites import open_site

EXAMPLES = {"jfk": partial(open_site, "jfk"), "synthetic": partial(fog_minutes, 0)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        for name, record in EXAMPLES.items():
            folder = evaluate_nowcast(record(), say=print).run.folder
            shutil.rmtree(RECORDED / name, ignore_errors=True)
            shutil.copytree(folder, RECORDED / name, ignore=shutil.ignore_patterns("lock", "events.jsonl"))
