"""Benchmarks. They call the shipped tools, and measure peers in the same run."""
