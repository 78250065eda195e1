# Runs against other services than those of `make test`, or for longer.

.PHONY: test-mock test-registry test-cluster soak
test-mock: test-programs
	$(Q)$(PYTHON) -m pytest $(PYTEST_FLAGS) --mock-kafka

# One process, since each would start a registry of its own.
test-registry: test-programs
	$(Q)$(PYTHON) -m pytest tests/e2e/on_apicurio.py

soak: build/kspec build/tests/flood venv
	$(Q)$(PYTHON) -m tests.soak $(SOAK_FLAGS)

# One process too, for the same reason.
test-cluster: test-programs
	$(Q)$(PYTHON) -m pytest $(addprefix tests/cluster/,moves.py outages.py truncation.py)
