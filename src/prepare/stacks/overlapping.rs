//! Joins stacks that share area.

use glam::IVec2;

use super::island::{Lying, Stack};
use super::neighbours::Neighbours;
use super::pile::Pile;
use crate::geometry::sets::Sets;

/// Merges the `stacks` of which one reaches `share` of the smaller's size into the other.
pub fn join_overlapping(islands: &[Lying], mut stacks: Vec<Stack>, share: f64) -> Vec<Stack> {
    stacks
        .iter_mut()
        .for_each(|stack| stack.sort_unstable_by_key(|&(island, tiles)| (tiles.to_array(), island)));
    // The members of a stack in one tile, with the number of that stack.
    let parts: Vec<(usize, &[(usize, IVec2)])> = (stacks.iter().enumerate())
        .flat_map(|(number, stack)| stack.chunk_by(|a, b| a.1 == b.1).map(move |part| (number, part)))
        .collect();
    let piles: Vec<Pile> =
        parts.iter().map(|(_, part)| Pile::of(part.iter().map(|&(at, _)| islands[at]))).collect();
    let limits: Vec<(f64, f64)> = parts
        .iter()
        .map(|(_, part)| &islands[part[0].0])
        .map(|first| (share * first.size(), first.rounding()))
        .collect();

    let mut sets = Sets::new(piles.len());
    Neighbours::of(&piles).join(0.0, &mut sets, |a, b| {
        let depth = limits[a].0.min(limits[b].0).max(2.0 * (limits[a].1 + limits[b].1));
        piles[a].overlaps(&piles[b], depth)
    });
    let heaps = sets.into_roots();

    // Parts that overlap are no tiles apart, and parts of one stack keep the tiles between them.
    let (mut of_heap, mut of_stack) = (vec![Vec::new(); parts.len()], vec![Vec::new(); stacks.len()]);
    for (part, &(stack, _)) in parts.iter().enumerate() {
        of_heap[heaps[part] as usize].push(part);
        of_stack[stack].push(part);
    }
    let mut joined = Vec::new();
    for start in 0..parts.len() {
        let mut stack = Stack::new();
        let mut waiting = vec![(start, IVec2::ZERO)];
        while let Some((reached, tiles)) = waiting.pop() {
            for part in std::mem::take(&mut of_heap[heaps[reached] as usize]) {
                let (number, members) = parts[part];
                stack.extend(members.iter().map(|&(island, _)| (island, tiles)));
                let twins = std::mem::take(&mut of_stack[number]).into_iter();
                waiting.extend(
                    twins.map(|twin| (twin, tiles.saturating_add(parts[twin].1[0].1 - members[0].1))),
                );
            }
        }
        joined.push(stack);
    }
    joined
}
