#!/bin/sh
# Runs the programs built from examples/c or examples/go, which are in the directory $1, and checks
# their results with other tools. If $2 is `go`, it also runs those that only Go has.
set -eu

programs=$(cd "$1" && pwd)
# tmpfs gives the exact maps that a merge needs, whatever holds the checkout.
work=$(mktemp -d /dev/shm/holecopy-examples.XXXXXX)
device=
finish() {
    [ $? = 0 ] || echo "the example ${name:-} in $programs went wrong" >&2
    [ -z "$device" ] || losetup --detach "$device"
    rm -rf "$work"
}
trap finish EXIT
trap 'exit 1' HUP INT TERM
cd "$work"

run() {
    name=$1
    shift
    "$programs/$name" "$@" >printed 2>logged || { cat logged >&2; exit 1; }
}

# put FROM FROM_PAGE TO TO_PAGE PAGES
put() {
    dd if="$1" skip="$2" of="$3" seek="$4" count="$5" bs=4096 conv=notrunc iflag=fullblock status=none
}

truncate -s 8M disk
put /dev/urandom 0 disk 256 4
put /dev/zero 0 disk 1024 16
head -c 1M /dev/urandom >base
truncate -s 1M older newer
put /dev/urandom 0 older 1 2
put /dev/zero 0 newer 2 1
cp base with-older
put older 1 with-older 1 2
cp with-older with-both
put newer 2 with-both 2 1
mkdir -p root/etc root/tmp
echo one >root/etc/hostname
echo two >root/tmp/scrap

run copy_file disk clone
cmp disk clone
[ "$(stat -c %b clone)" = 32 ]
grep -q 'done, 8388608 of 8388608 bytes' logged

cp base scratch
run copy_fd disk scratch
cmp disk scratch

run copy_ranges disk partition 1048576 2097152
tail -c +1048577 disk | head -c 2097152 | cmp - partition

run copy_tree root copy
diff -r root/etc copy/etc
[ ! -e copy/tmp ]
[ "$(cat printed)" = "1 files, 1 excluded" ]

run extents disk
printf '1048576 16384\n4194304 65536\n' | cmp - printed

run write_map older
grep -q '"start": 4096, "length": 8192, .*"data": true' printed

run merge base merged older newer
cmp with-both merged

put older 1 pages 0 2
printf '\006' | run ranges_from_bitmap base pages unpacked
name=ranges_from_bitmap
cmp with-older unpacked

run seal older base
grep -q '^1 runs, 8192 bytes, [1-9][0-9]* check pages' printed
# A sealed diff needs no holes.
cp --sparse=never older moved
run open_image base moved newer
start=$(head -c 4 with-both | od -An -tx1 | tr -d ' ')
printf '1048576 bytes, which begin with %s\n1048576 bytes at 0\n' "$start" | cmp - printed

if [ "${2:-}" = go ]; then
    # Each archive has an image and a diff, and `restore` takes the one that it needs.
    mkdir first second
    run pack base moved first.tar.zst first
    run pack disk newer second.tar.zst second
    run restore first.tar.zst first.tar.zst second.tar.zst restored
    cmp with-both restored
    grep -q "^1048576 bytes, which begin with $start" printed

    gzip --keep disk
    head -c 9M /dev/urandom >volume
    tail -c 1M volume | cat disk - >imported
    if device=$(losetup --find --show volume); then
        run import_disk disk.gz "$device"
        cmp imported "$device"
    else
        echo "skipped: import_disk needs a loop device, and so root" >&2
        [ "${CI:-}" != true ]
    fi
fi

run merge_in_place base older
cmp with-older base

echo "the examples in $programs work"
