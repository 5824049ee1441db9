//! The table of options as data, for callers that know options only by name.

use super::define::Range;

/// One option, and the place where its value is kept.
pub struct Row<'a> {
    pub name: &'static str,
    pub label: &'static str,
    pub description: &'static str,
    pub section: &'static str,
    pub range: Option<Range>,
    /// The option applies only while each named option has one of the identifiers, or is "True".
    pub only_with: &'static [(&'static str, &'static [&'static str])],
    pub field: Field<'a>,
}

pub enum Field<'a> {
    Int(&'a mut u32),
    Float(&'a mut f64),
    Bool(&'a mut bool),
    Size(&'a mut [u32; 2]),
    Box(&'a mut [f64; 4]),
    Text(&'a mut String),
    Enum(&'a mut dyn AnyChoice),
}

/// An enum among the options.
pub trait Choice: Copy + PartialEq + 'static {
    /// Each variant with its identifier, label and description.
    const ITEMS: &[(Self, [&str; 3])];
}

/// A [`Choice`] whose type is not known.
pub trait AnyChoice {
    fn items(&self) -> Vec<[&'static str; 3]>;
    fn identifier(&self) -> &'static str;
    /// Takes the variant with this identifier, in either letter case. False if there is none.
    fn choose(&mut self, identifier: &str) -> bool;
}

impl<T: Choice> AnyChoice for T {
    fn items(&self) -> Vec<[&'static str; 3]> {
        T::ITEMS.iter().map(|&(_, texts)| texts).collect()
    }

    fn identifier(&self) -> &'static str {
        let (_, [identifier, ..]) = T::ITEMS.iter().find(|item| item.0 == *self).expect("all are listed");
        identifier
    }

    fn choose(&mut self, identifier: &str) -> bool {
        let item = T::ITEMS.iter().find(|(_, [known, ..])| known.eq_ignore_ascii_case(identifier));
        item.map(|&(variant, _)| *self = variant).is_some()
    }
}

impl<'a, T: Choice> From<&'a mut T> for Field<'a> {
    fn from(value: &'a mut T) -> Self {
        Self::Enum(value)
    }
}

macro_rules! plain_fields {
    ($($variant:ident($type:ty)),+) => {$(
        impl<'a> From<&'a mut $type> for Field<'a> {
            fn from(value: &'a mut $type) -> Self {
                Self::$variant(value)
            }
        }
    )+};
}

plain_fields!(Int(u32), Float(f64), Bool(bool), Size([u32; 2]), Box([f64; 4]), Text(String));
