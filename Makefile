PYTHON ?= python3
# Another build of torch: make install TORCH="torch==2.9.1 --index-url URL"
TORCH ?= torch==2.13.0
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: install demo test quick lint browser bench

install: $(VENV)/installed

# fairseq compiles against torch on Python 3.11. An isolated build would download a second one.
$(VENV)/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)) and "fairseq needs Python 3.11 or 3.12: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet $(TORCH) numpy cython "setuptools>=77" wheel
	@echo "Installing fairseq. On Python 3.11 it compiles for a few minutes, once."
	$(BIN)/pip install --quiet --no-build-isolation --editable ".[dev]"
	touch $@

demo: install
	@$(BIN)/python examples/demo.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A browser drives the report and the page. Those tests are skipped where there is none and this cannot install one.
browser:
	@command -v chromedriver >/dev/null || [ "$$(id -u)" != 0 ] || ! command -v apt-get >/dev/null || \
		{ apt-get update -qq && apt-get install -y -qq chromium chromium-driver; } >/dev/null

bench: install
	$(BIN)/pip install --quiet --no-build-isolation --editable ".[bench]"
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python benchmarks/run.py $(BENCH)

test: lint browser
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

quick: install
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not trains and not downloads"
