"""Throwaway servers, producers and runners for the tests, the demo and the benchmarks."""
