#!/bin/sh
# build.sh OUTPUT TARGET_DIR SONAME ARCHITECTURE...
#
# Makes one archive for each architecture, and one Go module for all of them. rules.mk calls it.
set -eu
umask 022

output=$1 target=$2 soname=$3
shift 3
here=$(dirname "$0") work=$target/work
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
module=holecopy-$version-go
: "${CARGO:=cargo}" "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct 2>/dev/null || date +%s)}"

has_standard_library() {
    [ -d "$(rustc --print target-libdir --target "$1")" ]
}

# Rust's standard library for a target comes from rustup or, failing that, from conda-forge.
need_standard_library() {
    has_standard_library "$1" || rustup target add "$1" 2>/dev/null || {
        if [ ! -d "$target/rust/lib/rustlib/$1" ] && command -v micromamba >/dev/null; then
            [ -d "$target/rust" ] && verb=install || verb=create
            micromamba "$verb" -y -q -p "$target/rust" -c conda-forge rust "rust-std-$1"
        fi
        PATH=$target/rust/bin:$PATH
    }
    has_standard_library "$1" || {
        echo "Rust cannot build for $1 here. Run: rustup target add $1" >&2
        exit 1
    }
}

archive() {
    tar -C "$1" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" \
        -czf "$output/$2.tar.gz" "$2"
}

build() (
    triple=$1-unknown-linux-gnu name=holecopy-$version-$1-linux
    built=$target/$triple/release root=$work/$name tools=
    case $1 in
    x86_64) in_go=amd64 ;;
    aarch64) in_go=arm64 ;;
    *) echo "$0: the architecture must be x86_64 or aarch64, not $1" >&2 && exit 2 ;;
    esac
    [ "$1" = "$(uname -m)" ] || tools=$1-linux-gnu-
    compile() {
        "$CARGO" rustc --locked --release --target "$triple" --target-dir "$target" \
            --config "target.$triple.linker='${tools}gcc'" "$@"
    }
    compile -p holecopy-cli --bin holecopy -- -C target-feature=+crt-static
    compile -p holecopy-ffi --lib --crate-type cdylib,staticlib -- -C "link-arg=-Wl,-soname,$soname"
    NM=${tools}nm LD=${tools}ld OBJCOPY=${tools}objcopy AR=${tools}ar \
        "$here/../package.sh" libraries "$built" "$soname"
    "$here/../package.sh" install "$built" "$soname" "" "$root" "$root/lib"
    install -D -s --strip-program="${tools}strip" "$built/holecopy" "$root/bin/holecopy"
    "${tools}strip" --strip-debug "$root/lib/$soname" "$root/lib/libholecopy.a"

    # Both kinds of file find the library from where they lie, so the archive may go anywhere.
    # shellcheck disable=SC2016 # pkg-config expands it
    sed -i 's|^prefix=.*|prefix=${pcfiledir}/../..|' "$root/lib/pkgconfig/holecopy.pc"
    mkdir -p "$root/lib/cmake/holecopy"
    for file in holecopy-config.cmake holecopy-config-version.cmake; do
        sed "s/@VERSION@/$version/; s/@SONAME@/$soname/" "$here/$file.in" \
            >"$root/lib/cmake/holecopy/$file"
    done
    cp -R "$work/share" "$root"
    archive "$work" "$name"

    # `go mod vendor` copies only the directories that have Go files.
    cp "$root/lib/libholecopy.a" "$output/$module/libholecopy_$in_go.a"
)

rm -rf "$work" "${output:?}/$module"
mkdir -p "$work/share/doc/holecopy" "$output/$module"
"$CARGO" run --locked --quiet -p holecopy-cli --example share -- "$work/share"
cp -R README.md docs "$work/share/doc/holecopy"
tar -C ffi/go -c --exclude='*_test.go' --exclude='link_*' --exclude=rules.mk --exclude=fixture . |
    tar -C "$output/$module" -x
cp include/holecopy.h "$output/$module"
cp "$here/link_linux.go.in" "$output/$module/link_linux.go"
for architecture; do
    need_standard_library "$architecture-unknown-linux-gnu"
done
for architecture; do
    build "$architecture"
done
archive "$output" "$module"
cd "$output"
sha256sum "holecopy-$version"-*.tar.gz >SHA256SUMS
cat SHA256SUMS
