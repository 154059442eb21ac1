//! The library's options as flags, and as text.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::fs::{File, Metadata};
use std::io;
use std::marker::PhantomData;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use clap::builder::{
    OsStringValueParser, PossibleValuesParser, StringValueParser, TypedValueParser,
};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use holecopy::*;

use crate::values::{descriptor, octal, size};

/// What a flag takes.
pub enum Value {
    Switch,
    Size,
    Number,
    Octal,
    Metadata,
    Digest,
    Path,
    Input,
    /// Only a request can give these. The command takes a map file or a bitmap.
    Ranges,
    Directory,
    /// One name each time that it is given.
    Names,
    OneOf(Vec<String>),
}

impl Value {
    pub fn one_of(all: &[impl ToString]) -> Self {
        Self::OneOf(all.iter().map(ToString::to_string).collect())
    }

    /// Has clap check the value, and store it as the text that `Options::set` takes.
    fn describe(self, arg: Arg) -> Arg {
        fn checked<T: ToString + 'static, E: Display + 'static>(
            parse: fn(&str) -> Result<T, E>,
        ) -> impl TypedValueParser<Value = OsString> {
            StringValueParser::new().try_map(move |text| match parse(&text) {
                Ok(value) => Ok(value.to_string().into()),
                Err(error) => Err(error.to_string()),
            })
        }
        match self {
            Self::Switch => arg.action(ArgAction::SetTrue),
            Self::Size => arg.value_name("SIZE").value_parser(checked(size)),
            Self::Number => arg.value_name("N").value_parser(checked(str::parse::<u64>)),
            Self::Octal => arg.value_name("OCTAL").value_parser(checked(octal)),
            Self::Metadata => arg
                .value_name("LIST")
                .value_parser(checked(|text| text.parse::<Preserve>().map(|_| text.to_owned()))),
            Self::Digest => arg.value_name("DIGEST").value_parser(checked(str::parse::<Digest>)),
            Self::Path | Self::Input | Self::Ranges => {
                arg.value_name("FILE").value_parser(OsStringValueParser::new())
            }
            Self::Directory => arg.value_name("DIR").value_parser(OsStringValueParser::new()),
            Self::Names => arg
                .value_name("NAME")
                .action(ArgAction::Append)
                .value_parser(OsStringValueParser::new()),
            Self::OneOf(names) => arg
                .value_name("HOW")
                .value_parser(PossibleValuesParser::new(names).map(OsString::from)),
        }
    }
}

/// The type of an option's field.
pub trait FromText {
    fn set(&mut self, text: &OsStr) -> Result<()>;

    /// Takes a request's `NAME.fd`.
    fn set_descriptor(&mut self, _text: &OsStr) -> Result<()> {
        Err(Error::invalid_argument("this option takes no descriptor"))
    }

    /// Takes an input that several of a request's words describe.
    fn set_input(&mut self, _input: &Input) {}
}

/// A directory by its path. Each is opened once, and stays open until the process ends.
impl FromText for Option<BorrowedFd<'_>> {
    fn set(&mut self, text: &OsStr) -> Result<()> {
        static OPEN: Mutex<BTreeMap<OsString, &File>> = Mutex::new(BTreeMap::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if !open.contains_key(text) {
            let flags = libc::O_PATH | libc::O_DIRECTORY;
            let directory = File::options().read(true).custom_flags(flags).open(text);
            let directory = directory.map_err(|error| {
                Error::invalid_argument(format!("cannot use {} as a root: {error}", escape(text)))
            })?;
            open.insert(text.into(), Box::leak(Box::new(directory)));
        }
        *self = open.get(text).map(|&directory| File::as_fd(directory));
        Ok(())
    }

    fn set_descriptor(&mut self, text: &OsStr) -> Result<()> {
        descriptor(text).map(|fd| *self = Some(fd))
    }
}

pub fn parse<T: std::str::FromStr<Err: Display>>(text: &OsStr) -> Result<T> {
    let parsed = text.to_string_lossy().parse();
    parsed.map_err(|error| Error::invalid_argument(format!("{}: {error}", escape(text))))
}

