//! Runs the page server against a stand-in for Firecracker: this program again, with a real userfaultfd.

use std::io::{BufRead, BufReader, IoSlice, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::{fs, ptr, thread};

use holecopy::{Member, PackOptions, pack};
use holecopy_tests::*;
use linux_raw_sys::general::*;
use linux_raw_sys::ioctl::{UFFDIO_API, UFFDIO_REGISTER};
use rustix::ioctl::{Opcode, Updater, ioctl};
use rustix::mm::{self, Advice, MapFlags, ProtFlags, UserfaultfdFlags};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

/// The guest has two regions of this size.
const REGION: u64 = 2 * MIB;

fn userfaultfd() -> rustix::io::Result<OwnedFd> {
    let open = |more| {
        // SAFETY: only memory that a `Guest` has mapped for itself is registered with it.
        unsafe { mm::userfaultfd(UserfaultfdFlags::NONBLOCK | UserfaultfdFlags::CLOEXEC | more) }
    };
    // Without root, only the second may be allowed. Before Linux 5.11 it does not exist.
    open(UserfaultfdFlags::empty())
        .or_else(|_| open(UserfaultfdFlags::from_bits_retain(UFFD_USER_MODE_ONLY)))
}

struct Guest {
    addresses: [u64; 2],
    page_size: u64,
    /// What its memory should be.
    expected: Vec<u8>,
    _kept: (OwnedFd, Option<UnixStream>),
}

impl Guest {
    /// `fields` are what this version adds to each region. With `closes`, it does as versions before 1.12.
    fn start(directory: &Path, fields: &str, page_size: u64, closes: bool) -> Self {
        let faults = userfaultfd().unwrap();
        let features = UFFD_FEATURE_EVENT_REMOVE.into();
        let mut api = uffdio_api { api: UFFD_API.into(), features, ioctls: 0 };
        // SAFETY: this request takes this struct.
        unsafe { ioctl(&faults, Updater::<{ UFFDIO_API as Opcode }, _>::new(&mut api)) }.unwrap();
        let addresses = [(); 2].map(|()| {
            let (access, size) = (ProtFlags::READ | ProtFlags::WRITE, 2 * REGION as usize);
            // SAFETY: the kernel chooses the place, so nothing is replaced.
            let room =
                unsafe { mm::mmap_anonymous(ptr::null_mut(), size, access, MapFlags::PRIVATE) };
            let start = (room.unwrap() as u64).next_multiple_of(REGION);
            let (range, mode) = (uffdio_range { start, len: REGION }, UFFDIO_REGISTER_MODE_MISSING);
            let mut it = uffdio_register { range, mode: mode.into(), ioctls: 0 };
            // SAFETY: this request takes this struct, and the range was mapped just now.
            unsafe { ioctl(&faults, Updater::<{ UFFDIO_REGISTER as Opcode }, _>::new(&mut it)) }
                .unwrap();
            start
        });
        let regions = [(addresses[0], 0), (addresses[1], REGION)].map(|(address, offset)| {
            format!(
                r#"{{"base_host_virt_addr":{address},"size":{REGION},"offset":{offset}{fields}}}"#
            )
        });
        let message = format!("[{}]", regions.join(","));
        let (start, rest) = message.as_bytes().split_at(50);

        let mut stream = UnixStream::connect(directory.join("socket")).unwrap();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let (mut attached, descriptors) = (SendAncillaryBuffer::new(&mut space), [faults.as_fd()]);
        assert!(attached.push(SendAncillaryMessage::ScmRights(&descriptors)));
        sendmsg(&stream, &[IoSlice::new(start)], &mut attached, SendFlags::empty()).unwrap();
        stream.write_all(rest).unwrap();
        let expected = fs::read(directory.join("expected")).unwrap();
        Self { addresses, page_size, expected, _kept: (faults, (!closes).then_some(stream)) }
    }

    fn address(&self, page: u64) -> u64 {
        let offset = page * self.page_size;
        self.addresses[(offset / REGION) as usize] + offset % REGION
    }

    fn pages(&self) -> u64 {
        2 * REGION / self.page_size
    }

    /// It begins at the page's end, so that the fault is not at its start.
    fn read(&self, page: u64) -> Vec<u8> {
        let words = (0..self.page_size as usize / 8).rev().map(|number| {
            // SAFETY: the word lies in a region, and those stay mapped.
            unsafe { (self.address(page) as *const [u8; 8]).add(number).read_volatile() }
        });
        Vec::from_iter(words).into_iter().rev().flatten().collect()
    }

    fn assert_page(&self, page: u64) {
        let expected = self.expected.chunks(self.page_size as usize).nth(page as usize);
        assert!(self.read(page) == expected.unwrap(), "page {page}");
    }

    /// As the balloon does.
    fn remove(&self, page: u64) {
        let (start, size) = (self.address(page) as *mut _, self.page_size as usize);
        // SAFETY: the page lies in a region, and no reference points into those.
        unsafe { mm::madvise(start, size, Advice::LinuxDontNeed) }.unwrap();
    }

    /// Four threads fault on the same pages, while one removes others: some unread, and some as a
    /// sixth thread faults on them.
    fn run(&self) {
        let (kept, removed): (Vec<_>, Vec<_>) = (0..self.pages()).partition(|it| it % 3 > 0);
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| kept.iter().for_each(|it| self.assert_page(*it)));
                scope.spawn(|| kept.iter().rev().for_each(|it| self.assert_page(*it)));
            }
            scope.spawn(|| removed.iter().step_by(2).for_each(|it| _ = self.read(*it)));
            removed.iter().for_each(|it| self.remove(*it));
        });
        self.remove(kept[0]);
        for page in removed.into_iter().chain([kept[0]]) {
            assert!(self.read(page).iter().all(|it| *it == 0), "removed page {page}");
        }
        kept[1..].iter().for_each(|it| self.assert_page(*it));
    }
}

