//! The patterns of `--exclude`, which read as those of a `.gitignore` do.

use std::path::Path;
use std::str::FromStr;

use glob::{MatchOptions, Pattern};

#[derive(Clone)]
pub struct Glob {
    pattern: Pattern,
    whole_path: bool,
    only_directories: bool,
}

impl FromStr for Glob {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let body = text.trim_end_matches('/');
        let relative = body.strip_prefix("./").unwrap_or(body).trim_start_matches('/');
        if relative.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err("no path below SRC can match it");
        }
        Ok(Self {
            pattern: Pattern::new(relative).map_err(|error| error.msg)?,
            whole_path: body.contains('/'),
            only_directories: text.ends_with('/'),
        })
    }
}

impl Glob {
    /// Whether the entry at `path` below the root matches. Wildcards match bytes that are not UTF-8.
    pub fn matches(&self, path: &Path, is_directory: bool) -> bool {
        let name = path.file_name().filter(|_| !self.whole_path).unwrap_or(path.as_os_str());
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        (is_directory || !self.only_directories)
            && self.pattern.matches_with(&name.to_string_lossy(), options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slash_ties_a_pattern_to_the_root() {
        for (glob, file, expected) in [
            ("*.log", "var/log/a.log", true),
            ("*.log", ".log", true),
            ("*.log", "a.LOG", false),
            ("log", "var/log", true),
            ("/log", "var/log", false),
            ("./log", "log", true),
            ("var/*", "var/log", true),
            ("var/*", "var/log/a", false),
            ("var/*", "usr/var/log", false),
            ("var/**/a", "var/log/old/a", true),
            ("log/", "var/log", false),
        ] {
            let matched = glob.parse::<Glob>().unwrap().matches(file.as_ref(), false);
            assert_eq!(matched, expected, "{glob} on {file}");
        }
        assert!("log/".parse::<Glob>().unwrap().matches("var/log".as_ref(), true));
    }

    #[test]
    fn a_pattern_that_cannot_match_is_refused() {
        for glob in ["", "/", ".", "../a", "a//b", "[a"] {
            assert!(glob.parse::<Glob>().is_err(), "{glob}");
        }
    }
}
