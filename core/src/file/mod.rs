//! An open regular file, and one record of what it can do.

mod cache;
mod capabilities;
mod device;
mod directory_lock;
mod filesystem;
mod image_mark;
mod in_place;
mod io_sizer;
mod open;
mod root;
mod users;

pub(crate) use capabilities::{Capabilities, MapSource, Rewrites};
pub(crate) use directory_lock::DirectoryLock;
pub(crate) use filesystem::{lies_on_no_disk, overlay_layers};
pub(crate) use image_mark::{IMAGE_MARK, is_guest_length};
pub(crate) use in_place::{InPlace, while_busy};
pub(crate) use io_sizer::{IoSizer, LARGEST_IO, target_time};
pub(crate) use open::{File, describe, ended_early, require_regular};
pub use root::open_beneath;
pub(crate) use root::{Root, split};
