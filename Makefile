# Needs Python 3.10 or later and Rust. Everything else goes into .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export VIRTUAL_ENV := $(abspath $(VENV))
export PYO3_PYTHON := $(BIN)/python

# Each needs its standard library: rustup target add TARGET
TARGETS ?= x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu

.PHONY: demo test check docs bench wheels test-aarch64

$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade pip maturin
	touch $@

$(VENV)/ready-%: $(VENV)/ready
	$(BIN)/python -m pip install --quiet --group $*
	touch $@

build-%: $(VENV)/ready
	$(BIN)/maturin develop --release --locked --quiet --extras $*

demo: build-cli
	$(BIN)/datapith summarize tests/reference/butterfly.csv --target Y --report report.html

test: build-all $(VENV)/ready-test
	cargo test --locked --package datapith
	$(BIN)/python -m pytest -q

check: build-all $(VENV)/ready-check
	cargo fmt --all --check
	cargo fmt --manifest-path rust/fuzz/Cargo.toml --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cp Cargo.lock rust/fuzz
	cargo clippy --manifest-path rust/fuzz/Cargo.toml --target-dir target -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

docs: build-all $(VENV)/ready-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs . site
	cp site/README.html site/index.html

# JOBS picks jobs by the start of their names: make bench JOBS=morisita
# The pins of fuzzy-c-means would replace NumPy with an old one, and slow every peer.
bench: build-all $(VENV)/ready-bench
	$(BIN)/python -m pip install --quiet --no-deps fuzzy-c-means
	$(BIN)/python -m benches $(JOBS)

# Zig links against glibc 2.17, whatever this machine has.
wheels: $(VENV)/ready-release
	for target in $(TARGETS); do \
		PATH="$(BIN):$$PATH" $(BIN)/maturin build --release --locked --zig --target $$target \
			--compatibility manylinux2014 --out dist || exit; \
	done
	$(BIN)/maturin sdist --out dist
	$(BIN)/abi3audit --strict dist/*.whl

# Needs Debian's qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross.
test-aarch64:
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu" \
	cargo test --locked --release --package datapith --lib --target aarch64-unknown-linux-gnu
