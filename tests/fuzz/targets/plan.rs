//! The planner refuses what is wrong. Otherwise it takes each byte once, from its newest layer.

#![no_main]

use holecopy_fuzz::{LONGEST_FILE, Number, Step, edges, fit, ranges, source_of};

libfuzzer_sys::fuzz_target!(|input: (Vec<Vec<Step>>, Number, Option<Number>)| {
    let layers: Vec<_> = input.0.iter().map(|steps| ranges(steps)).collect();
    let (length, granule) = (input.1.get(), input.2.map(Number::get));
    let valid = length <= LONGEST_FILE
        && layers.iter().all(|layer| fit(layer, LONGEST_FILE, length))
        && granule.is_none_or(|it| it % 4096 == 0 && (4096..=1 << 30).contains(&it));
    // The plan is lazy, but this list of it is not.
    let bytes: u128 = layers.iter().flatten().map(|range| u128::from(range.length)).sum();
    if valid && bytes > 1 << 28 {
        return;
    }

    let plan = holecopy::faults::plan(&layers, length, granule);
    assert_eq!(plan.is_ok(), valid, "{plan:?}");
    let Ok(plan) = plan else { return };
    let pieces: Vec<_> = plan.iter().map(|(_, piece)| *piece).collect();
    assert!(fit(&pieces, LONGEST_FILE, length), "{plan:?}");
    assert!(pieces.iter().all(|piece| piece.length > 0), "{plan:?}");

    for offset in edges(layers.iter().flatten().chain(&pieces)) {
        let mut newest_first = layers.iter().enumerate().rev();
        let changed = newest_first.find_map(|(n, layer)| Some((n + 1, source_of(layer, offset)?)));
        let padding = granule.is_some_and(|granule| {
            let start = offset - offset % granule;
            let mut all = layers.iter().flatten().filter(|range| range.length > 0);
            offset < length
                && all.any(|it| {
                    it.destination_offset < start + granule
                        && start < it.destination_offset + it.length
                })
        });
        let index = pieces.partition_point(|it| it.destination_offset + it.length <= offset);
        let planned = plan.get(index).and_then(|&(n, it)| Some((n, source_of(&[it], offset)?)));
        assert_eq!(planned, changed.or(padding.then_some((0, offset))), "at {offset}");
    }
});
