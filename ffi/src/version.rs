//! The version, and the name of each enum value.

use std::ffi::c_char;

use crate::enums::*;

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

/// The value's name, such as "not_found", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_status_name(value: holecopy_status) -> *const c_char {
    if value == holecopy_status::OK { c"ok".as_ptr() } else { value.name() }
}

/// The value's name, such as "always", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_reflink_name(value: holecopy_reflink) -> *const c_char {
    value.name()
}

/// The value's name, such as "exact", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_sparse_name(value: holecopy_sparse) -> *const c_char {
    value.name()
}

/// The value's name, such as "trust", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_holes_name(value: holecopy_holes) -> *const c_char {
    value.name()
}

/// The value's name, such as "end", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_sync_name(value: holecopy_sync) -> *const c_char {
    value.name()
}

/// The value's name, such as "bypass", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_cache_name(value: holecopy_cache) -> *const c_char {
    value.name()
}

/// The value's name, such as "granules", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_strategy_name(value: holecopy_strategy) -> *const c_char {
    value.name()
}

/// The value's name, such as "skip", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_error_action_name(value: holecopy_error_action) -> *const c_char {
    value.name()
}

/// The value's name, such as "no_map", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_fallback_name(value: holecopy_fallback) -> *const c_char {
    value.name()
}

/// The value's name, such as "min_runs", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_rule_name(value: holecopy_rule) -> *const c_char {
    value.name()
}

/// The value's name, such as "copy", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_phase_name(value: holecopy_phase) -> *const c_char {
    value.name()
}

/// The value's name, such as "symlink", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_entry_kind_name(value: holecopy_entry_kind) -> *const c_char {
    value.name()
}

/// The value's name, such as "exact", as a static string; NULL for an unknown value.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_accuracy_name(value: holecopy_accuracy) -> *const c_char {
    value.name()
}
