//! A row of numbers that finds the first large enough one in logarithmic time.

/// A binary heap layout: node `n` holds the greater of nodes `2n` and `2n + 1`.
pub struct MaxTree {
    nodes: Vec<u32>,
}

impl MaxTree {
    /// A row that starts with `values`, and is zero after them.
    pub fn new(values: impl ExactSizeIterator<Item = u32>) -> Self {
        let leaves = values.len().next_power_of_two();
        let mut nodes = vec![0; leaves];
        nodes.extend(values);
        nodes.resize(2 * leaves, 0);
        for node in (1..leaves).rev() {
            nodes[node] = nodes[2 * node].max(nodes[2 * node + 1]);
        }
        Self { nodes }
    }

    fn leaves(&self) -> usize {
        self.nodes.len() / 2
    }

    pub fn get(&self, index: usize) -> u32 {
        self.nodes[self.leaves() + index]
    }

    pub fn greatest(&self) -> u32 {
        self.nodes[1]
    }

    /// The row grows to reach `index`.
    pub fn set(&mut self, index: usize, mut value: u32) {
        while index >= self.leaves() {
            *self = Self::new(
                (0..2 * self.leaves()).map(|leaf| *self.nodes.get(self.leaves() + leaf).unwrap_or(&0)),
            );
        }
        let mut node = self.leaves() + index;
        while node > 0 {
            self.nodes[node] = value;
            value = value.max(self.nodes[node ^ 1]);
            node /= 2;
        }
    }

    /// The first index whose value is at least `least`.
    pub fn first(&self, least: u32) -> Option<usize> {
        (self.greatest() >= least).then(|| self.descend(1, least))
    }

    /// The first index from `start` on whose value is at least `least`.
    pub fn first_from(&self, start: usize, least: u32) -> Option<usize> {
        let mut node = self.leaves() + start;
        while *self.nodes.get(node)? < least {
            node += 1;
            if node.is_power_of_two() {
                return None;
            }
            node >>= node.trailing_zeros();
        }
        Some(self.descend(node, least))
    }

    fn descend(&self, mut node: usize, least: u32) -> usize {
        while node < self.leaves() {
            node = 2 * node + usize::from(self.nodes[2 * node] < least);
        }
        node - self.leaves()
    }
}
