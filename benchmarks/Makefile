# `make bench` in the folder above installs the package and the Python peers, then runs this.
BIN ?= ../.venv/bin
OUT ?= ../results/bench
ARGS ?=

.PHONY: run baseline

run: baseline
	mkdir -p "$(OUT)"
	"$(BIN)/dilithium-lab" bench --markdown "$(OUT)/tables.md" --plot "$(OUT)/bench.png" $(ARGS)

baseline:
	@if command -v cargo >/dev/null; then \
	    cargo build --quiet --locked --release --manifest-path baseline/Cargo.toml \
	        --target-dir baseline/target; \
	else \
	    echo "cargo was not found, so the baseline is left out; install Rust to include it" >&2; \
	fi
