//! One file or folder for each job. A job opens its inputs, and hands the engine an image and a consumer.

mod compare;
mod copy;
mod copy_stream;
mod dig;
mod digest;
mod fold;
mod image;
mod make_diff;
mod map;
mod merge;
mod pack;
mod seal;
mod tree;
mod unpack;
mod usage;

pub use compare::compare;
pub use copy::{copy_fd, copy_file, copy_ranges};
pub use copy_stream::copy_stream;
pub use dig::dig_holes;
pub use digest::digest;
pub use fold::fold;
pub use image::{Chunk, Image, Scan};
pub use make_diff::make_diff;
pub use map::{Extents, extents, write_map};
pub use merge::{merge, merge_in_place};
pub use pack::pack;
pub use seal::seal;
pub use tree::copy_tree;
pub use unpack::unpack;
pub use usage::usage;
