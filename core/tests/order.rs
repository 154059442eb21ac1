//! A module of core uses only those above it in `lib.rs`. Nor is there any circle among the files
//! of a folder, the modules of the command, or those of the Python package and its extension.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn source() -> PathBuf {
    in_workspace("core/src")
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().to_owned()
}

/// Takes away the files that use none that is left. A circle stays behind.
fn assert_no_circle(folder: &Path, mut uses: BTreeMap<String, BTreeSet<String>>) {
    while let Some((file, _)) =
        uses.iter().find(|(_, it)| it.iter().all(|it| !uses.contains_key(it)))
    {
        uses.remove(&file.clone());
    }
    assert!(uses.is_empty(), "in {}: {uses:#?}", folder.display());
}

/// The code of a file, without its comments and its tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| !["#[cfg(test)]", "#![cfg(test)]"].contains(line));
    lines.filter(|line| !line.trim().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// What lies directly in a folder.
fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// A module's file or folder, and all that is below it.
fn tree(path: PathBuf) -> Vec<PathBuf> {
    match path.is_dir() {
        true => entries(&path).into_iter().flat_map(tree).chain([path]).collect(),
        false => vec![path.with_extension("rs")],
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The names that follow `prefix` anywhere in the code, also those in braces.
fn named_after<'a>(code: &'a str, prefix: &str) -> BTreeSet<&'a str> {
    let names = |rest: &'a str| match rest.strip_prefix('{') {
        Some(list) => words(list.split('}').next().unwrap()).collect(),
        None => words(rest).take(1).collect::<Vec<_>>(),
    };
    code.split(prefix).skip(1).flat_map(names).collect()
}

/// The modules of `lib.rs`, in the groups that blank lines set apart.
fn groups() -> Vec<Vec<String>> {
    let modules = |group: &str| -> Vec<_> {
        let names = group.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
        names.map(str::to_owned).collect()
    };
    code(&source().join("lib.rs")).split("\n\n").map(modules).filter(|it| !it.is_empty()).collect()
}

#[test]
fn a_module_uses_only_those_above_it() {
    let groups = groups();
    assert!(groups.len() > 8, "{groups:?}");
    for (level, group) in groups.iter().enumerate() {
        for module in group {
            for path in tree(source().join(module)).iter().filter(|it| it.is_file()) {
                for used in named_after(&code(path), "crate::") {
                    let is_above = groups[..level].iter().flatten().any(|it| it == used);
                    assert!(is_above || used == module, "{} uses {used}", path.display());
                }
            }
        }
    }
}

#[test]
fn the_files_of_a_folder_form_no_circle() {
    let tops = [source(), in_workspace("cli/src")];
    for folder in tops.iter().flat_map(|it| entries(it)).flat_map(tree).filter(|it| it.is_dir()) {
        let top = code(&folder.join("mod.rs"));
        // The file that a name of the folder comes from.
        let home = |name: &str| {
            let exports =
                top.split(';').filter_map(|item| item.split_once("use ")?.1.split_once("::"));
            let mut homes = exports.filter(|(_, names)| words(names).any(|it| it == name));
            let is_own = ["fn", "struct", "enum", "const", "type"]
                .iter()
                .any(|kind| top.contains(&format!("{kind} {name}")));
            homes.next().map_or(if is_own { "mod" } else { name }, |(file, _)| file).to_owned()
        };
        let mut uses = BTreeMap::new();
        for path in entries(&folder) {
            // A folder within a folder names its neighbours by their full paths.
            let outer = format!("crate::{}::", folder.file_name().unwrap().display());
            let files = tree(path.clone()).into_iter().filter(|it| it.is_file());
            let code: String = files.map(|it| code(&it)).collect();
            let prefix = if path.is_dir() { &outer } else { "super::" };
            let used: BTreeSet<_> = named_after(&code, prefix).into_iter().map(home).collect();
            assert!(!used.contains("mod"), "{} uses its own mod.rs", path.display());
            uses.insert(stem(&path), used);
        }
        assert_no_circle(&folder, uses);
    }
}

#[test]
fn the_modules_of_the_command_and_of_the_extension_form_no_circle() {
    for folder in ["cli/src", "python/src"].map(in_workspace) {
        let uses = |path: PathBuf| {
            let module = stem(&path);
            let code: String =
                tree(path).iter().filter(|it| it.is_file()).map(|it| code(it)).collect();
            // A macro names its own module in full.
            let used = named_after(&code, "crate::").into_iter().filter(|it| *it != module);
            (module.clone(), used.map(str::to_owned).collect())
        };
        assert_no_circle(&folder, entries(&folder).into_iter().map(uses).collect());
    }
}

#[test]
fn the_modules_of_the_python_package_form_no_circle() {
    let folder = in_workspace("python/holecopy");
    let mut files = entries(&folder);
    files.retain(|it| it.extension().is_some_and(|it| it == "py" || it == "pyi"));
    let modules: BTreeSet<_> = files.iter().map(|it| stem(it)).collect();
    // What is imported from the package, and is no module, comes from its `__init__`.
    let home = |name: &str| if modules.contains(name) { name } else { "__init__" }.to_owned();
    let imported = |line: &str| match words(line).collect::<Vec<_>>()[..] {
        ["from", "holecopy", "import", ref names @ ..] => names.iter().map(|it| home(it)).collect(),
        ["from" | "import", "holecopy", module, ..] => vec![home(module)],
        ["import", "holecopy"] => vec![home("")],
        _ => vec![],
    };
    let uses = |path: &PathBuf| {
        let text = fs::read_to_string(path).unwrap();
        // What is imported for its type alone is never run.
        let (runs, rest) = text.split_once("if TYPE_CHECKING:").unwrap_or((&text, ""));
        let rest = rest.lines().skip_while(|it| it.is_empty() || it.starts_with(' '));
        let text = rest.fold(runs.to_owned(), |text, line| text + line + "\n");
        // Every other part is a docstring.
        let lines = text.split(r#"""""#).step_by(2).flat_map(str::lines);
        (stem(path), lines.filter_map(|it| it.split('#').next()).flat_map(imported).collect())
    };
    assert_no_circle(&folder, files.iter().map(uses).collect());
}
