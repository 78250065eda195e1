# kspec for arm64, made on x86-64. It is the ordinary build with CROSS set, in a folder of links to
# the sources. Its archives, with Debian's, then serve `kspec build --arch arm64`.

ARM64 := build/arm64
ARM64_TESTS ?= tests/test_cases.py tests/e2e/test_exactly_once.py tests/e2e/on_arm64.py
# What kspec finds on an arm64 machine, and needs there to compile a handler.
ARM64_SYSTEM := libc6 libc6-dev libgcc-s1 libtcc-dev linux-libc-dev tcc
make_arm64 = $(MAKE) -C $(ARM64) CROSS=aarch64-linux-gnu

.PHONY: arm64 test-arm64
arm64: | packages
	$(Q)tools/install-packages crossbuild-essential-arm64
	$(Q)mkdir -p $(ARM64) && ln -sfr -t $(ARM64) .ci Makefile compiler mk runtime templates tests tools
	+$(Q)$(make_arm64) build/kspec
	$(Q)mkdir -p $(LIB) && ln -sfrT $(ARM64)/$(LIB) $(LIB)/arm64

test-arm64: arm64 build/kspec $(SUPPORT_PROGRAMS) venv
	$(Q)tools/install-packages qemu-user-static
	$(Q)tools/fetch-foreign arm64 $(CACHE)/arm64-system $(ARM64_SYSTEM)
	$(Q)ln -sfT $(CACHE)/arm64-system/root $(ARM64)/root
	+$(Q)$(make_arm64) build/tests/unit/json_read_test
	$(Q)qemu-aarch64-static -L $(ARM64)/root $(ARM64)/build/tests/unit/json_read_test
	$(Q)KSPEC_TEST_ARCH=arm64 $(PYTHON) -m pytest $(PYTEST_FLAGS) $(ARM64_TESTS)

build/tests/unit/%: build/obj/tests/unit/%.o $(call linked_with,build)
	$(link_program)
