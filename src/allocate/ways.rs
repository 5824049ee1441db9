//! The ways out of a refusal, each as words and as settings.

use crate::message::{Sentence, Setting, sentence};
use crate::refusal::Refusal;

pub struct Way {
    pub words: Sentence,
    /// None, if it is no option that must change.
    pub settings: Vec<Setting>,
}

impl Way {
    /// One setting, and the phrase that a script sees for it.
    pub fn of(phrase: String, setting: Setting) -> Self {
        Self { words: Sentence::setting_as(phrase, setting.clone()), settings: vec![setting] }
    }

    pub fn without_settings(phrase: String) -> Self {
        Self { words: phrase.into(), settings: Vec::new() }
    }

    /// `other` must be done as well.
    pub fn and(mut self, joint: &str, other: Self) -> Self {
        self.settings.extend(other.settings);
        Self { words: sentence![self.words, joint, other.words], ..self }
    }
}

/// `refuse` is given the advice to use any one of the ways, which become its remedies.
pub fn advised(ways: Vec<Way>, refuse: impl FnOnce(Sentence) -> Refusal) -> Refusal {
    let advice = sentence!["Use ", Sentence::join(ways.iter().map(|way| way.words.clone()), ", or ")];
    ways.into_iter().fold(refuse(advice), |refusal, way| refusal.remedy(way.settings))
}
