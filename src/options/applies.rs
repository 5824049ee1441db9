//! Which option applies when. The library, the panel and the command all ask here.

use super::Options;

/// It holds while each named option has one of the values, as Python's `str` writes them.
pub type Condition = &'static [(&'static str, &'static [&'static str])];

/// One option's clauses in the table. A condition that is empty says nothing.
#[derive(Clone, Copy)]
pub struct Rule {
    pub name: &'static str,
    pub only_with: Condition,
    pub not_with: Condition,
    /// It still applies, and may be set, but has no effect for now.
    pub idle_with: Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Active,
    Idle,
    /// The panel hides it, and a preset's value for it does not count.
    Unused,
}

/// Some options' values as text. Those that are not given have their defaults.
pub struct Values<'a> {
    pub rules: &'a [Rule],
    pub defaults: &'a [(&'static str, String)],
    pub given: &'a [(&'a str, String)],
}

impl Values<'_> {
    pub fn use_of(&self, name: &str) -> Use {
        let Some(rule) = self.rules.iter().find(|rule| rule.name == name) else { return Use::Active };
        let is_met = |condition: Condition| !condition.is_empty() && self.meet(condition);
        if !self.meet(rule.only_with) || is_met(rule.not_with) {
            Use::Unused
        } else if is_met(rule.idle_with) {
            Use::Idle
        } else {
            Use::Active
        }
    }

    /// An option that is unused counts as having its default.
    fn meet(&self, condition: Condition) -> bool {
        condition.iter().all(|&(name, allowed)| {
            let given = if self.use_of(name) == Use::Unused { &[] } else { self.given };
            let value = given.iter().chain(self.defaults).find(|(known, _)| *known == name);
            value.is_some_and(|(_, value)| allowed.contains(&value.as_str()))
        })
    }
}

impl Options {
    pub(crate) fn applies(&self, name: &str) -> bool {
        let (defaults, given) = (&Self::default().texts(), &self.texts());
        Values { rules: Self::RULES, defaults, given }.use_of(name) != Use::Unused
    }
}
