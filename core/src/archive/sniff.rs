//! Tells from its first bytes whether a file is one of our archives.

use super::other_kinds::{compressor, is_tar};
use super::wrapper::{Unwrapper, Wrapper};
use crate::error::{Context, Name, Op, Result};
use crate::format::{TAR_BLOCK, begins_with_manifest};
use crate::source::Source;
use crate::workers::{Job, reserve};

/// zstd gives nothing before it has a whole block, which may take 128 KiB.
const COMPRESSED_START: usize = 256 << 10;

/// Whether a file begins as an archive that `pack` made: plain, compressed, or compressed once more.
///
/// A guest controls the first page of its memory, so this may be a reason to refuse a file, but never
/// to read it as an archive. No content makes it fail. Most files take one read of 512 bytes.
pub(crate) fn begins_as_archive(job: &Job<'_>, file: &dyn Source) -> Result<bool> {
    let mut start = read_start(job, file, TAR_BLOCK as usize)?;
    if Wrapper::of(&start).is_some() {
        start = read_start(job, file, COMPRESSED_START)?;
    }
    for _ in 0..2 {
        job.control.checkpoint()?;
        if let Some(wrapper) = Wrapper::of(&start) {
            start = unwrap_start(wrapper, &start, file.name())?;
        }
    }
    Ok(begins_with_manifest(&start))
}

/// Whether a file begins as a tar archive or a compressed file of any maker does.
pub(crate) fn begins_as_container(job: &Job<'_>, file: &dyn Source) -> Result<bool> {
    let start = read_start(job, file, TAR_BLOCK as usize)?;
    Ok(Wrapper::of(&start).is_some() || is_tar(&start) || compressor(&start).is_some())
}

fn zeros(length: usize, name: Name<'_>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reserve(&mut bytes, length).during(Op::Read, name)?;
    bytes.resize(length, 0);
    Ok(bytes)
}

fn read_start(job: &Job<'_>, file: &dyn Source, most: usize) -> Result<Vec<u8>> {
    let mut bytes = zeros(file.length().min(most as u64) as usize, file.name())?;
    file.read_exactly(&job.control, &mut bytes, 0).map(|()| bytes)
}

/// As much of the content as these bytes give before they end or turn out to be wrong.
fn unwrap_start(wrapper: Wrapper, mut bytes: &[u8], name: Name<'_>) -> Result<Vec<u8>> {
    let mut unwrapper = match Unwrapper::new(wrapper, name) {
        // This build lacks zstd, so it cannot tell.
        Err(error) if error.errno() != libc::ENOMEM => return Ok(Vec::new()),
        made => made?,
    };
    let (mut content, mut length) = (zeros(COMPRESSED_START, name)?, 0);
    while length < content.len() {
        // A step that fails gives nothing, so the first header is asked for by itself.
        let end = if length < TAR_BLOCK as usize { TAR_BLOCK as usize } else { content.len() };
        match unwrapper.step(bytes, &mut content[length..end]) {
            Ok(step) if step.is_stuck() => break,
            Ok(step) => (bytes, length) = (&bytes[step.taken..], length + step.made),
            Err(error) => {
                wrapper.fault(error, name)?;
                break;
            }
        }
    }
    content.truncate(length);
    Ok(content)
}

#[cfg(test)]
#[cfg(feature = "zstd")]
mod tests {
    use std::io::{Seek, SeekFrom};
    use std::os::fd::AsFd;
    use std::process::Command;

    use super::*;
    use crate::file::File;
    use crate::report::CopyReport;
    use crate::sys::OFlags;
    use crate::{Compression, CopyOptions, Member, PackOptions, pack};

    #[test]
    fn our_archives_are_known_in_every_wrapping_and_nothing_else_is() {
        let directory = tempfile::tempdir().unwrap();
        let path = |name| directory.path().join(name);
        std::fs::write(path("noise"), Vec::from_iter((0..900_000).map(|_| fastrand::u8(..))))
            .unwrap();
        for (name, compression) in [("plain", Compression::None), ("packed", Compression::Zstd)] {
            let options = PackOptions::new().compression(compression);
            pack(&[Member::image(path("noise"))], &path(name), &options).unwrap();
        }
        for (script, expected) in [
            ("cat plain", true),
            ("cat packed", true),
            ("head -c 1000 packed", true),
            ("zstd --long=27 <plain", true),
            ("pzstd -qc plain", true),
            ("gzip <plain", true),
            ("gzip <packed", true),
            ("zstd <plain | zstd", true),
            ("true", false),
            ("cat noise", false),
            ("head -c 500 plain", false),
            ("tar -cz noise", false),
            ("zstd <noise", false),
            ("head -c 9 packed; cat noise", false),
            ("gzip <plain | head -c 10; cat noise", false),
        ] {
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("({script}) >it")]).current_dir(&directory);
            assert!(shell.status().unwrap().success(), "{script}");
            let mut open = std::fs::File::open(path("it")).unwrap();
            open.seek(SeekFrom::Start(7)).unwrap();
            let check = &mut |job: &Job<'_>, _: &mut CopyReport| {
                let file = File::borrow(open.as_fd(), OFlags::RDONLY, Name::Role("it"))?;
                assert_eq!(begins_as_archive(job, &file)?, expected, "{script}");
                Ok(())
            };
            Job::run(CopyOptions::new().common(), check).unwrap();
            assert_eq!(open.stream_position().unwrap(), 7);
        }
    }
}
