PYTHON ?= python3
BIN := .venv/bin
BUNDLES := webapp/static/site.js

.PHONY: run test test-deployment test-services test-on-postgres lint setup chromium

# Options go through ARGS, as in: make run ARGS="--port 9000"
run: setup
	$(BIN)/facetry serve $(ARGS)

# Test files run side by side, so each keeps its libraries to one thread.
test test-services test-on-postgres: export OMP_NUM_THREADS = 1
test: setup chromium
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
	  --ignore tests/deployment $(ARGS)

# Needs Linux, PostgreSQL, Redis and nginx. One half works while the other waits on its faults.
test-deployment: setup
	$(MAKE) --jobs 2 --keep-going --output-sync test-services test-on-postgres

test-services: setup
	$(BIN)/pytest --numprocesses 3 --dist loadgroup tests/deployment

# Runs have a low priority, so this takes a lower one.
test-on-postgres: setup
	nice -n 15 $(BIN)/pytest --numprocesses 2 --dist loadfile --ds tests.postgres_settings tests/webapp

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

# The bundles come first, so that a missing Node shows before the long download of torch.
setup: $(BUNDLES) .venv/installed

chromium: .venv/installed
	@$(BIN)/python -m benchmarks.chromium

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
	  { echo 'Facetry needs Python 3.11 or later. Install it, or name it: make PYTHON=python3.12'; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
	  { echo "Facetry needs Python's venv module. On Debian and Ubuntu: apt install python3-venv"; exit 1; }
	@command -v c++ >/dev/null || \
	  { echo 'Facetry needs a C++ compiler, to build DenseCRF. On Debian and Ubuntu: apt install g++'; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable '.[dev]'
	@touch $@

node_modules/.package-lock.json: package-lock.json
	@node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null && command -v npm >/dev/null || \
	  { echo 'Facetry needs Node 20 or later, with npm, to build its pages: https://nodejs.org'; exit 1; }
	npm ci --no-audit --no-fund

$(BUNDLES): node_modules/.package-lock.json $(wildcard static/*.* static/*/* templates/*.* templates/*/*)
	npm run --silent build
