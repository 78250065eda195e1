# The tests, the benchmarks and the demo.

# One program for each source file.
programs = $(patsubst $1/%.c,$2/%,$(wildcard $1/$3.c))
UNIT_TESTS := $(call programs,tests/unit,build/asan/tests/unit,*_test)
SUPPORT_PROGRAMS := $(call programs,tests/support,build/tests,*)
ODBC_STAND_IN := build/tests/odbc_stand_in
BENCH_PROGRAMS := $(call programs,tests/bench,build/bench,*)

$(UNIT_TESTS): build/asan/%: build/asan/obj/%.o $(call linked_with,build/asan)
	$(link_program)

$(filter-out $(ODBC_STAND_IN),$(SUPPORT_PROGRAMS)): build/tests/%: build/obj/tests/support/%.o \
    $(LIBRARY_FILES)
	$(link_program)

build/tests/aws_offline: build/lib/libkspec-runtime.a

# No program, but an ODBC driver around PostgreSQL's.
ODBC_DRIVERS = /usr/lib/$(shell $(CC) -print-multiarch)/odbc
$(ODBC_STAND_IN): tests/support/odbc_stand_in.c | test-packages
	$(call step,LINK)
	$(Q)$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -shared -fPIC -o $@ $< \
	    -Wl,--no-as-needed,-rpath,$(ODBC_DRIVERS) -L$(ODBC_DRIVERS) -l:psqlodbcw.so

# Their own ks_row and its kin take the place of the decoder's: see tests/bench/contest.h.
$(BENCH_PROGRAMS): private LDFLAGS += -Wl,--allow-multiple-definition
$(BENCH_PROGRAMS): build/bench/%: build/obj/tests/bench/%.o $(call linked_with,build)
	$(link_program)

# build/venv is a link into the cache, where each version of the requirements has its own.
PYTHON := build/venv/bin/python
TEST_PACKAGES += groff-base odbc-postgresql openssl pgbouncer postgresql python3-venv sqlite3 time zsh
TEST_PACKAGES += curl jq mariadb-client-core mariadb-server-core

.PHONY: venv test-packages test-programs unit test bench demo
test-packages: | packages
	$(Q)tools/install-packages $(sort $(TEST_PACKAGES))

venv: | test-packages
	$(Q)tools/make-venv tests/requirements.txt $(CACHE) build/venv

test-programs: build/kspec build/asan/kspec $(SUPPORT_PROGRAMS) venv

unit: $(UNIT_TESTS:%=%.run)

.PHONY: $(UNIT_TESTS:%=%.run)
$(UNIT_TESTS:%=%.run): %.run: %
	$(Q)$<

# The tests wait for servers much of the time, so it takes four processes to keep two cores busy.
PYTEST_FLAGS ?= -n 4

test: unit test-programs
	$(Q)$(PYTHON) -m pytest $(PYTEST_FLAGS)

bench: build/kspec $(SUPPORT_PROGRAMS) $(BENCH_PROGRAMS) venv
	$(Q)$(PYTHON) -m tests.bench $(BENCH_FLAGS)

demo: build/kspec $(SUPPORT_PROGRAMS) venv
	$(Q)$(PYTHON) -m tests.demo
