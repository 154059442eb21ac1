//! The options that ask for a digest of a job's result.

use crate::error::{Error, ErrorKind, Name, Op, Result};
use crate::values::{Algorithm, Digest};

#[derive(Clone, Copy)]
pub(crate) struct WantedDigest {
    pub algorithm: Algorithm,
    expected: Option<Digest>,
}

impl WantedDigest {
    /// From the options `digest`, `expect_digest` and `algorithm`. `None` if they ask for none.
    pub(crate) fn of(
        digest: bool,
        expected: Option<Digest>,
        algorithm: Option<Algorithm>,
    ) -> Result<Option<Self>> {
        match (digest || expected.is_some(), algorithm) {
            (true, _) => Self::new(expected, algorithm).map(Some),
            (false, Some(_)) => Err(Error::of_options("`algorithm` applies only with `digest`")),
            (false, None) => Ok(None),
        }
    }

    pub(crate) fn new(expected: Option<Digest>, algorithm: Option<Algorithm>) -> Result<Self> {
        match (expected.map(|it| it.algorithm()), algorithm) {
            (Some(own), Some(named)) if own != named => Err(Error::of_options(
                "`algorithm` contradicts `expect_digest`, which names its own",
            )),
            (own, named) => {
                Ok(Self { algorithm: own.or(named).unwrap_or(Algorithm::Blake3), expected })
            }
        }
    }

    /// Fails if the result, which is called `name`, does not have the expected digest.
    pub(crate) fn check(&self, found: Digest, name: Name<'_>, is_written: bool) -> Result<()> {
        let Some(expected) = self.expected.filter(|it| *it != found) else { return Ok(()) };
        let outcome =
            if is_written { "it has been written all the same" } else { "nothing was changed" };
        let cause = format!("its digest is {found}, not {expected}; {outcome}");
        Err(name.refused(Op::Verify, ErrorKind::DigestMismatch, cause))
    }
}
