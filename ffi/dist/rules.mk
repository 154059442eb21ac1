# Release archives, for this machine's architecture and for others.

ARCHITECTURES ?= x86_64 aarch64
DIST ?= dist

.PHONY: dist test-dist need-dist

dist: need-dist ## Build release archives and the Go module in dist/, for each of ARCHITECTURES
	CARGO="$(CARGO)" ffi/dist/build.sh "$(DIST)" "$(TARGET)/dist" $(SONAME) $(ARCHITECTURES)

test-dist: need-test need-stress dist venv ## Try those archives, under qemu-user where they are for another machine
	HOLECOPY_DIST="$(abspath $(DIST))" $(PYTEST) tests/dist

stress: test-dist

need-dist:
	@CARGO="$(CARGO)" PYTHON="$(PYTHON)" tests/setup/need dist
