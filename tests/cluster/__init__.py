"""Tests on three brokers: `make test-cluster`."""
