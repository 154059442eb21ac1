//! Pipes, sockets and a caller's streams.

use std::error::Error as _;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;
use std::time::Duration;

use holecopy::*;
use holecopy_tests::*;

use crate::{new_directory, packed, snapshot};

/// Takes and gives few bytes at a time, and is often interrupted.
struct Halting<T>(T, fastrand::Rng);

impl<T> Halting<T> {
    fn part(&mut self, length: usize) -> io::Result<usize> {
        if self.1.bool() {
            Err(io::ErrorKind::Interrupted.into())
        } else {
            Ok(self.1.usize(1..9000).min(length))
        }
    }
}

impl<T: Read> Read for Halting<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.part(buffer.len()).and_then(|count| self.0.read(&mut buffer[..count]))
    }
}

impl<T: Write> Write for Halting<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.part(bytes.len()).and_then(|count| self.0.write(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Ends every call as its function does.
struct Broken(fn() -> io::Result<usize>);

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0()
    }
}

impl Write for Broken {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        self.0()
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The reading and the writing end of a pipe, and of a socket.
fn channels() -> [(OwnedFd, OwnedFd); 2] {
    let (pipe, socket) = (io::pipe().unwrap(), UnixStream::pair().unwrap());
    [(pipe.0.into(), pipe.1.into()), (socket.0.into(), socket.1.into())]
}

#[test]
fn any_stream_becomes_a_file_with_holes_for_its_zeros() {
    on_each([EXT4, XFS, BTRFS], |fs| {
        for_seeds(8, |random| {
            let limit = pick(random, &[1, PAGE, 5 * MIB]);
            let length = random.u64(..limit);
            let model = Model::random(random, length);
            let bytes = model.read(0, length);
            let mut options =
                StreamOptions::new().overwrite(true).sync(pick(random, SyncMode::ALL));
            options.length = random.bool().then_some(length);
            let options = options.expect_digest(model.digest().parse().unwrap());
            copy_stream(&mut Halting(&bytes[..], random.fork()), fs.join("file"), &options)
                .unwrap();
            model.without_zeros().assert_same(fs.join("file"));
        });
    });
}

#[test]
fn a_stream_of_another_length_leaves_nothing() {
    let directory = scratch();
    let save = |mut source: &mut dyn Read| {
        let outcome = copy_stream(
            &mut source,
            directory.path().join("file"),
            &StreamOptions::new().length(5),
        );
        assert_fails(outcome, ErrorKind::LengthMismatch)
    };
    assert_mentions(&save(&mut &b"four"[..]), &["4 of 5 bytes"]);
    assert_mentions(&save(&mut io::repeat(1)), &["more than the 5"]);
    assert!(names_in(&directory).is_empty());
}

#[test]
fn short_reads_and_writes_change_nothing() {
    let fs = or_skip!(TMPFS.mount());
    let (_, diff, members) = snapshot(&fs);
    let mut output = Halting(Vec::new(), fastrand::Rng::with_seed(1));
    pack(&members, &mut output, &PackOptions::new()).unwrap();
    assert!(output.0 == packed(&members, &PackOptions::new()));
    let out = new_directory(&fs, "out");
    unpack(&mut Halting(&output.0[..], output.1), &out, &UnpackOptions::new()).unwrap();
    crate::assert_sealed(&diff, out.join("diff"));
}

#[test]
fn an_archive_goes_through_a_pipe_and_a_socket() {
    let fs = or_skip!(TMPFS.mount());
    let (disk, _, members) = snapshot(&fs);
    for (from, to) in channels() {
        let (out, members) = (new_directory(&fs, "out"), &members);
        thread::scope(|scope| {
            scope.spawn(move || pack(members, to.as_fd(), &PackOptions::new()).unwrap());
            unpack(from.as_fd(), &out, &UnpackOptions::new()).unwrap();
        });
        disk.assert_content(out.join("disk"));
    }
}

#[test]
fn the_error_or_the_panic_of_a_stream_reaches_the_caller_as_it_was() {
    let fs = or_skip!(TMPFS.mount());
    let (_, diff, members) = snapshot(&fs);
    let (archive, out) = (packed(&members, &PackOptions::new()), new_directory(&fs, "out"));
    let most = |then| io::Cursor::new(archive[..archive.len() - 5000].to_vec()).chain(then);
    let jobs: [&dyn Fn(Broken) -> Result<()>; 4] = [
        &|mut it| pack(&members, &mut it, &PackOptions::new()).map(drop),
        &|it| unpack(&mut most(it), &out, &UnpackOptions::new()).map(drop),
        &|it| copy_stream(&mut most(it), out.join("file"), &StreamOptions::new()).map(drop),
        &|it| {
            let diffs = [Diff::from_archive_stream(most(it))];
            merge(&diff, &diffs, out.join("file"), &MergeOptions::new()).map(drop)
        },
    ];
    for job in jobs {
        let error =
            job(Broken(|| Err(io::Error::new(io::ErrorKind::TimedOut, "late")))).unwrap_err();
        let source = error.source().and_then(|it| it.downcast_ref::<io::Error>());
        assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::TimedOut), "{error}");
        let panics = Broken(|| std::panic::resume_unwind(Box::new(7u8)));
        let panic = catch_unwind(AssertUnwindSafe(|| job(panics))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&7u8));
        assert!(names_in(&out).is_empty());
    }
}

#[test]
fn a_closed_pipe_is_an_error_and_raises_no_signal() {
    in_own_process(|| {
        let fs = or_skip!(TMPFS.mount());
        let (_, _, members) = snapshot(&fs);
        // SAFETY: the default action is a valid one. Rust has the signal ignored, but C does not.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        for (from, to) in channels() {
            drop(from);
            assert_eq!(
                pack(&members, to.as_fd(), &PackOptions::new()).unwrap_err().errno(),
                libc::EPIPE
            );
        }
    });
}

#[test]
fn a_cancel_ends_the_wait_for_a_silent_or_a_full_descriptor() {
    let fs = or_skip!(TMPFS.mount());
    let (_, diff, members) = snapshot(&fs);
    let (out, fifo) = (new_directory(&fs, "out"), fs.join("fifo"));
    make_fifo(&fifo);
    let cancelled = |job: &dyn Fn(CancelToken) -> Result<()>| {
        let (token, late) = (CancelToken::new(), Duration::from_millis(100));
        let twin = token.clone();
        thread::spawn(move || (thread::sleep(late), twin.cancel()));
        assert_fails(job(token), ErrorKind::Cancelled);
    };
    for (from, to) in channels() {
        let file = out.join("file");
        cancelled(&|it| unpack(from.as_fd(), &out, &UnpackOptions::new().cancel(it)).map(drop));
        cancelled(&|it| {
            copy_stream(from.as_fd(), &file, &StreamOptions::new().cancel(it)).map(drop)
        });
        cancelled(&|it| pack(&members, to.as_fd(), &PackOptions::new().cancel(it)).map(drop));
    }
    let diffs = [Diff::new(&fifo).archive()];
    cancelled(&|it| {
        merge(&diff, &diffs, out.join("file"), &MergeOptions::new().cancel(it)).map(drop)
    });
    assert!(names_in(&out).is_empty());
}
