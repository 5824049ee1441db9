//! An error together with its data, for which the error's own fields have no room.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use crate::error::{self, Error};
use crate::message::{Message, Sentence, Setting, Value};

/// Why nothing was packed, and what would mend it.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Refusal {
    /// What [`pack`](crate::pack()) returns.
    pub error: Error,
    /// The same as data.
    pub message: Box<Message>,
}

pub type Result<T> = std::result::Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { message: error.message().into(), error }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

impl Refusal {
    pub(crate) fn conflict(settings: Sentence, reason: Sentence) -> Self {
        let error = Error::Conflict { settings: interned(&settings), reason: reason.to_string() };
        Self { error, message: error::conflict(settings, reason).into() }
    }

    pub(crate) fn lacks(setting: Sentence, what: &'static str, object: &str) -> Self {
        let error = Error::Lacks { setting: interned(&setting), what, object: object.into() };
        Self { error, message: error::lacks(setting, what, object).into() }
    }

    pub(crate) fn does_not_fit(problem: impl Into<Sentence>, advice: Sentence) -> Self {
        let problem: Sentence = problem.into();
        let message = error::does_not_fit(problem.clone(), advice.clone()).into();
        Self {
            error: Error::DoesNotFit { problem: problem.to_string(), advice: advice.to_string() },
            message,
        }
    }

    pub(crate) fn no_room(islands: usize, texture_size: [u32; 2], advice: Sentence) -> Self {
        let error = Error::NoRoom { islands, texture_size, advice: advice.to_string() };
        Self { error, message: error::no_room(islands, texture_size, advice).into() }
    }

    /// Adds to the advice of what does not fit.
    pub(crate) fn advising(mut self, more: Sentence) -> Self {
        if let Error::DoesNotFit { advice, .. } = &mut self.error {
            *advice += &more.to_string();
        }
        Self { message: self.message.then(more).into(), ..self }
    }

    pub(crate) fn figure(self, name: &'static str, value: impl Into<Value>) -> Self {
        Self { message: self.message.figure(name, value).into(), ..self }
    }

    pub(crate) fn remedy(self, settings: impl IntoIterator<Item = Setting>) -> Self {
        Self { message: self.message.remedy(settings).into(), ..self }
    }
}

/// An error names settings in a `&'static str`. Only fixed phrases come here, so little is kept.
fn interned(settings: &Sentence) -> &'static str {
    static KEPT: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let (mut kept, text) = (KEPT.lock().unwrap_or_else(PoisonError::into_inner), settings.to_string());
    let text = kept.get(text.as_str()).copied().unwrap_or_else(|| text.leak());
    kept.insert(text);
    text
}
