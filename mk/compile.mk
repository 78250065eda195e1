# Objects, archives and the kspec program, twice: in build/, and under the sanitisers in build/asan/.

CFLAGS ?= -O2 -g
WARNINGS ?= -Wall -Wextra -Wformat-security -Werror
# Ubuntu's compiler fortifies by default and Debian's does not. It changes the warnings too.
HARDEN := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
SANITISE := -O1 -U_FORTIFY_SOURCE -fsanitize=address,undefined -fno-sanitize-recover=all \
    -fno-omit-frame-pointer
# Results must be those of x86-64, which fuses no floating-point operations and has a signed char.
SAME_RESULTS := $(if $(filter aarch64%,$(shell $(CC) -dumpmachine)),-ffp-contract=off -fsigned-char)
LANGUAGE = -std=gnu11 -D_GNU_SOURCE $(SAME_RESULTS) -I. $(LIBRARY_CPPFLAGS) $(CPPFLAGS)

# The checkout's path stays out of the objects, so builds are reproducible and ccache can share them.
CCACHE := $(shell command -v ccache)
export CCACHE_BASEDIR := $(CURDIR)
COMPILE = $(CCACHE) $(CC) $(LANGUAGE) $(WARNINGS) $(HARDEN) $(CFLAGS) \
    -ffunction-sections -fdata-sections -ffile-prefix-map=$(CURDIR)=. -MMD -MP $(FLAVOUR)
LINK = $(CC) $(CFLAGS) $(FLAVOUR) $(LDFLAGS) -L$(LIB) -Wl,--gc-sections
build/asan/%: private FLAVOUR := $(SANITISE)

RUNTIME_SOURCES := $(call find,runtime,*.c)
CLI_SOURCES := $(call find,compiler/cli,*.c)
COMPILER_SOURCES := $(filter-out $(CLI_SOURCES),$(call find,compiler,*.c)) \
    build/generated/embedded.c build/generated/symbols.c

build/settings: FORCE
	$(call remember,$(CC) $(LANGUAGE) $(CFLAGS) $(SANITISE) $(LDFLAGS) $(LIBRARY_FLAGS))

# An archive is made again when one of its sources goes away.
build/sources: FORCE
	$(call remember,$(RUNTIME_SOURCES) $(COMPILER_SOURCES) $(CLI_SOURCES))

# $1 is the tree.
define tree
$1/obj/%.o: %.c build/settings | $(BUILT_FOLDERS) packages
	$$(call step,CC)
	$(Q)$$(COMPILE) -c $$< -o $$@

$1/obj/runtime/base/fast.o: build/generated/kspec.h

$1/lib/libkspec-runtime.a: $(RUNTIME_SOURCES:%.c=$1/obj/%.o)
$1/lib/libkspec-compiler.a: $(COMPILER_SOURCES:%.c=$1/obj/%.o)
$1/lib/libkspec-runtime.a $1/lib/libkspec-compiler.a: build/sources
	$$(call step,AR)
	$(Q)rm -f $$@ && $(AR) qcsD $$@ $$(filter %.o,$$^)

$1/kspec: $(CLI_SOURCES:%.c=$1/obj/%.o) $(call linked_with,$1)
	$$(link_program)
endef

# What a program of the tree $1 depends on, and the recipe that links it.
linked_with = $1/lib/libkspec-compiler.a $1/lib/libkspec-runtime.a $(LIBRARY_FILES)
define link_program
$(call step,LINK)
$(Q)$(LINK) -Wl,--export-dynamic-symbol='ks_*' -o $@ $(filter %.o,$^) \
    $(filter %/libkspec-compiler.a %/libkspec-runtime.a,$^) \
    -Wl,--push-state,--as-needed $(STATIC:%=-Wl,%) $(LIBRARY_FLAGS) -Wl,--pop-state -lm
endef

$(eval $(call tree,build))
$(eval $(call tree,build/asan))

# The binaries that the sanitised kspec builds are ordinary ones.
build/asan/kspec: | $(call linked_with,build)

-include $(call find,build/obj build/asan/obj,*.d)
