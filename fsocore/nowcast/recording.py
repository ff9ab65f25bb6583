"""Rebuilds the two evaluations that ship: `make nowcast`."""

from functools import partial

from fsocore.nowcast.evaluation import evaluate_nowcast
from fsocore.nowcast.store import SHELF
from fsocore.nowcast.synthetic import fog_minutes
from fsocore.runs.recording import recording
from fsocore.weather.sites import open_site

EXAMPLES = {"jfk": partial(open_site, "jfk"), "synthetic": partial(fog_minutes, 0)}

if __name__ == "__main__":
    with recording(SHELF) as keep:
        for name, record in EXAMPLES.items():
            keep(name, evaluate_nowcast(record(), say=print).run)
