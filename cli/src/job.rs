//! What surrounds every copy and merge: signals and a bar while it runs, and its report after.

use std::fmt::Display;
use std::sync::Arc;

use holecopy::{
    CancelToken, CopyReport, Error, MergeReport, Progress, ProgressFn, ReportValue, Result,
    TreeReport,
};

use crate::bar::Bar;
use crate::output::{self, Status};
use crate::signals;

pub trait Report: Default + Clone {
    fn fields(&self) -> Vec<(&'static str, ReportValue)>;
    fn of(error: &Error) -> Option<&Self>;
}

macro_rules! reports {
    ($($type:ident in $getter:ident),+) => {$(
        impl Report for $type {
            fn fields(&self) -> Vec<(&'static str, ReportValue)> {
                $type::fields(self)
            }

            fn of(error: &Error) -> Option<&Self> {
                error.$getter()
            }
        }
    )+};
}

reports!(CopyReport in copy_report, MergeReport in merge_report, TreeReport in tree_report);

/// Makes a job's options from those that all jobs have. Their three types share no trait.
macro_rules! common_options {
    ($type:ident, $common:expr, $job:expr) => {{
        let mut options = $type::new().cancel($job.cancel.clone());
        options.progress = $job.progress();
        options.reflink = $common.reflink;
        options.overwrite = $common.overwrite;
        options.sync = $common.sync;
        options.preserve = $common.preserve;
        options.cache = $common.cache;
        options.workers = $common.workers;
        options.rate_limit = $common.rate_limit;
        options
    }};
}

pub(crate) use common_options;

pub struct Job {
    pub cancel: CancelToken,
    bar: Option<Bar>,
}

impl Job {
    pub fn progress(&self) -> Option<ProgressFn<'_>> {
        let bar = self.bar.as_ref()?;
        Some(Arc::new(move |progress: &Progress| bar.update(progress)))
    }

    /// Prints a line on stderr while the job goes on.
    pub fn warn(&self, message: impl Display) {
        match &self.bar {
            Some(bar) => bar.suspend(|| output::complain(message)),
            None => output::complain(message),
        }
    }
}

/// Runs `work`, and prints its summary, its report or its error.
pub fn run<R: Report>(
    json: bool,
    work: impl FnOnce(&Job) -> Result<R>,
    summary: impl FnOnce(&R) -> String,
) -> Status {
    let result = work(&Job { cancel: signals::catch(), bar: Bar::new() });
    signals::release();
    match result {
        Ok(report) if json => output::print(&output::json(&report.fields(), None)),
        Ok(report) => output::print(&summary(&report)),
        Err(error) => {
            let status = output::fail(&error);
            if json {
                let report = R::of(&error).cloned().unwrap_or_default();
                output::print(&output::json(&report.fields(), Some(&error)));
            }
            status
        }
    }
}
