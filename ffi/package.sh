#!/bin/sh
# Turns cargo's output into libholecopy. rules.mk calls it.
#
#   package.sh libraries BUILD_DIR SONAME
#   package.sh install   BUILD_DIR SONAME DESTDIR PREFIX LIBDIR
set -eu

here=$(dirname "$0")
step=$1 build=$2 soname=$3
out=$build/c

# Cargo's archive exports all of Rust's runtime, which would collide with that of any other Rust
# library in the program. So it becomes one object, in which only holecopy_* is global.
seal_archive() {
    work=$(mktemp -d "$out/seal.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    wanted=$("${NM:-nm}" -D --defined-only "$out/$soname" | awk '{ print "--undefined=" $3 }')
    # shellcheck disable=SC2086 # one word per symbol
    "${LD:-ld}" -r --gc-sections --force-group-allocation $wanted \
        -o "$work/holecopy.o" "$build/libholecopy_ffi.a"
    "${OBJCOPY:-objcopy}" --wildcard --keep-global-symbol='holecopy_*' \
        --remove-section=.llvmbc --remove-section=.llvmcmd "$work/holecopy.o"
    "${AR:-ar}" rcsD "$work/libholecopy.a" "$work/holecopy.o"
    mv "$work/libholecopy.a" "$out/libholecopy.a"
}

pkg_config_file() {
    case $libdir in
    "$prefix"/*) relative="\${prefix}${libdir#"$prefix"}" ;;
    *) relative=$libdir ;;
    esac
    version=$(sed -n 's/^#define HOLECOPY_VERSION "\(.*\)"$/\1/p' "$here/../include/holecopy.h")
    printf 'prefix=%s\nlibdir=%s\n' "$prefix" "$relative" | sed 's/[ #]/\\&/g'
    sed "s/@VERSION@/$version/" "$here/holecopy.pc.in"
}

case $step in
libraries)
    install -C -D -m 755 "$build/libholecopy_ffi.so" "$out/$soname"
    ln -sf "$soname" "$out/libholecopy.so"
    if [ ! -e "$out/libholecopy.a" ] ||
        [ -n "$(find "$build/libholecopy_ffi.a" "$0" -newer "$out/libholecopy.a")" ]; then
        seal_archive
    fi
    ;;
install)
    destdir=$4
    # holecopy.pc is read from anywhere, so its paths must be absolute.
    prefix=$(realpath -ms -- "${5:-/}") libdir=$(realpath -ms -- "$6")
    install -C -D -m 644 "$here/../include/holecopy.h" "$destdir$prefix/include/holecopy.h"
    install -C -D -m 755 "$out/$soname" "$destdir$libdir/$soname"
    ln -sf "$soname" "$destdir$libdir/libholecopy.so"
    install -C -D -m 644 "$out/libholecopy.a" "$destdir$libdir/libholecopy.a"
    pkg_config_file | install -D -m 644 /dev/stdin "$destdir$libdir/pkgconfig/holecopy.pc"
    ;;
*)
    echo "$0: unknown step: $step" >&2
    exit 2
    ;;
esac
