# make's names for trepsim's commands. The Makefile sets PYTHON and INSTALLED. `trepsim upgrade` replaces this file.
TO ?= reports

quoted = '$(subst ','\'',$1)'
option = $(if $2,$1=$(call quoted,$2))
options = $(foreach value,$2,$(call option,$1,$(value)))
TREPSIM = "$(PYTHON)" -m trepsim
FOLDER = --to=$(call quoted,$(TO))
EFFORT = $(call option,--fights,$(FIGHTS)) $(call option,--seed,$(SEED)) $(call option,--tolerance,$(TOLERANCE))
REPORT = $(TREPSIM) report $(if $(RULES),$(call quoted,$(RULES))) $(FOLDER) $(EFFORT)
# `make --question` runs only lines that start with +.
ASKING := $(findstring q,$(firstword -$(MAKEFLAGS)))

# A .venv that an older Python made is made again.
NEW_ENOUGH = import sys; sys.exit(sys.version_info < (3, 11) and "trepsim needs Python 3.11 or later, not " + sys.version.split()[0])
define VENV
@.venv/bin/python -c '$(NEW_ENOUGH)' 2> /dev/null || { python3 -c '$(NEW_ENOUGH)' && python3 -m venv --clear .venv; }
.venv/bin/python -m pip install --quiet uv
endef

.PHONY: all check changes lab dossier dossiers clean help

all: $(INSTALLED) ## Write the reports. FIGHTS=, SEED=, TOLERANCE= and AXES="key=0..2 …" change how
	$(if $(ASKING),+)@$(TREPSIM) build $(FOLDER) $(EFFORT) $(call options,--axis,$(AXES)) $(if $(ASKING),--check)

check: $(INSTALLED) ## Test the promises in data/*.toml
	@$(TREPSIM) check data/*.toml

changes: $(INSTALLED) ## Write a page on what your edits did since the last commit, or since SINCE=HEAD~3
	@$(REPORT) --since=$(call quoted,$(or $(SINCE),HEAD))

lab: $(INSTALLED) ## Open the workbench in JupyterLab
	@$(TREPSIM) lab

dossier: $(INSTALLED) ## Write one cell's dossier: make dossier CELL="key=2 other=0"
	@$(REPORT) --notebook dossier $(call options,--set,$(CELL))

dossiers: $(INSTALLED) ## Write a dossier of every cell of the grid
	@$(REPORT) --every-cell $(call options,--axis,$(AXES))

clean: $(INSTALLED) ## Remove the reports
	@$(TREPSIM) clean $(FOLDER)

help: ## List these commands
	@grep -hE '^[a-z]+:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /|/' | awk -F '|' '{ printf "make %-9s %s\n", $$1, $$2 }'
