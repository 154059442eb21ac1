//! What a transfer hands its windows to.

use super::reader::WindowReader;
use crate::error::Result;
use crate::plan::{Piece, Window};
use crate::source::Image;
use crate::workers::Load;

/// A window whose pieces have been read.
pub(crate) struct Filled<'a, 'job> {
    pub window: &'a Window,
    pub(super) reader: &'a mut WindowReader<'job>,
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

    /// The window's buffer, and another that has what the base of `other` holds in the same places.
    /// That base must not be one that is read only forward.
    pub(crate) fn beside(&mut self, other: &Image<'_>) -> Result<[&[u8]; 2]> {
        let pieces = self.window.pieces.iter().map(|piece| Piece::of_base(piece.place())).collect();
        self.reader.fill_second(&Window { origin: self.window.origin, pieces }, other)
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

    /// The least size of a window's cell, whatever the rate limit.
    fn least_window(&self) -> u64 {
        0
    }

    /// Takes out the pieces that it can deal with before they are read.
    fn take_unread(&self, _window: &mut Window) -> Result<()> {
        Ok(())
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Self::Rest>;
}

/// A tee: the first consumer, and the second if there is one.
impl<A: Consumer, B: Consumer> Consumer for (&A, Option<B>) {
    type Rest = (A::Rest, Option<B::Rest>);

    fn load(&self) -> Load {
        self.0.load()
    }

    fn has_large_rests(&self) -> bool {
        self.0.has_large_rests() || self.1.as_ref().is_some_and(B::has_large_rests)
    }

    fn least_window(&self) -> u64 {
        self.0.least_window().max(self.1.as_ref().map_or(0, B::least_window))
    }

    fn take_unread(&self, window: &mut Window) -> Result<()> {
        if self.1.is_some() { Ok(()) } else { self.0.take_unread(window) }
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Self::Rest> {
        Ok((self.0.take(filled)?, self.1.as_ref().map(|it| it.take(filled)).transpose()?))
    }
}
