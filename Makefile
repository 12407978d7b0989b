.DEFAULT_GOAL := all
RULES ?= data/trep.toml
TO ?= reports

# An active conda environment made from environment.yml is used as it is. Otherwise make builds .venv.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/bin/trepsim)),)
PYTHON := $(CONDA_PREFIX)/bin/python
else
PYTHON := .venv/bin/python
INSTALLED := .venv/installed
endif
READY := $(INSTALLED) trepsim/__pycache__/kernel-ready
SOURCE := $(shell find trepsim -type f -not -path '*/__pycache__/*' -not -name '.*')

STUDIES := $(patsubst %,$(TO)/trep-%.html,readings exhaustion poison defence characters)
PAGES := $(patsubst %,$(TO)/trep-%.html,grid worth encounters) $(STUDIES) $(TO)/monitors-questions.html
include trepsim/site/project/reports.mk

$(TO)/trep-readings.html: $(wildcard data/trep/readings/*) data/trep/variants/one-pair.toml
$(TO)/trep-poison.html: $(wildcard data/trep/poison/*)
$(TO)/trep-defence.html: $(wildcard data/trep/variants/*)
$(TO)/trep-characters.html: $(wildcard data/trep/tables/*)

.venv/installed: pyproject.toml
	python3 -m venv .venv
	.venv/bin/python -m pip install --quiet uv
	.venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python --editable '.[dev]'
	@touch $@

# Compile the kernel before reports that run side by side each do so.
trepsim/__pycache__/kernel-ready: $(INSTALLED) $(SOURCE)
	@$(TREPSIM) fight trep --fights 1 > /dev/null
	@mkdir -p $(@D) && touch $@

.PHONY: test lint bench

test: $(READY) ## Run the tests
	"$(PYTHON)" -m pytest -n auto --dist loadgroup $(TESTS)

lint: $(INSTALLED) ## Run ruff on all code, and mypy on the source
	"$(PYTHON)" -m ruff check
	"$(PYTHON)" -m ruff format --check
	"$(PYTHON)" -m mypy

bench: $(READY) ## Measure speed against the baselines (needs a C compiler)
	"$(PYTHON)" benchmarks/run.py $(ONLY)
