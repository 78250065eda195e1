# Compares kspec's transforms with Apache Kafka's own. It needs Java, and is no part of `make test`.

.PHONY: conformance
conformance: build/kspec venv
	$(Q)KSPEC=build/kspec build/venv/bin/python -m pytest tests/conformance/compare.py $(PYTEST_FLAGS)
