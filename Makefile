PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
DEV := .venv/.dev-ready
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: setup run check test lint bench compare model rain study nowcast underwater air lock docs

setup: $(READY)

# The last steps compile the package and its kernels now, so that no page or command waits for them.
$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or newer: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --requirement requirements.txt
	$(BIN)/python -m pip install --no-deps --editable .
	$(BIN)/python -m compileall -q fsocore
	$(BIN)/python -m fsocore.ml.planner_forest
	$(BIN)/python -m fsocore.underwater.simulation
	touch $@

$(DEV): $(READY) requirements-dev.txt
	$(BIN)/python -m pip install --requirement requirements-dev.txt
	touch $@

run: $(READY)
	$(BIN)/fsocore app $(ARGS)

check: lint
	$(PYTEST) --quiet -m "not slow" --ignore tests/browser $(ARGS)

test: $(DEV)
	$(PYTEST) $(ARGS)

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(DEV)
	$(BIN)/python -m benchmarks.table
	$(BIN)/python -m benchmarks.sessions

compare: $(DEV)
	$(BIN)/python -m benchmarks.page
	$(BIN)/python -m benchmarks.availability
	$(BIN)/python -m benchmarks.importing
	$(BIN)/python -m benchmarks.network
	$(BIN)/python -m benchmarks.compare
	$(BIN)/python -m benchmarks.nowcast
	$(BIN)/python -m benchmarks.underwater
	$(BIN)/python -m benchmarks.air
	$(BIN)/python -m benchmarks.jobs
	$(BIN)/python -m benchmarks.accuracy
	$(BIN)/python -m benchmarks.forest
	$(BIN)/python -m benchmarks.training
	$(BIN)/python -m benchmarks.study_accuracy

model: $(READY)
	MIEPYTHON_USE_JIT=1 $(BIN)/python -m fsocore.physics.mie
	$(BIN)/python -m fsocore.ml.planner_training

rain: $(READY)
	$(BIN)/python -m fsocore.link.rain_table

study: $(READY)
	$(BIN)/python -m fsocore.cli.recording study

nowcast: $(READY)
	$(BIN)/python -m fsocore.cli.recording nowcast

underwater: $(READY)
	$(BIN)/python -m fsocore.cli.recording underwater

air: $(READY)
	$(BIN)/python -m fsocore.cli.recording air

docs: $(DEV)
	$(BIN)/python -m tests.generated_docs

LOCK := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --quiet --no-annotate \
	--custom-compile-command "make lock" --extra study

# The developers' file comes first, so that users get the very versions that are tested.
lock:
	$(BIN)/python -m pip install --quiet uv
	$(LOCK) --extra dev --output-file requirements-dev.txt
	$(LOCK) --constraints requirements-dev.txt --output-file requirements.txt
