//! Packers of upright boxes with whole-number sizes.

pub(crate) mod max_tree;
