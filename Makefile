PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint bench docs

demo: $(VENV)/installed
	$(BIN)/rag-regression demo demo

test: $(VENV)/installed-dev
	$(BIN)/rag-regression models
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "not service"

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev
	$(INSTALL) --editable '.[bench]'
	$(BIN)/python -m benchmarks $(BENCH_ARGS)

docs: $(VENV)/installed-dev
	$(BIN)/python docs/generate.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev,celery]'
	@touch $@ $(VENV)/installed
