//! Parsers for the values of options.

use std::ffi::OsStr;
use std::fmt::Display;
use std::os::fd::{BorrowedFd, RawFd};
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};

/// One of the library's enums, by its name. The names show in `--help` and in completions.
pub fn one_of<T>(all: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Display + FromStr<Err = holecopy::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().map(T::to_string)).try_map(|name| name.parse())
}

/// A path, even an empty one: the library says what is wrong with it, as in every language.
pub fn any_path() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

/// A number of bytes, with an optional K, M, G or T for a power of 1024.
pub fn size(text: &str) -> Result<u64, &'static str> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match &*unit.to_ascii_uppercase() {
        _ if digits.is_empty() => None,
        "" => Some(0),
        "K" | "KIB" => Some(10),
        "M" | "MIB" => Some(20),
        "G" | "GIB" => Some(30),
        "T" | "TIB" => Some(40),
        _ => None,
    };
    let unit = 1 << shift.ok_or("expected a whole number of bytes, or of K, M, G or T")?;
    digits.parse().ok().and_then(|n: u64| n.checked_mul(unit)).ok_or("it does not fit in 64 bits")
}

/// Permission bits, as `chmod` takes them in digits.
pub fn octal(text: &str) -> Result<u32, &'static str> {
    // To chmod, "+4" would mean something else.
    let mode = u32::from_str_radix(text, 8).ok().filter(|_| !text.starts_with('+'));
    mode.ok_or("expected an octal number, such as 640")
}

/// The descriptors that a request names stay open for as long as its process runs.
pub fn descriptor(text: &OsStr) -> holecopy::Result<BorrowedFd<'static>> {
    let fd = text.to_str().and_then(|it| it.parse::<RawFd>().ok()).filter(|fd| *fd >= 0);
    let fd =
        fd.ok_or_else(|| holecopy::Error::invalid_argument("a descriptor must be a number"))?;
    // SAFETY: the number is not negative, and nothing here closes a descriptor that it was given.
    Ok(unsafe { BorrowedFd::borrow_raw(fd) })
}

/// A memory slot's offset and length.
pub fn slot(text: &str) -> Result<(u64, u64), &'static str> {
    let (offset, length) = text.split_once(':').ok_or("expected two sizes, such as 3G:512M")?;
    Ok((size(offset)?, size(length)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_powers_of_1024() {
        let sizes = ["0", "4096", "4k", "3M", "2GiB", "1T"].map(|text| size(text).unwrap());
        assert_eq!(sizes, [0, 4096, 4096, 3 << 20, 2 << 30, 1 << 40]);
    }

    #[test]
    fn a_size_that_could_be_misread_is_refused() {
        for text in ["", "M", "1.5G", "1MB", "-1", "1 K", "16777216T", "18446744073709551616"] {
            assert!(size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_mode_is_octal() {
        assert_eq!((octal("640"), octal("04755")), (Ok(0o640), Ok(0o4755)));
        for text in ["", "8", "u+x", "+4", "-1"] {
            assert!(octal(text).is_err(), "{text}");
        }
    }
}
