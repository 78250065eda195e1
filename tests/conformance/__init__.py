"""Runs Kafka Connect's transforms and kspec's on the same records: `make conformance`."""
