"""fcagraph beside its peers. Run `python -m benchmarks`."""
