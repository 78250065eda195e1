# Runs against other services than those of `make test`, or for longer.

.PHONY: test-mock test-registry test-msk test-cluster soak
test-mock: test-programs
	$(Q)$(PYTHON) -m pytest $(PYTEST_FLAGS) --mock-kafka

# One process, since each would start a registry of its own.
test-registry: test-programs
	$(Q)$(PYTHON) -m pytest tests/e2e/on_apicurio.py $(addprefix tests/registries/,apicurio.py glue.py)

test-msk: test-programs
	$(Q)tools/install-packages openjdk-17-jdk-headless
	$(Q)$(PYTHON) -m pytest tests/aws/on_msk.py

soak: build/kspec build/tests/flood venv
	$(Q)$(PYTHON) -m tests.soak $(SOAK_FLAGS)

# One process too, for the same reason.
test-cluster: test-programs
	$(Q)$(PYTHON) -m pytest $(addprefix tests/cluster/,moves.py outages.py truncation.py)
