"""Benchmarks. Each module here that has a `run()` is one, and returns a list of Figures."""
