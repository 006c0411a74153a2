"""A module for each program. Each is run with `opencl` or `native`, and reports through ..task."""
