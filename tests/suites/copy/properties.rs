//! Any file, with any options, gives the bytes of the model.

use fastrand::Rng;
use holecopy::{Cache, CopyOptions, Holes, Range, Reflink, Sparse, copy_fd, copy_ranges};
use holecopy_tests::*;

use crate::{copy, defaults, moved};

fn any_file(random: &mut Rng) -> Model {
    let limit = pick(random, &[100, 64 * KIB, MIB, 6 * MIB]);
    let length = random.u64(0..limit).next_multiple_of(pick(random, &[1, PAGE]));
    Model::random(random, length)
}

fn any_options(random: &mut Rng) -> CopyOptions<'static> {
    defaults()
        .reflink(pick(random, &[Reflink::Auto, Reflink::Never]))
        .sparse(pick(random, &[Sparse::Auto, Sparse::Always, Sparse::Never]))
        .holes(pick(random, Holes::ALL))
        .cache(pick(random, Cache::ALL))
        .workers(random.usize(1..6))
}

#[test]
fn any_copy_equals_its_source_and_accounts_for_every_byte() {
    let mounts: Vec<_> = or_skip!(LOCAL.iter().map(Fs::mount).collect());
    for_seeds(120, |random| {
        let from = &mounts[random.usize(..4)];
        let to = if random.bool() { from } else { &mounts[random.usize(..4)] };
        let source = any_file(random).create(from.join("source"));
        if random.bool() {
            evict(&source);
        }
        let (options, destination) = (any_options(random), to.join("copy"));
        println!("{options:?}");
        let report = if random.bool() {
            copy(&source, &destination, options.clone())
        } else {
            let old = any_file(random).create(&destination);
            copy_fd(source.open(), old.edit(), &options).unwrap()
        };
        source.assert_content(&destination);
        let holes = report.hole_bytes + report.zero_bytes_skipped;
        assert_eq!(report.bytes_cloned + moved(&report) + holes, source.length(), "{report:?}");
        if options.sparse == Sparse::Never {
            assert!(holes == 0 && allocated(&destination) >= source.length());
        } else {
            source.assert_allocated(&destination);
        }
        if options.sparse == Sparse::Always && report.bytes_cloned == 0 {
            source.without_zeros().assert_map(&destination);
        }
        std::fs::remove_file(destination).unwrap();
    });
}

#[test]
fn any_ranges_change_their_bytes_and_no_others() {
    on_each([EXT4, XFS, BTRFS, TMPFS, BINDFS], |fs| {
        for_seeds(24, |random| {
            let source = any_file(random).create(fs.join("source"));
            let target = any_file(random).create(fs.join("target"));
            let (unit, mut end) = (pick(random, &[1, 512, PAGE]), 0);
            let mut draw = |most: u64| (random.u64(0..=most) >> random.u32(0..6)) / unit * unit;
            let ranges: Vec<_> = std::iter::repeat_with(|| {
                let length = draw(source.length());
                let range = Range::new(draw(source.length() - length), end + draw(MIB), length);
                end = range.destination_offset + length;
                range
            })
            .take(6)
            .collect();
            let options = any_options(random);
            println!("{ranges:?} {options:?}");
            copy_ranges(source.open(), target.edit(), &ranges, &options).unwrap();
            target.with_ranges(&source, &ranges).assert_content(&target);
        });
    });
}
