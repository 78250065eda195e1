# Third-party code: Debian's -dev packages, and the static libraries that are built from source
# because Debian's own archives of them need Kerberos, which has none.

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kspec

PACKAGES += build-essential libavro-dev libjansson-dev liblzma-dev libpcre2-dev libsnappy-dev \
    libssl-dev libtcc-dev libyaml-dev libzstd-dev tcc zlib1g-dev

PACKAGES += ca-certificates debian-archive-keyring debootstrap patch

# librdkafka is built either way, since guarantees rest on its patches.
export SYSTEM_LIBS
RECIPES := rdkafka
BUILT_LIBRARIES := rdkafka
DEBIAN_LIBRARIES :=
SYSTEM_HEADERS :=

# A target adds its client here, so that it is linked before the libraries that it needs.
include $(sort $(wildcard runtime/targets/*/libraries.mk))

ifdef SYSTEM_LIBS
PACKAGES += libcurl4-openssl-dev libsasl2-dev
DEBIAN_LIBRARIES += curl sasl2 avro yaml jansson pcre2-8 ssl crypto zstd z
else
RECIPES += curl
BUILT_LIBRARIES += curl
DEBIAN_LIBRARIES += avro yaml jansson pcre2-8 ssl crypto snappy stdc++ lzma zstd z
STATIC := -static
endif

# mk/arm64.mk sets CROSS. The -dev packages are then unpacked in the cache, and the recipes learn of
# it all from the environment.
ifdef CROSS
FOREIGN_PACKAGES := $(sort $(filter %-dev,$(PACKAGES)))
FOREIGN := $(CACHE)/$(CROSS)-$(shell dpkg-query --show $(FOREIGN_PACKAGES) | sha256sum | cut -c-12)
TOOL_PREFIX := $(CROSS)-
override CC := $(CROSS)-gcc -isystem $(FOREIGN)/include -B$(FOREIGN)/lib
override AR := $(CROSS)-ar
RECIPE_ENVIRONMENT := CC='$(CC)' CXX=$(CROSS)-g++ AR=$(AR) host_alias=$(CROSS) \
    CMAKE_PREFIX_PATH=$(FOREIGN) PKG_CONFIG_LIBDIR=$(FOREIGN)

$(FOREIGN): | packages
	$(Q)tools/fetch-foreign arm64 $@ $(FOREIGN_PACKAGES)
endif

# A library's folder in the cache is named after all that shapes it.
FOLDER_SUFFIX := $(SYSTEM_LIBS:%=-system)$(CROSS:%=-%)
recipe_files = tools/recipes/$1.sh $(sort $(wildcard tools/recipes/$1/*)) /etc/os-release
folder_of = $(CACHE)/$1-$(shell cat $(recipe_files) | sha256sum | cut -c-12)$(FOLDER_SUFFIX)
BUILT_FOLDERS := $(foreach recipe,$(RECIPES),$(call folder_of,$(recipe)))
LIBRARY_CPPFLAGS := $(strip $(BUILT_FOLDERS:%=-isystem %/include) $(SYSTEM_HEADERS))

# build/lib/ holds the archives that Debian does not. Their names there are kspec's own, so the
# linker never takes one for the system's library, or the other way round.
LIB := build/lib
LIBRARY_FILES := $(patsubst %,$(LIB)/libkspec-%.a,tcc $(BUILT_LIBRARIES))
LIBRARY_FLAGS := $(LIBRARY_FILES:$(LIB)/lib%.a=-l%) $(DEBIAN_LIBRARIES:%=-l%)

# Asking dpkg takes milliseconds, so every run does: a package that was removed comes back.
.PHONY: packages
packages:
	$(Q)tools/install-packages $(sort $(PACKAGES))

$(BUILT_FOLDERS): | packages $(FOREIGN)
	$(Q)$(RECIPE_ENVIRONMENT) tools/build-library tools/recipes/$(firstword $(subst -, ,$(@F))).sh $@

$(BUILT_LIBRARIES:%=$(LIB)/libkspec-%.a): $(LIB)/libkspec-%.a: build/settings | $(BUILT_FOLDERS)
	$(Q)mkdir -p $(@D) && cp $$(find $(BUILT_FOLDERS) -name lib$*.a) $@

# libtcc exports hundreds of short names, such as type_size. This copy keeps only its API global.
$(LIB)/libkspec-tcc.a: | packages $(FOREIGN)
	$(call step,LOCALISE)
	$(Q)$(TOOL_PREFIX)ld -r --whole-archive $$($(CC) -print-file-name=libtcc.a) -o build/libtcc.o
	$(Q)$(TOOL_PREFIX)objcopy --wildcard --keep-global-symbol='tcc_*' build/libtcc.o
	$(Q)$(AR) rcsD $@ build/libtcc.o

# The machine that links a binary has only its own architecture's packages.
ifdef CROSS
FOREIGN_FILES := $(patsubst %,$(LIB)/lib%.a,$(filter-out stdc++,$(DEBIAN_LIBRARIES)))
LIBRARY_FILES += $(FOREIGN_FILES)
$(FOREIGN_FILES): build/settings | $(FOREIGN)
	$(Q)mkdir -p $(@D) && cp $(FOREIGN)/lib/$(@F) $@
endif
