# Every target does its own set-up, in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check
EDITABLE := $(INSTALL) --no-build-isolation
BUILD_INPUTS := CMakeLists.txt tools/emit_binding.py $(shell find csrc data)
C_FILES = $(shell find csrc tests benchmarks examples -name '*.[ch]' -not -path '*/target/*')
# Modules are compiled when they are first used, and should be only once.
unexport PYTHONDONTWRITEBYTECODE
# Each core has a worker already, so BLAS's own threads would only spin.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto

.PHONY: build reproduce test test-slow notebooks notebook-outputs bench lint format clean

build: .venv/built

reproduce: build
	$(BIN)/dilithium-lab reproduce --out results

# With MALLOC_PERTURB_, glibc overwrites freed memory, so that a read of it shows.
test: .venv/test build
	MALLOC_PERTURB_=165 $(PYTEST) -m "not slow"

test-slow: .venv/test .venv/slow build
	$(PYTEST) -m slow --durations=15

notebooks: .venv/test .venv/slow build
	$(PYTEST) --nbmake notebooks

notebook-outputs: .venv/slow build
	$(BIN)/python tools/run_notebooks.py notebooks/*.ipynb

bench: .venv/test build
	$(MAKE) -C benchmarks BIN=$(abspath $(BIN))

lint: .venv/lint .venv/test .venv/slow build
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)

format: .venv/lint
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(C_FILES)

clean:
	rm -rf .venv build results

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --no-compile scikit-build-core cffi 'setuptools>=70.1' cmake ninja
	PATH="$(abspath $(BIN)):$$PATH" $(EDITABLE) --no-compile --editable .
	$(BIN)/python tools/precompile.py
	touch .venv/built $@

.venv/built: $(BUILD_INPUTS) | .venv/base
	PATH="$(abspath $(BIN)):$$PATH" $(EDITABLE) --no-deps --editable .
	touch $@

.venv/test .venv/slow .venv/lint: .venv/%: .venv/base
	PATH="$(abspath $(BIN)):$$PATH" $(EDITABLE) --editable '.[$*]'
	touch $@
