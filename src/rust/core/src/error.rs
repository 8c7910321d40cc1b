//! The ways in which a call into the core can fail.

use std::fmt;

/// Why a call gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// An input would break an invariant. The text states the requirement.
    Invalid(&'static str),
    /// Stored trees do not match their checksum.
    Damaged,
    /// The caller asked to stop.
    Stopped,
    /// Memory ran out.
    Memory,
    /// The system refused a thread.
    Threads(String),
}

/// The result of a call into the core.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Fails with `requirement` unless it `holds`.
    pub fn require(holds: bool, requirement: &'static str) -> Result<()> {
        holds.ok_or(Self::Invalid(requirement))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(requirement) => f.write_str(requirement),
            Self::Damaged => f.write_str("the stored trees do not match their checksum"),
            Self::Stopped => f.write_str("the work was stopped"),
            Self::Memory => f.write_str("memory ran out"),
            Self::Threads(cause) => write!(f, "threads could not be started: {cause}"),
        }
    }
}

impl std::error::Error for Error {}
