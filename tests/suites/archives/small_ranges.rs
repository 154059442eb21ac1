//! Ranges of a few bytes, which put thousands of pieces into one window.

use holecopy::*;
use holecopy_tests::*;

use crate::packed;

const LENGTH: u64 = 2 * MIB + 300 * KIB + 77;

/// Ranges from anywhere in a file of `LENGTH`, which fill all of another but for a few pages.
fn crumbs(random: &mut fastrand::Rng) -> Vec<Range> {
    let (least, most) = pick(random, &[(KIB, KIB), (256, 256), (1, 200), (1, 3000)]);
    let mut ranges = Vec::new();
    for (mut at, end) in [(0, 700 * KIB), (700 * KIB + 3 * PAGE, LENGTH)] {
        while at < end {
            let length = random.u64(least..=most).min(end - at);
            ranges.push(Range::new(random.u64(..LENGTH - length), at, length));
            at += length;
        }
    }
    ranges
}

#[test]
fn a_merge_its_digest_and_an_archive_have_the_right_bytes() {
    let fs = or_skip!(EXT4.mount());
    let base = Model::dense(LENGTH).create(fs.join("base"));
    let source = Model::dense(LENGTH).zeros(MIB, 200 * KIB).create(fs.join("source"));
    for_seeds(8, |random| {
        let ranges = crumbs(random);
        let expected = base.with_ranges(&source, &ranges);
        let (diff, workers) = (source.diff().ranges(ranges), random.usize(1..4));
        // A low rate makes the windows smaller.
        let rate = pick(random, &[16 * MIB, 100 * GIB]);
        let (archive, merged) = (fs.join("archive"), fs.join("merged"));

        let options = PackOptions::new().workers(workers).rate_limit(rate);
        std::fs::write(&archive, packed(&[Member::diff(diff.clone())], &options)).unwrap();

        let options = MergeOptions::new().overwrite(true).workers(workers).rate_limit(rate);
        let options = options.expect_digest(expected.digest().parse().unwrap());
        for diff in [diff, Diff::new(&archive).archive()] {
            merge(&base, &[diff], &merged, &options).unwrap();
            expected.assert_content(&merged);
        }
    });
}
