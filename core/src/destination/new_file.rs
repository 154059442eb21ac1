//! What is to be made, whichever kind of output takes it.

use crate::metadata::{Access, Keep};
use crate::publish::Model;
use crate::source::Source;
use crate::sys::Identity;
use crate::values::SyncMode;

/// What a job asks of a result that it makes.
pub(crate) struct NewFile<'a, 'inputs> {
    pub overwrite: bool,
    pub sync: Option<SyncMode>,
    /// It is a guest's memory, or a diff of that.
    pub is_snapshot: bool,
    pub keep: Keep<'a>,
    pub model: Model<'inputs>,
    /// What all its inputs allow.
    pub access: Access,
    /// The files that it must not replace.
    pub inputs: Vec<Identity>,
}

impl<'a, 'inputs> NewFile<'a, 'inputs> {
    /// For one that is made from these sources, and is modelled on the first.
    pub(crate) fn of<'s: 'inputs>(
        sources: impl IntoIterator<Item = &'inputs (dyn Source + 's)>,
        (overwrite, sync): (bool, Option<SyncMode>),
        keep: Keep<'a>,
    ) -> Self {
        let sources = Vec::from_iter(sources);
        let model = sources.first().and_then(|it| it.file()).map_or(Model::Umask, Model::File);
        let access = sources.iter().map(|it| it.access()).reduce(Access::and);
        let access = access.unwrap_or(Access { mode: 0o666, group: None });
        let inputs = sources.iter().filter_map(|it| it.identity()).collect();
        Self { overwrite, sync, is_snapshot: false, keep, model, access, inputs }
    }
}
