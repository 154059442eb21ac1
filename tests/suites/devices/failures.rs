//! A job that fails after its first write says that the device is partly written.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use holecopy::faults::{self, Fault};
use holecopy::*;
use holecopy_tests::*;

use crate::disk::*;
use crate::writers::*;

#[track_caller]
fn assert_partly_written(disk: &Disk, error: &Error) {
    assert_mentions(error, &["partly written", disk.path.to_str().unwrap()]);
    assert!(disk.bytes() != disk.old);
    disk.refill();
}

#[test]
fn a_stream_that_turns_out_longer_fails_even_if_only_zeros_are_left() {
    let home = or_skip!(TMPFS.mount());
    let disk = or_skip!(Disk::new(home.join("disk"), 3 * MIB, ""));
    for rest in [vec![1], vec![0], noise(MIB), vec![0; 3 * MIB as usize]] {
        let bytes = [noise(3 * MIB), rest].concat();
        let result =
            copy_stream(&mut &bytes[..], &disk.path, &StreamOptions::new().overwrite(true));
        let error = assert_fails(result, ErrorKind::NoSpace);
        assert_mentions(&error, &["the device has 3145728 bytes", "at least"]);
        assert_partly_written(&disk, &error);
    }
    // Holes are made last, so nothing has been written here.
    let zeros = vec![0; 4 * MIB as usize];
    let result = copy_stream(&mut &zeros[..], &disk.path, &StreamOptions::new().overwrite(true));
    assert_refused(&disk, result, ErrorKind::NoSpace, &[]);
}

#[test]
fn what_is_wrong_with_a_stream_shows_only_at_its_end() {
    let home = or_skip!(TMPFS.mount());
    let (disk, inputs) =
        (or_skip!(Disk::new(home.join("disk"), 4 * MIB, "")), Inputs::usual(&home));
    let ask = Ask { expect_digest: inputs.base.digest().parse().ok(), ..Ask::default() };
    let result = inputs.write(Writer::SaveStream, &disk.path, &ask);
    assert_partly_written(&disk, &assert_fails(result, ErrorKind::DigestMismatch));

    let options = StreamOptions::new().overwrite(true).length(4 * MIB);
    let result = copy_stream(&mut inputs.image.open(), &disk.path, &options);
    assert_partly_written(&disk, &assert_fails(result, ErrorKind::LengthMismatch));

    let archive = fs::read(&inputs.archive).unwrap();
    let options = UnpackOptions::new().overwrite(true);
    let result = unpack(&mut &archive[..archive.len() - 1], &disk.path, &options);
    assert_partly_written(&disk, &assert_fails(result, ErrorKind::InvalidArchive));
}

/// Runs each job once for each of its system calls, and has `upset` act at that call.
fn at_each_call(under: Fs, upset: fn(&CancelToken) -> Fault, kind: Option<ErrorKind>) {
    let (home, under) = (or_skip!(TMPFS.mount()), or_skip!(under.mount()));
    let disk = or_skip!(Disk::new(under.join("disk"), 16 * PAGE, ""));
    let inputs = Inputs::new(&home, &Model::new(12 * PAGE + 5).data(4 * PAGE, 2 * PAGE));
    let end = inputs.image.length() as usize;
    for writer in WRITERS {
        let mut outcomes = [0, 0];
        for nth in 0.. {
            let (token, seen) =
                (CancelToken::new(), Arc::new((AtomicU64::new(0), AtomicBool::new(false))));
            let (ask, (calls, has_failed_write)) =
                (Ask { cancel: Some(token.clone()), ..Ask::default() }, &*seen);
            let seen = seen.clone();
            let hook = move |call| {
                let fault =
                    if seen.0.fetch_add(1, Relaxed) == nth { upset(&token) } else { Fault::None };
                seen.1.fetch_or(
                    fault != Fault::None && matches!(call, "pwrite" | "fallocate"),
                    Relaxed,
                );
                fault
            };
            match faults::with(hook, || inputs.write(writer, &disk.path, &ask)) {
                Ok(_) => disk.assert_holds(&inputs.image),
                Err(error) => {
                    let (bytes, says) = (disk.bytes(), says_partly_written(&error));
                    // A write that has failed may have changed any part of its range.
                    let may_have_changed = bytes != disk.old || has_failed_write.load(Relaxed);
                    // A cancel from another thread may come just before the first write.
                    let is_too_careful = says && error.kind() == ErrorKind::Cancelled;
                    let is_right = says == may_have_changed || is_too_careful;
                    assert!(is_right, "{writer:?} at call {nth}: {error}");
                    assert!(kind.is_none_or(|it| it == error.kind()), "{error}");
                    assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
                    assert_same_bytes(&bytes[end..], &disk.old[end..]);
                    outcomes[usize::from(says)] += 1;
                }
            }
            disk.refill();
            if calls.load(Relaxed) <= nth {
                break;
            }
        }
        assert!(outcomes[1] > 0 && outcomes[0] > 0, "{writer:?}: {outcomes:?}");
    }
}

#[test]
fn after_a_failed_call_the_device_is_right_or_the_error_says_whether_it_has_changed() {
    for under in [TMPFS, RAMFS] {
        at_each_call(under, |_| Fault::Fail(libc::EIO), None);
    }
}

#[test]
fn after_a_cancel_the_error_says_whether_the_device_has_changed() {
    let cancel = |token: &CancelToken| {
        token.cancel();
        Fault::None
    };
    for under in [TMPFS, RAMFS] {
        at_each_call(under, cancel, Some(ErrorKind::Cancelled));
    }
}

#[test]
fn a_refused_punch_is_no_write_and_short_transfers_are_no_fault() {
    let home = or_skip!(TMPFS.mount());
    let (disk, inputs) =
        (or_skip!(Disk::new(home.join("disk"), 4 * MIB, "")), Inputs::usual(&home));
    let blank = Model::new(MIB).create(home.join("blank"));
    let hook = |call| match call {
        "fallocate" => Fault::Fail(libc::EOPNOTSUPP),
        "fdatasync" => Fault::Fail(libc::EIO),
        _ => Fault::None,
    };
    let result =
        faults::with(hook, || copy_file(&blank, &disk.path, &CopyOptions::new().overwrite(true)));
    assert_refused(&disk, result, ErrorKind::Io, &[]);

    let hook =
        |call| if call == "fallocate" { Fault::Fail(libc::EOPNOTSUPP) } else { Fault::Short };
    for writer in WRITERS {
        faults::with(hook, || inputs.write(writer, &disk.path, &Ask::default())).unwrap();
        disk.assert_holds(&inputs.image);
        disk.refill();
    }
}
