#!/bin/sh
# Holds the library that pkg-config finds to abi-baseline.txt: every line there must stay true.
#
#   abi.sh check    fails if a line is no longer true, or if anything else is exported
#   abi.sh record   checks, and then adds the new lines
set -eu
export LC_ALL=C

here=$(dirname "$0")
libdir=$(pkg-config --variable=libdir holecopy)
header=$(pkg-config --variable=includedir holecopy)/holecopy.h
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "ABI: $*" >&2
    exit 1
}

# Prints a header's values, types, prototypes and field offsets, one a line. The compiler gives the
# numbers. They are those of a 64-bit system, so elsewhere only the rest is compared.
describe() {
    awk '
        function say(text, number) {
            if (number == "") print "puts(\"" text "\");"
            else print "printf(\"" text " %lu\\n\", (unsigned long)" number ");"
        }
        BEGIN { print "#include <stdio.h>\nint main(void) {" }
        /^ *(\/\/|\/?\*)/ || /^extern|^}  / { next }
        /^#define HOLECOPY_.* / && $2 !~ /VERSION|[(]/ { say("value " $2, $2) }
        /^#/ { next }
        /^typedef struct .*{/ { type = $3; next }
        /^} / { if (type ~ /_(range|extent)$/) say("size " type, "sizeof(" type ")"); type = ""; next }
        { text = text " " $0 }
        /;$/ {
            gsub(/ +/, " ", text); gsub(/^ |;$|struct /, "", text)
            name = $NF; gsub(/[*;]/, "", name)
            if (type == "") {
                # The names of parameters are no part of the ABI.
                gsub(/\(void\)/, "()", text); gsub(/[a-z_]+,/, ",", text); sub(/[a-z_]+\)$/, ")", text)
                gsub(/ ,/, ",", text); sub(/ \)$/, ")", text)
                say("declare " text)
            } else if (name !~ /^reserved/) say("field " type ": " text " at", "offsetof(" type ", " name ")")
            text = ""
        }
        END { print "return 0; }" }
    ' "$1" >"$work/describe.c"
    ${CC:-cc} -include "$1" -o "$work/describe" "$work/describe.c"
    "$work/describe" | sort
}

comparable() {
    if [ "$(getconf LONG_BIT)" = 64 ]; then sort "$1"; else sed '/^field/s/ at .*//' "$1" | sort; fi
}

# Prints the lines of the baseline that a header breaks.
broken_by() {
    describe "$1" >"$work/described"
    comparable "$work/described" >"$work/now"
    comparable "$here/abi-baseline.txt" | comm -23 - "$work/now"
}

readelf -d "$libdir/libholecopy.so" | grep -q 'SONAME.*\[libholecopy\.so\.2\]' || fail "the SONAME has changed"

grep -v '^ *\(//\|\*\)' "$header" | grep -o 'holecopy_[a-z_]*(' | tr -d '(' | sort >"$work/declared"
nm -D --defined-only "$libdir/libholecopy.so" | awk '{ print $3 }' | sort >"$work/shared"
nm -g --defined-only "$libdir/libholecopy.a" | awk 'NF == 3 { print $3 }' | sort >"$work/static"
for library in shared static; do
    diff "$work/declared" "$work/$library" || fail "the $library library does not export just what the header declares"
done

broken=$(broken_by "$header")
[ -z "$broken" ] || fail "these have changed or gone:
$broken"

if [ "$1" = record ]; then
    [ "$(getconf LONG_BIT)" = 64 ] || fail "the baseline is recorded on a 64-bit system"
    cp "$work/described" "$here/abi-baseline.txt"
fi

# The check itself is checked, on edited headers.
edited() {
    sed "$1" "$header" >"$work/edited.h"
    ! cmp -s "$header" "$work/edited.h" || fail "this edit no longer applies: $1"
    broken_by "$work/edited.h" >"$work/broken"
}
for change in 's/\(HOLECOPY_SYNC_END\) 2/\1 9/' 's/uint64_t granule;/uint32_t granule;/' \
    's/holecopy_copy_fd(int/holecopy_copy_fd(long/' '/^void holecopy_ranges_free/d' \
    's/^} holecopy_range;/    uint64_t more;\n&/'; do
    edited "$change"
    [ -s "$work/broken" ] || fail "this change went unnoticed: $change"
done
edited 's/^} holecopy_copy_options;/    uint64_t more;\n&\n#define HOLECOPY_SYNC_MORE 4\nvoid holecopy_more(void);/'
[ ! -s "$work/broken" ] || fail "an addition was taken for a change"

echo "ABI: all $(wc -l <"$here/abi-baseline.txt") lines of the baseline hold"
