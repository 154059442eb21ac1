//! Goes through the members of an archive, and checks it as it goes.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Write;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::chunks::Chunks;
use super::frames::TRAILING_BYTES;
use super::other_kinds::describe;
use super::sections::Sections;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{DIGESTS, Digester, Digests, LARGEST_JSON, MANIFEST, Manifest, MemberDigests};
use crate::format::{INDEX, INDEX_END, IndexWriter, index_size, own_header};
use crate::format::{
    Maker, MemberNames, TarFile, TarHead, TarInput, read_head, read_runs, tar_padding,
};
use crate::format::{begins_with_manifest, foreign_name, is_header};
use crate::metadata::Access;
use crate::range_list::try_push;
use crate::source::Source;
use crate::stream::Incoming;
use crate::sys;
use crate::values::{Digest, MemberInfo, MemberKind, Range};
use crate::workers::{Job, Threads};

/// An empty tar archive is one record of zeros. More zeros than this are rather a blank image.
const LARGEST_EMPTY_TAR: u64 = 64 << 10;

/// What an archive is read for. That decides whether a foreign one will do, and what errors advise.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Unpack { allows_foreign: bool },
    Merge,
}

/// A member, up to its data.
pub(crate) struct TarMember {
    pub file: TarFile,
    /// Each source offset is one in the stored bytes.
    pub runs: Vec<Range>,
}

/// Who may use a member, given the archive unless that is a stream. A ranged one is like a stream.
pub(crate) fn member_access(file: &TarFile, archive: Option<&dyn Source>) -> Access {
    let own = Access { mode: file.mode & 0o777, group: file.group };
    own.within(archive.filter(|it| !it.is_ranged()).map(Source::access))
}

/// Nothing that it gives is verified until `next` has given `None`.
pub(crate) struct ArchiveReader<'a, 'env> {
    input: Sections<'a, 'env>,
    /// A foreign archive has none.
    manifest: Option<Manifest>,
    /// Those of the members that are over, the manifest first.
    digests: Vec<MemberDigests>,
    /// The names of a foreign archive so far.
    names: MemberNames,
    /// The folders that it has listed, until the caller takes them.
    pub folders: BTreeMap<OsString, TarFile>,
    /// Our own members, until a foreign archive has had them.
    leftovers: Vec<&'static str>,
    /// The member whose map comes next.
    head: Option<TarHead>,
    /// The member whose data comes next.
    current: Option<Current>,
}

struct Current {
    header: Option<Digest>,
    stored: u64,
    /// How much of the stored data has been read or passed over.
    at: u64,
}

impl<'a, 'env> ArchiveReader<'a, 'env> {
    /// Without `threads`, it reads no further than it must.
    pub(crate) fn new(
        job: &'a Job<'a>,
        threads: Option<&Threads<'a, 'env>>,
        source: Incoming<'a>,
        purpose: Purpose,
    ) -> Result<Self> {
        let input = Sections::new(Chunks::new(job, threads, source));
        let (manifest, digests, names, folders, head, current) = Default::default();
        let leftovers = vec![MANIFEST, DIGESTS, INDEX];
        let mut this = Self { input, manifest, digests, names, folders, leftovers, head, current };
        let (first, length) = this.input.first_block()?;
        if !begins_with_manifest(&first[..length]) {
            return this.admit_foreign(&first[..length], purpose).map(|()| this);
        }
        let (json, length) = this.json(MANIFEST)?;
        let manifest = Manifest::parse(&json[..length]).map_err(|cause| this.invalid(&cause))?;
        let [header, data] = [&first[..], &json].map(|bytes| {
            let mut digester = Digester::new(manifest.algorithm);
            digester.add_bytes(bytes);
            digester.finish()
        });
        this.digests.push(MemberDigests::new(header, data));
        this.input.cut(manifest.algorithm);
        this.input.index = (manifest.format > 1).then(|| IndexWriter::new(&json[..length]));
        this.manifest = Some(manifest);
        Ok(this)
    }

    /// Fails unless an input with this first block is a tar archive, and a foreign one will do.
    fn admit_foreign(&mut self, first: &[u8], purpose: Purpose) -> Result<()> {
        let is_tar = match first.first_chunk() {
            Some(block) if sys::is_zero(block) => {
                self.input.ends_in_zeros(LARGEST_EMPTY_TAR - 512)?
            }
            block => block.is_some_and(|block| is_header(block, Maker::Other)),
        };
        if !is_tar {
            let wrapper = self.input.chunks.frames.wrapper;
            return Err(self.invalid(&describe(first, wrapper, purpose == Purpose::Merge)));
        }
        let advice = match purpose {
            Purpose::Unpack { allows_foreign: true } => return Ok(()),
            Purpose::Unpack { .. } => "; set `allow_foreign` to take it all the same",
            Purpose::Merge => "; nor is the map of a diff in it known to be exact",
        };
        let cause = "it is a tar archive that pack did not make, so it cannot be verified";
        Err(self.invalid(cause).advising(advice))
    }

