//! Which Linux this is.

/// Its first two numbers, such as 5 and 10. Asking `uname` would add a call to seccomp filters.
pub(crate) fn linux_version() -> Option<(u32, u32)> {
    let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").ok()?;
    let mut numbers = release.split(|it: char| !it.is_ascii_digit()).map(|it| it.parse().ok());
    numbers.next()?.zip(numbers.next()?)
}