/// Writes a base in an archive, a sealed diff, and their merge.
fn write_layers(directory: &Path, length: u64) {
    let base = Model::new(length).data(0, length - MIB).create(directory.join("base"));
    let diff = Model::busy_diff(length, 1).create(directory.join("diff"));
    pack(&[Member::image(&base.path)], &directory.join("base.tar.zst"), &PackOptions::new())
        .unwrap();
    holecopy::seal(diff.diff().ranges(diff.ranges()), &holecopy::SealOptions::new()).unwrap();
    base.merged(&diff).create(directory.join("expected"));
}

fn start_server(directory: &Path) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_page_server"));
    command.args(["socket", "base.tar.zst", "diff"]).current_dir(directory);
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "listening\n");
    server
}

/// Waits for a process, and ends it if it hangs.
fn finish(mut child: Child) -> Output {
    let has_ended = wait_until(|| child.try_wait().unwrap().is_some());
    let _ = child.kill();
    let output = child.wait_with_output().unwrap();
    assert!(has_ended, "it hangs: {output:?}");
    output
}

/// Runs the current test again as the guest, and gives how that and the server have ended.
fn play(directory: &Path, message: &str) -> [Output; 2] {
    let server = start_server(directory);
    let mut guest = rerun("", message);
    let guest = guest.current_dir(directory).stdout(Stdio::piped()).stderr(Stdio::piped());
    let guest = guest.spawn().unwrap();
    thread::scope(|scope| {
        [guest, server].map(|it| scope.spawn(|| finish(it))).map(|it| it.join().unwrap())
    })
}

fn need_userfaultfd() -> Option<()> {
    userfaultfd().map(drop).ok().or_else(|| skip("it needs userfaultfd"))
}

#[test]
fn each_version_gets_its_pages_and_zeros_where_it_has_removed_them() {
    let versions = [
        (String::new(), PAGE, true),
        (format!(r#","page_size_kib":{PAGE}"#), PAGE, true),
        (format!(r#","page_size":{PAGE},"page_size_kib":{PAGE}"#), PAGE, false),
        // Larger pages are copied whole.
        (format!(r#","page_size_kib":{}"#, 16 * PAGE), 16 * PAGE, true),
        (format!(r#","page_size":{}"#, 16 * PAGE), 16 * PAGE, false),
    ];
    if let Some(number) = rerun_message() {
        let (fields, page_size, closes) = &versions[number.parse::<usize>().unwrap()];
        let guest = Guest::start(".".as_ref(), fields, *page_size, *closes);
        if *page_size == PAGE {
            return guest.run();
        }
        // These are no true huge pages, so a copy of one could overlap with its removal.
        (0..guest.pages()).for_each(|it| guest.assert_page(it));
        guest.remove(1);
        return assert!(guest.read(1).iter().all(|it| *it == 0));
    }
    or_skip!(need_userfaultfd());
    let directory = scratch();
    write_layers(directory.path(), 2 * REGION);
    for number in 0..versions.len() {
        let [guest, server] = play(directory.path(), &number.to_string());
        assert!(
            String::from_utf8_lossy(&guest.stdout).contains(" 1 passed"),
            "{guest:?} {server:?}"
        );
        assert!(server.status.success() && server.stderr.is_empty(), "{server:?}");
    }
}

#[test]
fn a_guest_that_cannot_be_served_is_ended() {
    if rerun_message().is_some() {
        return Guest::start(".".as_ref(), "", PAGE, true).run();
    }
    or_skip!(need_userfaultfd());
    let directory = scratch();
    let is_ended = |words: &str| {
        let [guest, server] = play(directory.path(), "guest");
        assert_eq!((guest.status.signal(), server.status.code()), (Some(9), Some(1)), "{guest:?}");
        assert!(String::from_utf8_lossy(&server.stderr).contains(words), "{server:?}");
    };
    write_layers(directory.path(), 2 * REGION);
    let archive = directory.path().join("base.tar.zst");
    let mut bytes = fs::read(&archive).unwrap();
    bytes[MIB as usize..2 * MIB as usize].fill(1);
    fs::write(&archive, bytes).unwrap();
    is_ended("is damaged");

    fs::remove_file(&archive).unwrap();
    write_layers(directory.path(), 3 * MIB);
    is_ended("region cannot be served");
}

#[test]
fn a_peer_that_sends_nothing_is_left_alone() {
    if rerun_message().is_some() {
        let mut stream = UnixStream::connect("socket").unwrap();
        stream.shutdown(std::net::Shutdown::Write).unwrap();
        return assert_eq!(std::io::copy(&mut stream, &mut std::io::sink()).unwrap(), 0);
    }
    let directory = scratch();
    write_layers(directory.path(), 2 * REGION);
    let [guest, server] = play(directory.path(), "guest");
    assert!(guest.status.success(), "{guest:?}");
    assert!(String::from_utf8_lossy(&server.stderr).contains("no userfaultfd"), "{server:?}");
}
