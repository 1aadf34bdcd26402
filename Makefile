# Every target does its own set-up. All it needs is Python 3.11 or later.

VENV ?= .venv
BIN := $(VENV)/bin
RECENT_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
# The system's python3 is often older than one installed beside it.
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c '$(RECENT_ENOUGH)' 2>/dev/null && echo $$python && break; done)
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: help bench demo docs fuzz test soak test-install lint constraints

help:
	@echo "make demo         walk through sample cases; needs no server"
	@echo "make test         run the tests; ARGS='-k permit' passes options to pytest"
	@echo "make soak         run the long kill and outage tests, and the randomised tests at full size"
	@echo "make test-install install a wheel and a git URL into empty environments, and try them; needs the network"
	@echo "make lint         check style, formatting, types and the direction of imports"
	@echo "make bench        measure speed against peers; takes about 30 minutes, and needs Java, Maven and PostgreSQL"
	@echo "make fuzz         fuzz each parser for FUZZ_SECONDS (180); inputs that find a fault are kept in build/fuzz/"
	@echo "make docs         write the pages on commands, reasons and choices from the code, and list what has become public"
	@echo "make constraints  pin the newest versions of all dependencies in constraints.txt"

demo: $(VENV)/.installed
	@$(BIN)/rledger demo

docs: $(VENV)/.installed-dev
	$(BIN)/python -m tests.docs.generated
	$(BIN)/python -m tests.released.listing

# Every worker imports all the tests, which is slow unless pytest may keep their bytecode.
PARALLEL_PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest --numprocesses auto

# A file stays on one worker, so that what its tests share is set up once.
test: $(VENV)/.installed-dev
	$(PARALLEL_PYTEST) --quick --dist loadfile --no-loadscope-reorder $(ARGS)

soak: $(VENV)/.installed-dev
	$(PARALLEL_PYTEST) -m soak --dist loadgroup $(ARGS)

test-install: $(VENV)/.installed-dev
	$(BIN)/python -m pytest tests/released/installing.py $(ARGS)

bench: $(VENV)/.installed-dev
	@$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable '.[bench]'
	$(BIN)/python -m bench $(ARGS)

FUZZ_SECONDS ?= 180
fuzz: $(VENV)/.installed-dev
	@$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable '.[fuzz]'
	@set -e; for target in reading events contract temporal stepfunctions export checkpoint statement; do \
		$(BIN)/python -m tests.fuzz $$target -max_total_time=$(FUZZ_SECONDS); done
	@! find build/fuzz -path '*/faults/*' | grep .

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Resolved in an empty environment, so that nothing installed by hand gets pinned. Run it on Python 3.11: a newer one
# may choose versions that 3.11 cannot install.
constraints:
	@set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	$(call create_venv,"$$work/venv"); \
	"$$work/venv/bin/python" $(PIP_INSTALL) --editable '.[dev]'; \
	echo "# Written by 'make constraints'." >"$$work/pins"; \
	"$$work/venv/bin/python" -m pip freeze --exclude-editable >>"$$work/pins"; \
	cp "$$work/pins" constraints.txt

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Recovery Ledger into $(VENV)"
	@$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Recovery Ledger and its development tools into $(VENV)"
	@$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(VENV)/.installed

# pip arrives last, so an environment whose creation failed halfway is made again.
$(BIN)/pip:
	@$(call create_venv,$(VENV))

create_venv = $(or $(PYTHON),false) -c '$(RECENT_ENOUGH)' \
	|| { echo "Python 3.11 or later is needed. Install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }; \
	$(or $(PYTHON),false) -m venv $(1)
