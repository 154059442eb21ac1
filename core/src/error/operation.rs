//! The steps that can fail.

macro_rules! steps {
    ($($step:ident: $name:literal, $verb:literal;)+) => {
        /// The step that failed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Op {
            $($step,)+
        }

        impl Op {
            /// The stable name, and the words that follow "cannot".
            pub(super) fn words(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$step => ($name, $verb),)+
                }
            }
        }
    };
}

steps! {
    Check: "check", "start";
    Copy: "copy", "copy";
    Merge: "merge", "merge";
    Fold: "fold", "fold";
    Map: "map", "map";
    ReadMap: "read_map", "use the map";
    WriteMap: "write_map", "write the map of";
    Open: "open", "open";
    Stat: "stat", "examine";
    Read: "read", "read";
    List: "list", "list";
    ReadLink: "read_link", "read the link";
    Create: "create", "create";
    Clone: "clone", "clone";
    Write: "write", "write";
    Resize: "resize", "resize";
    Link: "link", "make the hard link";
    Publish: "publish", "publish";
    Sync: "sync", "sync";
    Close: "close", "close";
    Chown: "chown", "set the owner of";
    Chmod: "chmod", "set the mode of";
    SetTimes: "set_times", "set the times of";
    ListXattrs: "list_xattrs", "list the xattrs of";
    GetXattr: "get_xattr", "read an xattr of";
    SetXattr: "set_xattr", "set an xattr on";
    Pack: "pack", "pack";
    Unpack: "unpack", "unpack";
    Verify: "verify", "verify";
    MakeDiff: "make_diff", "make a diff of";
    Compare: "compare", "compare";
    Seal: "seal", "seal";
    UseParent: "use_parent", "base a diff on";
    Dig: "dig", "dig holes in";
    RemoveXattr: "remove_xattr", "remove an xattr from";
}
