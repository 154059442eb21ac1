# The long form of the tests on real filesystems, and a bounded run of each fuzz target.

FUZZ_SECONDS ?= 20
# With `address`, use a nightly compiler: make fuzz CARGO="cargo +nightly" FUZZ_SANITIZER=address
FUZZ_SANITIZER ?= none
FUZZ_TARGETS := map seal archive index plan c_structs

.PHONY: stress stress-tests fuzz

stress: stress-tests test-kernels fuzz ## Run the long fault, kill and load tests, test-kernels, and fuzz (as root)

stress-tests: need-test need-stress stage-lib develop-python
	HOLECOPY_STRESS=1 $(CARGO) test --locked --no-fail-fast -p holecopy-tests -- --nocapture
	HOLECOPY_STRESS=1 $(PYTEST) tests/docs/test_examples.py tests/scenarios/test_drop_ins.py

# libFuzzer adds what it finds to the first directory, and only reads the seeds.
fuzz: ## Fuzz the readers of maps, seals and archives, the planner and the C structs, each for FUZZ_SECONDS
	@$(CARGO) fuzz --version >/dev/null 2>&1 || \
		{ echo "make fuzz needs cargo-fuzz: cargo install --locked cargo-fuzz" >&2; exit 1; }
	set -e; for target in $(FUZZ_TARGETS); do \
		mkdir -p tests/fuzz/corpus/$$target; \
		seeds=tests/fuzz/seeds/$$target; [ -d $$seeds ] || seeds=; \
		$(CARGO) fuzz run --fuzz-dir tests/fuzz --sanitizer $(FUZZ_SANITIZER) --target-dir "$(TARGET)/fuzz" \
			$$target tests/fuzz/corpus/$$target $$seeds -- \
			-max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 -print_final_stats=1; \
	done
