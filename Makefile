PYTHON ?= $(if $(shell command -v python3.15),python3.15,python3)
BIN := .venv/bin
IS_SUPPORTED := import sys; sys.version_info >= (3, 15)

# Container images often set this, and every process would then compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench check-install check-python

demo: .venv/.installed
	$(BIN)/hyperea fit --config configs/gea_h.yaml

test: .venv/.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

bench: .venv/.installed
	$(BIN)/python -m benchmarks.kernels
	$(BIN)/python -m benchmarks.libraries
	$(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.commands

check-install: check-python
	.ci/check_install $(PYTHON)

check-python:
	@$(PYTHON) -c '$(IS_SUPPORTED) or sys.exit("hyperea needs Python 3.15 or later, found %s. Run: make PYTHON=python3.15" % sys.version.split()[0])'

# A .venv of an older Python is replaced. Modules are compiled on first use, since most are never imported.
.venv/.installed: pyproject.toml constraints.txt | check-python
	$(BIN)/python -c '$(IS_SUPPORTED) or sys.exit(1)' 2>/dev/null || $(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@
