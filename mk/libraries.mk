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

# A library's folder in the cache is named after all that shapes it.
recipe_files = tools/recipes/$1.sh $(sort $(wildcard tools/recipes/$1/*)) /etc/os-release
folder_of = $(CACHE)/$1-$(shell cat $(recipe_files) | sha256sum | cut -c-12)$(SYSTEM_LIBS:%=-system)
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

$(BUILT_FOLDERS): | packages
	$(Q)tools/build-library tools/recipes/$(firstword $(subst -, ,$(@F))).sh $@

$(BUILT_LIBRARIES:%=$(LIB)/libkspec-%.a): $(LIB)/libkspec-%.a: build/settings | $(BUILT_FOLDERS)
	$(Q)mkdir -p $(@D) && cp $$(find $(BUILT_FOLDERS) -name lib$*.a) $@

# libtcc exports hundreds of short names, such as type_size. This copy keeps only its API global.
$(LIB)/libkspec-tcc.a: | packages
	$(call step,LOCALISE)
	$(Q)$(LD) -r --whole-archive $$($(CC) -print-file-name=libtcc.a) -o build/libtcc.o
	$(Q)objcopy --wildcard --keep-global-symbol='tcc_*' build/libtcc.o
	$(Q)$(AR) rcsD $@ build/libtcc.o
