//! The names of options, as each language writes them.

/// How a message writes the name of an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Spelling {
    /// As Rust, C and Python do: `allow_resize`, and `reflink=always`.
    Library,
    /// As the command does: `--allow-resize`, and `--reflink=always`.
    Command,
    /// As Go does: `AllowResize`, and `ReflinkAlways`.
    Go,
}

impl Spelling {
    /// Rewrites each name that stands between backticks. `name|flag` has the command's own flag.
    pub fn apply(self, text: &str) -> String {
        let part = |(index, part): (usize, &str)| match index % 2 {
            0 => part.to_owned(),
            _ => self.name(part),
        };
        text.split('`').enumerate().map(part).collect()
    }

    fn name(self, names: &str) -> String {
        let (name, flag) = names.split_once('|').unwrap_or((names, names));
        match self {
            Self::Library => name.to_owned(),
            Self::Command => format!("--{}", flag.replace('_', "-")),
            Self::Go => name.split(['_', '=']).flat_map(capitalized).collect(),
        }
    }
}

fn capitalized(word: &str) -> impl Iterator<Item = char> {
    word.char_indices().map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_its_own_names() {
        let text = "set `allow_resize`, `reflink=never` or `map_file|ranges`";
        let spelled = [Spelling::Library, Spelling::Command, Spelling::Go].map(|it| it.apply(text));
        let expected = [
            "set allow_resize, reflink=never or map_file",
            "set --allow-resize, --reflink=never or --ranges",
            "set AllowResize, ReflinkNever or MapFile",
        ];
        assert_eq!(spelled, expected);
    }
}
