//! Builds a file out of sight and gives it its name last, or leaves nothing behind.

mod hidden;
mod obstacle;
mod staged;
mod target;
mod trial;

pub(crate) use hidden::ProvisionalName;
pub(crate) use obstacle::{Obstacle, creation_error};
pub(crate) use staged::{Model, Staged};
pub(crate) use target::{Target, link_to_special_file, sync_directory};
pub(crate) use trial::{NameTrial, check_name, is_bad_name};
