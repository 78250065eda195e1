"""One suite for every SQL driver. adapters.py says how another joins it."""
