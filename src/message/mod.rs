//! Warnings, faults and refusals as data, so that no caller has to read a sentence.

mod sentence;

use std::collections::BTreeMap;
use std::fmt;

use self::sentence::Part;
pub use self::sentence::Sentence;
pub(crate) use self::sentence::sentence;

/// A warning, a fault or a refusal. It displays as its `text`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
#[non_exhaustive]
pub struct Message {
    /// What happened, such as `"folded"`. A sentence may be reworded in a later version, but not its kind.
    pub kind: &'static str,
    /// False for a warning.
    pub is_fault: bool,
    /// The sentence, which names options as arguments.
    pub text: String,
    /// The islands that it is about, numbered as in the result that it came with. A refusal has none.
    pub islands: Vec<usize>,
    /// The objects and faces that the sentence names.
    pub places: Vec<Place>,
    /// What was counted or measured, by name.
    pub figures: BTreeMap<&'static str, Value>,
    /// Each one mends it, when given to [`Options::with`](crate::Options::with).
    pub remedies: Vec<Remedy>,
    pub(crate) parts: Vec<Part>,
}

/// New values for some options, by name.
pub type Remedy = BTreeMap<&'static str, Value>;

/// An option's name, and a value for it.
pub type Setting = (&'static str, Value);

/// A mesh, or one of its faces.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
#[non_exhaustive]
pub struct Place {
    /// The mesh's name.
    pub object: String,
    /// As the mesh's `faces` number it, or else the index of a triangle.
    pub face: Option<u32>,
}

/// A figure, or the value of an option.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
#[non_exhaustive]
pub enum Value {
    Bool(bool),
    Int(u64),
    Float(f64),
    /// A width and a height.
    Size([u32; 2]),
    /// Of an option that is an enum, the variant's identifier, such as `"KEEP"`.
    Text(String),
}

impl Message {
    pub(crate) fn warning(kind: &'static str, sentence: impl Into<Sentence>) -> Self {
        let sentence: Sentence = sentence.into();
        let (text, Sentence { parts, places }) = (sentence.to_string(), sentence);
        let (islands, figures, remedies) = Default::default();
        Self { kind, is_fault: false, text, islands, places, figures, remedies, parts }
    }

    pub(crate) fn fault(kind: &'static str, sentence: impl Into<Sentence>) -> Self {
        Self { is_fault: true, ..Self::warning(kind, sentence) }
    }

    pub(crate) fn then(self, more: Sentence) -> Self {
        let sentence = Sentence { parts: self.parts, places: self.places }.then(more);
        let (text, Sentence { parts, places }) = (sentence.to_string(), sentence);
        Self { text, parts, places, ..self }
    }

    pub(crate) fn about(mut self, islands: impl IntoIterator<Item = usize>) -> Self {
        self.islands.extend(islands);
        self
    }

    pub(crate) fn figure(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.figures.insert(name, value.into());
        self
    }

    /// No settings add no remedy.
    pub(crate) fn remedy(mut self, settings: impl IntoIterator<Item = Setting>) -> Self {
        self.remedies.extend(Some(Remedy::from_iter(settings)).filter(|remedy| !remedy.is_empty()));
        self
    }
}

/// The sentences of the faults among some messages, or of the warnings.
pub fn sentences(messages: &[Message], of_faults: bool) -> Vec<String> {
    messages.iter().filter(|message| message.is_fault == of_faults).map(Message::to_string).collect()
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// As Python writes it, but for the quotes around text.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => formatter.write_str(if *value { "True" } else { "False" }),
            Self::Int(value) => write!(formatter, "{value}"),
            Self::Float(value) => write!(formatter, "{value}"),
            Self::Size([width, height]) => write!(formatter, "({width}, {height})"),
            Self::Text(value) => formatter.write_str(value),
        }
    }
}

macro_rules! values {
    ($($type:ty: $make:expr),+) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                $make(value)
            }
        }
    )+};
}

values!(
    bool: Self::Bool,
    u32: |value| Self::Int(u64::from(value)),
    usize: |value| Self::Int(value as u64),
    f64: Self::Float,
    [u32; 2]: Self::Size,
    &str: |text| Self::Text(String::from(text))
);
