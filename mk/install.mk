# Installing, the package and the tarball. What kspec can print about itself is made by running it.

PREFIX ?= /usr/local
STRIP ?= strip
DEB_FOLDER ?= build
DIST_FOLDER ?= build/dist
ROOT = $(DESTDIR)$(PREFIX)

# Under PREFIX/share, each with the command that prints it.
MANUAL := man/man1/kspec.1
BASH_COMPLETION := bash-completion/completions/kspec
ZSH_COMPLETION ?= zsh/site-functions/_kspec
SPEC_SCHEMA := kspec/spec.schema.json
install_printed = mkdir -p "$(ROOT)/share/$(dir $1)" && build/kspec $2 >"$(ROOT)/share/$1" && \
    chmod 644 "$(ROOT)/share/$1"

DOCUMENTS = $(wildcard README.md CHANGELOG.md) $(call find,docs examples specs,*.*) examples/deploy/Dockerfile

# The archives for `kspec build --arch arm64` come along once they have been asked for.
WITH_ARM64 := $(wildcard $(LIB)/arm64)$(filter arm64,$(MAKECMDGOALS))

.PHONY: install uninstall deb dist
install: build/kspec $(if $(WITH_ARM64),arm64)
	$(Q)install -D -s --strip-program=$(STRIP) build/kspec "$(ROOT)/bin/kspec"
	$(Q)rm -rf "$(ROOT)/lib/kspec" "$(ROOT)/share/doc/kspec"
	$(Q)install -D -m 644 -t "$(ROOT)/lib/kspec" $(call linked_with,build)
	$(Q)$(STRIP) --strip-debug --enable-deterministic-archives "$(ROOT)"/lib/kspec/*.a
ifneq ($(WITH_ARM64),)
	$(Q)install -D -m 644 -t "$(ROOT)/lib/kspec/arm64" $(LIB)/arm64/*.a
	$(Q)aarch64-linux-gnu-strip --strip-debug --enable-deterministic-archives "$(ROOT)"/lib/kspec/arm64/*.a
endif
	$(Q)$(call install_printed,$(MANUAL),manual)
	$(Q)$(call install_printed,$(BASH_COMPLETION),completion bash)
	$(Q)$(call install_printed,$(ZSH_COMPLETION),completion zsh)
	$(Q)$(call install_printed,$(SPEC_SCHEMA),schema)
	$(Q)for file in $(DOCUMENTS); do install -D -m 644 $$file "$(ROOT)/share/doc/kspec/$$file" || exit; done

uninstall:
	$(Q)cd "$(ROOT)" && rm -rf bin/kspec lib/kspec share/kspec share/doc/kspec \
	    $(addprefix share/,$(MANUAL) $(BASH_COMPLETION) $(ZSH_COMPLETION))

deb: build/kspec
	$(Q)rm -rf $(DEB_FOLDER)/deb $(DEB_FOLDER)/kspec_*.deb
	$(Q)umask 022 && $(MAKE) --old-file=build/kspec install DESTDIR=$(DEB_FOLDER)/deb PREFIX=/usr \
	    ZSH_COMPLETION=zsh/vendor-completions/_kspec
	$(Q)CC="$(CC)" tools/make-deb $(DEB_FOLDER)/deb $(DEB_FOLDER) c $(DEBIAN_LIBRARIES)

# What a release publishes. The tarball has the package's files, without its prefix.
dist: build/kspec
	$(Q)mkdir -p $(DIST_FOLDER) && rm -f $(DIST_FOLDER)/kspec-*.tar.gz
	$(Q)$(MAKE) --old-file=build/kspec deb DEB_FOLDER=$(DIST_FOLDER)
	$(Q)tools/make-tarball $(DIST_FOLDER)/deb/usr $(DIST_FOLDER)
	$(Q)rm -rf $(DIST_FOLDER)/deb
	$(Q)cd $(DIST_FOLDER) && sha256sum kspec_*.deb kspec-*.tar.gz >SHA256SUMS
