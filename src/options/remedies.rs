//! Applies a message's remedies, and makes each of them whole.

use super::Options;
use super::field::Field;
use crate::message::{Message, Remedy, Value};
use crate::refusal::Refusal;

/// `setting!(name = value)` is a [`Setting`](crate::message::Setting) whose name and type are checked.
macro_rules! setting {
    ($name:ident = $value:expr) => {{
        let checked = $crate::options::Options { $name: $value, ..Default::default() };
        (stringify!($name), $crate::message::Value::from(checked.$name))
    }};
}

pub(crate) use setting;

impl Options {
    /// These options, with those that a message's remedy names changed.
    ///
    /// An entry that is no option, or is not of its option's type, changes nothing.
    #[must_use]
    pub fn with(&self, remedy: &Remedy) -> Self {
        let mut changed = self.clone();
        for (name, field) in changed.fields() {
            match (field, remedy.get(name)) {
                (Field::Bool(field), Some(&Value::Bool(value))) => *field = value,
                (Field::Int(field), Some(&Value::Int(value))) => {
                    *field = value.try_into().unwrap_or(u32::MAX)
                }
                (Field::Float(field), Some(&Value::Float(value))) => *field = value,
                (Field::Size(field), Some(&Value::Size(value))) => *field = value,
                (Field::Enum(field), Some(Value::Text(identifier))) => _ = field.choose(identifier),
                _ => {}
            }
        }
        changed
    }

    /// Leaves the message only remedies that change something, and that these options would accept.
    pub(crate) fn fit_remedies(&self, message: &mut Message) {
        let remedies = std::mem::take(&mut message.remedies);
        message.remedies = remedies.into_iter().filter_map(|remedy| self.completed(remedy)).collect();
    }

    pub(crate) fn fit_refusal(&self, mut refusal: Refusal) -> Refusal {
        self.fit_remedies(&mut refusal.message);
        refusal
    }

    /// Adds whatever must change with it, as `tiles=0` must when the scale is no longer fixed.
    fn completed(&self, mut remedy: Remedy) -> Option<Remedy> {
        while let Some(conflict) = self.with(&remedy).conflict() {
            let is_new = |other: &Remedy| other.keys().all(|name| !remedy.contains_key(name));
            let further = conflict.message.remedies.into_iter().find(is_new)?;
            remedy.extend(further);
        }
        remedy.retain(|&name, value| self.with(&[(name, value.clone())].into()) != *self);
        (!remedy.is_empty() && self.with(&remedy).check_ranges().is_ok()).then_some(remedy)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use crate::options::{GroupBy, Options, Orient, Rotation, ScaleMode, Stacks};

    prop_compose! {
        fn options()(
            (tiles, first_tile, stack_offset) in (0..3u32, 1001..1003u32, 0..2u32),
            (snap_to_pixels, average_scale) in any::<(bool, bool)>(),
            scale_mode in select(&[ScaleMode::Fit, ScaleMode::Keep, ScaleMode::Density]),
            group_by in select(&[GroupBy::Auto, GroupBy::Tile]),
            stacks in select(&[Stacks::Separate, Stacks::Keep]),
            rotation in select(&[Rotation::Half, Rotation::Any]),
            orient in select(&[Orient::None, Orient::Auto]),
        ) -> Options {
            let tiled = Options { tiles, first_tile, group_by, stacks, stack_offset, ..Options::default() };
            Options { snap_to_pixels, average_scale, scale_mode, rotation, orient, ..tiled }
        }
    }

    proptest! {
        #[test]
        fn every_remedy_of_a_conflict_leaves_none(options in options()) {
            if let Err(refusal) = options.check() {
                let refusal = options.fit_refusal(refusal);
                prop_assert_eq!(refusal.error.to_string(), refusal.message.to_string());
                prop_assert!(!refusal.message.remedies.is_empty());
                for remedy in &refusal.message.remedies {
                    prop_assert!(options.with(remedy).check().is_ok(), "{remedy:?}");
                }
            }
        }
    }
}
