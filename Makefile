# `make` installs what is missing and builds build/kspec. docs/internals/building.md lists the other targets.
# Sources are found by wildcard, and so are the makefiles in mk/.

MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.SECONDARY:

.PHONY: all clean FORCE
all: build/kspec

clean:
	rm -rf build

# `make clean all` means one after the other.
ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

# V=1 shows the commands.
Q := $(if $(V),,@)
step = @mkdir -p $(@D) && printf '  %-9s%s\n' $1 $@

find = $(sort $(shell find -H $(wildcard $1) /dev/null -name '$2'))

# Rewrites the target only when the words differ, so that its date says when they last changed.
remember = @mkdir -p $(@D) && { echo '$1' | cmp -s - $@ || echo '$1' >$@; }

CORE_MAKEFILES := mk/libraries.mk mk/compile.mk mk/generate.mk mk/test.mk mk/lint.mk
include $(CORE_MAKEFILES) $(filter-out $(CORE_MAKEFILES),$(wildcard mk/*.mk))
