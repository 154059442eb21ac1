//! The steps that can fail.

/// The step that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Check,
    Copy,
    Merge,
    Map,
    ReadMap,
    WriteMap,
    Open,
    Stat,
    Read,
    List,
    ReadLink,
    Create,
    Clone,
    Write,
    Resize,
    Link,
    Publish,
    Sync,
    Close,
    Chown,
    Chmod,
    SetTimes,
    ListXattrs,
    GetXattr,
    SetXattr,
    RemoveXattr,
    Verify,
    MakeDiff,
    Dig,
    Compare,
}

impl Op {
    /// The stable name, and the words that follow "cannot".
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Check => ("check", "start"),
            Self::Copy => ("copy", "copy"),
            Self::Merge => ("merge", "merge"),
            Self::Map => ("map", "map"),
            Self::ReadMap => ("read_map", "use the map"),
            Self::WriteMap => ("write_map", "write the map of"),
            Self::Open => ("open", "open"),
            Self::Stat => ("stat", "examine"),
            Self::Read => ("read", "read"),
            Self::List => ("list", "list"),
            Self::ReadLink => ("read_link", "read the link"),
            Self::Create => ("create", "create"),
            Self::Clone => ("clone", "clone"),
            Self::Write => ("write", "write"),
            Self::Resize => ("resize", "resize"),
            Self::Link => ("link", "make the hard link"),
            Self::Publish => ("publish", "publish"),
            Self::Sync => ("sync", "sync"),
            Self::Close => ("close", "close"),
            Self::Chown => ("chown", "set the owner of"),
            Self::Chmod => ("chmod", "set the mode of"),
            Self::SetTimes => ("set_times", "set the times of"),
            Self::ListXattrs => ("list_xattrs", "list the xattrs of"),
            Self::GetXattr => ("get_xattr", "read an xattr of"),
            Self::SetXattr => ("set_xattr", "set an xattr on"),
            Self::Verify => ("verify", "verify"),
            Self::MakeDiff => ("make_diff", "make a diff of"),
            Self::Compare => ("compare", "compare"),
            Self::Dig => ("dig", "dig holes in"),
            Self::RemoveXattr => ("remove_xattr", "remove an xattr from"),
        }
    }
}
