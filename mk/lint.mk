# Formatting and static analysis, of the tests as well as the product.

C_FILES := $(call find,compiler runtime templates tests examples,*.[ch])
# Cases hold C and scripts as input and as expected output, and examples include generated headers.
FORMATTED := $(filter-out tests/cases/%,$(C_FILES))
ANALYSED := $(filter-out examples/%,$(filter %.c,$(FORMATTED)))
SCRIPTS := $(shell grep --exclude-dir=cases -rlE '^(.!/bin/(ba)?sh|. shellcheck)' .ci tools $(wildcard tests examples))
RUFF := build/ruff/bin/ruff

.PHONY: lint lint-tools lint-format lint-layout lint-tidy lint-shell lint-python format \
    $(ANALYSED:%=tidy/%)
lint: lint-layout lint-format lint-shell lint-python lint-tidy

lint-tools: | packages
	$(Q)tools/install-packages clang-format clang-tidy python3-venv shellcheck
	$(Q)tools/make-venv tools/lint-requirements.txt $(CACHE) build/ruff

lint-format: lint-tools
	$(Q)clang-format --dry-run --Werror $(FORMATTED)

lint-layout: lint-tools
	$(Q)tools/check-layout

lint-shell: lint-tools
	$(Q)shellcheck $(SCRIPTS)

lint-python: lint-tools
	$(Q)$(RUFF) check --quiet
	$(Q)$(RUFF) format --quiet --diff

lint-tidy: $(ANALYSED:%=tidy/%)

# `make tidy/runtime/base/arena.c` analyses one file.
$(ANALYSED:%=tidy/%): tidy/%: lint-tools $(GENERATED)/kspec.h $(GENERATED)/kspec_main.h | $(BUILT_FOLDERS)
	$(Q)tools/tidy $(CACHE) $* $(LANGUAGE) -I$(GENERATED)

format: lint-tools
	$(Q)clang-format -i $(FORMATTED)
	$(Q)$(RUFF) format --quiet
