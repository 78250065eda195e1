# Replicates tables and pgbench through a real Debezium, and writes PostGIS's and pgvector's types.
# It needs Java and micromamba, and is no part of `make test`.

.PHONY: test-debezium
test-debezium: build/kspec venv
	$(Q)tools/install-packages locales
	$(Q)KSPEC=build/kspec build/venv/bin/python -m pytest \
	    tests/debezium/extensions.py tests/debezium/replicate.py tests/debezium/pgbench.py \
	    $(PYTEST_FLAGS)
