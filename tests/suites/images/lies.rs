//! Indexes that have a right checksum, and are wrong all the same.

use std::io;

use holecopy::*;
use holecopy_tests::*;
use rustix::process::Resource;

use crate::store::Store;
use crate::{FRAME, assert_whole, open, packed, read};

const MAGIC: &[u8] = b"\x89HCINDEX";

/// Gives the start of an index its padding and its end.
fn index_of(start: &[u8]) -> Vec<u8> {
    let mut index = start.to_vec();
    index.resize((start.len() + 48).next_multiple_of(512) - 48, 0);
    let (checksum, size) = (blake3::hash(&index), index.len() as u64 + 48);
    [&index, &checksum.as_bytes()[..], &size.to_le_bytes(), MAGIC].concat()
}

/// A plain archive whose index, which is one block of tar, begins with these bytes instead.
fn with_index(archive: &[u8], start: &[u8]) -> Vec<u8> {
    [&archive[..archive.len() - 1536], &index_of(start), &[0; 1024]].concat()
}

fn numbers(all: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut number in all.iter().copied() {
        while number >= 128 {
            bytes.push(number as u8 | 128);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes
}

/// The start of the index of one image. `map` has each run's pages and the gap before it.
fn describe(length: u64, map: &[u64], data: u64, hashes: &[u8]) -> Vec<u8> {
    let file = serde_json::json!({"name": "a", "kind": "image", "length": length});
    let json = serde_json::json!({"format": 2, "algorithm": "blake3", "files": [file]}).to_string();
    let entry = numbers(&[&[0o600, 0, 0], map, &[0, data]].concat());
    [&numbers(&[json.len() as u64]), json.as_bytes(), &entry, hashes].concat()
}

/// An image of two pages, and its plain archive.
fn small() -> (Model, Vec<u8>) {
    let (directory, model) = (scratch(), Model::new(FRAME).data(PAGE, 2 * PAGE));
    let file = model.create(directory.path().join("a"));
    (model, packed(Member::image(&file.path), Compression::None))
}

fn verify(mut archive: &[u8]) -> Result<UnpackReport> {
    unpack(&mut archive, "", &UnpackOptions::new().verify(true).workers(1))
}

#[test]
fn each_lie_is_an_error_that_names_the_layer() {
    let (model, archive) = small();
    let bytes = model.read(PAGE, 2 * PAGE);
    let data = archive.windows(64).position(|it| *it == bytes[..64]).unwrap() as u64;
    let hash = blake3::hash(&bytes).as_bytes()[..16].to_vec();
    let opened = |index: Vec<u8>| open(Store::default().archive(with_index(&archive, &index)), &[]);
    assert_whole(&opened(describe(FRAME, &[2, 1], data, &hash)).unwrap(), &model);

    for (index, words) in [
        (describe(FRAME, &[2, 1], data, &[1; 16]), "is damaged"),
        (describe(FRAME, &[2, 1], data + 1, &hash), "is damaged"),
        (describe(FRAME, &[1, 1], data, &hash), "is damaged"),
        (describe(FRAME, &[2, 1], 1 << 62, &hash), "does not fit"),
        (describe(FRAME, &[16, 0], data, &hash), "does not fit"),
        (describe(FRAME, &[2, 15], data, &hash), "malformed"),
        (describe(FRAME, &[2, u64::MAX >> 1, 2, u64::MAX >> 1], data, &hash), "malformed"),
        (describe(FRAME, &[2, u64::MAX], data, &hash), "malformed"),
        (describe(1 << 62, &[1 << 50, 0], data, &hash), "malformed"),
        (describe(u64::MAX, &[2, 1], data, &hash), "no file can be as long"),
        (numbers(&[u64::MAX >> 1]), "malformed"),
    ] {
        let error = opened(index).and_then(|it| read(&it, 0, FRAME)).unwrap_err();
        assert_mentions(&error, &["the base", words]);
    }
}

#[test]
fn unpack_refuses_an_index_that_differs_from_the_stream_in_any_byte() {
    let (_, archive) = small();
    let start = &archive[archive.len() - 1536..][..512 - 48];
    verify(&with_index(&archive, start)).unwrap();
    for (at, bit) in (0..start.len()).flat_map(|at| [(at, 1), (at, 128)]) {
        let mut lie = start.to_vec();
        lie[at] ^= bit;
        let archive = with_index(&archive, &lie);
        let error = assert_fails(verify(&archive), ErrorKind::InvalidArchive);
        assert_mentions(&error, &[".holecopy-index"]);
        let outcome = open(Store::default().archive(archive), &[]).and_then(|it| read(&it, 0, MIB));
        assert!(outcome.err().is_none_or(|it| it.kind() != ErrorKind::Internal), "byte {at}");
    }
}

#[test]
fn unpack_refuses_a_second_guest_that_hides_in_a_skipped_frame() {
    let ((_, archive), hidden) = (small(), Model::dense(PAGE));
    // One zstd frame of one block that is not compressed.
    let block = ((archive.len() as u32) << 3 | 1).to_le_bytes();
    let shown = [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0x58], &block[..3], &archive].concat();
    verify(&shown).unwrap();

    let page = hidden.read(0, PAGE);
    let hash = blake3::hash(&page);
    let index = describe(PAGE, &[1, 0], shown.len() as u64 + 8, &hash.as_bytes()[..16]);
    let skipped = [page, index_of(&index), vec![0; 1024]].concat();
    let header = [0x184d_2a50, skipped.len() as u32].map(u32::to_le_bytes).concat();
    let both = [shown, header, skipped].concat();
    assert_whole(&open(Store::default().archive(both.clone()), &[]).unwrap(), &hidden);
    assert_fails(verify(&both), ErrorKind::InvalidArchive);
}

/// An object of any size, with its first and its last bytes. The rest is zeros.
struct Huge(u64, Vec<u8>, Vec<u8>);

impl Ranged for Huge {
    fn size(&self) -> u64 {
        self.0
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let Self(size, first, last) = self;
        for (byte, at) in buffer.iter_mut().zip(offset as usize..) {
            let of_last = (at + last.len()).checked_sub(*size as usize).map(|at| &last[at]);
            *byte = *of_last.or(first.get(at)).unwrap_or(&0);
        }
        Ok(buffer.len())
    }
}

#[test]
fn an_index_past_a_limit_is_refused_before_memory_is_taken_for_it() {
    in_own_process(|| {
        let (_, archive) = small();
        let claim = |size: u64| [&size.to_le_bytes(), MAGIC, &[0; 1024]].concat();
        let table = [&(1u32 << 24 | 1).to_le_bytes()[..], &[0, 0xb1, 0xea, 0x92, 0x8f]].concat();
        let whole = |start: Vec<u8>| {
            let bytes = with_index(&archive, &start);
            Huge(bytes.len() as u64, Vec::new(), bytes)
        };
        // Its runs would take 192 MiB, and the archive has none of their data.
        let runs = describe(TIB, &[1, 1].repeat(8 << 20), 0, &vec![1; 8 << 20]);
        let cases = [
            (Huge(TIB, Vec::new(), claim(GIB + 512)), "larger than the limit"),
            (Huge(GIB, Vec::new(), claim(GIB / 2)), "larger than the limit"),
            (Huge(TIB, Vec::new(), claim(u64::MAX)), "larger than the limit"),
            (Huge(TIB, archive.clone(), table), "more frames than the limit"),
            (whole([numbers(&[5 * MIB]), vec![b' '; 5 << 20]].concat()), "limit of 4 MiB"),
            (whole(runs), "does not fit"),
        ];
        let limit = proc_number("/proc/self/status", "VmSize") * KIB + 176 * MIB;
        for (object, words) in cases {
            let options = ImageOptions::new().requests(1);
            let open = || Image::open(Archive::new(object), &[], &options);
            let error =
                assert_fails(with_limit(Resource::As, limit, open), ErrorKind::InvalidArchive);
            assert_mentions(&error, &["the base", words]);
        }
        assert_fails(open(Huge(u64::MAX, Vec::new(), Vec::new()), &[]), ErrorKind::InvalidArgument);
    });
}
