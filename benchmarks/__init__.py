"""Measurements of quality, speed and size. Run one with `python -m benchmarks.NAME --data DIR`."""
