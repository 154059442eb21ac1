# libholecopy: building, installing and testing the C interface.

LIBDIR ?= $(PREFIX)/lib
OBJCOPY ?= objcopy
SONAME := libholecopy.so.2
STAGE := $(CURDIR)/build/stage
STAGED := PKG_CONFIG_PATH="$(STAGE)/lib/pkgconfig" LD_LIBRARY_PATH="$(STAGE)/lib"

.PHONY: lib install-lib stage-lib header abi-baseline test-c

# $(call build-lib,CARGO_PROFILE,DIRECTORY) leaves the libraries in $(TARGET)/DIRECTORY/c. Cargo
# calls them libholecopy_ffi, since the core crate's own output is libholecopy.
define build-lib
	$(CARGO) rustc --locked --profile $(1) -p holecopy-ffi --lib --crate-type cdylib,staticlib \
		-- -C link-arg=-Wl,-soname,$(SONAME)
	@LD="$(LD)" OBJCOPY="$(OBJCOPY)" ffi/package.sh libraries "$(TARGET)/$(2)" $(SONAME)
endef

all: lib

lib: ## Build libholecopy.so.2 and libholecopy.a, in target/release/c
	$(call build-lib,release,release)

install-lib: lib ## Install only the libraries, the header and holecopy.pc
	ffi/package.sh install "$(TARGET)/release" $(SONAME) "$(DESTDIR)" "$(PREFIX)" "$(LIBDIR)"

stage-lib:
	$(call build-lib,dev,debug)
	@ffi/package.sh install "$(TARGET)/debug" $(SONAME) "" "$(STAGE)" "$(STAGE)/lib"

header: ## Regenerate include/holecopy.h
	HOLECOPY_WRITE_HEADER=1 $(CARGO) test --locked -p holecopy-ffi --test header

abi-baseline: stage-lib ## Add what is new in the C interface to the ABI baseline
	$(STAGED) CC="$(CC)" ffi/tests/abi.sh record

test-c: stage-lib ## Test the C interface, its ABI and its examples
	$(STAGED) CC="$(CC)" ffi/tests/abi.sh check
	$(STAGED) CC="$(CC)" CXX="$(CXX)" ffi/tests/c/run.sh
