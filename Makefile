PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup run test lint bench compare model rain study nowcast underwater air lock docs

setup: $(READY)

# The last steps compile the kernels now, so that no page waits for them.
$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or newer: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --requirement requirements.txt
	$(BIN)/python -m pip install --no-deps --editable .
	$(BIN)/python -m fsocore.learn.planner_forest
	$(BIN)/python -m fsocore.underwater.paths
	touch $@

run: $(READY)
	$(BIN)/fsocore app $(ARGS)

test: $(READY)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks.table
	$(BIN)/python -m benchmarks.sessions

compare: $(READY)
	$(BIN)/python -m benchmarks.page
	$(BIN)/python -m benchmarks.availability
	$(BIN)/python -m benchmarks.network
	$(BIN)/python -m benchmarks.nowcast
	$(BIN)/python -m benchmarks.underwater
	$(BIN)/python -m benchmarks.air
	$(BIN)/python -m benchmarks.accuracy
	$(BIN)/python -m benchmarks.forest
	$(BIN)/python -m benchmarks.training
	$(BIN)/python -m benchmarks.study_accuracy

model: $(READY)
	MIEPYTHON_USE_JIT=1 $(BIN)/python -m fsocore.physics.mie
	$(BIN)/python -m fsocore.learn.planner_training

rain: $(READY)
	$(BIN)/python -m fsocore.link.rain_table

study: $(READY)
	$(BIN)/python -m fsocore.study.recording

nowcast: $(READY)
	$(BIN)/python -m fsocore.nowcast.recording

underwater: $(READY)
	$(BIN)/python -m fsocore.underwater.recording

air: $(READY)
	$(BIN)/python -m fsocore.air.recording

docs: $(READY)
	$(BIN)/python -m tests.generated_docs

lock:
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make lock" --output-file requirements.txt
