//! A sentence in parts, of which some stand for settings.
//!
//! Each part has the text that a script sees. The panel and the command put their own words in place of
//! the parts that name an option, and leave the rest alone, so a name that a user gave is never reworded.

use std::fmt;

use super::{Place, Setting, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence {
    pub(super) parts: Vec<Part>,
    pub(super) places: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct Part {
    text: String,
    /// "text", or the name of the function of [`Sentence`] that made it.
    form: &'static str,
    option: Option<&'static str>,
    value: Option<Value>,
}

/// Joins text and other sentences.
macro_rules! sentence {
    ($($part:expr),+ $(,)?) => { $crate::message::Sentence::default()$(.then($part))+ };
}

pub(crate) use sentence;

impl Sentence {
    /// As in `margin_px`, which is "Margin" in the panel.
    pub fn name(option: &'static str) -> Self {
        Self::of(Part { text: option.into(), form: "name", option: Some(option), value: None })
    }

    /// As in `KEEP`, where the option is understood.
    pub fn value(setting: Setting) -> Self {
        Self::of_setting("value", setting.1.to_string(), setting)
    }

    /// As in `scale_mode='KEEP'`, which is "Scale set to Keep" in the panel.
    pub fn setting(setting: Setting) -> Self {
        let quote = if matches!(setting.1, Value::Text(_)) { "'" } else { "" };
        Self::setting_as(format!("{}={quote}{}{quote}", setting.0, setting.1), setting)
    }

    /// A setting that a script sees as a phrase, such as "a margin of at most 2 px".
    pub fn setting_as(text: impl Into<String>, setting: Setting) -> Self {
        Self::of_setting("setting", text.into(), setting)
    }

    /// A setting with its verb, such as "Set tiles to 1".
    pub fn order(text: impl Into<String>, setting: Setting) -> Self {
        Self::of_setting("order", text.into(), setting)
    }

    /// An option's name that a script sees as a phrase, such as "margin".
    pub fn name_as(text: &str, option: &'static str) -> Self {
        Self::of(Part { text: text.into(), form: "name", option: Some(option), value: None })
    }

    /// Makes it one part, which a host with little room may leave out.
    pub fn examples(self) -> Self {
        let part = Part { text: self.to_string(), form: "examples", option: None, value: None };
        Self { parts: vec![part], ..self }
    }

    /// As in `"Cube"`.
    pub fn object(name: &str) -> Self {
        Self { places: vec![Place { object: name.into(), face: None }], ..format!("\"{name}\"").into() }
    }

    /// As in `face 3 of "Cube"`. `noun` is "face" in either case.
    pub fn face(noun: &str, face: u32, object: &str) -> Self {
        let places = vec![Place { object: object.into(), face: Some(face) }];
        Self { places, ..format!("{noun} {face} of \"{object}\"").into() }
    }

    pub fn then(mut self, next: impl Into<Self>) -> Self {
        let Self { parts, places } = next.into();
        for part in parts {
            match self.parts.last_mut() {
                Some(last) if [last.form, part.form] == ["text"; 2] => last.text += &part.text,
                _ => self.parts.push(part),
            }
        }
        self.places.extend(places);
        self
    }

    pub fn join(all: impl IntoIterator<Item = Self>, between: &str) -> Self {
        all.into_iter().reduce(|joined, next| joined.then(between).then(next)).unwrap_or_default()
    }

    fn of_setting(form: &'static str, text: String, (option, value): Setting) -> Self {
        Self::of(Part { text, form, option: Some(option), value: Some(value) })
    }

    fn of(part: Part) -> Self {
        Self { parts: vec![part], places: Vec::new() }
    }
}

impl From<String> for Sentence {
    fn from(text: String) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        Self::of(Part { text, form: "text", option: None, value: None })
    }
}

impl From<&str> for Sentence {
    fn from(text: &str) -> Self {
        String::from(text).into()
    }
}

/// A clause that may not apply.
impl<T: Into<Sentence>> From<Option<T>> for Sentence {
    fn from(clause: Option<T>) -> Self {
        clause.map_or_else(Self::default, Into::into)
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.parts.iter().try_for_each(|part| formatter.write_str(&part.text))
    }
}
