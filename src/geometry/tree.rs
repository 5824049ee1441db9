//! A tree of boxes that may be slanted, so that long diagonal shapes side by side stay apart in it.

use std::ops::Range;

use glam::DVec2;

use super::sets::Sets;
use super::slant::Slant;

/// The kind of a branch that has several.
const MIXED: u32 = u32::MAX;
/// Smaller branches stay on one thread.
const ITEMS_PER_TASK: usize = 1024;
/// About this many items of a branch choose the direction of its split.
const SAMPLED_ITEMS: usize = 12;

/// The first nodes are the items. Each later one is a fork of two earlier ones, and the last is the root.
pub struct Tree {
    nodes: Vec<Slant>,
    forks: Vec<[u32; 2]>,
}

impl Tree {
    pub fn new(mut nodes: Vec<Slant>) -> Self {
        let count = nodes.len();
        let mut forks = vec![[0; 2]; count.saturating_sub(1)];
        if count > 1 {
            nodes.reserve_exact(count - 1);
            nodes.extend_from_within(1..);
            let (items, boxes) = nodes.split_at_mut(count);
            let mut keyed: Vec<(f64, u32)> = (0..count as u32).map(|item| (0.0, item)).collect();
            build(items, &mut keyed, boxes, &mut forks, count as u32);
        }
        Self { nodes, forks }
    }

    fn items(&self) -> usize {
        self.nodes.len() - self.forks.len()
    }

    fn halves(&self, node: usize) -> Option<[usize; 2]> {
        node.checked_sub(self.items()).map(|fork| self.forks[fork].map(|half| half as usize))
    }

    /// The box around everything. The tree must not be empty.
    pub fn root(&self) -> &Slant {
        &self.nodes[self.nodes.len() - 1]
    }

    /// Whether `test` holds for an item whose box is within `gap` of `place`.
    pub fn any_near(&self, place: &Slant, gap: f64, mut test: impl FnMut(usize) -> bool) -> bool {
        self.any_below(self.nodes.len() - 1, place, gap, &mut test)
    }

    fn any_below(&self, node: usize, place: &Slant, gap: f64, test: &mut impl FnMut(usize) -> bool) -> bool {
        self.nodes[node].is_near(place, gap)
            && match self.halves(node) {
                Some(halves) => halves.into_iter().any(|half| self.any_below(half, place, gap, test)),
                None => test(node),
            }
    }

    /// The item for which `distance` is least, of those that the ray from `start` along −X may meet.
    /// It is passed an item, and gives how far along the ray that is. Nodes that it `skips` are left out.
    pub fn first_leftwards(
        &self,
        start: DVec2,
        skips: impl Fn(usize) -> bool,
        distance: impl Fn(usize) -> Option<f64>,
    ) -> Option<usize> {
        let root = self.root();
        let (mut first, mut length) = (None, (start.x - root.centre().x + root.reach(DVec2::X)).max(0.0));
        let mut waiting = vec![self.nodes.len() - 1];
        while let Some(node) = waiting.pop() {
            if skips(node) || !self.nodes[node].is_near(&Slant::of_level_edge(start, length), 0.0) {
                continue;
            }
            if let Some(mut halves) = self.halves(node) {
                // The half that the ray comes to first is tried first.
                let [low, high] = halves.map(|half| self.nodes[half].crossing_x(start.y));
                if low > high {
                    halves.reverse();
                }
                waiting.extend(halves);
            } else if let Some(found) = distance(node).filter(|&found| found <= length) {
                (first, length) = (Some(node), found);
            }
        }
        first
    }

    /// For each node, the kind of all its items, or [`MIXED`].
    pub fn kinds(&self, of_items: Vec<u32>) -> Vec<u32> {
        let mut kinds = of_items;
        for halves in &self.forks {
            let [low, high] = halves.map(|half| kinds[half as usize]);
            kinds.push(if low == high { low } else { MIXED });
        }
        kinds
    }

    /// The forks, in runs that can be given to [`Self::lower`] one by one.
    pub fn runs_of_forks(&self) -> Vec<Range<usize>> {
        let count = self.forks.len();
        (0..count).step_by(ITEMS_PER_TASK).map(|first| first..count.min(first + ITEMS_PER_TASK)).collect()
    }

    /// Lowers `least` to the least distance between two items that one of `forks` parts. `gap` gives
    /// that of a pair, if it is below the limit that it is passed. Pairs of one of the `kinds` are left out.
    pub fn lower(
        &self,
        forks: Range<usize>,
        kinds: &[u32],
        least: &mut f64,
        mut gap: impl FnMut(usize, usize, f64) -> Option<f64>,
    ) {
        let are_alike = |a: usize, b: usize| kinds[a] == kinds[b] && kinds[a] != MIXED;
        let mut waiting = Vec::new();
        for &[low, high] in &self.forks[forks] {
            waiting.push((low as usize, high as usize));
            while let Some((a, b)) = waiting.pop() {
                if *least > 0.0 && !are_alike(a, b) && self.nodes[a].is_within(&self.nodes[b], *least) {
                    let (larger, other) = self.larger_first(a, b);
                    match self.halves(larger) {
                        Some([low, high]) => {
                            // The nearer goes first, and may rule the other out.
                            let apart = |half: usize| {
                                self.nodes[half].centre().distance_squared(self.nodes[other].centre())
                            };
                            let [near, far] =
                                if apart(low) <= apart(high) { [low, high] } else { [high, low] };
                            waiting.extend([(far, other), (near, other)]);
                        }
                        None => *least = gap(a, b, *least).unwrap_or(*least),
                    }
                }
            }
        }
    }

