//! A tree of boxes that may be slanted, so that long diagonal shapes side by side stay apart in it.

use glam::DVec2;

use super::Bounds;
use super::sets::Sets;

/// Boxes grow by this share of their coordinates, which is far more than sums of them are rounded by.
const PADDING: f64 = 1e-13;

/// A box at any angle.
#[derive(Clone, Copy, Debug)]
pub struct Slant {
    axis: DVec2,
    centre: DVec2,
    half: DVec2,
}

impl Slant {
    /// The smaller of two boxes around `points`: the upright one, and the one along `direction`.
    pub fn around(points: impl Iterator<Item = DVec2> + Clone, direction: DVec2) -> Self {
        let along = |axis: DVec2| {
            let bounds = Bounds::of(points.clone().map(|at| DVec2::new(axis.dot(at), axis.perp_dot(at))));
            let padding = bounds.min.abs().max(bounds.max.abs()).max_element() * PADDING;
            Self { axis, centre: axis.rotate(bounds.centre()), half: bounds.size() / 2.0 + padding }
        };
        let (upright, slanted) = (along(DVec2::X), along(direction.normalize_or(DVec2::X)));
        if slanted.area() < upright.area() { slanted } else { upright }
    }

    pub fn of_edge([from, to]: [DVec2; 2]) -> Self {
        let (axis, length) = ((to - from).normalize_or(DVec2::X), from.distance(to));
        let padding = from.abs().max(to.abs()).max_element() * PADDING;
        Self { axis, centre: from.midpoint(to), half: DVec2::new(length / 2.0, 0.0) + padding }
    }

    fn area(&self) -> f64 {
        4.0 * self.half.element_product()
    }

    fn corners(&self) -> [DVec2; 4] {
        let other = self.half * DVec2::new(1.0, -1.0);
        [self.half, other, -self.half, -other].map(|corner| self.centre + self.axis.rotate(corner))
    }

    /// False only if the boxes are more than `gap` apart.
    fn is_near(&self, other: &Self, gap: f64) -> bool {
        let (cos, sin) = (self.axis.dot(other.axis).abs(), self.axis.perp_dot(other.axis).abs());
        let between = other.centre - self.centre;
        let meets = |a: &Self, b: &Self| {
            let apart = DVec2::new(a.axis.dot(between), a.axis.perp_dot(between)).abs();
            apart.cmple(a.half + b.half * cos + DVec2::new(b.half.y, b.half.x) * sin + gap).all()
        };
        meets(self, other) && meets(other, self)
    }
}

/// The first nodes are the items. Each later one is a fork of two earlier ones, and the last is the root.
pub struct Tree {
    nodes: Vec<Slant>,
    forks: Vec<[u32; 2]>,
}

impl Tree {
    pub fn new(items: Vec<Slant>) -> Self {
        let mut tree = Self { nodes: items, forks: Vec::new() };
        if tree.nodes.len() > 1 {
            tree.build(&mut (0..tree.nodes.len() as u32).collect::<Vec<_>>());
        }
        tree
    }

    fn build(&mut self, items: &mut [u32]) -> u32 {
        if let [item] = items {
            return *item;
        }
        let centre = |item: &u32| self.nodes[*item as usize].centre;
        let spread = Bounds::of(items.iter().map(centre)).size();
        let axis = usize::from(spread.y > spread.x);
        let middle = items.len() / 2;
        items.select_nth_unstable_by(middle, |a, b| {
            centre(a)[axis].total_cmp(&centre(b)[axis]).then(a.cmp(b))
        });
        let (low, high) = items.split_at_mut(middle);
        let halves = [self.build(low), self.build(high)];
        let [low, high] = halves.map(|half| self.nodes[half as usize]);
        let longer = if low.half.max_element() >= high.half.max_element() { low } else { high };
        self.nodes.push(Slant::around(low.corners().into_iter().chain(high.corners()), longer.axis));
        self.forks.push(halves);
        self.nodes.len() as u32 - 1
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

    /// Lowers `least` to the least distance between two items. `gap` gives that of a pair, if it is
    /// below the limit that it is passed.
    pub fn lower(&self, least: &mut f64, gap: impl Fn(usize, usize, f64) -> Option<f64>) {
        self.forks
            .iter()
            .for_each(|&[low, high]| self.lower_between(low as usize, high as usize, least, &gap));
    }

    fn lower_between(
        &self,
        a: usize,
        b: usize,
        least: &mut f64,
        gap: &impl Fn(usize, usize, f64) -> Option<f64>,
    ) {
        if *least > 0.0 && self.nodes[a].is_near(&self.nodes[b], *least) {
            let (larger, other) = self.larger_first(a, b);
            match self.halves(larger) {
                Some(halves) => {
                    halves.into_iter().for_each(|half| self.lower_between(half, other, least, gap))
                }
                None => *least = gap(a, b, *least).unwrap_or(*least),
            }
        }
    }

    /// A fork comes before an item.
    fn larger_first(&self, a: usize, b: usize) -> (usize, usize) {
        let rank = |node: usize| (node >= self.items(), self.nodes[node].half.element_sum());
        if rank(a) >= rank(b) { (a, b) } else { (b, a) }
    }

    /// Joins the sets of each two items whose boxes are within `gap` and for which `test` holds.
    ///
    /// Branches that are already in one set are passed over, so a pile costs no more than a row.
    pub fn join_near(&self, gap: f64, sets: &mut Sets, test: impl FnMut(usize, usize) -> bool) {
        let members = (0..self.nodes.len()).map(|node| (node < self.items()).then_some(node as u32));
        let mut joiner = Joiner { tree: self, gap, sets, test, members: members.collect() };
        for (fork, &[low, high]) in self.forks.iter().enumerate() {
            joiner.between(low as usize, high as usize);
            joiner.note_if_joined(self.items() + fork);
        }
    }
}

struct Joiner<'a, Test> {
    tree: &'a Tree,
    gap: f64,
    sets: &'a mut Sets,
    test: Test,
    /// For each node, one of its items if all are known to be in one set.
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
            None if (self.test)(a.min(b), a.max(b)) => self.sets.join(a as u32, b as u32),
            None => {}
        }
    }
}
