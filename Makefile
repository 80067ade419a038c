# Needs Python 3.10 or later and Rust. Everything else goes into .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export VIRTUAL_ENV := $(abspath $(VENV))
export PYO3_PYTHON := $(BIN)/python

.PHONY: build demo test check bench

$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade pip maturin
	touch $@

build: $(VENV)/ready
	$(BIN)/maturin develop --release --quiet --extras cli

$(VENV)/ready-%: $(VENV)/ready
	$(BIN)/python -m pip install --quiet --group $*
	$(BIN)/maturin develop --release --quiet --extras all
	touch $@

demo: build
	$(BIN)/datapith dimension tests/reference/swiss_roll.csv --method morisita

test: build $(VENV)/ready-test
	cargo test --locked --package datapith
	$(BIN)/python -m pytest -q

check: $(VENV)/ready-check
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

# JOBS picks jobs by the start of their names: make bench JOBS=morisita
bench: build $(VENV)/ready-bench
	$(BIN)/python -m benches $(JOBS)
