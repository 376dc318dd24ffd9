"""Which loops run in SIMD lanes, and why the others do not."""
