//! Why a search ends before it has an answer.

use crate::error::{self, Error};

#[derive(Debug)]
pub enum Halt {
    /// The stop is overdue.
    Overdue,
    Failed(Error),
}

pub type Result<T> = std::result::Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The answer, or none if it was overdue.
pub fn in_time<T>(outcome: Result<T>) -> error::Result<Option<T>> {
    match outcome {
        Ok(answer) => Ok(Some(answer)),
        Err(Halt::Overdue) => Ok(None),
        Err(Halt::Failed(error)) => Err(error),
    }
}
