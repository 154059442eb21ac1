//! Each C value and option means what core means by the same name.

use std::ffi::{CStr, c_char};
use std::ptr;

use holecopy::{
    Cache, CancelToken, CopyOptions, Holes, MapOptions, MergeOptions, Preserve, Reflink, Sparse,
    Strategy, SyncMode, TreeOptions,
};
use holecopy_ffi::*;

/// The header's constants for one enum, by name, which are numbered from 0 without a gap.
fn constants(enum_name: &str) -> Vec<String> {
    let prefix = format!("#define HOLECOPY_{}_", enum_name.to_uppercase());
    let lines = include_str!("../../include/holecopy.h").lines();
    let definitions = lines.filter_map(|line| line.strip_prefix(&prefix)?.split_once(' '));
    let names = definitions.enumerate().map(|(index, (name, value))| {
        assert_eq!(value, index.to_string(), "{prefix}{name}");
        name.to_lowercase()
    });
    names.collect()
}

/// The names that the library gives, from 0 up to the first value that it does not know.
fn names(name_of: impl Fn(u32) -> *const c_char) -> Vec<String> {
    let known = (0..).map(name_of).take_while(|name| !name.is_null());
    // SAFETY: a name is a static C string.
    known.map(|name| unsafe { CStr::from_ptr(name) }.to_str().unwrap().to_owned()).collect()
}

#[test]
fn the_header_has_every_value_of_core_under_its_name() {
    macro_rules! agree {
        ($($name_of:ident($type:ident),)+) => {$(
            let enum_name = &stringify!($type)["holecopy_".len()..];
            assert_eq!(constants(enum_name), names(|value| $name_of($type(value))));
            assert!($name_of($type(u32::MAX)).is_null());
        )+};
    }
    agree! {
        holecopy_accuracy_name(holecopy_accuracy),
        holecopy_cache_name(holecopy_cache),
        holecopy_entry_kind_name(holecopy_entry_kind),
        holecopy_error_action_name(holecopy_error_action),
        holecopy_fallback_name(holecopy_fallback),
        holecopy_holes_name(holecopy_holes),
        holecopy_phase_name(holecopy_phase),
        holecopy_reflink_name(holecopy_reflink),
        holecopy_rule_name(holecopy_rule),
        holecopy_sparse_name(holecopy_sparse),
        holecopy_status_name(holecopy_status),
        holecopy_strategy_name(holecopy_strategy),
        holecopy_sync_name(holecopy_sync),
    }
}

/// Asserts that each C field, set alone, gives what core's builder gives, and NULL the defaults.
macro_rules! converts {
    ($c:ident to $core:ident: $({ $($field:ident: $value:expr),+ } => $option:ident($wanted:expr),)+) => {
        let read = |options: *const $c| {
            // SAFETY: it is null or a whole struct, with valid pointers.
            format!("{:?}", unsafe { $c::read(options) }.unwrap())
        };
        assert_eq!(read(ptr::null()), format!("{:?}", $core::new()));
        $(
            let options = $c { size: size_of::<$c>() as u32, $($field: $value,)+ ..$c::default() };
            assert_eq!(read(&options), format!("{:?}", $core::new().$option($wanted)));
        )+
    };
}

#[test]
fn copy_options_arrive() {
    converts! { holecopy_copy_options to CopyOptions:
        { reflink: holecopy_reflink::NEVER } => reflink(Reflink::Never),
        { sync: holecopy_sync::NONE } => sync(SyncMode::None),
        { cache: holecopy_cache::BYPASS } => cache(Cache::Bypass),
        { preserve: holecopy_preserve::NONE } => preserve(Preserve::NONE),
        { preserve: holecopy_preserve::MODE } => preserve(Preserve::MODE),
        { preserve: holecopy_preserve::OWNER } => preserve(Preserve::OWNER),
        { preserve: holecopy_preserve::TIMES } => preserve(Preserve::TIMES),
        { preserve: holecopy_preserve::XATTRS } => preserve(Preserve::XATTRS),
        { preserve: holecopy_preserve::HARDLINKS } => preserve(Preserve::HARDLINKS),
        { preserve: holecopy_preserve::ALL } => preserve(Preserve::ALL),
        { overwrite: 1 } => overwrite(true),
        { workers: 3 } => workers(3),
        { rate_limit: 1 << 40 } => rate_limit(1 << 40),
        { sparse: holecopy_sparse::EXACT } => sparse(Sparse::Exact),
        { holes: holecopy_holes::TRUST } => holes(Holes::Trust),
        { allow_changes: 1 } => allow_changes(true),
        { has_mode: 1, mode: 0o640 } => mode(0o640),
    }
}

#[test]
fn merge_options_arrive() {
    converts! { holecopy_merge_options to MergeOptions:
        { has_mode: 1 } => mode(0),
        { strategy: holecopy_strategy::RUNS } => strategy(Strategy::Runs),
        { allow_resize: 1 } => allow_resize(true),
        { trust_diff_map: 1 } => trust_diff_map(true),
        { allow_dense_diff: 1 } => allow_dense_diff(true),
        { dry_run: 1 } => dry_run(true),
        { granule: 8192 } => granule(8192),
        { has_min_runs: 1 } => min_runs(0),
        { has_min_runs: 1, min_runs: 5 } => min_runs(5),
        { has_max_padding: 1, max_padding: 6 } => max_padding(6),
    }
}

#[test]
fn tree_options_arrive() {
    let excluded = [c"user.a".as_ptr(), c"user.b".as_ptr()];
    converts! { holecopy_tree_options to TreeOptions:
        { one_file_system: 1 } => one_file_system(true),
        { follow_symlinks: 1 } => follow_symlinks(true),
        { xattr_exclude: excluded.as_ptr(), xattr_exclude_count: 2 }
            => xattr_exclude(vec!["user.a".into(), "user.b".into()]),
    }
}

#[test]
fn map_options_arrive() {
    converts! { holecopy_map_options to MapOptions:
        { allow_inexact: 1 } => allow_inexact(true),
        { allow_dense_diff: 1 } => allow_dense_diff(true),
    }
}

#[test]
fn a_cancel_does_not_wait_for_a_long_list() {
    let (ranges, token) = (vec![holecopy_range::default(); 100_000], CancelToken::new());
    // SAFETY: the array has that length.
    let read = || unsafe { holecopy_range::read(ranges.as_ptr(), ranges.len(), Some(&token)) };
    assert_eq!(read().unwrap().len(), ranges.len());
    token.cancel();
    assert!(read().unwrap().len() < 10_000);
}
