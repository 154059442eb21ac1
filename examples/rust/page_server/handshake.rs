//! What Firecracker sends when it connects: a userfaultfd, and its memory's regions as JSON.

use std::io::{IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg, sockopt};
use rustix::process::{PidfdFlags, Signal, pidfd_open, pidfd_send_signal};
use serde_json::Value;

use super::userfault::Userfault;
use crate::Result;

const LONGEST_MESSAGE: u64 = 1 << 20;
const SMALL_PAGE: u64 = 4096;

/// The process at the other end. Its descriptor becomes readable when it has ended.
pub struct Peer(pub OwnedFd);

impl Peer {
    pub fn of(stream: &UnixStream) -> Result<Self> {
        Ok(Self(pidfd_open(sockopt::socket_peercred(stream)?.pid, PidfdFlags::empty())?))
    }

    pub fn end(&self) {
        if let Err(error) = pidfd_send_signal(&self.0, Signal::KILL) {
            eprintln!("page_server: cannot end the guest's process: {error}");
        }
    }
}

/// A stretch of the guest's memory.
pub struct Region {
    /// Where it lies in Firecracker's address space, and where in the image.
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub page_size: u64,
}

/// The descriptor, and the part of the message that came with it.
pub fn receive(stream: &UnixStream) -> Result<(Userfault, Vec<u8>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let (mut start, mut attached) = (vec![0; 4096], RecvAncillaryBuffer::new(&mut space));
    let parts = &mut [IoSliceMut::new(&mut start)];
    let count = recvmsg(stream, parts, &mut attached, RecvFlags::CMSG_CLOEXEC)?.bytes;
    start.truncate(count);
    let descriptor = attached.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut all) => all.next(),
        _ => None,
    });
    Ok((Userfault(descriptor.ok_or("the peer has sent no userfaultfd")?), start))
}

/// Reads up to the message's end and no further, since the socket may stay open.
pub fn regions(start: &[u8], stream: &UnixStream, image_length: u64) -> Result<Vec<Region>> {
    let message = serde_json::Deserializer::from_reader(start.chain(stream).take(LONGEST_MESSAGE));
    let listed: Vec<Value> = message.into_iter().next().ok_or("the message is empty")??;
    let parse = |it| region(it, image_length).ok_or(format!("this region cannot be served: {it}"));
    Ok(listed.iter().map(parse).collect::<std::result::Result<_, _>>()?)
}

fn region(json: &Value, image_length: u64) -> Option<Region> {
    let number = |name: &str| json[name].as_u64();
    let (address, offset, size) =
        (number("base_host_virt_addr")?, number("offset")?, number("size")?);
    // Versions 1.7 to 1.11 say `page_size_kib` and mean bytes. Older ones say nothing.
    let page_size = number("page_size").or(number("page_size_kib")).unwrap_or(SMALL_PAGE);
    let is_whole_pages = page_size.is_power_of_two()
        && (SMALL_PAGE..=size).contains(&page_size)
        && (address | size).is_multiple_of(page_size);
    let fits = offset.checked_add(size)? <= image_length && address.checked_add(size).is_some();
    (is_whole_pages && fits).then_some(Region { address, offset, size, page_size })
}
