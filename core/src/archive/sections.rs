//! The tar stream of an archive, with a digest for each section that is taken from it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::chunks::{Chunk, Chunks};
use super::frames::CUT_SHORT;
use crate::error::{Context, Error, ErrorKind, Op, Result, escape};
use crate::format::{BLOCK, Digester, IndexWriter, TAR_BLOCK, TarInput, ZEROS};
use crate::sys;
use crate::values::{Algorithm, Digest};
use crate::workers::append;

pub(super) struct Sections<'a, 'env> {
    pub chunks: Chunks<'a, 'env>,
    chunk: Option<Chunk<'a>>,
    /// How much of the chunk has been taken, and how much of that the digester has had.
    taken: usize,
    digested: usize,
    /// That of the current section. A foreign archive has none.
    digester: Option<Digester>,
    /// The index that the archive should have, as far as it has been read.
    pub index: Option<IndexWriter>,
    /// How much of the tar stream has been taken.
    pub position: u64,
    /// A block that was put back.
    ahead: Option<[u8; 512]>,
    /// The member that errors name.
    pub member: Option<OsString>,
}

impl<'a, 'env> Sections<'a, 'env> {
    pub(super) fn new(chunks: Chunks<'a, 'env>) -> Self {
        let (chunk, digester, ahead, member) = (None, None, None, None);
        Self {
            chunks,
            chunk,
            taken: 0,
            digested: 0,
            digester,
            index: None,
            position: 0,
            ahead,
            member,
        }
    }

    /// If the archive's file has changed meanwhile, that is the real cause, and is given instead.
    pub(super) fn refusal(&self, kind: ErrorKind, cause: &str) -> Error {
        let change = self.chunks.frames.check_unchanged().err();
        if let Some(change) = change.filter(|it| it.kind() == ErrorKind::SourceChanged) {
            return change;
        }
        let name = self.chunks.frames.name();
        let Some(member) = &self.member else { return name.refused(Op::Unpack, kind, cause) };
        let cause = format!("member {:.300}: {cause}", escape(member));
        name.refused(Op::Unpack, kind, cause).with_entry(member.into())
    }

    /// Gives the digester what has been taken. The chunk's own hashes serve if they line up.
    fn digest(&mut self, ends_section: bool) {
        let start = std::mem::replace(&mut self.digested, self.taken);
        let (Some(chunk), Some(digester)) = (&mut self.chunk, &mut self.digester) else { return };
        let lines_up = (start, self.taken) == (0, chunk.length)
            && digester.length.is_multiple_of(BLOCK)
            && (ends_section || chunk.length.is_multiple_of(BLOCK as usize));
        match &mut chunk.buffer {
            None => digester.add_zeros((self.taken - start) as u64),
            Some(_) if lines_up && !chunk.hashes.is_empty() => {
                digester.add_hashes(&chunk.hashes, chunk.length as u64);
            }
            Some(buffer) => digester.add_bytes(&buffer.bytes()[start..self.taken]),
        }
    }

    /// Has the blocks of the section that has just begun go into the index.
    pub(super) fn begin_data(&mut self) {
        if let Some((index, digester)) = self.index.as_mut().zip(self.digester.as_mut()) {
            index.begin_data(self.position);
            digester.listed = Some(Vec::new());
        }
    }

    fn index_blocks(&mut self) {
        let listed = self.digester.as_mut().and_then(|it| it.listed.as_mut());
        if let Some((index, listed)) = self.index.as_mut().zip(listed) {
            index.add_hashes(&std::mem::take(listed));
            index.take(false);
        }
    }

    /// Ends a section, gives its digest, and begins another.
    pub(super) fn cut(&mut self, algorithm: Algorithm) -> Option<Digest> {
        self.digest(true);
        self.digester.iter_mut().for_each(Digester::end_block);
        self.index_blocks();
        let next = Digester::new(algorithm);
        self.chunks.hash_with(next.blocks);
        self.digester.replace(next).map(Digester::finish)
    }

    /// Goes on to a chunk that has bytes left. There is none only at the stream's end.
    fn advance(&mut self) -> Result<()> {
        while self.chunk.as_ref().is_none_or(|chunk| self.taken == chunk.length) {
            self.digest(false);
            self.index_blocks();
            (self.chunk, self.taken, self.digested) = (None, 0, 0);
            let Some(decoded) = self.chunks.next()? else { break };
            self.chunk = Some(decoded.map_err(|cause| self.invalid(&cause))?);
        }
        Ok(())
    }

    /// The next bytes, at most this many. They are none only at the stream's end.
    pub(super) fn take_any(&mut self, most: u64) -> Result<&[u8]> {
        self.advance()?;
        let Some(chunk) = &mut self.chunk else { return Ok(&[]) };
        let rest = chunk.buffer.as_mut().map_or(&ZEROS[..], |it| &it.bytes()[self.taken..]);
        let count = most.min(rest.len().min(chunk.length - self.taken) as u64) as usize;
        (self.taken, self.position) = (self.taken + count, self.position + count as u64);
        Ok(&rest[..count])
    }

    /// Reads the first block, and puts it back. Gives it with its length, which may fall short.
    pub(super) fn first_block(&mut self) -> Result<([u8; 512], usize)> {
        let (mut block, mut length) = ([0; 512], 0);
        while length < block.len() {
            let bytes @ [_, ..] = self.take_any((block.len() - length) as u64)? else { break };
            block[length..][..bytes.len()].copy_from_slice(bytes);
            length += bytes.len();
        }
        self.ahead = Some(block);
        Ok((block, length))
    }

    /// Reads on, and says whether all that was left is zeros, and at most this many.
    pub(super) fn ends_in_zeros(&mut self, mut most: u64) -> Result<bool> {
        while let bytes @ [_, ..] = self.take_any(u64::MAX)? {
            match most.checked_sub(bytes.len() as u64) {
                Some(left) if sys::is_zero(bytes) => most = left,
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Hands `put` exactly this many bytes.
    pub(super) fn take(
        &mut self,
        mut length: u64,
        mut put: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        while length > 0 {
            let bytes = self.take_any(length)?;
            if bytes.is_empty() {
                return Err(self.invalid(CUT_SHORT));
            }
            length -= bytes.len() as u64;
            put(bytes)?;
        }
        Ok(())
    }
}

impl<'a, 'env> TarInput for Sections<'a, 'env> {
    fn block(&mut self) -> Result<[u8; 512]> {
        if let Some(block) = self.ahead.take() {
            return Ok(block);
        }
        let (mut block, mut at) = ([0; 512], 0);
        self.take(512, |bytes| {
            block[at..][..bytes.len()].copy_from_slice(bytes);
            at += bytes.len();
            Ok(())
        })?;
        Ok(block)
    }

    fn is_at_end(&mut self) -> Result<bool> {
        self.advance().map(|()| self.ahead.is_none() && self.chunk.is_none())
    }

    fn body(&mut self, size: u64) -> Result<Vec<u8>> {
        let (mut body, name) = (Vec::new(), self.chunks.frames.name());
        let put = |bytes: &[u8]| append(&mut body, bytes).during(Op::Read, name);
        self.take(size.next_multiple_of(TAR_BLOCK), put).map(|()| body)
    }

    fn begin(&mut self, name: &[u8]) {
        self.member = Some(OsStr::from_bytes(name).into());
    }

    fn invalid(&self, cause: &str) -> Error {
        self.refusal(ErrorKind::InvalidArchive, cause)
    }
}
