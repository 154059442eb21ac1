//! What the generated options are made with.

pub(super) use std::ffi::OsString;
pub(super) use std::fmt;
pub(super) use std::os::fd::BorrowedFd;
#[allow(unused_imports)]
pub(super) use std::path::PathBuf;
pub(super) use std::str::FromStr;
pub(super) use std::sync::Arc;

pub(super) use crate::error::{Error, Result};
pub(super) use crate::values::*;

/// The `progress` callback.
pub type ProgressFn<'a> = Arc<dyn Fn(&Progress) + Send + Sync + 'a>;
/// The `filter` callback.
pub type FilterFn<'a> = Arc<dyn Fn(&Entry<'_>) -> bool + Send + Sync + 'a>;
/// The `on_error` callback.
pub type OnErrorFn<'a> = Arc<dyn Fn(&Error) -> ErrorAction + Send + Sync + 'a>;

/// The `on_member` callback.
pub type OnMemberFn<'a> = Arc<dyn Fn(&MemberInfo) + Send + Sync + 'a>;

/// The `on_bytes` callback.
pub type OnBytesFn<'a> = Arc<dyn Fn(&MemberBytes<'_>) + Send + Sync + 'a>;

/// The options that the engine acts on. A job that lacks one has its default.
#[derive(Default)]
pub(crate) struct Common<'a> {
    pub reflink: Reflink,
    pub cache: Cache,
    pub workers: Option<usize>,
    pub rate_limit: Option<u64>,
    pub requests: Option<usize>,
    pub source_root: Option<BorrowedFd<'a>>,
    pub destination_root: Option<BorrowedFd<'a>>,
    pub cancel: Option<&'a CancelToken>,
    pub progress: Option<&'a (dyn Fn(&Progress) + Send + Sync)>,
}

/// Defines a job's options. Each is a public field and a builder method. `plain` ones have a
/// default value, and `optional` ones default to unset.
macro_rules! options {
    (
        $(#[$meta:meta])* $type:ident
        plain { $($(#[$plain_doc:meta])* $plain:ident: $plain_type:ty,)* }
        optional { $($(#[$optional_doc:meta])* $optional:ident: $optional_type:ty,)+ }
        callbacks {
            $($(#[$call_doc:meta])* $call:ident: $alias:ident = ($argument:ty) $(-> $answer:ty)?,)+
        }
        common { $($common:ident)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Default)]
        #[non_exhaustive]
        pub struct $type<'a> {
            $($(#[$plain_doc])* pub $plain: $plain_type,)*
            $($(#[$optional_doc])* pub $optional: Option<$optional_type>,)+
            $($(#[$call_doc])* pub $call: Option<$alias<'a>>,)+
        }

        impl<'a> $type<'a> {
            /// The defaults.
            pub fn new() -> Self {
                Self::default()
            }

            pub(crate) fn common(&self) -> Common<'_> {
                let (cancel, progress) = (self.cancel.as_ref(), self.progress.as_deref());
                #[allow(clippy::needless_update)]
                Common { $($common: self.$common,)* cancel, progress, ..Common::default() }
            }

            $(
                $(#[$plain_doc])*
                #[must_use]
                pub fn $plain(mut self, $plain: $plain_type) -> Self {
                    self.$plain = $plain;
                    self
                }
            )*

            $(
                $(#[$optional_doc])*
                #[must_use]
                pub fn $optional(mut self, $optional: $optional_type) -> Self {
                    self.$optional = Some($optional);
                    self
                }
            )+

            $(
                $(#[$call_doc])*
                #[must_use]
                pub fn $call(mut self, $call: impl Fn($argument) $(-> $answer)? + Send + Sync + 'a) -> Self {
                    self.$call = Some(Arc::new($call));
                    self
                }
            )+
        }

        impl fmt::Debug for $type<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($type))
                    $(.field(stringify!($plain), &self.$plain))*
                    $(.field(stringify!($optional), &self.$optional))+
                    $(.field(stringify!($call), &self.$call.is_some()))+
                    .finish()
            }
        }
    };
}

/// Implements `FromStr` for enums, given what an error calls each.
macro_rules! parsed_by_name {
    ($($type:ident as $what:literal,)+) => {$(
        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Self::ALL.iter().copied().find(|value| value.name() == text).ok_or_else(|| {
                    let names: Vec<_> = Self::ALL.iter().map(|value| value.name()).collect();
                    let names = names.join(", ");
                    Error::invalid_argument(format!("{} must be one of {names}, not {text:?}", $what))
                })
            }
        }
    )+};
}

pub(super) use {options, parsed_by_name};

impl FromStr for Preserve {
    type Err = Error;

    /// Reads `none`, or a list of `mode`, `owner`, `times`, `xattrs`, `hardlinks`, `acls`,
    /// `if_possible` and `all` with commas between.
    fn from_str(text: &str) -> Result<Self> {
        if text == "none" {
            return Ok(Self::NONE);
        }
        text.split(',').try_fold(Self::NONE, |set, name| match name.trim() {
            "mode" => Ok(set | Self::MODE),
            "owner" => Ok(set | Self::OWNER),
            "times" => Ok(set | Self::TIMES),
            "xattrs" => Ok(set | Self::XATTRS),
            "hardlinks" => Ok(set | Self::HARDLINKS),
            "acls" => Ok(set | Self::ACLS),
            "if_possible" => Ok(set | Self::IF_POSSIBLE),
            "all" => Ok(Self::ALL),
            _ => Err(Error::invalid_argument(format!(
                "preserve must be none, or any of mode, owner, times, xattrs, hardlinks, acls, \
                 if_possible and all, not {text:?}"
            ))),
        })
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (algorithm, hex) = text.strip_prefix("blkhash-")?.split_once(':')?;
            let bytes = blake3::Hash::from_hex(hex).ok()?.into();
            Some(Self { algorithm: algorithm.parse().ok()?, bytes })
        };
        parse().ok_or_else(|| {
            Error::invalid_argument(format!(
                "a digest must be blkhash-blake3: or blkhash-sha256: and 64 hex digits, not \"{:.100}\"",
                crate::error::escape(text)
            ))
        })
    }
}
