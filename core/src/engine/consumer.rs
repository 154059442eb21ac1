//! What a transfer hands its windows to.

use super::reader::Reader;
use super::{Input, Load};
use crate::error::Result;
use crate::plan::{Piece, Window};

/// A window whose pieces have been read.
pub(crate) struct Filled<'a, 'job> {
    pub window: &'a Window,
    pub inputs: &'a [Input<'a>],
    pub(super) reader: &'a mut Reader<'job>,
}

impl Filled<'_, '_> {
    /// The window, and its buffer. What lies between the pieces is undefined.
    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        self.reader.buffer.bytes()
    }

    pub(crate) fn bytes_of(&mut self, piece: &Piece) -> &[u8] {
        let place = self.window.place(piece.start(), piece.end());
        &self.bytes()[place]
    }
}

/// Does something with each window, on any thread and in any order.
///
/// Work that has to be done in order, such as writing to a pipe, is left to the transfer's caller.
/// That is given each window's `Rest` in order, on its own thread.
pub(crate) trait Consumer: Sync {
    type Rest: Send;

    /// What holds its workers up. If the inputs make them wait, that counts instead.
    fn load(&self) -> Load;

    /// Whether a `Rest` may be as large as a window, so that only a few can wait.
    fn has_large_rests(&self) -> bool {
        false
    }

    /// Takes out the pieces that it can deal with before they are read.
    fn take_unread(&self, _window: &mut Window) -> Result<()> {
        Ok(())
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Self::Rest>;
}
