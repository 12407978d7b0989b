# `make` writes the reports on every rule file in data/. `make help` lists the other commands.
.DEFAULT_GOAL := all
RULES ?= $(firstword $(wildcard data/*.toml))

# local.mk names the Python that has trepsim on this computer. Without it, make installs one in .venv.
-include local.mk
ifndef PYTHON
PYTHON := .venv/bin/python
INSTALLED := .venv/installed
endif
READY := $(INSTALLED) requirements.txt

PAGES = $(call pages,grid,$(filter-out $(TWEAKS),$(GRIDS)))
PAGES += $(foreach notebook,worth encounters,$(call pages,$(notebook),$(filter-out $(TWEAKS),$(GAMES))))
include reports.mk

.venv/installed: requirements.txt
	python3 -m venv .venv
	.venv/bin/python -m pip install --quiet uv
	.venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python -r requirements.txt
	@touch $@
