//! Block devices as inputs and as destinations. Each lies on a loop device of the test's own.

mod dense;
mod disk;
mod failures;
mod reading;
mod refusals;
mod thin;
mod writers;
mod writing;
