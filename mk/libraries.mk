# Third-party code: Debian's -dev packages, and the static libraries that are built from source
# because Debian's own archives of them need Kerberos, which has none.

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kspec

PACKAGES += build-essential libavro-dev libjansson-dev liblzma-dev libpcre2-dev libsnappy-dev \
    libssl-dev libtcc-dev libyaml-dev libzstd-dev zlib1g-dev

# Each has a file in tools/recipes/. Its folder in the cache is named after all that shapes it.
RECIPES := rdkafka pq curl
prefix_of = $(CACHE)/$1-$(shell cat tools/recipes/$1.sh /etc/os-release | sha256sum | cut -c-12)

ifdef SYSTEM_LIBS
PACKAGES += libcurl4-openssl-dev libpq-dev librdkafka-dev
LIBRARY_CPPFLAGS := -isystem /usr/include/postgresql
LIBRARIES := rdkafka pq curl avro yaml jansson pcre2-8 ssl crypto
else
PACKAGES += bison ca-certificates debian-archive-keyring flex
PREFIXES := $(foreach recipe,$(RECIPES),$(call prefix_of,$(recipe)))
LIBRARY_CPPFLAGS := $(PREFIXES:%=-isystem %/include)
LIBRARIES := rdkafka pq pgcommon_shlib pgport_shlib curl avro yaml jansson pcre2-8 ssl crypto \
    snappy stdc++ lzma zstd z
endif

# build/lib/ gathers what `kspec build` links, under the names that the linker looks for.
LIB := build/lib
LIBRARY_FLAGS := -lkspec-tcc $(LIBRARIES:%=-l%) -lm
LIBRARY_FILES := $(LIB)/libkspec-tcc.a $(if $(SYSTEM_LIBS),,$(LIBRARIES:%=$(LIB)/lib%.a))

# Asking dpkg takes milliseconds, so every run does: a package that was removed comes back.
.PHONY: packages
packages:
	$(Q)tools/install-packages $(sort $(PACKAGES))

$(PREFIXES): | packages
	$(Q)tools/build-library tools/recipes/$(firstword $(subst -, ,$(@F))).sh $@

$(filter-out %tcc.a,$(LIBRARY_FILES)): build/settings | $(PREFIXES) packages
	$(Q)mkdir -p $(@D)
	$(Q)cp $$($(CC) $(PREFIXES:%=-B%/lib) -print-file-name=$(@F)) $@

# libtcc exports hundreds of short names, such as type_size. This copy keeps only its API global.
$(LIB)/libkspec-tcc.a: | packages
	$(call step,LOCALISE)
	$(Q)$(LD) -r --whole-archive $$($(CC) -print-file-name=libtcc.a) -o build/libtcc.o
	$(Q)objcopy --wildcard --keep-global-symbol='tcc_*' build/libtcc.o
	$(Q)$(AR) rcsD $@ build/libtcc.o
