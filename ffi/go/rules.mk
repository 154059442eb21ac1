# The Go module, built against the library that stage-lib installs.

GO ?= go
GOFMT ?= gofmt
GO_EXAMPLES := $(CURDIR)/build/examples-go

.PHONY: test-go lint-go bench-go

# The strict cgo pointer check is a GODEBUG setting up to Go 1.20, and an experiment since.
CGOCHECK = $(if $(filter go1.21,$(shell $(GO) list -f '{{join context.ReleaseTags " "}}' unsafe)),GOEXPERIMENT=cgocheck2,GODEBUG=cgocheck=2)

test-go: stage-lib ## Test the Go module and its examples
	$(CARGO) build --locked --workspace --bins --examples
	cd ffi/go && PATH="$(TARGET)/debug:$$PATH" $(STAGED) $(CGOCHECK) $(GO) test -count=1 -race ./...
	cd ffi/go && PATH="$(TARGET)/debug:$$PATH" CGO_ENABLED=0 $(GO) test -count=1 ./...
	rm -rf "$(GO_EXAMPLES)"
	cd examples/go && $(STAGED) $(GO) build -tags holecopy_static -o "$(GO_EXAMPLES)/" ./...
	! readelf -d "$(GO_EXAMPLES)/copy_file" | grep libholecopy
	ffi/tests/examples.sh "$(GO_EXAMPLES)" go

lint-go: stage-lib
	! $(GOFMT) -l ffi/go examples/go 2>&1 | grep .
	cd ffi/go && $(STAGED) $(GO) vet ./...
	cd ffi/go && CGO_ENABLED=0 $(GO) vet ./...
	cd ffi/go && GOOS=darwin $(GO) vet ./... && GOOS=windows $(GO) vet ./...
	cd examples/go && $(STAGED) $(GO) vet ./...

bench-go: lib command ## Time a 4 KiB file through Go, with cgo and without, in TMPDIR, beside io.Copy
	ffi/package.sh install "$(TARGET)/release" $(SONAME) "" "$(STAGE)-release" "$(STAGE)-release/lib"
	cd ffi/go && PKG_CONFIG_PATH="$(STAGE)-release/lib/pkgconfig" \
		$(GO) test -tags holecopy_static -run '^$$' -bench SmallFile -benchtime 20000x -count $(RUNS) .
	cd ffi/go && PATH="$(TARGET)/release:$$PATH" CGO_ENABLED=0 \
		$(GO) test -run '^$$' -bench SmallFile -benchtime 1000x -count $(RUNS) .
