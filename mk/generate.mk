# C that the build writes: the texts that kspec embeds, and the symbols that JIT code may call.

GENERATED := build/generated
TARGET_HEADERS := $(sort $(wildcard runtime/targets/*/abi*.h))
ABI_HEADERS := $(wildcard runtime/abi/*.h) $(TARGET_HEADERS)
TEMPLATES := $(wildcard templates/*)

$(GENERATED)/kspec.h: $(ABI_HEADERS) tools/flatten-header
	$(call step,GEN)
	$(Q)tools/flatten-header runtime/abi/kspec.h $(TARGET_HEADERS) >$@

# It follows kspec.h, and so leaves out what that holds.
$(GENERATED)/kspec_main.h: runtime/run/host.h $(ABI_HEADERS) tools/flatten-header
	$(call step,GEN)
	$(Q)tools/flatten-header $< --known $(ABI_HEADERS) >$@

$(GENERATED)/library_flags: build/settings
	$(Q)mkdir -p $(@D) && printf %s '$(LIBRARY_FLAGS) -lm' >$@

$(GENERATED)/static_flag: build/settings
	$(Q)mkdir -p $(@D) && printf %s '$(STATIC)' >$@

VERSIONS := $(patsubst %,$(GENERATED)/%_version,libtcc libavro libsnappy liblzma)
$(VERSIONS): $(GENERATED)/%_version: FORCE | packages
	$(call remember,$(shell dpkg-query --show --showformat '$${source:Upstream-Version}' $*-dev))

EMBEDDED := $(addprefix $(GENERATED)/,kspec.h kspec_main.h library_flags static_flag) $(VERSIONS)
$(GENERATED)/embedded.c: $(EMBEDDED) $(TEMPLATES) tools/embed
	$(call step,GEN)
	$(Q){ tools/embed embedded $(EMBEDDED) && tools/embed template $(TEMPLATES); } >$@

$(GENERATED)/symbols.c: $(ABI_HEADERS) tools/list-symbols
	$(call step,GEN)
	$(Q)tools/list-symbols $(ABI_HEADERS) >$@
