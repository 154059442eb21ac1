//! Bases, diffs, parents and members: from Python's values to the library's.

use std::path::PathBuf;

use holecopy::{Archive, Diff, Input, Member};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFrozenSet, PyInt, PySet};

use crate::arguments::{HeldFile, Object, bytes_of, descriptor, is_path, no_memory};
use crate::arguments::{path, wrong_type};
use crate::call::Call;
use crate::ranged::Ranged;
use crate::results::{invalid, python};
use crate::values::FromOption;
use crate::{lists, streams};

impl Call {
    pub fn input(&self, what: &str, value: &Object<'_>) -> PyResult<Input> {
        if is_path(value)? {
            return self.path(what, value).map(Into::into);
        }
        input(what, value, self)
    }

    pub fn diff(&self, what: &str, value: &Object<'_>) -> PyResult<Diff> {
        if is_path(value)? {
            return self.path(what, value).map(Into::into);
        }
        diff(value, self)
    }

    pub fn diffs(&self, _what: &str, list: &Object<'_>) -> PyResult<Vec<Diff>> {
        if list.is_instance_of::<PySet>() || list.is_instance_of::<PyFrozenSet>() {
            return Err(wrong_type("diffs", "in order, oldest first", list));
        }
        lists::read("diffs", list, Some(&self.cancel), |_, item| diff(&item, self))
    }

    pub fn members(&self, what: &str, list: &Object<'_>) -> PyResult<Vec<Member>> {
        lists::read(what, list, Some(&self.cancel), |_, item| member(&item, self))
    }
}

/// A path, an open file, a `Ranged` or an `Archive`.
fn input(what: &str, value: &Object<'_>, call: &Call) -> PyResult<Input> {
    if !value.is_instance(python!(value.py(), "_values", "Archive")?)? {
        return source(what, value, call);
    }
    let archive = archive("an archive's source", &value.getattr("source")?, true, call)?;
    Ok(match name(value, "member")? {
        Some(member) => archive.member(member).into(),
        None => archive.into(),
    })
}

/// A path, an open file or a `Ranged`.
fn source(what: &str, value: &Object<'_>, call: &Call) -> PyResult<Input> {
    if is_ranged(value)? {
        let ranged = Ranged::new(value)?;
        call.keep(&ranged.read_at);
        return Ok(ranged.into());
    }
    file(what, value, call)
}

fn is_ranged(value: &Object<'_>) -> PyResult<bool> {
    value.is_instance(python!(value.py(), "_values", "Ranged")?)
}

fn file(what: &str, file: &Object<'_>, call: &Call) -> PyResult<Input> {
    let is_number = file.is_instance_of::<PyInt>() && !file.is_instance_of::<PyBool>();
    if is_path(file)? || !(is_number || file.hasattr("fileno")?) {
        return path(what, file).map(Input::from);
    } else if !call.opens_image() {
        return HeldFile::new(what, file).map(Input::from_file);
    }
    // The caller may close the file long before the image, and its number may then be another's.
    let own = descriptor(what, file)?.try_clone_to_owned();
    own.map(Input::from_file).map_err(|error| invalid(file.py(), format!("{what}: {error}")))
}

/// A file object is a stream, unless it is a plain file and is to be read `in_parts`.
fn archive(what: &str, value: &Object<'_>, in_parts: bool, call: &Call) -> PyResult<Archive> {
    let is_plain = || python!(value.py(), "_files", "settle")?.call1((value,))?.is_truthy();
    let is_stream = !(is_path(value)? || value.is_instance_of::<PyInt>() || is_ranged(value)?);
    Ok(Archive::new(match is_stream && !(in_parts && is_plain()?) {
        true => Input::from_archive_stream(streams::Input::new(what, value, &call.interpreter)?),
        false => source(what, value, call)?,
    }))
}

fn diff(value: &Object<'_>, call: &Call) -> PyResult<Diff> {
    let py = value.py();
    if !value.is_instance(python!(py, "_values", "Diff")?)? {
        return input("a diff that is not a holecopy.Diff", value, call).map(Diff::from);
    }
    let (file, what) = (value.getattr("path")?, "a diff's path");
    let is_archive = bool::read("is_archive", &value.getattr("is_archive")?)?;
    let mut diff: Diff = if is_archive && !file.is_instance(python!(py, "_values", "Archive")?)? {
        archive(what, &file, call.opens_image(), call)?.into()
    } else {
        input(what, &file, call)?.into()
    };
    if let Some(member) = name(value, "member")?
        && diff.member.replace(member.into()).is_some()
    {
        return Err(invalid(py, "a diff and its archive both name a member".into()));
    }
    with_map(diff, value, call)
}

fn member(value: &Object<'_>, call: &Call) -> PyResult<Member> {
    let py = value.py();
    if !value.is_instance(python!(py, "_values", "Member")?)? {
        return Err(wrong_type("a member", "a holecopy.Member, which says its kind", value));
    }
    let mut member = match (attribute(value, "data")?, value.getattr("path")?) {
        (None, path) => Member::diff(file("a member's path", &path, call)?.into()),
        (Some(_), path) if !path.eq("")? => {
            return Err(invalid(py, "a member has a path or data, and not both".into()));
        }
        (Some(data), _) => {
            let bytes = bytes_of(&data)?.ok_or_else(|| wrong_type("data", "bytes-like", &data))?;
            let mut copy = Vec::new();
            copy.try_reserve_exact(bytes.len()).map_err(|_| no_memory(py))?;
            copy.extend_from_slice(&bytes);
            Member::bytes("", copy)
        }
    };
    member.kind = FromOption::read("kind", &value.getattr("kind")?)?;
    member.file = with_map(member.file, value, call)?;
    member.name = name(value, "name")?.map(Into::into);
    member.parent = attribute(value, "parent")?.map(|it| input("parent", &it, call)).transpose()?;
    Ok(member)
}

/// An attribute, unless it is `None`.
fn attribute<'py>(value: &Object<'py>, name: &str) -> PyResult<Option<Object<'py>>> {
    Ok(Some(value.getattr(name)?).filter(|it| !it.is_none()))
}

/// An attribute that is a name or a path.
fn name(value: &Object<'_>, name: &str) -> PyResult<Option<PathBuf>> {
    attribute(value, name)?.map(|it| path(name, &it)).transpose()
}

/// Adds the `ranges` and the `map_file` of a `Diff` or a `Member`.
fn with_map(mut diff: Diff, value: &Object<'_>, call: &Call) -> PyResult<Diff> {
    let list = attribute(value, "ranges")?;
    diff.ranges = list.map(|list| lists::ranges(&list, &call.cancel)).transpose()?;
    diff.map_file = name(value, "map_file")?;
    Ok(diff)
}

/// A parent. It needs nothing of its job's call, since the library refuses a stream unread.
impl FromOption for Input {
    fn read(name: &str, value: &Object<'_>) -> PyResult<Self> {
        input(name, value, &Call::with(None, None)?)
    }
}
