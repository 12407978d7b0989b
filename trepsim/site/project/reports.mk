# How rule files become reports. The Makefile sets PYTHON, READY, and any further PAGES.
FIGHTS ?= 100000
SEED ?= 1
TO ?= reports

TREPSIM = "$(PYTHON)" -m trepsim
REPORT = $(TREPSIM) report --to $(TO) --fights $(FIGHTS) --seed $(SEED)
GAMES := $(wildcard data/*.toml)
TWEAKS := $(shell grep -lE '^[^=\#]*extends"? *=' /dev/null $(GAMES))
GRIDS := $(shell grep -lE '^[^=\#]*(\[ *grid *\]|grid *[.=])' /dev/null $(GAMES))
pages = $(patsubst data/%.toml,$(TO)/%-$1.html,$2)
PAGES += $(call pages,dossier,$(GAMES)) $(call pages,tweak,$(TWEAKS))
NEEDS = $(READY) $(TO)/.needs/effort-$(FIGHTS)-$(SEED)

$(TO)/index.html: $(PAGES)
	@$(TREPSIM) index --to $(TO)

# The name of this file holds the fights and the seed, so that changing either rebuilds the pages.
$(TO)/.needs/effort-%:
	@mkdir -p $(@D) && rm -f $(@D)/effort-* && touch $@

define page
$(TO)/%-$1.html: data/%.toml notebooks/$1.ipynb $2 $$(NEEDS)
	@$$(REPORT) $$< --notebook $1 --no-index $3
endef
$(eval $(call page,grid,notebooks/dossier.ipynb $(TO)/.needs/axes,$$(AXES:%=--axis %)))
$(foreach notebook,$(filter-out grid,$(basename $(notdir $(wildcard notebooks/*.ipynb)))),$(eval $(call page,$(notebook))))
$(shell mkdir -p $(TO)/.needs && echo '$(AXES)' | cmp -s - $(TO)/.needs/axes || echo '$(AXES)' > $(TO)/.needs/axes)
-include $(wildcard $(TO)/.needs/*.mk)

.PRECIOUS: $(TO)/.needs/effort-%
.PHONY: all check lab dossier dossiers clean help

all: $(TO)/index.html ## Write the reports. FIGHTS=, SEED= and AXES="key=0..2 …" change how

check: $(READY) ## Test the promises in data/*.toml
	@$(TREPSIM) check $(GAMES)

lab: $(READY) ## Open the workbench in JupyterLab
	"$(PYTHON)" -m jupyterlab --LabApp.default_url=/lab/tree/notebooks/start.ipynb $(if $(filter 0,$(shell id -u)),--allow-root)

dossier: $(READY) ## Write one cell's dossier: make dossier CELL="key=2 other=0"
	@$(REPORT) $(RULES) --notebook dossier $(CELL:%=--set %)

dossiers: $(READY) ## Write a dossier of every cell of the grid
	@$(REPORT) $(RULES) --every-cell $(AXES:%=--axis %)

clean: ## Remove the reports
	rm -rf $(TO)/*.html $(TO)/*.csv $(TO)/.needs $(patsubst %.html,%.toml,$(wildcard $(TO)/*.html))

help: ## List these commands
	@grep -hE '^[a-z]+:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /|/' | awk -F '|' '{ printf "make %-9s %s\n", $$1, $$2 }'
