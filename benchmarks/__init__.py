"""sat beside its peers, on the same files and cores. Run `python -m benchmarks --help`."""
