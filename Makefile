# `make help` lists what can be made. Each part's own rules are in the rules.mk beside it.

CARGO ?= cargo
PYTHON ?= python3
PREFIX ?= /usr/local
DESTDIR ?=
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
VENV := .venv

RUNS ?= 5
SCALE ?= 1

# mkfs and losetup, which an ordinary user's PATH may lack.
export PATH := $(PATH):/usr/sbin:/sbin

.DEFAULT_GOAL := all
# Cargo already uses every core, and the steps of `test` build on one another.
.NOTPARALLEL:
.PHONY: all help demo generate install check test lint lint-rust lint-scripts test-rust test-api api test-scenarios \
	test-docs test-install test-bench bench venv clean need-build need-demo need-test need-stress need-bench

include $(addsuffix /rules.mk,cli ffi ffi/dist ffi/go python tests tests/kernels)

all: need-build command ## Build the command and the libraries

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 16

demo: need-demo command ## Copy a disk image and merge a memory diff, beside a plain copy
	@$(PYTHON) -m examples.demo "$(TARGET)/release/holecopy" build

install: need-build install-lib install-cli ## Install under PREFIX, and DESTDIR if it is set

# The test of `sniff` needs zstd's commands.
check: ## Run the unit tests and random chains of jobs, with no root and no installs
	$(CARGO) test --locked -p holecopy --lib -- --skip archive::sniff
	$(CARGO) test --locked -p holecopy-tests --test merge chains::so_does

test: need-test lint test-rust test-kernels-short test-c test-go test-python test-api test-scenarios test-docs test-bench test-install ## Run every lint and test

lint: lint-rust lint-go lint-python lint-scripts ## Run every lint

lint-rust:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	RUSTDOCFLAGS="-D warnings" $(CARGO) doc --locked --no-deps -p holecopy

lint-scripts:
	$(VENV)/bin/python -m core.api --check
	$(VENV)/bin/mypy --strict -p core.api -m examples.demo -m tests.api.describe -p tests.bench -p tests.kernels
	$(CC) -fsyntax-only -Wall -Wextra -Werror -Iinclude tests/bench/*.c
	@! gofmt -l tests | sed 's/$$/ needs gofmt/' | grep .

generate: venv ## Write all that is generated from the table in core/api, and then the C header
	$(VENV)/bin/python -m core.api
	$(MAKE) header

test-rust: ## Test core, the command and the real filesystems
	$(CARGO) test --locked --workspace

PYTEST = CARGO_TARGET_DIR="$(TARGET)" $(VENV)/bin/python -m pytest

test-api: develop-python ## Check that nothing released is removed or changed
	$(PYTEST) tests/api

api: abi-baseline develop-python ## Add what is new in any interface to its golden file
	$(CARGO) build --locked --workspace --bins --examples
	$(VENV)/bin/python -m tests.api.describe "$(TARGET)/debug/holecopy"

test-scenarios: stage-lib develop-python ## Check that every language gives the same results
	$(PYTEST) --numprocesses=auto --maxprocesses=4 tests/scenarios

test-docs: stage-lib develop-python ## Run the manual's snippets and the Rust examples
	$(PYTEST) tests/docs

test-install: ## Install in every way, outside the checkout
	$(PYTEST) tests/install

test-bench:
	$(PYTEST) tests/bench

bench: need-bench need-kernels ## Run the benchmark: ROWS="image-* layers" RUNS=5 SCALE=1 BENCH_FLAGS=--help
	@set -f; CARGO_TARGET_DIR="$(TARGET)" \
		$(PYTHON) -m tests.bench --runs $(RUNS) --scale $(SCALE) $(BENCH_FLAGS) $(ROWS)

need-build need-demo need-test need-stress need-bench need-kernels:
	@CARGO="$(CARGO)" PYTHON="$(PYTHON)" tests/setup/need $(@:need-%=%)

develop-python lint-python lint-scripts test-install test-bench: venv

venv $(VENV): $(VENV)/installed

$(VENV)/installed: tests/setup/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	touch $@

clean: ## Remove all that was built
	rm -rf target build dist $(VENV)
