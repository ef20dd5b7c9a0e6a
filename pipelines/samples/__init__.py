"""Generated captures with exact truth, for the demo, tests and benchmarks."""
