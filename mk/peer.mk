# kspec against Kafka Connect. `make bench-peer PEER_FLAGS=--help` lists the options.

.PHONY: bench-peer
bench-peer: build/kspec build/tests/delay venv
	$(Q)tools/install-packages openjdk-17-jdk-headless maven
	$(Q)$(PYTHON) -m tests.peer $(PEER_FLAGS)

.PHONY: peer-chart
peer-chart: venv
	$(Q)$(PYTHON) -m tests.peer.chart build/peer.json docs/performance.svg