    /// The files that the manifest lists, or `None` for a foreign archive.
    pub(crate) fn listed(&self) -> Option<&[MemberInfo]> {
        self.manifest.as_ref().map(|manifest| &manifest.files[..])
    }

    /// That of our own archive.
    pub(crate) fn format(&self) -> Option<u64> {
        self.manifest.as_ref().map(|manifest| manifest.format)
    }

    /// An error that names the archive and the current member.
    pub(crate) fn invalid(&self, cause: &str) -> Error {
        self.input.invalid(cause)
    }

    /// For a caller that stops early. `next` does this itself after the last member.
    pub(crate) fn check_unchanged(&self) -> Result<()> {
        self.input.chunks.frames.check_unchanged()
    }

    /// The next member, which must have this name: its text with the padding, and its length.
    fn json(&mut self, name: &str) -> Result<(Vec<u8>, usize)> {
        self.input.begin(name.as_bytes());
        let head = read_head(&mut self.input, Maker::Pack)?;
        let Some(head) = head.filter(|it| it.file.name == name.as_bytes()) else {
            return Err(self.invalid(&format!("the archive must have {name} here")));
        };
        if head.file.length > LARGEST_JSON {
            return Err(self.invalid("it is larger than the limit of 4 MiB"));
        }
        let length = read_runs(&mut self.input, &head, &mut |_| Ok(()))?;
        let json = self.input.body(length)?;
        if !sys::is_zero(&json[length as usize..]) {
            return Err(self.invalid("its padding is damaged"));
        }
        Ok((json, length as usize))
    }

    fn cut(&mut self) -> Option<Digest> {
        self.input.cut(self.manifest.as_ref()?.algorithm)
    }

    /// Passes over what is left of a member, and gives the next. After the last it checks the
    /// digests and the archive's end, and must not be called again.
    pub(crate) fn next(&mut self) -> Result<Option<MemberInfo>> {
        if self.head.is_some() {
            self.read_map(&mut |_| Ok(()))?;
        }
        if let Some(Current { header, stored, at }) = self.current.take() {
            self.input.take(stored - at + tar_padding(stored).len() as u64, |_| Ok(()))?;
            let both = header.zip(self.cut());
            self.digests.extend(both.map(|(header, data)| MemberDigests::new(header, data)));
        }
        let found = match self.listed().map(|files| files.get(self.digests.len() - 1).cloned()) {
            Some(Some(info)) => Some(self.own_member(info)?),
            Some(None) => self.check_digests().and_then(|()| self.check_index()).map(|()| None)?,
            None => self.foreign_member()?,
        };
        let Some((info, head)) = found else { return self.end().map(|()| None) };
        self.head = Some(head);
        Ok(Some(info))
    }

    /// Passes over what is left, and so checks all of the archive.
    pub(crate) fn read_to_end(&mut self) -> Result<()> {
        while self.next()?.is_some() {}
        Ok(())
    }

    /// As `open`, for a member that the manifest lists further on.
    pub(crate) fn go_to(&mut self, wanted: &MemberInfo) -> Result<TarMember> {
        while self.next()?.is_some_and(|info| info != *wanted) {}
        self.open()
    }

    /// Reads the map of the member that `next` has just given, so that its data can follow. The map
    /// may be large, so the caller first decides whether it wants the member.
    pub(crate) fn open(&mut self) -> Result<TarMember> {
        let mut runs = Vec::new();
        let file = self.read_map(&mut |run| try_push(&mut runs, run))?;
        Ok(TarMember { file, runs })
    }

    fn read_map(&mut self, put: &mut dyn FnMut(Range) -> Result<()>) -> Result<TarFile> {
        let head = self.head.take().ok_or_else(|| Error::internal("no member's map comes next"))?;
        let mut index = self.input.index.take();
        index.iter_mut().for_each(|index| index.begin_file(&head.file));
        let stored = read_runs(&mut self.input, &head, &mut |run| {
            if let Some(index) = &mut index {
                index.add_run(run.place());
                index.take(false);
            }
            put(run)
        })?;
        self.input.index = index;
        self.current = Some(Current { header: self.cut(), stored, at: 0 });
        self.input.begin_data();
        Ok(head.file)
    }

