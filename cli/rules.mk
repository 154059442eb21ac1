# The command.

# Linked statically, it starts sooner than cp does. That needs the C library's archive.
STATIC ?= $(if $(filter /%,$(shell $(CC) -print-file-name=libc.a)),yes,no)

.PHONY: command install-cli

command: ## Build only the command; STATIC=no links it to the shared C library
	$(CARGO) rustc --release --locked -p holecopy-cli --bin holecopy \
		$(if $(filter yes,$(STATIC)),-- -C target-feature=+crt-static)

install-cli: command
	$(CARGO) build --release --locked -p holecopy-cli --example share
	install -D -m 755 "$(TARGET)/release/holecopy" "$(DESTDIR)$(PREFIX)/bin/holecopy"
	umask 022 && "$(TARGET)/release/examples/share" "$(DESTDIR)$(PREFIX)/share"
