//! What `-v` adds to a summary.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use holecopy::{Fallback, Preserve, Progress, Report, ReportValue};

use crate::flags::Callbacks;

/// The first progress of each phase, and when it came.
#[derive(Default)]
pub struct Timeline(Mutex<Vec<(Progress, Instant)>>);

impl Timeline {
    /// The same callbacks, with a `progress` that also tells this.
    pub fn watching<'a>(&'a self, mut callbacks: Callbacks<'a>) -> Callbacks<'a> {
        let inner = callbacks.progress.take();
        callbacks.progress = Some(Arc::new(move |progress: &Progress| {
            let mut phases = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if phases.last().is_none_or(|(last, _)| last.phase != progress.phase) {
                phases.push((*progress, Instant::now()));
            }
            inner.iter().for_each(|inner| inner(progress));
        }));
        callbacks
    }

    /// The lines about a job that has succeeded.
    pub fn lines(self, report: &impl Report) -> Vec<String> {
        let phases = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let fallback = report.fields().into_iter().find_map(|field| match field {
            ("fallback", ReportValue::Name(name)) => name.parse().ok(),
            _ => None,
        });
        let lost = report.fields().into_iter().filter(|(_, it)| *it != ReportValue::Count(0));
        let lost = lost.filter_map(|(name, _)| name.strip_suffix("_skipped"));
        let lost: Vec<_> = lost.filter(|kind| kind.parse::<Preserve>().is_ok()).collect();
        let times = phases.windows(2).map(|pair| {
            format!("{} {:.3} s", pair[0].0.phase, (pair[1].1 - pair[0].1).as_secs_f64())
        });
        let lines = [
            fallback.and_then(why_not_cloned).map(|why| format!("not cloned: {why}")),
            (!lost.is_empty()).then(|| format!("not kept: {}", lost.join(", "))),
            Some(format!("phases: {}", times.collect::<Vec<_>>().join(", "))),
        ];
        lines.into_iter().flatten().collect()
    }
}

fn why_not_cloned(fallback: Fallback) -> Option<&'static str> {
    Some(match fallback {
        Fallback::None => return None,
        Fallback::CloneDisabled => "the options rule it out, or the source has preallocated space",
        Fallback::CloneUnsupported => "the filesystem cannot clone",
        Fallback::CrossFilesystem => "the source and the copy are on different filesystems",
        Fallback::CloneRefused => "the filesystem can clone, but refused this file",
        _ => "a clone was ruled out or failed, and so did the next fastest way",
    })
}
