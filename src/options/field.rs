//! An option's value, for callers that know options only by name.

use std::fmt;

pub enum Field<'a> {
    Int(&'a mut u32),
    Float(&'a mut f64),
    Bool(&'a mut bool),
    Size(&'a mut [u32; 2]),
    Box(&'a mut [f64; 4]),
    Text(&'a mut String),
    Enum(&'a mut dyn AnyChoice),
}

/// As a [`Condition`](super::applies::Condition) names it.
impl fmt::Display for Field<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(value) => write!(formatter, "{value}"),
            Self::Float(value) => write!(formatter, "{value:?}"),
            Self::Bool(value) => formatter.write_str(if **value { "True" } else { "False" }),
            Self::Size(value) => write!(formatter, "{value:?}"),
            Self::Box(value) => write!(formatter, "{value:?}"),
            Self::Text(value) => formatter.write_str(value),
            Self::Enum(value) => formatter.write_str(value.identifier()),
        }
    }
}

/// An enum among the options.
pub trait Choice: Copy + PartialEq + 'static {
    /// Each variant with its identifier, label and description.
    const ITEMS: &[(Self, [&str; 3])];
}

/// A [`Choice`] whose type is not known.
pub trait AnyChoice {
    #[cfg(feature = "python")]
    fn items(&self) -> Vec<[&'static str; 3]>;
    fn identifier(&self) -> &'static str;
    /// Takes the variant with this identifier, in either letter case. False if there is none.
    fn choose(&mut self, identifier: &str) -> bool;
}

impl<T: Choice> AnyChoice for T {
    #[cfg(feature = "python")]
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
