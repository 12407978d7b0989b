.DEFAULT_GOAL := all
RULES ?= data/trep.toml

# An active conda environment made from environment.yml is used as it is. Otherwise make builds .venv.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/bin/trepsim)),)
PYTHON := $(CONDA_PREFIX)/bin/python
else
PYTHON := .venv/bin/python
INSTALLED := .venv/installed
endif
include trepsim/project/template/reports.mk

.venv/installed: pyproject.toml
	$(VENV)
	.venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python --editable '.[dev]'
	@touch $@

.PHONY: compiled compiled-for-browsers test lint bench

# Before tests that run side by side each compile the kernel, and each process that they start compiles the source.
compiled: $(INSTALLED)
	@"$(PYTHON)" -m compileall -q trepsim
	@$(TREPSIM) fight trep --fights 1 > /dev/null

# Likewise for the sandbox's kernel, which the whole suite is sure to need.
compiled-for-browsers: compiled
	@"$(PYTHON)" -c "from trepsim.kernel import wasm; wasm.modules()"

test: $(if $(TESTS),compiled,compiled-for-browsers) ## Run the tests
	"$(PYTHON)" -m pytest -n auto --dist loadgroup $(TESTS)

lint: $(INSTALLED) ## Run ruff on all code, and check the source's imports and types
	"$(PYTHON)" -m ruff check
	"$(PYTHON)" -m ruff format --check
	"$(PYTHON:python=lint-imports)" --no-cache --no-logo
	"$(PYTHON)" -m mypy

bench: compiled ## Measure speed against the baselines (needs a C compiler)
	"$(PYTHON)" benchmarks/run.py $(ONLY)
