"""All that a guest does not run, and why. A run prints each entry that it applies."""

from __future__ import annotations

from typing import NamedTuple

from .images import KERNELS


class LeftOut(NamedTuple):
    kernels: tuple[str, ...]
    name: str
    reason: str


ALL = tuple(KERNELS)
BEFORE_6_12 = ("5.10", "6.1")

# Tests, by their full names.
TESTS = [
    LeftOut(
        ("5.10",),
        "copy::reflink::a_clone_crosses_bind_mounts",
        "clones cross mounts from Linux 5.18 on",
    ),
    LeftOut(
        ("5.10",),
        "merge::exact_maps::xfs_speculative_preallocation_is_not_taken_for_data",
        "this kernel writes zeros into a diff that was not sized first, as the manual warns",
    ),
    LeftOut(
        ALL,
        "copy::transfer::a_run_of_over_two_gibibytes_is_copied_whole_in_bounded_memory",
        "too large for the guest's memory",
    ),
    LeftOut(
        ALL,
        "merge::exact_maps::trust_diff_map_takes_the_seeks_of_an_unknown_filesystem",
        "it needs a squashfs whose seeks show holes",
    ),
    LeftOut(
        ALL,
        "archives::damage::a_plain_archive_gives_the_right_result_or_nothing",
        "it takes over ten minutes under emulation",
    ),
    LeftOut(
        ALL,
        "merge::not_archives::an_archive_is_refused_as_a_diff_whatever_its_name_and_the_options",
        "it needs GNU tar and zstd",
    ),
    LeftOut(ALL, "merge::sealed::it_survives_archivers", "it needs bsdtar and zstd"),
    *(
        LeftOut(ALL, f"images::{name}", "too large or too slow for an emulated guest")
        for name in (
            "bad_input::a_plain_archive_gives_the_right_bytes_or_an_error",
            "opening::a_hundred_archives_stay_within_the_limit_on_memory",
        )
    ),
    *(
        LeftOut(ALL, f"archives::{name}", "it needs GNU tar, bsdtar, zstd or Python")
        for name in (
            "little_memory::a_job_succeeds_or_says_that_memory_is_short",
            "other_kinds::it_is_named_with_a_way_out_and_is_not_called_damaged",
            "other_tools::a_cut_within_a_member_and_any_damage_to_gzip_are_errors",
            "other_tools::an_empty_tar_has_no_files",
            "other_tools::each_shape_gives_the_file_with_its_zeros_as_holes",
            "other_tools::our_own_archive_may_be_gzipped_but_not_padded_or_shortened",
            "other_tools::our_own_files_may_be_tarred_again",
            "scale::many_runs_take_little_memory_and_stock_tools_read_their_map",
            "stock_tools::an_archive_that_zstd_has_compressed_again_still_verifies",
            "stock_tools::their_sparse_archives_come_back_with_allow_foreign_and_are_never_merged",
            "stock_tools::they_restore_the_bytes_and_the_exact_maps",
        )
    ),
    *(
        LeftOut(ALL, f"folders::stock_tools::{name}", "it needs bsdtar and zstd")
        for name in (
            "their_folders_come_back_with_zeros_as_holes",
            "they_restore_our_folders",
        )
    ),
]

# Filesystems, as the fixture prints them. A test that tries several goes on with the others.
FILESYSTEMS = [
    LeftOut(BEFORE_6_12, "ksmbd", "5.10 lacks it, and that of 6.1 crashes at its first use"),
    LeftOut(BEFORE_6_12, "xfs -b size=16384", "blocks larger than a page came with Linux 6.12"),
    LeftOut(BEFORE_6_12, "xfs -b size=65536", "blocks larger than a page came with Linux 6.12"),
]


def reasons(entries: list[LeftOut], kernel: str) -> dict[str, str]:
    """Each name that is left out on this kernel, with its reason."""
    return {entry.name: entry.reason for entry in entries if kernel in entry.kernels}
