# `make` writes the reports on every rule file in data/. `make help` lists the other commands.
.DEFAULT_GOAL := all

# local.mk names the Python that has trepsim on this computer. Without it, make installs one in .venv.
-include local.mk
ifndef PYTHON
PYTHON := .venv/bin/python
INSTALLED := .venv/installed
endif
include reports.mk

.venv/installed: requirements.txt
	$(VENV)
	.venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python -r requirements.txt
	@touch $@
