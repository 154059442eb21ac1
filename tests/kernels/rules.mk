# The Rust suites on Debian's kernels and against real file servers, in an emulated guest.

# All kernels and all tests, unless these name some. A test is chosen by any part of its name.
KERNELS ?=
TESTS ?=
# How many guests run at once. Each takes up to 3 GiB of memory.
GUESTS ?= 2

IN_GUEST = CARGO="$(CARGO)" $(PYTHON) -m tests.kernels

.PHONY: test-kernels test-kernels-short need-kernels

test-kernels: need-kernels ## Test on Linux 5.10, 6.1 and 6.12: KERNELS="6.1" TESTS="merge::exact_maps nfs"
	$(IN_GUEST) --guests $(GUESTS) $(KERNELS:%=--kernel %) $(TESTS)

# The part that `make test` runs.
SHORT_TESTS := merge::folds::a_fold_in merge::exact_maps::xfs merge::exact_maps::a_rewritten \
	merge::exact_maps::a_preallocated copy::holes::a_clone_on_xfs filesystems::network::nfs_4_2 \
	snapshots::fold::busy_diffs

test-kernels-short: need-kernels
	$(IN_GUEST) --workspace --kernel 6.1 $(SHORT_TESTS)
