//! What the fuzz targets share.

use arbitrary::Arbitrary;

/// An offset or a length. Plain random numbers would seldom be near anything that matters.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Number {
    Small(u8),
    Pages(u8),
    NearPages(u16, i8),
    NearPowerOfTwo(u8, i16),
    Any(u64),
}

impl Number {
    pub fn get(self) -> u64 {
        match self {
            Self::Small(number) => number.into(),
            Self::Pages(pages) => u64::from(pages) * 4096,
            Self::NearPages(pages, off) => {
                (u64::from(pages) * 4096).wrapping_add_signed(off.into())
            }
            Self::NearPowerOfTwo(power, off) => {
                1u64.unbounded_shl(u32::from(power % 65)).wrapping_add_signed(off.into())
            }
            Self::Any(number) => number,
        }
    }
}

/// A range, placed by its distance from the last one so that most lists are in order.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Step {
    gap: Number,
    length: Number,
    source: Option<Number>,
}

/// The ranges of the steps. Sums wrap, which makes lists that must be refused.
pub fn ranges(steps: &[Step]) -> Vec<holecopy::Range> {
    let mut end = 0u64;
    let range = |step: &Step| {
        let start = end.wrapping_add(step.gap.get());
        end = start.wrapping_add(step.length.get());
        holecopy::Range::new(step.source.map_or(start, Number::get), start, step.length.get())
    };
    steps.iter().map(range).collect()
}

/// Whether the destinations are sorted and disjoint, and each end is within its limit.
pub fn fit(ranges: &[holecopy::Range], source_limit: u64, destination_limit: u64) -> bool {
    let mut end = 0;
    ranges.iter().filter(|range| range.length > 0).all(|range| {
        let in_order = range.destination_offset >= end;
        end = range.destination_offset.saturating_add(range.length);
        let source_end = range.source_offset.saturating_add(range.length);
        in_order && end <= destination_limit && source_end <= source_limit
    })
}

/// Where in its source the byte at `offset` comes from, if one of the ranges has it.
pub fn source_of(ranges: &[holecopy::Range], offset: u64) -> Option<u64> {
    ranges.iter().find_map(|range| {
        let within = offset.checked_sub(range.destination_offset)?;
        (within < range.length).then(|| range.source_offset + within)
    })
}

/// The offsets on both sides of each edge. Two lists that agree at these agree everywhere.
pub fn edges<'a>(ranges: impl IntoIterator<Item = &'a holecopy::Range>) -> Vec<u64> {
    let ranges = ranges.into_iter().filter(|range| range.length > 0);
    let edges = ranges.flat_map(|it| [it.destination_offset, it.destination_offset + it.length]);
    edges.flat_map(|edge| [edge.saturating_sub(1), edge]).collect()
}

/// The longest file that Linux can address.
pub const LONGEST_FILE: u64 = i64::MAX as u64;
