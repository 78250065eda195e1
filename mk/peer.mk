# kspec against Kafka Connect. `make bench-peer PEER_FLAGS=--help` lists the options.

.PHONY: bench-peer
bench-peer: build/kspec venv
	$(Q)tools/install-packages default-jdk-headless maven
	$(Q)$(PYTHON) -m tests.peer $(PEER_FLAGS)
