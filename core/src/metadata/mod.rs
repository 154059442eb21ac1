//! Owner, xattrs, mode and times, in the order that keeps them.

mod access;
mod apply;
mod confirm;
mod keep;
mod nfs4_acl;

pub(crate) use access::Access;
pub(crate) use apply::Transfer;
pub(crate) use confirm::Accepted;
pub(crate) use keep::{Keep, Metadata, OnError};
