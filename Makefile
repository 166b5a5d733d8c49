PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test system

run: $(VENV)/ready
	$(BIN)/boundary-gui $(ARGS)

test: $(VENV)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

system:
	@sh packaging/system-packages.sh

$(VENV)/ready: pyproject.toml packaging/pins.txt | system
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint packaging/pins.txt --editable ".[test]"
	touch $@
