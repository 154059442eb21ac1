//! The formats that are stored: bytes in and bytes out, with no files.

mod blkhash;
mod checks;
mod codec;
mod frames;
mod gzip;
mod index;
mod manifest;
mod map_entries;
mod map_reader;
mod map_writer;
mod names;
mod seal;
mod sparse_map;
mod tar_reader;
mod tar_writer;
#[cfg_attr(not(feature = "zstd"), path = "no_zstd.rs")]
mod zstd;

pub(crate) use blkhash::{BLOCK, BlockHash, BlockHasher, Digester, FrameHash, ZEROS, frame_hash};
pub(crate) use checks::{CheckPage, Checks, DiffId, MOST_CHECK_PAGES};
pub(crate) use codec::{CodecError, Step};
pub(crate) use frames::*;
pub(crate) use gzip::{GZIP_MAGIC, Gunzip};
pub(crate) use index::{INDEX_END, Index, IndexWriter, index_size};
pub(crate) use manifest::*;
pub(crate) use map_entries::{Bounds, SavedMap};
pub(crate) use map_reader::read_map;
pub(crate) use map_writer::MapWriter;
pub(crate) use names::{MemberNames, foreign_name, plain_name};
pub(crate) use seal::*;
pub(crate) use sparse_map::{MOST_RUNS, read_runs};
pub(crate) use tar_reader::{Maker, TarHead, TarInput, is_header, read_head};
pub(crate) use tar_writer::{TAR_BLOCK, TarFile, tar_padding, write_headers};

pub(crate) use self::zstd::{Compressor, Decompressor};
