# A third tree, under ThreadSanitizer, and the end-to-end tests in which threads meet.

build/tsan/%: private FLAVOUR := -O1 -U_FORTIFY_SOURCE -fsanitize=thread
$(eval $(call tree,build/tsan))
build/tsan/kspec: build/tsan/obj/tests/tsan/threads.o | $(call linked_with,build)
-include $(call find,build/tsan/obj,*.d)

TSAN_TESTS ?= $(patsubst %,tests/e2e/test_%.py,backlog bad_records changes exactly_once handler kafka_sink \
    logins metrics offsets running services tile38) \
    $(patsubst %,tests/drivers/test_%.py,letters odbc offsets tables)

# Binaries that `kspec build` makes have no sanitiser, so those tests would prove nothing here.
.PHONY: tsan
tsan: build/tsan/kspec build/kspec $(SUPPORT_PROGRAMS) venv
	$(Q)KSPEC=$< TSAN_OPTIONS="suppressions=$(CURDIR)/tests/tsan/suppressions" \
	    $(PYTHON) -m pytest $(PYTEST_FLAGS) -k 'not [build' $(TSAN_TESTS)
