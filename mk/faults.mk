# The long run of the fault harness. `make test` has a short one.

.PHONY: faults
faults: build/kspec venv
	$(Q)$(PYTHON) -m tests.faults $(FAULTS_FLAGS)
