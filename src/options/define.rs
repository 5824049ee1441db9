//! The macros that turn the table of options into types, checks and exported data.

use crate::error::{Error, Result};

/// The values that a number may take.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    /// Whether 0 is allowed as well, to mean "automatic".
    pub or_zero: bool,
}

pub fn between(min: impl Into<f64>, max: impl Into<f64>) -> Range {
    Range { min: min.into(), max: max.into(), or_zero: false }
}

pub fn zero_or(min: impl Into<f64>, max: impl Into<f64>) -> Range {
    Range { or_zero: true, ..between(min, max) }
}

/// An option's type that a [`Range`] can bound.
pub trait Bounded {
    fn check(self, name: &'static str, range: Range) -> Result<()>;
}

impl Bounded for f64 {
    fn check(self, name: &'static str, Range { min, max, or_zero }: Range) -> Result<()> {
        if (min..=max).contains(&self) || (or_zero && self == 0.0) {
            return Ok(());
        }
        let allowed = format!("{}from {min} to {max}", if or_zero { "0, or " } else { "" });
        Err(Error::InvalidOption { name, allowed, value: self.to_string() })
    }
}

impl Bounded for u32 {
    fn check(self, name: &'static str, range: Range) -> Result<()> {
        f64::from(self).check(name, range)
    }
}

impl<T: Bounded, const N: usize> Bounded for [T; N] {
    fn check(self, name: &'static str, range: Range) -> Result<()> {
        self.into_iter().try_for_each(|side| side.check(name, range))
    }
}

/// Defines enums. Each variant has its tooltip, then `= "IDENTIFIER", "Label";`.
macro_rules! choices {
    ($(
        $(#[$about:meta])*
        $name:ident { $($(#[doc = $doc:literal])+ $variant:ident = $identifier:literal, $label:literal;)+ }
    )+) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])+ $variant,)+
        }

        #[cfg(feature = "python")]
        impl $crate::options::export::Choice for $name {
            const ITEMS: &[(Self, [&str; 3])] =
                &[$((Self::$variant, [$identifier, $label, concat!($($doc),+).trim_ascii()]),)+];
        }
    )+};
}

/// Defines a struct of options. After its name, each row has its tooltip, then
/// `name: Type = default, "Label", "section" [, range] [; only with option = "A" | "B"]`, in braces.
macro_rules! options {
    ($(#[$about:meta])* $table:ident $({
        $(#[doc = $doc:literal])+
        $name:ident: $type:ty = $default:expr, $label:literal, $section:literal $(, $range:expr)?
        $(; only with $other:ident = $($identifier:literal)|+)*
    })+) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $table {
            $($(#[doc = $doc])+ pub $name: $type,)+
        }

        impl Default for $table {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl $table {
            #[allow(dead_code, reason = "a table may have no numbers")]
            pub(super) fn check_ranges(&self) -> $crate::error::Result<()> {
                $($($crate::options::define::Bounded::check(self.$name, stringify!($name), $range)?;)?)+
                Ok(())
            }

            /// Each option's description and its value, in the table's order.
            #[cfg(feature = "python")]
            pub(crate) fn rows(&mut self) -> Vec<$crate::options::export::Row<'_>> {
                vec![$($crate::options::export::Row {
                    name: stringify!($name),
                    label: $label,
                    description: concat!($($doc),+).trim_ascii(),
                    section: $section,
                    range: None$(.or(Some($range)))?,
                    only_with: &[$((stringify!($other), &[$($identifier),+])),*],
                    field: $crate::options::export::Field::from(&mut self.$name),
                },)+]
            }
        }
    };
}

pub(super) use {choices, options};
