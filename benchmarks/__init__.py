"""Timings and fault runs. Each runs with `python -m benchmarks.NAME`, and sends traffic only to loopback."""
