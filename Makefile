# Each target does its own set-up, in .venv.
PYTHON ?= python3
BIN := .venv/bin
OUT ?= termloom-demo

# Else every process that a test starts would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	@# pip would compile on one core. A few files that are never imported don't compile.
	$(BIN)/python -W ignore -m compileall -qq -j0 .venv/lib || true
	touch $@

# The demo fetches its own corpus, models and spaCy pipelines.
demo: install
	$(BIN)/termloom demo --out '$(OUT)'

# The tests fetch the spaCy pipelines that they use. Their networks are too small to share out over threads.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
