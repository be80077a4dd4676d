# Each target does its own set-up, in .venv.
PYTHON ?= python3
BIN := .venv/bin
OUT ?= termloom-demo
INSTALL ?= $(BIN)/pip install --no-compile
# The tests' networks are too small to share out over threads.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# Else every process that a test starts would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test test-all lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[dev]'
ifdef PYTHONDONTWRITEBYTECODE
	@# Python won't keep what it compiles, so do it once. A few files that are never imported don't compile.
	$(BIN)/python -W ignore -m compileall -qq -j0 .venv/lib || true
endif
	touch $@

# The demo fetches its own corpus, models and spaCy pipelines.
demo: install
	$(BIN)/termloom demo --out '$(OUT)'

# The tests fetch the spaCy pipelines that they use.
test: install
	$(PYTEST) -m 'not slow'

test-all: install
	$(PYTEST)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
