"""The benchmark behind tools/benchmark."""
