//! Items that wait for a stack, in a k-d tree of their measures. Like shapes have like measures.

use std::ops::Range;

/// Larger leaves make a smaller tree, and more items to try at each.
const ITEMS_PER_LEAF: usize = 8;
/// Comparisons in vain that the searches of a pool share, and the least for each. More would find more
/// inexact copies in a huge crowd that all measure alike, and take quadratic time.
const MISSES_IN_ALL: usize = 1_000_000;
const LEAST_MISSES: usize = 16;

/// The least and the greatest value of each of `N` measures.
#[derive(Clone, Copy)]
pub struct Measures<const N: usize>(pub [[f64; 2]; N]);

impl<const N: usize> Measures<N> {
    fn meet(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a[0] <= b[1] && b[0] <= a[1])
    }

    fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| [self.0[at][0].min(other.0[at][0]), self.0[at][1].max(other.0[at][1])]))
    }
}

pub enum Verdict {
    Alike,
    /// It counts as this many comparisons in vain.
    Unlike(usize),
}

/// Node `n` has the halves `2n` and `2n + 1`, and the root is 1.
pub struct Pool<const N: usize> {
    measures: Vec<Measures<N>>,
    order: Vec<u32>,
    taken: Vec<bool>,
    /// `None` once a search has found all its items taken.
    nodes: Vec<Option<Measures<N>>>,
}

impl<const N: usize> Pool<N> {
    pub fn new(measures: Vec<Measures<N>>) -> Self {
        let count = measures.len();
        let nodes = vec![None; 2 * count.div_ceil(ITEMS_PER_LEAF).next_power_of_two()];
        let mut pool =
            Self { measures, order: (0..count as u32).collect(), taken: vec![false; count], nodes };
        pool.build(1, 0..count);
        pool
    }

    fn build(&mut self, node: usize, range: Range<usize>) {
        let (items, measures) = (&mut self.order[range.clone()], &self.measures);
        self.nodes[node] = items.iter().map(|&item| measures[item as usize]).reduce(Measures::with);
        let Some(Measures(all)) = self.nodes[node].filter(|_| items.len() > ITEMS_PER_LEAF) else {
            return items.sort_unstable();
        };
        let spread = |at: &usize| all[*at][1] - all[*at][0];
        let widest = (0..N).max_by(|a, b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
        let value = |item: &u32| measures[*item as usize].0[widest][0];
        items.select_nth_unstable_by(range.len() / 2, |a, b| value(a).total_cmp(&value(b)).then(a.cmp(b)));
        let middle = range.start + range.len() / 2;
        self.build(2 * node, range.start..middle);
        self.build(2 * node + 1, middle..range.end);
    }

    /// Takes an item out. False if it was out already.
    pub fn take(&mut self, item: usize) -> bool {
        !std::mem::replace(&mut self.taken[item], true)
    }

    /// Takes out the items that measure as `wanted` and that `test` finds alike. The search ends early in
    /// a crowd that is unlike.
    pub fn take_all(&mut self, wanted: &Measures<N>, mut test: impl FnMut(usize) -> Verdict) {
        let mut misses = (MISSES_IN_ALL / self.order.len()).max(LEAST_MISSES);
        self.search(1, 0..self.order.len(), wanted, &mut test, &mut misses);
    }

    fn search(
        &mut self,
        node: usize,
        range: Range<usize>,
        wanted: &Measures<N>,
        test: &mut impl FnMut(usize) -> Verdict,
        misses: &mut usize,
    ) {
        if *misses == 0 || !self.nodes[node].as_ref().is_some_and(|all| all.meet(wanted)) {
            return;
        }
        let is_empty = if range.len() > ITEMS_PER_LEAF {
            let middle = range.start + range.len() / 2;
            self.search(2 * node, range.start..middle, wanted, test, misses);
            self.search(2 * node + 1, middle..range.end, wanted, test, misses);
            self.nodes[2 * node].is_none() && self.nodes[2 * node + 1].is_none()
        } else {
            let items = self.order[range].iter().map(|&item| item as usize);
            for item in items.clone() {
                if !self.taken[item] && self.measures[item].meet(wanted) {
                    match test(item) {
                        Verdict::Alike => self.taken[item] = true,
                        Verdict::Unlike(cost) => *misses = misses.saturating_sub(cost),
                    }
                }
            }
            items.into_iter().all(|item| self.taken[item])
        };
        if is_empty {
            self.nodes[node] = None;
        }
    }
}
