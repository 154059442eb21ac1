//! What the generated reports are made with.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
pub(super) use std::time::Duration;

pub(super) use crate::values::*;

/// The report of any job.
pub trait Report: Clone + Debug + Default + Send + Sync + RefUnwindSafe + 'static {
    /// The name of its type.
    const NAME: &'static str;

    /// Every field that has a value, with its name, in the order of declaration.
    fn fields(&self) -> Vec<(&'static str, ReportValue)>;
}

/// A report that takes some of its fields from the engine's counts.
pub(crate) trait Counted<Counts>: Report {
    fn count(&mut self, counted: &Counts);
}

/// The value of one field of a report, for code that prints or converts any report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportValue {
    /// A number of bytes, entries or calls.
    Count(u64),
    /// The name of an enum's value.
    Name(&'static str),
    /// A span of time.
    Time(Duration),
    /// Yes or no.
    Flag(bool),
    /// A digest.
    Digest(Digest),
}

impl From<u64> for ReportValue {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<Duration> for ReportValue {
    fn from(time: Duration) -> Self {
        Self::Time(time)
    }
}

impl From<bool> for ReportValue {
    fn from(is_so: bool) -> Self {
        Self::Flag(is_so)
    }
}

impl From<Digest> for ReportValue {
    fn from(digest: Digest) -> Self {
        Self::Digest(digest)
    }
}

/// The type of a report's field.
pub(super) trait Field {
    /// `None` if `fields` leaves it out.
    fn value(&self) -> Option<ReportValue>;
}

impl<T: Copy + Into<ReportValue>> Field for T {
    fn value(&self) -> Option<ReportValue> {
        Some((*self).into())
    }
}

impl<T: Field> Field for Option<T> {
    fn value(&self) -> Option<ReportValue> {
        self.as_ref()?.value()
    }
}

macro_rules! value_from_name {
    ($($type:ty),+) => {$(
        impl From<$type> for ReportValue {
            fn from(value: $type) -> Self {
                Self::Name(value.name())
            }
        }
    )+};
}

value_from_name!(Accuracy, Fallback, Rule, Strategy);

/// Defines a report. The `counted` fields are those that the engine counts for every job.
macro_rules! report {
    (
        $(#[$meta:meta])* $type:ident { $($(#[$doc:meta])* $field:ident: $of:ty,)+ }
        counted { $($counted:ident)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $type {
            $($(#[$doc])* pub $field: $of,)+
        }

        impl $type {
            /// Every field that has a value, with its name, in the order of declaration.
            pub fn fields(&self) -> Vec<(&'static str, ReportValue)> {
                let all = [$((stringify!($field), self.$field.value())),+];
                all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
            }
        }

        impl Report for $type {
            const NAME: &'static str = stringify!($type);

            fn fields(&self) -> Vec<(&'static str, ReportValue)> {
                self.fields()
            }
        }

        impl Counted<CopyReport> for $type {
            fn count(&mut self, _counted: &CopyReport) {
                $(self.$counted = _counted.$counted;)*
            }
        }
    };
}

pub(super) use report;
