"""Rebuilds the example that ships: `make air`."""

from fsocore.air.study import SHELF, evaluate_air
from fsocore.air.synthetic import synthetic_station
from fsocore.runs.recording import recording

if __name__ == "__main__":
    with recording(SHELF) as keep:
        keep("synthetic", evaluate_air(synthetic_station(), models="all", full=True, say=print).run)
