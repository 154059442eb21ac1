//! Every operation, to and from unusual filesystems.
//!
//! Each filesystem must give the right bytes, and must behave as its row in docs/filesystems.md
//! says. Those after `quick` in each list run only with `HOLECOPY_STRESS=1`.

mod network;
mod read_only;
mod source;
mod writable;

use std::panic::{AssertUnwindSafe, catch_unwind};

use holecopy_tests::*;

const MANUAL: &str = include_str!("../../../docs/filesystems.md");

/// Runs `observe` on each case, and looks up its name and the cells that it gives in the manual.
///
/// A case that fails does not hide the later ones.
fn survey<T: Copy>(
    quick: &[T],
    rest: &[T],
    name: impl Fn(T) -> String,
    observe: impl Fn(T) -> Option<Vec<String>>,
) {
    let mut faults = Vec::new();
    for &case in quick.iter().chain(rest.iter().filter(|_| stress())) {
        let name = name(case);
        println!("on {name}");
        match catch_unwind(AssertUnwindSafe(|| observe(case))) {
            Err(_) => faults.push(format!("{name} failed")),
            Ok(cells) => {
                let row = cells.map(|cells| format!("{} {} |", heading(&name), cells.join(" | ")));
                let missing = row.filter(|row| !MANUAL.contains(row));
                faults.extend(missing.map(|row| format!("the manual lacks {row}")));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// The first cell of a row. Where a guest's kernel differs from the others, it has a row of its own.
fn heading(name: &str) -> String {
    let own = guest_kernel().map(|version| format!("| `{name}`, Linux {version} |"));
    own.filter(|own| MANUAL.contains(own)).unwrap_or_else(|| format!("| `{name}` |"))
}

fn survey_writable(quick: &[Fs], rest: &[Fs]) {
    survey(quick, rest, |kind| kind.to_string(), |kind| writable::observe(&kind.mount()?));
}

#[test]
fn ext2_ext3_and_ext4() {
    let quick = [
        EXT4,
        EXT2.mkfs("-b 1024"),
        EXT4.mkfs("-O bigalloc -C 65536"),
        EXT4.options("data=journal"),
    ];
    let rest = [
        EXT2,
        EXT3,
        EXT3.mkfs("-b 1024"),
        EXT4.mkfs("-b 1024"),
        EXT4.mkfs("-b 2048"),
        EXT4.mkfs("-b 65536"),
        EXT4.mkfs("-b 1024 -O bigalloc -C 4096"),
        EXT4.mkfs("-O inline_data"),
        EXT4.mkfs("-O ^has_journal"),
        EXT4.mkfs("-O ^extent,^64bit"),
        EXT4.mkfs("-O ^filetype,^dir_index"),
        EXT4.mkfs("-O fast_commit"),
        EXT4.mkfs("-O ea_inode"),
        EXT4.mkfs("-I 128"),
        EXT4.options("data=writeback"),
        EXT4.options("nodelalloc"),
        EXT4.options("dioread_lock"),
        EXT4.options("sync,dirsync"),
        EXT4.options("grpid,noatime,discard"),
        EXT4.sector(4096),
    ];
    survey_writable(&quick, &rest);
}

#[test]
fn xfs() {
    let quick = [XFS, XFS.mkfs("-b size=65536"), XFS.mkfs("-d extszinherit=256")];
    let rest = [
        XFS.mkfs("-m reflink=0"),
        XFS.mkfs("-b size=1024"),
        XFS.mkfs("-b size=16384"),
        XFS.mkfs("-d cowextsize=256"),
        XFS.mkfs("-d su=64k,sw=4").options("swalloc,largeio"),
        XFS.mkfs("-m rmapbt=1"),
        XFS.options("allocsize=64m"),
        XFS.options("wsync"),
        XFS.sector(4096),
    ];
    survey_writable(&quick, &rest);
}

#[test]
fn btrfs() {
    let quick = [BTRFS, BTRFS.options("compress-force=zstd"), BTRFS.mkfs("-O ^no-holes")];
    let rest = [
        BTRFS.options("compress=zlib"),
        BTRFS.options("compress=lzo"),
        BTRFS.options("nodatacow"),
        BTRFS.options("nodatasum"),
        BTRFS.options("autodefrag,flushoncommit"),
        BTRFS.options("max_inline=0"),
        BTRFS.options("noacl"),
        BTRFS.mkfs("--mixed"),
        BTRFS.mkfs("--nodesize 65536"),
        BTRFS.sector(4096),
    ];
    survey_writable(&quick, &rest);
}

#[test]
fn in_memory() {
    let rest = [TMPFS.options("huge=within_size"), TMPFS.options("huge=advise")];
    survey_writable(&[TMPFS, TMPFS.options("huge=always"), RAMFS], &rest);
}

#[test]
fn overlays() {
    const BIGALLOC: Fs = EXT4.mkfs("-O bigalloc -C 65536");
    let rest = [
        OVERLAY,
        OVERLAY.over(&BTRFS),
        OVERLAY.over(&TMPFS),
        OVERLAY.over(&BIGALLOC),
        OVERLAY.options("metacopy=on,xino=on"),
        OVERLAY.options("volatile"),
    ];
    survey_writable(&[OVERLAY.over(&XFS)], &rest);
}

#[test]
fn fuse() {
    let rest = [
        FUSE2FS,
        NTFS.mkfs("-C").options("compression"),
        NTFS.options("permissions"),
        FUSE_OVERLAY.over(&XFS),
        BINDFS.options("-o direct_io"),
        BINDFS.options("--xattr-none --chown-deny --chmod-deny"),
        MERGERFS,
    ];
    survey_writable(&[BINDFS, FUSE_OVERLAY, NTFS, EXFAT], &rest);
}

#[test]
#[ignore = "needs a guest"]
fn f2fs_vfat_and_exfat() {
    survey_writable(&[F2FS, VFAT.options("umask=0"), KERNEL_EXFAT.options("umask=0")], &[]);
}
