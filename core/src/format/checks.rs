//! What a diff knows of the memory that it lies on. A seal holds this, and so does an archive.

use sha2::{Digest as _, Sha256};

use crate::values::{LONGEST_FILE, PAGE};

pub(crate) const MOST_CHECK_PAGES: usize = 256;

/// Tells one diff from the others of its chain. All zeros stand for none.
pub(crate) type DiffId = [u8; 16];

/// A page that a diff leaves unchanged, and that is not zeros.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CheckPage {
    pub offset: u64,
    hash: [u8; 16],
}

impl CheckPage {
    pub(crate) fn of(offset: u64, page: &[u8]) -> Self {
        let mut hash = [0; 16];
        hash.copy_from_slice(&Sha256::digest(page)[..16]);
        Self { offset, hash }
    }

    pub(crate) fn matches(&self, page: &[u8]) -> bool {
        *self == Self::of(self.offset, page)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Checks {
    pub id: DiffId,
    /// The ids of the diff that it lies on, and of the one beneath that.
    pub parent: DiffId,
    pub grandparent: DiffId,
    /// The most telling come first.
    pub pages: Vec<CheckPage>,
}

impl Checks {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [self.id, self.parent, self.grandparent].concat();
        bytes.extend((self.pages.len() as u64).to_le_bytes());
        for page in &self.pages {
            bytes.extend(page.offset.to_le_bytes().iter().chain(&page.hash));
        }
        bytes
    }

    /// Takes them from the front of `bytes`.
    pub(crate) fn parse(bytes: &mut &[u8]) -> Option<Self> {
        let (id, parent, grandparent) = (take(bytes)?, take(bytes)?, take(bytes)?);
        let count = take_number(bytes).filter(|it| *it <= MOST_CHECK_PAGES as u64)?;
        let is_page = |at: &u64| at.is_multiple_of(PAGE) && *at < LONGEST_FILE - PAGE;
        let page =
            |_| Some(CheckPage { offset: take_number(bytes).filter(is_page)?, hash: take(bytes)? });
        Some(Self { id, parent, grandparent, pages: (0..count).map(page).collect::<Option<_>>()? })
    }
}

pub(super) fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

pub(super) fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    take(bytes).map(u64::from_le_bytes)
}
