# The MySQL driver's tests on MySQL itself, which micromamba fetches. `make test` has MariaDB.

MYSQL_SERVERS ?= mysql-8.4 mysql-9

.PHONY: test-mysql
test-mysql: test-programs
	$(Q)for server in $(MYSQL_SERVERS); do \
	    KSPEC_TEST_MYSQL=$$server $(PYTHON) -m pytest tests/drivers -k mysql || exit; \
	done