    fn own_member(&mut self, info: MemberInfo) -> Result<(MemberInfo, TarHead)> {
        self.input.begin(info.name.as_bytes());
        let is_listed =
            |it: &TarHead| it.file.name == info.name.as_bytes() && it.file.length == info.length;
        match read_head(&mut self.input, Maker::Pack)?.filter(is_listed) {
            Some(head) => Ok((info, head)),
            None => Err(self.invalid("it is not the file that the manifest lists here")),
        }
    }

    fn foreign_member(&mut self) -> Result<Option<(MemberInfo, TarHead)>> {
        loop {
            self.input.member = None;
            let Some(head) = read_head(&mut self.input, Maker::Other)? else { return Ok(None) };
            let name = OsString::from_vec(foreign_name(&head.file.name));
            if head.is_folder {
                self.names.add_folder(&name).map_err(|cause| self.invalid(cause))?;
                self.folders.insert(name, head.file);
                continue;
            }
            let Some(index) = self.leftovers.iter().position(|it| name == *it) else {
                self.names.add(&name).map_err(|cause| self.invalid(cause))?;
                let info = MemberInfo {
                    name,
                    kind: MemberKind::Foreign,
                    length: head.file.length,
                    may_be_short: false,
                };
                return Ok(Some((info, head)));
            };
            // Another tool extracted it along with the files. It describes an archive that is gone.
            self.leftovers.swap_remove(index);
            let stored = read_runs(&mut self.input, &head, &mut |_| Ok(()))?;
            self.input.take(stored + tar_padding(stored).len() as u64, |_| Ok(()))?;
        }
    }

    /// Hands `put` bytes of the current member's stored data. Each call begins past the last.
    pub(crate) fn data(
        &mut self,
        offset: u64,
        length: u64,
        put: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let is_ahead = |it: &&mut Current| it.at <= offset && offset + length <= it.stored;
        let Some(current) = self.current.as_mut().filter(is_ahead) else {
            return Err(Error::internal("an archive was read out of order"));
        };
        let gap = offset - std::mem::replace(&mut current.at, offset + length);
        self.input.take(gap, |_| Ok(()))?;
        self.input.take(length, put)
    }

    fn check_digests(&mut self) -> Result<()> {
        let (json, length) = self.json(DIGESTS)?;
        let stated = Digests::parse(&json[..length]).map_err(|cause| self.invalid(&cause))?.members;
        if stated.len() != self.digests.len() {
            return Err(self.invalid("it does not have one entry for each member"));
        }
        let files = self.manifest.iter().flat_map(|it| &it.files).map(|file| file.name.as_bytes());
        let names = [MANIFEST.as_bytes()].into_iter().chain(files);
        for ((stated, found), name) in stated.iter().zip(&self.digests).zip(names) {
            let cause = match (stated.header == found.header, stated.data == found.data) {
                (true, true) => continue,
                (false, _) => "its headers or its map do not have the digest that was packed",
                (true, false) => "its data does not have the digest that was packed",
            };
            self.input.begin(name);
            return Err(self.input.refusal(ErrorKind::DigestMismatch, cause));
        }
        Ok(())
    }

    /// Fails unless the index is the one that follows from all before it. So a reader of the index
    /// gets the same files as a reader of the stream.
    fn check_index(&mut self) -> Result<()> {
        let Some(mut index) = self.input.index.take() else { return Ok(()) };
        self.input.begin(INDEX.as_bytes());
        let (rest, mut hasher, mut end) = (index.take(true), blake3::Hasher::new(), Vec::new());
        let (wanted, size) = (&rest[rest.len() - INDEX_END..], index_size(&rest).unwrap_or(0));
        if self.input.block()? == own_header(INDEX, size) {
            self.input.take(size - INDEX_END as u64, |bytes| hasher.write_all(bytes).or(Ok(())))?;
            self.input.take(INDEX_END as u64, |bytes| end.write_all(bytes).or(Ok(())))?;
        }
        match end == wanted && end.starts_with(hasher.finalize().as_bytes()) {
            true => Ok(()),
            false => Err(self.invalid("it is damaged, or does not describe the files before it")),
        }
    }

    /// Our own archive ends in two blocks of zeros. A foreign one may have any number of zeros.
    fn end(&mut self) -> Result<()> {
        self.input.member = None;
        let is_own = self.manifest.is_some();
        if is_own && [self.input.block()?, self.input.block()?] != [[0; 512]; 2] {
            return Err(self.invalid(TRAILING_BYTES));
        }
        let has_ended = self.input.ends_in_zeros(if is_own { 0 } else { u64::MAX })?;
        let frames = &self.input.chunks.frames;
        if !has_ended || is_own && frames.is_padded {
            return Err(self.invalid(TRAILING_BYTES));
        } else if is_own && frames.lacks_seek_table(self.format() > Some(1)) {
            return Err(self.invalid("its seek table is cut off or damaged"));
        }
        self.check_unchanged()
    }
}
