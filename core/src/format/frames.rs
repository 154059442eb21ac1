//! Where zstd's frames begin and end, and the seek table that lists them. See RFC 8878, and
//! zstd's "seekable format".

/// The most bytes of a tar archive that are compressed or decompressed in one go. In format 1 that
/// is one frame, and in format 2 a frame for each block.
pub(crate) const FRAME: usize = 2 << 20;
/// More than a frame of `FRAME` bytes can take.
pub(crate) const LARGEST_FRAME: usize = FRAME + (64 << 10);
/// The most bytes that `FrameStart::of` looks at.
pub(crate) const FRAME_HEADER: usize = 18;

pub(crate) const ZSTD_MAGIC: [u8; 4] = 0xfd2f_b528_u32.to_le_bytes();
const SKIPPABLE: u64 = 0x184d_2a50;
const SEEK_TABLE: u32 = 0x184d_2a5e;
const SEEKABLE: u32 = 0x8f92_eab1;

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |sum, byte| sum << 8 | u64::from(*byte))
}

/// What the first bytes of a frame say.
pub(crate) enum FrameStart {
    /// It has this length in all, and no content.
    Skippable { length: u64, is_seek_table: bool },
    /// Its blocks begin after `header` bytes, and `trailer` bytes follow the last.
    Data { header: usize, trailer: usize, content: Option<u64> },
}

impl FrameStart {
    /// `None` if the bytes are not the start of a frame.
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        let magic = little_endian(bytes.get(..4)?);
        if magic & !0xf == SKIPPABLE {
            let length = little_endian(bytes.get(4..8)?) + 8;
            return Some(Self::Skippable { length, is_seek_table: magic == u64::from(SEEK_TABLE) });
        }
        let flags = usize::from(*bytes.get(4).filter(|_| bytes.starts_with(&ZSTD_MAGIC))?);
        let has_no_window = flags >> 5 & 1;
        let start = 6 - has_no_window + [0, 1, 2, 4][flags & 3];
        let header = start + [has_no_window, 2, 4, 8][flags >> 6];
        let size = bytes.get(start..header)?;
        let content = match size.len() {
            0 => None,
            2 => Some(little_endian(size) + 256),
            _ => Some(little_endian(size)),
        };
        Some(Self::Data { header, trailer: flags & 4, content })
    }
}

/// The length of the block that begins with these three bytes, and whether it ends its frame.
pub(crate) fn frame_block(header: &[u8]) -> (usize, bool) {
    let header = little_endian(header) as usize;
    let repeats_one_byte = header >> 1 & 3 == 1;
    (3 + if repeats_one_byte { 1 } else { header >> 3 }, header & 1 == 1)
}

/// What the seek table says of one frame.
pub(crate) fn seek_entry(compressed: usize, content: usize) -> [u8; 8] {
    (compressed as u64 | (content as u64) << 32).to_le_bytes()
}

/// What stands before and after the entries of a seek table.
pub(crate) fn seek_table_ends(frames: u32) -> [Vec<u8>; 2] {
    let size = frames.wrapping_mul(8).wrapping_add(9);
    [
        [SEEK_TABLE, size].map(u32::to_le_bytes).concat(),
        [&frames.to_le_bytes()[..], &[0], &SEEKABLE.to_le_bytes()].concat(),
    ]
}

/// The number of frames that a seek table lists, if these bytes end as one of ours does.
pub(crate) fn seek_table_frames(bytes: &[u8]) -> Option<u32> {
    let end = bytes.last_chunk::<9>()?;
    let frames = little_endian(&end[..4]) as u32;
    (seek_table_ends(frames)[1] == end).then_some(frames)
}

/// The stored size and the size of the content of each frame in a seek table's entries.
pub(crate) fn seek_entries(entries: &[u8]) -> impl DoubleEndedIterator<Item = (u64, u64)> + Clone {
    entries.chunks_exact(8).map(|entry| (little_endian(&entry[..4]), little_endian(&entry[4..])))
}
