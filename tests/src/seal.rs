//! The seal of a diff as the manual defines it, read and written without the library.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::{Model, PAGE, Run};

const MAGIC: &[u8] = b"\x89HCSEAL\n";
/// The bytes at the start of each page, and at the end of the file.
const TAG: usize = 24;
const END: usize = 56;

/// Any values can be written, with a right checksum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seal {
    pub format: u32,
    /// That of the memory.
    pub length: u64,
    /// Those of the diff, its parent and its grandparent.
    pub ids: [[u8; 16]; 3],
    /// The offset of each, and the start of its SHA-256.
    pub check_pages: Vec<(u64, [u8; 16])>,
    pub runs: Vec<Run>,
    /// What it says is the number of its runs, if that is to be false.
    pub false_count: Option<u64>,
}

fn number(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(bytes[..8].try_into().unwrap())
}

impl Seal {
    /// One with no ids and no check pages.
    pub fn new(length: u64, runs: Vec<Run>) -> Self {
        Self { format: 1, length, runs, ..Self::default() }
    }

    /// The seal of a file, if it has one that is whole.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let (file, mut end) = (File::open(path).unwrap(), [0; END]);
        let total = file.metadata().unwrap().len();
        file.read_exact_at(&mut end, total.checked_sub(END as u64)?).unwrap();
        let length = end.ends_with(MAGIC).then(|| number(&end))?;
        let start = length.next_multiple_of(PAGE);
        let mut bytes = vec![0; total.checked_sub(start)? as usize];
        file.read_exact_at(&mut bytes, start).unwrap();
        let content = Vec::from_iter(bytes.chunks(PAGE as usize).map(|it| &it[TAG..])).concat();
        let (pages, rest) = content[56..].split_at_checked(24 * number(&content[48..]) as usize)?;
        let runs = rest[8..].chunks(16).take(number(rest) as usize);
        let hash = |bytes: &[u8]| bytes[..16].try_into().unwrap();
        let seal = Self {
            ids: [0, 16, 32].map(|at| hash(&content[at..])),
            check_pages: pages.chunks(24).map(|it| (number(it), hash(&it[8..]))).collect(),
            ..Self::new(length, runs.map(|it| (number(it), number(&it[8..]))).collect())
        };
        (seal.to_bytes() == bytes).then_some(seal)
    }

    /// Its offset in the file.
    pub fn start(&self) -> u64 {
        self.length.next_multiple_of(PAGE)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut content = self.ids.concat();
        content.extend((self.check_pages.len() as u64).to_le_bytes());
        for (offset, hash) in &self.check_pages {
            content.extend(offset.to_le_bytes().iter().chain(hash));
        }
        content.extend(self.false_count.unwrap_or(self.runs.len() as u64).to_le_bytes());
        content.extend(self.runs.iter().flat_map(|it| [it.0, it.1]).flat_map(u64::to_le_bytes));

        let room = PAGE as usize - TAG;
        let least = content.len() + content.len().div_ceil(room) * TAG + END;
        let size = (least..).find(|it| it % 512 == 111).unwrap();
        let (mut bytes, total) = (Vec::new(), self.start() + size as u64);
        content.resize(size, 0);
        for (part, offset) in content.chunks(room).zip((self.start()..).step_by(PAGE as usize)) {
            bytes.extend([MAGIC, &offset.to_le_bytes(), &total.to_le_bytes(), part].concat());
        }
        bytes.truncate(size - END);
        bytes
            .extend([&self.length.to_le_bytes()[..], &[0; 4], &self.format.to_le_bytes()].concat());
        [&bytes, &Sha256::digest(&bytes)[..], MAGIC].concat()
    }

    /// Whether each of its check pages is a page of this memory, and not zeros.
    pub fn fits(&self, memory: &Model) -> bool {
        self.check_pages.iter().all(|(offset, hash)| {
            let page = memory.read(*offset, PAGE);
            Sha256::digest(&page).starts_with(hash) && page.iter().any(|byte| *byte != 0)
        })
    }
}

impl Model {
    /// This file with the seal's bytes in their place.
    #[must_use]
    pub fn with_seal(&self, seal: &Seal) -> Self {
        self.clone().bytes(seal.start(), &seal.to_bytes())
    }

    /// This diff with a seal that holds only its map.
    #[must_use]
    pub fn sealed(&self) -> Self {
        self.with_seal(&Seal::new(self.length(), self.runs()))
    }

    /// How the file differs from this diff followed by a seal of its runs, if it does.
    pub fn sealed_difference(&self, path: impl AsRef<Path>) -> Option<String> {
        match Seal::of(&path) {
            None => Some("it has no whole seal".into()),
            Some(seal) if (seal.length, &seal.runs) != (self.length(), &self.runs()) => {
                Some(format!("its seal has {} bytes and the runs {:?}", seal.length, seal.runs))
            }
            Some(seal) => self.with_seal(&seal).difference(path),
        }
    }

    /// The file is this diff, sealed.
    #[track_caller]
    pub fn assert_sealed(&self, path: impl AsRef<Path>) -> Seal {
        assert_eq!(self.sealed_difference(&path), None, "{}", path.as_ref().display());
        Seal::of(path).unwrap()
    }
}
