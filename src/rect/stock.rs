//! The boxes that a skyline has yet to place, and the choice of one for a gap.
//!
//! A box may come in two *forms*, such as lying and standing, of which one is placed. Of `n` boxes,
//! box `i` has the forms `i` and `n + i`. A form's *rank* is its place in the order of preference.

use rustc_hash::FxHashMap;

use super::Size;
use super::max_tree::MaxTree;

/// How many forms of a matching width or height are examined. More finds more flush fits, slowly.
const LOOK_AHEAD: usize = 3;
const END: u32 = u32::MAX;

/// The lowest stretch of the skyline. Heights are measured from its floor.
pub struct Gap {
    pub width: u32,
    pub walls: [u64; 2],
    pub headroom: u64,
}

pub struct Stock {
    sizes: Vec<Size>,
    boxes: usize,
    rank_of_form: Vec<u32>,
    ranked: Vec<Size>,
    /// For each rank, its width with the bits inverted, or 0 once it is gone.
    narrowness: MaxTree,
    by_width: Chains,
    by_height: Chains,
}

impl Stock {
    pub fn new(sizes: Vec<Size>, boxes: usize) -> Self {
        Self {
            boxes,
            rank_of_form: vec![0; sizes.len()],
            ranked: Vec::new(),
            narrowness: MaxTree::new(std::iter::empty()),
            by_width: Chains::new(&sizes, 0),
            by_height: Chains::new(&sizes, 1),
            sizes,
        }
    }

    pub fn sizes(&self) -> &[Size] {
        &self.sizes
    }

    pub fn boxes(&self) -> usize {
        self.boxes
    }

    /// Brings back every form, to be preferred in `order`.
    pub fn refill(&mut self, order: &[u32]) {
        self.ranked.clear();
        for (&form, rank) in order.iter().zip(0..) {
            self.rank_of_form[form as usize] = rank;
            self.ranked.push(self.sizes[form as usize]);
        }
        self.narrowness = MaxTree::new(self.ranked.iter().map(|size| !size[0]));
        self.by_width.link(order);
        self.by_height.link(order);
    }

    pub fn is_empty(&self) -> bool {
        self.narrowness.greatest() == 0
    }

    /// Takes the form that fits best: as wide as the gap and level with a wall, or else
    /// level with the taller wall, or else the first that fits at all.
    pub fn take(&mut self, gap: &Gap, order: &[u32]) -> Option<(u32, Size)> {
        if self.narrowness.greatest() < !gap.width {
            return None;
        }
        let rank =
            self.as_wide_as(gap).or_else(|| self.level_with_wall(gap)).or_else(|| self.first_fit(gap))?;
        let form = order[rank] as usize;
        self.narrowness.set(rank, 0);
        if self.sizes.len() > self.boxes {
            let other = if form < self.boxes { form + self.boxes } else { form - self.boxes };
            self.narrowness.set(self.rank_of_form[other] as usize, 0);
        }
        Some((form as u32, self.ranked[rank]))
    }

    fn as_wide_as(&mut self, gap: &Gap) -> Option<usize> {
        let mut best = (0, None);
        self.by_width.visit(gap.width, &self.narrowness, |rank| {
            let height = u64::from(self.ranked[rank][1]);
            let fit = 1 + u8::from(gap.walls.contains(&height));
            if height <= gap.headroom && fit > best.0 {
                best = (fit, Some(rank));
            }
            best.0 < 2
        });
        best.1
    }

    fn level_with_wall(&mut self, gap: &Gap) -> Option<usize> {
        let mut found = None;
        self.by_height.visit(gap.walls[0].max(gap.walls[1]).try_into().ok()?, &self.narrowness, |rank| {
            found = (self.ranked[rank][0] <= gap.width).then_some(rank);
            found.is_none()
        });
        found
    }

    fn first_fit(&mut self, gap: &Gap) -> Option<usize> {
        loop {
            let rank = self.narrowness.first(!gap.width)?;
            if u64::from(self.ranked[rank][1]) <= gap.headroom {
                return Some(rank);
            }
            // No later gap is lower, so this form will never fit.
            self.narrowness.set(rank, 0);
        }
    }
}

/// For each length that one side takes, a linked list of the ranks that have it.
struct Chains {
    chain_of_length: FxHashMap<u32, u32>,
    chain_of_form: Vec<u32>,
    /// The rank after each rank, and then the first rank of each chain.
    links: Vec<u32>,
}

impl Chains {
    fn new(sizes: &[Size], side: usize) -> Self {
        let mut chain_of_length = FxHashMap::default();
        let chain_of_form = (sizes.iter())
            .map(|size| {
                let unused = (sizes.len() + chain_of_length.len()) as u32;
                *chain_of_length.entry(size[side]).or_insert(unused)
            })
            .collect();
        Self { links: vec![END; sizes.len() + chain_of_length.len()], chain_of_length, chain_of_form }
    }

    fn link(&mut self, order: &[u32]) {
        self.links[order.len()..].fill(END);
        for (rank, &form) in order.iter().enumerate().rev() {
            let head = self.chain_of_form[form as usize] as usize;
            self.links[rank] = std::mem::replace(&mut self.links[head], rank as u32);
        }
    }

    /// Shows `look` the first ranks that have this length, while it returns true. Unlinks those gone.
    fn visit(&mut self, length: u32, present: &MaxTree, mut look: impl FnMut(usize) -> bool) {
        let Some(&head) = self.chain_of_length.get(&length) else { return };
        let (mut before, mut seen) = (head as usize, 0);
        while seen < LOOK_AHEAD && self.links[before] != END {
            let rank = self.links[before] as usize;
            if present.get(rank) == 0 {
                self.links[before] = self.links[rank];
            } else if look(rank) {
                (before, seen) = (rank, seen + 1);
            } else {
                return;
            }
        }
    }
}
