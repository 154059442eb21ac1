//! The version.

use std::ffi::c_char;

/// The version of the library that is loaded, such as "1.2.3". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The version of the library that is loaded, to compare with HOLECOPY_VERSION_NUMBER.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_version_number() -> u32 {
    const fn part(digits: &str) -> u32 {
        match u32::from_str_radix(digits, 10) {
            Ok(part) if part < 1000 => part,
            _ => panic!("each part of the version must be below 1000"),
        }
    }
    const {
        part(env!("CARGO_PKG_VERSION_MAJOR")) * 1_000_000
            + part(env!("CARGO_PKG_VERSION_MINOR")) * 1000
            + part(env!("CARGO_PKG_VERSION_PATCH"))
    }
}
