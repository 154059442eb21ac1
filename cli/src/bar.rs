//! The progress bar. It starts no thread, and a short job never touches the terminal.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use holecopy::{Phase, Progress};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

const DELAY: Duration = Duration::from_millis(100);

/// A clone or a sync reports once, as it starts. For a file this long, that must be drawn.
const SHOW_AT_ONCE: u64 = 1 << 30;

/// The bytes are those of data: holes and clones take no time, and would spoil the estimate.
const WITH_TOTAL: &str = "{prefix:5} {wide_bar} {bytes} of {total_bytes}, {eta} left";
const WITHOUT_DATA: &str = "{prefix:5} ...";
const WITHOUT_TOTAL: &str = "{prefix:5} {msg} files, {bytes} in {elapsed}";

pub struct Bar {
    start: Instant,
    shown: OnceLock<ProgressBar>,
}

impl Bar {
    /// A bar, if stderr is a terminal.
    pub fn new() -> Option<Self> {
        io::stderr().is_terminal().then(|| Self { start: Instant::now(), shown: OnceLock::new() })
    }

    pub fn update(&self, progress: &Progress) {
        let is_long = self.start.elapsed() >= DELAY || progress.total >= Some(SHOW_AT_ONCE);
        if progress.phase == Phase::Done || !is_long {
            return;
        }
        let bar = self.shown.get_or_init(ProgressBar::no_length);
        let is_new_phase = bar.prefix() != progress.phase.name();
        if is_new_phase || bar.length().is_some() != progress.total.is_some() {
            let template = match (progress.total, progress.phase) {
                (None, _) => WITHOUT_TOTAL,
                (_, Phase::Map | Phase::Clone | Phase::Sync) => WITHOUT_DATA,
                _ => WITH_TOTAL,
            };
            if let Ok(style) = ProgressStyle::with_template(template) {
                bar.set_style(style);
            }
        }
        bar.update(|state| {
            state.set_pos(progress.total.map_or(progress.done, |_| progress.data_done));
            if let Some(total) = progress.data_total {
                state.set_len(total);
            }
        });
        bar.set_prefix(progress.phase.name());
        bar.set_message(HumanCount(progress.files).to_string());
        if is_new_phase {
            bar.reset_eta();
            bar.force_draw();
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend(&self, print: impl FnOnce()) {
        match self.shown.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some(bar) = self.shown.get() {
            bar.finish_and_clear();
        }
    }
}
