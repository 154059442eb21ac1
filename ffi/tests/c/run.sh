#!/bin/sh
# Builds the C tests and examples against the library that pkg-config finds, and runs them.
# shellcheck disable=SC2046,SC2086 # lists of flags are meant to be split
set -eu

here=$(dirname "$0")
out=build/test-c
strict="-Wall -Wextra -pedantic -Werror $(pkg-config --cflags holecopy)"
libs=$(pkg-config --libs holecopy)
rm -rf $out
mkdir -p $out/examples

# Padding would be bytes that a caller cannot be asked to zero.
echo '#include <holecopy.h>' | $CC -std=c99 $strict -Wpadded -Wstrict-prototypes -fsyntax-only -x c -

$CXX -std=c++11 $strict -o $out/cplusplus "$here/cplusplus.cc" $libs
$out/cplusplus

$CC -std=c99 -D_GNU_SOURCE -g $strict -pthread -o $out/tests "$here"/*.c $libs
$out/tests
valgrind --quiet --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=definite,indirect \
    --show-leak-kinds=definite,indirect $out/tests

for example in examples/c/*.c; do
    $CC -std=c99 $strict -o "$out/examples/$(basename "$example" .c)" "$example" $libs
done
# One of them needs no shared library at all.
$CC -static -std=c99 $strict -o $out/examples/merge examples/c/merge.c $(pkg-config --static --libs holecopy)
"$here/../examples.sh" $out/examples
