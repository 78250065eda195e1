# C that the build writes: the texts that kspec embeds, and the symbols that JIT code may call.

GENERATED := build/generated
ABI_HEADERS := $(wildcard runtime/abi/*.h)
TEMPLATES := $(wildcard templates/*)

$(GENERATED)/kspec.h: $(ABI_HEADERS) tools/flatten-header
	$(call step,GEN)
	$(Q)tools/flatten-header runtime/abi/kspec.h >$@

# It follows kspec.h, and so leaves out what that holds.
$(GENERATED)/kspec_main.h: runtime/loop/main.h $(ABI_HEADERS) tools/flatten-header
	$(call step,GEN)
	$(Q)tools/flatten-header $< $(ABI_HEADERS) >$@

$(GENERATED)/link_flags: build/settings
	$(call step,GEN)
	$(Q)printf '%s' '$(if $(SYSTEM_LIBS),,-static )$(LIBRARY_FLAGS)' >$@

$(GENERATED)/embedded.c: $(addprefix $(GENERATED)/,kspec.h kspec_main.h link_flags) $(TEMPLATES) \
    tools/embed
	$(call step,GEN)
	$(Q){ tools/embed embedded $(filter $(GENERATED)/%,$^) && tools/embed template $(TEMPLATES); } >$@

$(GENERATED)/symbols.c: $(ABI_HEADERS) tools/list-symbols
	$(call step,GEN)
	$(Q)tools/list-symbols $(ABI_HEADERS) >$@
