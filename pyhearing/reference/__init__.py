"""Each stage in floating point, written to be read beside its paper."""
