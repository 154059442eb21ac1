//! Results that must be fully allocated.

use std::fs;

use holecopy::*;
use holecopy_tests::*;

use crate::disk::Disk;
use crate::writers::Inputs;

#[test]
fn sparse_never_leaves_no_hole_in_a_file() {
    on_each([EXT4, TMPFS], |home| {
        let (inputs, out) = (Inputs::usual(home), home.join("out"));
        let (dense, length) = (inputs.image.inflated(), inputs.image.length());
        let options = StreamOptions::new().sparse(Sparse::Never);
        let report = copy_stream(&mut inputs.image.open(), home.join("saved"), &options).unwrap();
        assert_eq!((report.bytes_written, report.zero_bytes_skipped), (length, 0));
        dense.assert_same(home.join("saved"));

        run("tar -Scf", &[&home.join("theirs"), &"-C", home, &"image"]);
        fs::create_dir(&out).unwrap();
        let options =
            UnpackOptions::new().sparse(Sparse::Never).allow_foreign(true).overwrite(true);
        for archive in [inputs.archive, home.join("theirs")] {
            assert_eq!(unpack(&archive, &out, &options).unwrap().bytes_written, length);
            dense.assert_same(out.join("image"));
        }
    });
}

#[test]
fn sparse_never_writes_every_byte_of_a_device() {
    let home = or_skip!(TMPFS.mount());
    let (disk, inputs) =
        (or_skip!(Disk::new(home.join("disk"), 4 * MIB, "")), Inputs::usual(&home));
    let (image, to, never) = (&inputs.image, &disk.path, Sparse::Never);
    let check = |written| {
        assert_eq!((written, allocated(&disk.file)), (image.length(), 4 * MIB));
        disk.assert_holds(image);
        disk.refill();
    };
    check(
        copy_file(image, to, &CopyOptions::new().overwrite(true).sparse(never))
            .unwrap()
            .bytes_written,
    );
    let options = StreamOptions::new().overwrite(true).sparse(never);
    check(copy_stream(&mut image.open(), to, &options).unwrap().bytes_written);
    let options = UnpackOptions::new().overwrite(true).sparse(never);
    check(unpack(&inputs.archive, to, &options).unwrap().bytes_written);
}
