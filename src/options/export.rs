//! The table of options as data, for the panel, the command and the reference page.

use super::applies::Rule;
use super::define::Range;
use super::field::Field;

/// One option, and the place where its value is kept.
pub struct Row<'a> {
    pub name: &'static str,
    pub label: &'static str,
    pub description: &'static str,
    pub section: &'static str,
    pub range: Option<Range>,
    pub rule: Rule,
    pub field: Field<'a>,
}
