//! A store that fails, and layers that are damaged or change.

use std::error::Error as _;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use holecopy::*;
use holecopy_tests::*;

use crate::store::{Fault, Store};
use crate::{FRAME, assert_reads, assert_whole, mapped, member, open, packed, packed_image};
use crate::{read, replacing, saved};

#[test]
fn a_request_that_fails_names_its_layer_and_may_be_tried_again() {
    let (directory, store) = (scratch(), Store::default());
    let path = |name| directory.path().join(name);
    let base = Model::dense(MIB).create(path("base"));
    let diff = Model::new(MIB).data(0, 4 * FRAME).create(path("diff"));
    let archive = store.archive(packed(member(&diff), Compression::Zstd));
    let (diffs, expected) = ([mapped(&diff), archive.into()], base.merged(&diff));
    let faults: [(Fault, _, _); 6] = [
        (|bytes| Ok(bytes.len() - 1), ErrorKind::Io, "were asked for"),
        (|bytes| Ok(bytes.len() + 1), ErrorKind::Io, "were asked for"),
        (|_| Ok(0), ErrorKind::Io, "it gave 0 bytes"),
        (|_| Err(io::Error::new(io::ErrorKind::TimedOut, "late")), ErrorKind::Io, "late"),
        (|_| std::panic::resume_unwind(Box::new(())), ErrorKind::Io, "panicked"),
        (
            |bytes| {
                bytes.fill(7);
                Ok(bytes.len())
            },
            ErrorKind::InvalidArchive,
            "damaged",
        ),
    ];
    for (fault, kind, words) in faults {
        let fails = |job: &mut dyn FnMut() -> Result<()>| {
            store.state().fault = Some(fault);
            let error = assert_fails(job(), kind);
            assert_mentions(&error, &["diff 2 of 2", words]);
            let source = error.source().and_then(|it| it.downcast_ref::<io::Error>());
            assert!(words != "late" || source.unwrap().kind() == io::ErrorKind::TimedOut);
            job().unwrap();
        };
        fails(&mut || open(&base.path, &diffs).map(drop));
        let image = || open(&base.path, &diffs).unwrap();
        let (paged, whole, fetched) = (image(), image(), image());
        fails(&mut || read(&paged, FRAME, PAGE).map(drop));
        fails(&mut || read(&whole, 0, MIB).map(drop));
        fails(&mut || fetched.prefetch(&[Extent::new(0, MIB)], &ReadOptions::new()));
        [paged, whole, fetched].iter().for_each(|it| assert_whole(it, &expected));
        let mut scan = image().scan(FRAME).unwrap();
        fails(&mut || scan.next().unwrap().map(|chunk| assert_eq!(chunk.offset, 0)));

        let options = replacing().progress(|progress| {
            if progress.phase == Phase::Clone {
                store.state().fault = Some(fault);
            }
        });
        let error = assert_fails(merge(&base, &diffs, path("merged"), &options), kind);
        assert_mentions(&error, &["diff 2 of 2", words]);
        assert!(!path("merged").exists());
    }
}

fn try_each_fault(compression: Compression) {
    let directory = scratch();
    let path = |name| directory.path().join(name);
    let base = Model::dense(2 * PAGE + 50).create(path("base"));
    let diff = Model::new(2 * PAGE).bytes(2 * PAGE, &noise(50)).create(path("diff"));
    let archive = packed(member(&diff).parent(&base.path), compression);
    let expected = base.merged(&diff).read(0, base.length());
    let accepts = |case: String, bytes: &[u8]| {
        let diffs = [Store::default().archive(bytes.to_vec()).into()];
        let outcome = open(&base.path, &diffs).and_then(|it| read(&it, 0, MIB));
        let judged = outcome.map(|bytes| assert!(bytes == expected, "{case}")).inspect_err(|it| {
            let kinds = [ErrorKind::InvalidArchive, ErrorKind::DigestMismatch];
            assert!(
                kinds.contains(&it.kind()) && it.to_string().contains("a diff"),
                "{case}: {it}"
            );
        });
        judged.is_ok()
    };
    assert!(accepts("whole".into(), &archive));
    let mut refusals = 0;
    for at in 0..archive.len() {
        assert!(!accepts(format!("cut at {at}"), &archive[..at]), "cut at {at}");
        for bit in (0..8).filter(|bit| stress() || *bit == at % 8) {
            let mut damaged = archive.clone();
            damaged[at] ^= 1 << bit;
            refusals += usize::from(!accepts(format!("bit {bit} at {at}"), &damaged));
        }
    }
    assert!(refusals > 200, "{refusals}");
}

#[test]
fn a_compressed_archive_gives_the_right_bytes_or_an_error() {
    try_each_fault(Compression::Zstd);
}

#[test]
fn a_plain_archive_gives_the_right_bytes_or_an_error() {
    try_each_fault(Compression::None);
}

#[test]
fn an_object_that_is_replaced_midway_gives_no_byte_of_the_new_one() {
    let directory = scratch();
    let [old, new] = ["a", "b"].map(|it| Model::dense(MIB).create(directory.path().join(it)));
    for &compression in Compression::ALL {
        let [before, after] = [&old, &new].map(|it| packed(Member::image(&it.path), compression));
        let store = Store::default();
        let image = open(store.archive(before.clone()), &[]).unwrap();
        assert_reads(&image, &old, 0, PAGE);
        store.state().objects[0] = after;
        assert_reads(&image, &old, PAGE, PAGE);
        assert_mentions(&read(&image, FRAME, PAGE).unwrap_err(), &["the base", "replaced"]);
        store.state().objects[0] = before;
        assert_whole(&image, &old);
    }
}

#[test]
fn a_local_layer_that_changes_is_source_changed() {
    let fs = or_skip!(TMPFS.mount());
    let changes: [fn(&File); 2] =
        [|file| file.write_all_at(&[0], 9000).unwrap(), |file| file.set_len(PAGE).unwrap()];
    for (layer, name) in (0..).zip(["base", "bare", "sealed", "archive"]) {
        for change in changes {
            let base = Model::dense(MIB).create(fs.join("base"));
            let [bare, sealed, last] = [(1, "bare"), (2, "sealed"), (3, "last")]
                .map(|(at, it)| Model::new(MIB).data(at * FRAME, FRAME).create(fs.join(it)));
            seal(sealed.diff(), &SealOptions::new()).unwrap();
            let archive = saved(fs.join("archive"), &packed(member(&last), Compression::Zstd));
            backdate(fs.join(name));
            let image = open(&base.path, &[bare.diff(), sealed.diff(), archive.into()]).unwrap();
            change(&File::options().write(true).open(fs.join(name)).unwrap());
            let error = assert_fails(read(&image, layer * FRAME, PAGE), ErrorKind::SourceChanged);
            assert_eq!(error.path(), Some(&*fs.join(name)));
        }
    }
}

#[test]
fn a_merge_sees_damage_only_in_the_frames_that_it_needs() {
    let directory = scratch();
    let path = |name| directory.path().join(name);
    let base = Model::dense(MIB).create(path("base"));
    let diff = Model::new(MIB).data(0, MIB / 2).create(path("diff"));
    let mut archive = packed_image(&base);
    archive[200_000] ^= 1;
    let archive = saved(path("archive"), &archive);
    assert_fails(merge(&archive, &[], path("merged"), &replacing()), ErrorKind::InvalidArchive);
    merge(&archive, &[mapped(&diff)], path("merged"), &replacing()).unwrap();
    base.merged(&diff).assert_content(path("merged"));
}
