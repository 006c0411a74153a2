"""Times real programs on OpenCL drivers and on native code. docs/benchmark.md describes it."""
