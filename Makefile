PYTHON ?= python3
BIN := .venv/bin

# `make quick` leaves out the random tests and these, the slowest, to take about three minutes.
SLOW := \
	tests/advice/test_advice.py \
	tests/cli/test_manual.py \
	tests/cost/test_gcc_instructions.py \
	tests/course \
	tests/diagnostics \
	tests/frontend/c/test_against_gcc.py \
	tests/frontend/fortran/test_against_gfortran.py \
	tests/frontend/python/test_numpy.py \
	tests/frontend/python/test_parallel_option.py \
	tests/frontend/python/test_refusals.py \
	tests/frontend/python/test_slices_and_records.py \
	tests/intrinsics \
	tests/lab \
	tests/offload/test_block.py \
	tests/released \
	tests/report/test_page.py \
	tests/scenario/test_bundled_scenarios.py \
	tests/sweeps/test_retiming.py \
	tests/sweeps/test_sweeps.py \
	tests/test_cases.py \
	tests/test_packaging.py \
	tests/timing/test_three_ways.py \
	tests/toolchain \
	tests/validate \
	tests/workloads/test_workloads.py

.PHONY: run lab lint test quick fuzz

run: .venv/installed
	$(BIN)/simphi run double-buffering

lab: .venv/installed-lab
	$(BIN)/simphi lab

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -n 2

quick: lint
	$(BIN)/pytest -n 2 -m 'not random' $(addprefix --ignore=,$(SLOW))

# The random tests, with fresh seeds. To repeat a run: make fuzz SIMPHI_FUZZ_SEED=N
fuzz: .venv/installed-dev
	@export SIMPHI_FUZZ_SEED=$${SIMPHI_FUZZ_SEED:-$$(date +%s)}; \
	echo "SIMPHI_FUZZ_SEED=$$SIMPHI_FUZZ_SEED"; \
	$(BIN)/pytest -n 2 -m random --hypothesis-seed=$$SIMPHI_FUZZ_SEED || { \
		echo "To repeat this run: make fuzz SIMPHI_FUZZ_SEED=$$SIMPHI_FUZZ_SEED"; exit 1; }

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "simphi needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-lab: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[lab]'
	@touch $@ .venv/installed

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	@touch $@ .venv/installed
