PYTHON ?= python3
# The newest Python that every dependency has wheels for.
NEWEST_PYTHON ?= 3.15
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --constraint packaging/pins.txt --editable
UV_INSTALL := $(BIN)/uv pip install --quiet --only-binary :all:
PYTEST := pytest --numprocesses 2
SYSTEM := sh packaging/system-packages.sh
TRIAL := $(BIN)/python tests/packaging/trial.py
# Without -noreset the server restarts whenever its last client leaves, and refuses one that is just arriving.
XVFB := xvfb-run -a -s "-screen 0 1280x1024x24 -noreset"
OS := $(if $(filter Darwin,$(shell uname)),macos,linux)
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: run test test-newest test-floors bench screenshots bundle installer installer-windows system screen
.PHONY: check-bundle check-wheel check-installer check-windows check-clone

run: $(VENV)/ready
	$(BIN)/boundary-gui $(ARGS)

test: $(VENV)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/$(PYTEST)

# `test` uses the versions in packaging/pins.txt. These two use the ends of the range that pyproject.toml allows.
test-newest: $(VENV)/ready-versions
	rm -rf build/newest
	micromamba create --quiet --yes --prefix "$(CURDIR)/build/newest" --override-channels --channel conda-forge \
		python=$(NEWEST_PYTHON)
	$(UV_INSTALL) --python build/newest --editable ".[test]"
	build/newest/bin/$(PYTEST)

# The test tools come second, since they have no floors.
test-floors: $(VENV)/ready-versions
	$(PYTHON) -m venv --clear build/floors
	$(UV_INSTALL) --python build/floors --resolution lowest-direct --editable .
	$(UV_INSTALL) --python build/floors --editable ".[test]"
	build/floors/bin/$(PYTEST)

bench: $(VENV)/ready-bench
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: $(VENV)/ready
	$(BIN)/python assets/remake.py

# docs/installers.md describes the targets from here to the set-up.
bundle: $(VENV)/ready-bundle
	@$(SYSTEM) binutils libpython3-dev
	$(BIN)/pyinstaller --noconfirm --clean --log-level WARN --distpath build/bundle packaging/boundary.spec

installer: bundle
	sh packaging/$(OS)/build.sh

installer-windows: $(VENV)/ready screen
	$(XVFB) sh packaging/windows/build-in-wine.sh

check-bundle: bundle screen
	$(TRIAL) fit "$(CURDIR)/build/bundle/boundary-gui/boundary-gui"
	$(XVFB) $(TRIAL) window "$(CURDIR)/build/bundle/boundary-gui/boundary-gui"

check-installer: installer
check-windows: installer-windows
check-wheel check-installer check-windows check-clone: $(VENV)/ready screen
	$(XVFB) sh tests/packaging/$@.sh

# The set-up.
system:
	@$(SYSTEM)

screen:
	@$(SYSTEM) xvfb xauth xdotool

$(VENV)/ready: pyproject.toml packaging/pins.txt | system
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) ".[test]"
	touch $@

$(VENV)/ready-%: $(VENV)/ready
	$(INSTALL) ".[$*]"
	touch $@
