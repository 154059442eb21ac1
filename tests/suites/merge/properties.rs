//! Any layers, with any strategy, granule and number of workers, give the bytes of the model.

use std::fs;

use holecopy::{Cache, Reflink, Strategy, SyncMode, merge_in_place};
use holecopy_tests::*;

use crate::{assert_merges, defaults};

#[test]
fn any_merge_equals_the_model_and_counts_its_runs() {
    let mounts: Vec<_> = or_skip!(LOCAL.iter().map(Fs::mount).collect());
    for_seeds(120, |random| {
        let home = &mounts[random.usize(..4)];
        let limit = pick(random, &[64 * KIB, MIB, 5 * MIB]);
        let length = random.u64(2 * PAGE..limit).next_multiple_of(pick(random, &[1, PAGE]));
        let base = Model::random(random, length).create(home.join("base"));
        let (mut expected, mut changed, mut diffs) =
            (base.model.clone(), Model::new(length), vec![]);
        for layer in 0..random.u8(1..5) {
            let place = if random.u8(..4) > 0 { home } else { &mounts[random.usize(..4)] };
            let (path, pages) = (place.join(layer.to_string()), Model::random(random, length));
            let (packed, ranges) = pages.packed();
            diffs.push(match random.u8(..4) {
                0 => packed.create(path).diff().ranges(ranges),
                // A diff with no hole looks inflated, and so it has to carry its ranges.
                draw if draw == 1 || pages.data_bytes() == length => {
                    pages.inflated().create(path).diff().ranges(pages.ranges())
                }
                _ => pages.create(path).diff(),
            });
            (expected, changed) = (expected.merged(&pages), changed.merged(&pages));
        }

        let granule = pick(random, &[PAGE, 3 * PAGE, 64 * KIB, MIB, 2 * MIB + PAGE, GIB]);
        let mut options = defaults()
            .strategy(pick(random, Strategy::ALL))
            .granule(granule)
            .reflink(pick(random, &[Reflink::Auto, Reflink::Never]))
            .cache(pick(random, Cache::ALL))
            .sync(pick(random, SyncMode::ALL))
            .workers(random.usize(1..6));
        options.min_runs = (options.strategy == Strategy::Auto).then(|| random.u64(0..8));
        println!("{options:?}");
        let report = if random.bool() {
            let report = assert_merges(&base, &diffs, options, &expected);
            let holes = report.hole_bytes + report.zero_bytes_skipped;
            assert_eq!(report.bytes_cloned + report.bytes_written + holes, length, "{report:?}");
            report
        } else {
            let report = merge_in_place(&base, &diffs, &options).unwrap();
            expected.assert_content(&base);
            report
        };

        let rounded = join_runs(changed.runs().into_iter().map(|(offset, run)| {
            let start = offset / granule * granule;
            (start, (offset + run).next_multiple_of(granule).min(length) - start)
        }));
        assert_eq!(
            (report.runs, report.diff_bytes),
            (changed.runs().len() as u64, changed.data_bytes())
        );
        assert_eq!(report.rounded_bytes, rounded.iter().map(|(_, run)| run).sum::<u64>());
        diffs.iter().for_each(|diff| fs::remove_file(&diff.path).unwrap());
    });
}