macro_rules! parsed {
    ($($type:ty),+) => {$(
        impl FromText for $type {
            fn set(&mut self, text: &OsStr) -> Result<()> {
                parse(text).map(|value| *self = value)
            }
        }

        impl FromText for Option<$type> {
            fn set(&mut self, text: &OsStr) -> Result<()> {
                parse(text).map(|value| *self = Some(value))
            }
        }
    )+};
}

parsed!(
    bool,
    u32,
    u64,
    usize,
    Algorithm,
    Cache,
    Compression,
    Digest,
    Holes,
    Preserve,
    Reflink,
    Sparse,
    Strategy,
    SyncMode
);

impl FromText for Vec<OsString> {
    fn set(&mut self, text: &OsStr) -> Result<()> {
        self.push(text.into());
        Ok(())
    }
}

impl FromText for Option<PathBuf> {
    fn set(&mut self, text: &OsStr) -> Result<()> {
        *self = Some(text.into());
        Ok(())
    }
}

impl FromText for Option<Input> {
    fn set(&mut self, text: &OsStr) -> Result<()> {
        *self = Some(text.into());
        Ok(())
    }

    fn set_descriptor(&mut self, text: &OsStr) -> Result<()> {
        descriptor(text).map(|fd| *self = Some(Input::from_file(fd)))
    }

    fn set_input(&mut self, input: &Input) {
        *self = Some(input.clone());
    }
}

impl FromText for Option<Vec<Range>> {
    fn set(&mut self, text: &OsStr) -> Result<()> {
        parse_ranges(text).map(|ranges| *self = Some(ranges))
    }
}

/// Reads `SOURCE:DESTINATION:LENGTH`, any number of times with commas between.
pub fn parse_ranges(text: &OsStr) -> Result<Vec<Range>> {
    let range = |text: &str| {
        let mut numbers = text.split(':').map(|number| parse(number.as_ref()));
        let mut next = || numbers.next().unwrap_or_else(|| parse("".as_ref()));
        Ok(Range::new(next()?, next()?, next()?))
    };
    text.to_string_lossy().split_terminator(',').map(range).collect()
}

/// What a job is given besides text.
#[derive(Clone, Default)]
pub struct Callbacks<'a> {
    pub cancel: CancelToken,
    pub progress: Option<ProgressFn<'a>>,
    pub filter: Option<FilterFn<'a>>,
    pub on_error: Option<OnErrorFn<'a>>,
    pub on_member: Option<OnMemberFn<'a>>,
    pub on_bytes: Option<OnBytesFn<'a>>,
}

/// The options of a job.
pub trait Options<'a>: Default {
    /// Each one's name, value and description.
    fn flags() -> Vec<(&'static str, Value, &'static str)>;

    /// Does nothing if there is no option of this name.
    fn set(&mut self, name: &str, text: &OsStr) -> Result<()>;

    fn set_input(&mut self, name: &str, input: &Input);

    fn set_callbacks(&mut self, callbacks: Callbacks<'a>);
}

/// Implements [`Options`], given the callbacks and then the flags.
macro_rules! flags {
    ($type:ident [$($callback:ident)*] $($field:ident: $value:expr, $help:literal;)*) => {
        impl<'a> crate::flags::Options<'a> for $type<'a> {
            fn flags() -> Vec<(&'static str, Value, &'static str)> {
                vec![$((stringify!($field), $value, $help)),*]
            }

            fn set(&mut self, _name: &str, _text: &std::ffi::OsStr) -> Result<()> {
                $(if _name == stringify!($field) {
                    crate::flags::FromText::set(&mut self.$field, _text)?;
                } else if _name.strip_suffix(".fd") == Some(stringify!($field)) {
                    crate::flags::FromText::set_descriptor(&mut self.$field, _text)?;
                })*
                Ok(())
            }

            fn set_input(&mut self, _name: &str, _input: &holecopy::Input) {
                $(if _name == stringify!($field) {
                    crate::flags::FromText::set_input(&mut self.$field, _input);
                })*
            }

            fn set_callbacks(&mut self, callbacks: crate::flags::Callbacks<'a>) {
                self.cancel = Some(callbacks.cancel);
                $(self.$callback = callbacks.$callback;)*
            }
        }
    };
}