    /// A fork comes before an item.
    fn larger_first(&self, a: usize, b: usize) -> (usize, usize) {
        let rank = |node: usize| (node >= self.items(), self.nodes[node].half_perimeter());
        if rank(a) >= rank(b) { (a, b) } else { (b, a) }
    }

    /// Joins the sets of the `owners` of each two items whose boxes are within `gap`, if `test` holds
    /// for those owners.
    ///
    /// Branches that are already in one set are passed over, so a pile costs no more than a row.
    pub fn join_near(
        &self,
        owners: &[u32],
        gap: f64,
        sets: &mut Sets,
        test: impl FnMut(usize, usize) -> bool,
    ) {
        let members = (0..self.nodes.len()).map(|node| owners.get(node).copied());
        let mut joiner = Joiner { tree: self, gap, sets, test, members: members.collect() };
        for (fork, &[low, high]) in self.forks.iter().enumerate() {
            joiner.between(low as usize, high as usize);
            joiner.note_if_joined(self.items() + fork);
        }
    }
}

/// Fills in the forks over the `keyed` items, whose nodes are numbered from `first`, and returns the
/// top node with its box.
fn build(
    items: &[Slant],
    keyed: &mut [(f64, u32)],
    boxes: &mut [Slant],
    forks: &mut [[u32; 2]],
    first: u32,
) -> (u32, Slant) {
    let (Some((own_box, boxes)), Some((fork, forks))) = (boxes.split_last_mut(), forks.split_last_mut())
    else {
        return (keyed[0].1, items[keyed[0].1 as usize]);
    };
    let middle = keyed.len() / 2;
    if keyed.len() > 2 {
        let sample = keyed.iter().step_by(keyed.len() / SAMPLED_ITEMS + 1);
        let direction = split_direction(sample.map(|&(_, item)| &items[item as usize]));
        keyed.iter_mut().for_each(|(key, item)| *key = items[*item as usize].centre().dot(direction));
        keyed.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }
    let top = first + forks.len() as u32;
    let (keyed, boxes, forks) =
        (keyed.split_at_mut(middle), boxes.split_at_mut(middle - 1), forks.split_at_mut(middle - 1));
    let mut low = || build(items, keyed.0, boxes.0, forks.0, first);
    let mut high = || build(items, keyed.1, boxes.1, forks.1, first + middle as u32 - 1);
    let (low, high) = if middle < ITEMS_PER_TASK { (low(), high()) } else { rayon::join(low, high) };
    (*own_box, *fork) = (Slant::around_both(&low.1, &high.1), [low.0, high.0]);
    (top, *own_box)
}

/// The direction in which the boxes are furthest apart for their size. That is across a bundle of
/// long ones, however far their centres are strewn along it.
fn split_direction<'a>(boxes: impl Iterator<Item = &'a Slant> + Clone) -> DVec2 {
    let longest = boxes.clone().max_by(|a, b| a.half_perimeter().total_cmp(&b.half_perimeter()));
    let along = longest.map_or(DVec2::X, Slant::axis);
    let spreads = [DVec2::X, DVec2::Y, along, along.perp()].map(|direction| {
        let (mut low, mut high, mut reach, mut count) = (f64::INFINITY, f64::NEG_INFINITY, 0.0, 0.0);
        for each in boxes.clone() {
            let at = each.centre().dot(direction);
            (low, high, reach, count) =
                (low.min(at), high.max(at), reach + each.reach(direction), count + 1.0);
        }
        (direction, high - low, reach / count)
    });
    // Among boxes that are small or flat, it is only the spread that counts.
    let spacing = spreads[0].1.max(spreads[1].1) / SAMPLED_ITEMS as f64 + f64::MIN_POSITIVE;
    let merit = |&(_, spread, reach): &(DVec2, f64, f64)| spread / (reach + spacing);
    spreads.iter().max_by(|a, b| merit(a).total_cmp(&merit(b))).map_or(DVec2::X, |best| best.0)
}

struct Joiner<'a, Test> {
    tree: &'a Tree,
    gap: f64,
    sets: &'a mut Sets,
    test: Test,
    /// For each node, one of its owners if all are known to be in one set.
    members: Vec<Option<u32>>,
}

impl<Test: FnMut(usize, usize) -> bool> Joiner<'_, Test> {
    fn are_joined(&mut self, a: usize, b: usize) -> bool {
        self.members[a].zip(self.members[b]).is_some_and(|(a, b)| self.sets.root(a) == self.sets.root(b))
    }

    fn note_if_joined(&mut self, node: usize) {
        if let Some([low, high]) = self.tree.halves(node)
            && self.members[node].is_none()
            && self.are_joined(low, high)
        {
            self.members[node] = self.members[low];
        }
    }

    fn between(&mut self, a: usize, b: usize) {
        let nodes = &self.tree.nodes;
        if !nodes[a].is_near(&nodes[b], self.gap) || self.are_joined(a, b) {
            return;
        }
        let (larger, other) = self.tree.larger_first(a, b);
        match self.tree.halves(larger) {
            Some(halves) => {
                halves.into_iter().for_each(|half| self.between(half, other));
                self.note_if_joined(larger);
            }
            None => {
                let [a, b] = [a, b].map(|item| self.members[item].expect("an item has an owner"));
                if (self.test)(a.min(b) as usize, a.max(b) as usize) {
                    self.sets.join(a, b);
                }
            }
        }
    }
}
