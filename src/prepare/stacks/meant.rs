//! Tells the stacks that were meant from islands that only happen to be unwrapped alike.

use std::collections::BTreeMap;

use crate::geometry::sets::Sets;

/// What may tie an island to others that it lies on.
#[derive(Clone, Copy)]
pub struct Ties {
    pub mesh: usize,
    pub mirrored: bool,
    /// The painted images that it shows, if any.
    pub paint: Option<u32>,
}

/// Parts a stack into those of two or more that share painted texels, or are mirrored halves of one
/// mesh. The members keep their order.
pub fn meant<T: Copy>(stack: &[T], ties_of: impl Fn(T) -> Ties) -> Vec<Vec<T>> {
    let ties: Vec<Ties> = stack.iter().map(|&member| ties_of(member)).collect();
    let (mut first_painted, mut first_wound) = (BTreeMap::new(), BTreeMap::new());
    let mut sets = Sets::new(stack.len());
    for (own, at) in ties.iter().zip(0..) {
        first_wound.entry((own.mesh, own.mirrored)).or_insert(at);
        if let Some(paint) = own.paint {
            sets.join(*first_painted.entry(paint).or_insert(at), at);
        }
    }
    for (own, at) in ties.iter().zip(0..) {
        if let Some(&other_half) = first_wound.get(&(own.mesh, !own.mirrored)) {
            sets.join(other_half, at);
        }
    }
    let mut parts: BTreeMap<u32, Vec<T>> = BTreeMap::new();
    for (root, &member) in sets.into_roots().into_iter().zip(stack) {
        parts.entry(root).or_default().push(member);
    }
    parts.into_values().filter(|part| part.len() > 1).collect()
}
