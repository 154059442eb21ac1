//! A pipe or a socket that carries packets gives every byte.

use std::os::fd::{AsFd, OwnedFd};
use std::thread;

use holecopy::{StreamOptions, copy_stream};
use holecopy_tests::*;
use rustix::net::{AddressFamily, SocketFlags, SocketType, socketpair};
use rustix::pipe::{PipeFlags, pipe_with};

/// Sends packets of these sizes in turn, which no buffer's size is a multiple of.
fn assert_arrives((reader, writer): (OwnedFd, OwnedFd), sizes: &[usize], ends_empty: bool) {
    let (home, bytes) = (scratch(), noise(3_000_000));
    thread::scope(|scope| {
        scope.spawn(|| {
            let (writer, mut left) = (writer, &bytes[..]);
            for size in sizes.iter().cycle() {
                left = &left[rustix::io::write(&writer, &left[..left.len().min(*size)]).unwrap()..];
                if left.is_empty() {
                    break;
                }
            }
            ends_empty.then(|| rustix::io::write(&writer, &[]).unwrap());
        });
        let reader = reader;
        copy_stream(reader.as_fd(), home.path().join("saved"), &StreamOptions::new()).unwrap();
    });
    Model::new(0).bytes(0, &bytes).assert_content(home.path().join("saved"));
}

#[test]
fn from_a_pipe() {
    assert_arrives(pipe_with(PipeFlags::DIRECT | PipeFlags::CLOEXEC).unwrap(), &[3000], false);
}

#[test]
fn from_a_socket_also_past_empty_packets() {
    let pair = |kind| socketpair(AddressFamily::UNIX, kind, SocketFlags::CLOEXEC, None).unwrap();
    assert_arrives(pair(SocketType::SEQPACKET), &[3000, 0, 0, 150_000], false);
    assert_arrives(pair(SocketType::DGRAM), &[3000, 150_000], true);
}
