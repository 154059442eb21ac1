//! Enums as integers. Any bit pattern is a valid one, so a caller's unknown value is merely refused.
//!
//! 0 is the default, and the others are their position in the core enum's `ALL`, counted from 1.

mod given;
mod returned;

use std::ffi::c_char;
use std::ptr;

use holecopy::{Error, Preserve, Result};

pub use given::*;
pub use returned::*;

/// The integer form of one of core's enums.
pub(crate) trait Numbered: Copy {
    type Core;

    fn of(value: Self::Core) -> Self;

    /// The core value, or `None` for the default. An error calls the value `field`.
    fn read(self, field: &str) -> Result<Option<Self::Core>>;

    /// A static C string, or null for an unknown value.
    fn name(self) -> *const c_char;
}

/// Pads a name with NULs. One that does not fit fails the build.
const fn terminated(name: &str) -> [u8; 32] {
    let mut bytes = [0; 32];
    assert!(name.len() < bytes.len());
    bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    bytes
}

macro_rules! numbered {
    ($($c:ident = $core:ident,)+) => {$(
        impl Numbered for $c {
            type Core = holecopy::$core;

            fn of(value: Self::Core) -> Self {
                let mut numbers = (1..).zip(Self::Core::ALL);
                Self(numbers.find(|(_, known)| **known == value).map_or(0, |(number, _)| number))
            }

            fn read(self, field: &str) -> Result<Option<Self::Core>> {
                let Some(index) = self.0.checked_sub(1) else { return Ok(None) };
                let value = Self::Core::ALL.get(index as usize).ok_or_else(|| {
                    Error::invalid_argument(format!("{field} has the unknown value {}", self.0))
                })?;
                Ok(Some(*value))
            }

            fn name(self) -> *const c_char {
                const ALL: &[holecopy::$core] = holecopy::$core::ALL;
                static NAMES: [[u8; 32]; ALL.len() + 1] = {
                    let mut names = [terminated("default"); ALL.len() + 1];
                    let mut index = 0;
                    while index < ALL.len() {
                        names[index + 1] = terminated(ALL[index].name());
                        index += 1;
                    }
                    names
                };
                NAMES.get(self.0 as usize).map_or(ptr::null(), |name| name.as_ptr().cast())
            }
        }
    )+};
}

numbered! {
    holecopy_accuracy = Accuracy,
    holecopy_cache = Cache,
    holecopy_entry_kind = EntryKind,
    holecopy_error_action = ErrorAction,
    holecopy_fallback = Fallback,
    holecopy_holes = Holes,
    holecopy_phase = Phase,
    holecopy_reflink = Reflink,
    holecopy_rule = Rule,
    holecopy_sparse = Sparse,
    holecopy_status = ErrorKind,
    holecopy_strategy = Strategy,
    holecopy_sync = SyncMode,
}

impl holecopy_preserve {
    pub(crate) fn read(self) -> Result<Option<Preserve>> {
        let refuse =
            |cause| Err(Error::invalid_argument(format!("preserve ({:#x}) {cause}", self.0)));
        if self.0 & !(Self::NONE.0 | Self::ALL.0) != 0 {
            return refuse("has unknown bits");
        }
        if self.0 & Self::NONE.0 != 0 && self != Self::NONE {
            return refuse("combines none with something to keep");
        }
        let bits = [
            (Self::NONE, Preserve::NONE),
            (Self::MODE, Preserve::MODE),
            (Self::OWNER, Preserve::OWNER),
            (Self::TIMES, Preserve::TIMES),
            (Self::XATTRS, Preserve::XATTRS),
            (Self::HARDLINKS, Preserve::HARDLINKS),
        ];
        let named = bits.into_iter().filter(|(bit, _)| self.0 & bit.0 != 0);
        Ok(named.map(|(_, set)| set).reduce(|all, set| all | set))
    }
}
