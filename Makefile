PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: run test bench screenshot

run: .venv/app.installed
	$(BIN)/mals-explorer $(ARGS)

test: .venv/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest $(ARGS)

bench: .venv/bench.installed
	$(BIN)/python -m benchmarks $(ARGS)

screenshot: .venv/test.installed
	$(BIN)/python -m docs.screenshot

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter app,$*),,[$*])"
	touch $@
