//! Between the integers and core's enums.

pub(super) use std::ffi::c_char;

use holecopy::Result;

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
pub(super) const fn terminated(name: &str) -> [u8; 32] {
    let mut bytes = [0; 32];
    assert!(name.len() < bytes.len());
    bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    bytes
}

/// Implements [`Numbered`], given the name of 0.
macro_rules! numbered {
    ($c:ident = $core:ident, $zero:literal) => {
        impl Numbered for $c {
            type Core = holecopy::$core;

            fn of(value: Self::Core) -> Self {
                let mut numbers = (1..).zip(Self::Core::ALL);
                Self(numbers.find(|(_, known)| **known == value).map_or(0, |(number, _)| number))
            }

            fn read(self, field: &str) -> holecopy::Result<Option<Self::Core>> {
                let Some(index) = self.0.checked_sub(1) else { return Ok(None) };
                let value = Self::Core::ALL.get(index as usize).ok_or_else(|| {
                    holecopy::Error::invalid_argument(format!(
                        "{field} has the unknown value {}",
                        self.0
                    ))
                })?;
                Ok(Some(*value))
            }

            fn name(self) -> *const c_char {
                const ALL: &[holecopy::$core] = holecopy::$core::ALL;
                static NAMES: [[u8; 32]; ALL.len() + 1] = {
                    let mut names = [terminated($zero); ALL.len() + 1];
                    let mut index = 0;
                    while index < ALL.len() {
                        names[index + 1] = terminated(ALL[index].name());
                        index += 1;
                    }
                    names
                };
                NAMES.get(self.0 as usize).map_or(std::ptr::null(), |name| name.as_ptr().cast())
            }
        }
    };
}

pub(super) use numbered;
