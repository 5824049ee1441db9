//! The sprite packer's free regions, sorted by perimeter, then y, then x.
//!
//! A used atlas is mostly slivers, which have long perimeters and hold nothing. So the list is a
//! B-tree whose branches know the largest sprite that they might hold, and a search skips the rest.

use super::Size;

/// The most entries in a node. Larger nodes make the tree lower and each step slower.
const FANOUT: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Region {
    pub fn holds(&self, [width, height]: Size) -> bool {
        (self.width >= width) & (self.height >= height)
    }

    fn key(&self) -> u128 {
        u128::from(self.width + self.height) << 64 | u128::from(self.y) << 32 | u128::from(self.x)
    }
}

/// Upper bounds on the sizes of some regions: one for the flat and one for the tall, because a
/// single bound on slivers of both kinds would be a large square.
#[derive(Clone, Copy, Debug, Default)]
struct Reach([Size; 2]);

impl Reach {
    fn of(region: &Region) -> Self {
        let size = [region.width, region.height];
        Self(if region.width < region.height { [[0; 2], size] } else { [size, [0; 2]] })
    }

    fn join(self, other: Self) -> Self {
        Self([0, 1].map(|kind| [0, 1].map(|side| self.0[kind][side].max(other.0[kind][side]))))
    }

    fn may_hold(&self, [width, height]: Size) -> bool {
        self.0.iter().any(|bound| (bound[0] >= width) & (bound[1] >= height))
    }
}

#[derive(Clone, Debug)]
struct Branch {
    /// No key in this branch is greater, and every key in the next one is.
    last_key: u128,
    /// Left too large by a removal, until a search of the branch fails.
    reach: Reach,
    list: FreeList,
}

impl Branch {
    fn new(list: FreeList, last_key: u128) -> Self {
        Self { last_key, reach: list.reach(), list }
    }
}

#[derive(Clone, Debug)]
pub struct FreeList(Node);

#[derive(Clone, Debug)]
enum Node {
    Leaf(Vec<Region>),
    Inner(Vec<Branch>),
}

impl Default for FreeList {
    fn default() -> Self {
        Self(Node::Leaf(Vec::new()))
    }
}

impl FreeList {
    pub fn iter(&self) -> Box<dyn DoubleEndedIterator<Item = &Region> + '_> {
        match &self.0 {
            Node::Leaf(regions) => Box::new(regions.iter()),
            Node::Inner(branches) => Box::new(branches.iter().flat_map(|branch| branch.list.iter())),
        }
    }

    pub fn insert(&mut self, region: Region) {
        if let Some(lower) = self.insert_or_split(region) {
            *self = Self(Node::Inner(vec![lower, Branch::new(std::mem::take(self), u128::MAX)]));
        }
    }

    /// Removes the first region that holds `size`.
    pub fn take(&mut self, size: Size) -> Option<Region> {
        match &mut self.0 {
            Node::Leaf(regions) => {
                regions.iter().position(|region| region.holds(size)).map(|index| regions.remove(index))
            }
            Node::Inner(branches) => {
                let least_key = u128::from(size[0] + size[1]) << 64;
                branches
                    .iter_mut()
                    .filter(|branch| branch.last_key >= least_key && branch.reach.may_hold(size))
                    .find_map(|branch| {
                        let found = branch.list.take(size);
                        if found.is_none() {
                            branch.reach = branch.list.reach();
                        }
                        found
                    })
            }
        }
    }

    /// Returns the lower half of this node, if it had to be split.
    fn insert_or_split(&mut self, region: Region) -> Option<Branch> {
        let key = region.key();
        match &mut self.0 {
            Node::Leaf(regions) => {
                regions.insert(regions.partition_point(|other| other.key() < key), region);
                let lower = lower_half_if_full(regions)?;
                let last_key = lower[lower.len() - 1].key();
                Some(Branch::new(Self(Node::Leaf(lower)), last_key))
            }
            Node::Inner(branches) => {
                let index = branches.partition_point(|branch| branch.last_key < key);
                let branch = &mut branches[index];
                branch.reach = branch.reach.join(Reach::of(&region));
                let split = branch.list.insert_or_split(region)?;
                branches.insert(index, split);
                let lower = lower_half_if_full(branches)?;
                let last_key = lower[lower.len() - 1].last_key;
                Some(Branch::new(Self(Node::Inner(lower)), last_key))
            }
        }
    }

    fn reach(&self) -> Reach {
        match &self.0 {
            Node::Leaf(regions) => regions.iter().map(Reach::of).fold(Reach::default(), Reach::join),
            Node::Inner(branches) => {
                branches.iter().map(|branch| branch.reach).fold(Reach::default(), Reach::join)
            }
        }
    }
}

fn lower_half_if_full<T>(entries: &mut Vec<T>) -> Option<Vec<T>> {
    (entries.len() == FANOUT).then(|| {
        let mut lower = Vec::with_capacity(FANOUT);
        lower.extend(entries.drain(..FANOUT / 2));
        lower
    })
}
