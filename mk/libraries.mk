# Third-party code: Debian's -dev packages, and the static libraries that are built from source
# because Debian's own archives of them need Kerberos, which has none.

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kspec

PACKAGES += build-essential libavro-dev libjansson-dev liblzma-dev libpcre2-dev libsnappy-dev \
    libssl-dev libtcc-dev libyaml-dev libzstd-dev tcc unixodbc-dev zlib1g-dev

# Each has a file in tools/recipes/. Its folder in the cache is named after all that shapes it.
RECIPES := rdkafka pq curl hiredis
folder_of = $(CACHE)/$1-$(shell cat tools/recipes/$1.sh /etc/os-release | sha256sum | cut -c-12)

ifdef SYSTEM_LIBS
PACKAGES += libcurl4-openssl-dev libhiredis-dev libpq-dev librdkafka-dev
LIBRARY_CPPFLAGS := -isystem /usr/include/postgresql
DEBIAN_LIBRARIES := rdkafka pq curl hiredis_ssl hiredis avro yaml jansson pcre2-8 ssl crypto zstd z
else
PACKAGES += bison ca-certificates debian-archive-keyring debootstrap flex
BUILT_FOLDERS := $(foreach recipe,$(RECIPES),$(call folder_of,$(recipe)))
LIBRARY_CPPFLAGS := $(BUILT_FOLDERS:%=-isystem %/include)
BUILT_LIBRARIES := rdkafka pq pgcommon_shlib pgport_shlib curl hiredis_ssl hiredis
DEBIAN_LIBRARIES := avro yaml jansson pcre2-8 ssl crypto snappy stdc++ lzma zstd z
STATIC := -static
endif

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