pub(crate) use flags;

/// The flags of the options `O` that were given.
#[derive(Default)]
pub struct Flags<O>(Vec<(&'static str, OsString)>, PhantomData<O>);

impl<O> Flags<O> {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(name, _)| *name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|given| given == name)
    }

    fn root(&self, option: &str) -> Result<Option<BorrowedFd<'static>>> {
        let (mut root, mut given) = (None, self.0.iter().filter(|(name, _)| *name == option));
        given.try_for_each(|(_, text)| root.set(text)).map(|()| root)
    }

    /// What a path is, beneath the root of this name if that is given.
    pub fn look(&self, option: &'static str, path: &Path, follows: bool) -> Result<Metadata> {
        let flags = libc::O_PATH | if follows { 0 } else { libc::O_NOFOLLOW };
        let status = open_beneath(self.root(option)?, path, flags)?.metadata();
        status
            .map_err(|it| Error::invalid_argument(format!("cannot examine {}: {it}", escape(path))))
    }

    /// Whether a job's result at this path is a block device.
    pub fn is_device(&self, path: &Path) -> bool {
        self.look("destination_root", path, true).is_ok_and(|it| it.file_type().is_block_device())
    }

    /// Opens a file that the command reads itself, beneath the root of this name if that is given.
    pub fn open(&self, option: &str, path: &Path) -> io::Result<File> {
        match self.root(option)? {
            None => File::open(path),
            root => open_beneath(root, path, libc::O_RDONLY)
                .map_err(|it| io::Error::other(it.message(Spelling::Command))),
        }
    }

    /// `T` is `O`, with the lifetime of the callbacks.
    pub fn options<'a, T: Options<'a>>(&self, callbacks: Callbacks<'a>) -> Result<T> {
        let mut options = T::default();
        options.set_callbacks(callbacks);
        self.0.iter().try_for_each(|(name, text)| options.set(name, text)).map(|()| options)
    }
}

/// The command has flags of its own for a list of ranges, for the map file that holds one, for
/// `in_memory`, and for `no_clobber`, which there wins over `overwrite`. It has no ranged source, and
/// so no `requests`.
fn on_command_line<O: Options<'static>>()
-> impl Iterator<Item = (&'static str, Value, &'static str)> {
    O::flags().into_iter().filter(|(name, ..)| {
        !matches!(*name, "ranges" | "map_file" | "in_memory" | "no_clobber" | "requests")
    })
}

/// An option that is repeated takes its last value, unless that would drop ranges or a parent in
/// silence.
fn last_value_counts(arg: Arg) -> Arg {
    let id = arg.get_id().clone();
    let is_single = matches!(arg.get_action(), ArgAction::Set | ArgAction::SetTrue);
    if is_single && id != "ranges" && id != "parent" && !arg.is_positional() {
        arg.overrides_with(id)
    } else {
        arg
    }
}

impl<O: Options<'static>> Args for Flags<O> {
    /// A flag that the command has already is shared. These come last, so they settle for all
    /// of its flags what a repeat means.
    fn augment_args(command: Command) -> Command {
        let command = on_command_line::<O>().fold(command, |command, (name, value, help)| {
            if command.get_arguments().any(|arg| arg.get_id() == name) {
                return command;
            }
            let help = Spelling::Command.apply(help.trim_end_matches('.'));
            let arg = Arg::new(name).long(name.replace('_', "-")).help(help);
            let arg = if name == "overwrite" { arg.short('f').visible_alias("force") } else { arg };
            command.arg(value.describe(arg))
        });
        command.mut_args(last_value_counts)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<O: Options<'static>> FromArgMatches for Flags<O> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = on_command_line::<O>().flat_map(|(name, value, _)| {
            let texts: Vec<OsString> = match value {
                Value::Switch => {
                    matches.get_flag(name).then(|| "true".into()).into_iter().collect()
                }
                _ => matches.get_many(name).into_iter().flatten().cloned().collect(),
            };
            texts.into_iter().map(move |text| (name, text))
        });
        Ok(Self(given.collect(), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
