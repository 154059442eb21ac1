//! The flags that say where a base, its diffs and a parent come from. The doc comments on them are
//! the text of `--help`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::Args;
use holecopy::{Archive, Diff, Error, Input, Result};

use crate::stdin::{at_most_one_dash, is_dash, standard_input};
use crate::summary::count;
use crate::values::any_path;

#[derive(Args)]
pub struct Layers {
    /// The full snapshot: a file or a block device
    #[arg(value_parser = any_path())]
    pub base: PathBuf,
    /// The diffs, sealed or bare, oldest first
    #[arg(value_name = "DIFF", value_parser = any_path())]
    pub diffs: Vec<PathBuf>,
    /// BASE is an archive that `holecopy pack` made, or - for standard input. The base is its only
    /// image, or this member
    #[arg(long, value_name = "MEMBER", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "")]
    pub base_from_archive: Option<OsString>,
    #[command(flatten)]
    pub diff_flags: DiffFlags,
}

impl Layers {
    pub fn inputs(&self) -> Result<(Input, Vec<Diff>)> {
        let base = match &self.base_from_archive {
            Some(member) => {
                at_most_one_dash(self.diffs.iter().chain([&self.base]))?;
                member_of(file_or_stdin(&self.base)?, member)
            }
            None => Input::from(&self.base),
        };
        Ok((base, self.diff_flags.diffs(&self.diffs)?))
    }
}

#[derive(Args)]
pub struct DiffFlags {
    /// Take a diff's ranges from a file saved by `holecopy map --json`. Give it once per diff,
    /// in their order; `auto` stands for a diff's own map
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub ranges: Vec<PathBuf>,
    /// Each DIFF is an archive that `holecopy pack` made, or - for standard input
    #[arg(long, conflicts_with = "ranges")]
    pub from_archives: bool,
    /// The diff to take from an archive that has several. Give it once for all archives, or once
    /// for each, in their order
    #[arg(long, value_name = "NAME", requires = "from_archives")]
    pub member: Vec<OsString>,
}

impl DiffFlags {
    pub fn diffs(&self, paths: &[PathBuf]) -> Result<Vec<Diff>> {
        if !self.from_archives {
            return with_map_files(paths, &self.ranges);
        } else if paths.is_empty() {
            return Err(Error::invalid_argument(
                "--from-archives is for diffs, and there is none; for the base, use --base-from-archive",
            ));
        } else if self.member.len() > 1 && self.member.len() != paths.len() {
            return Err(Error::invalid_argument("give --member once, or once for each archive"));
        }
        at_most_one_dash(paths)?;
        let diff = |(index, path): (usize, &PathBuf)| {
            let mut diff = Diff::from(file_or_stdin(path)?).archive();
            diff.member = self.member.get(index).or(self.member.first()).cloned();
            Ok(diff)
        };
        paths.iter().enumerate().map(diff).collect()
    }
}

#[derive(Args)]
pub struct ParentFlags {
    /// The --parent is an archive that `holecopy pack` made. The parent is this member, or else its
    /// only diff, or else its only image
    #[arg(long, value_name = "MEMBER", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "", requires = "parent")]
    parent_from_archive: Option<OsString>,
}

impl ParentFlags {
    /// The parent, given the file that `--parent` names.
    pub fn within(&self, file: Option<Input>) -> Option<Input> {
        match &self.parent_from_archive {
            Some(member) => file.map(|archive| member_of(archive, member)),
            None => file,
        }
    }
}

/// A flag with no `=MEMBER` gives an empty name, which leaves the choice to the library.
pub fn member_of(archive: Input, member: &OsStr) -> Input {
    let archive = Archive::new(archive);
    if member.is_empty() { archive } else { archive.member(member) }.into()
}

fn file_or_stdin(path: &Path) -> Result<Input> {
    if is_dash(path) { standard_input().map(Input::from_file) } else { Ok(path.into()) }
}

/// The diffs at these paths, each with the map file that `--ranges` names for it.
pub fn with_map_files(paths: &[PathBuf], map_files: &[PathBuf]) -> Result<Vec<Diff>> {
    if !map_files.is_empty() && map_files.len() != paths.len() {
        return Err(Error::invalid_argument(format!(
            "--ranges is given {} for {}; give it once per diff, in their order, with \
             --ranges=auto for a diff that has its own map",
            count(map_files.len() as u64, "time", "times"),
            count(paths.len() as u64, "diff", "diffs"),
        )));
    }
    Ok(paths.iter().enumerate().map(|(i, path)| diff(path, map_files.get(i))).collect())
}

pub fn diff(path: &PathBuf, map_file: Option<&PathBuf>) -> Diff {
    let mut diff = Diff::new(path);
    diff.map_file = map_file.filter(|file| file.as_os_str() != "auto").cloned();
    diff
}
