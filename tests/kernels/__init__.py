"""Runs the Rust suites on Debian's kernels, in an emulated guest with no network device."""
