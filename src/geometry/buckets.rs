//! A counting sort into numbered buckets that share one array.

use bytemuck::Zeroable;

#[derive(Default)]
pub struct Buckets<T> {
    items: Vec<T>,
    /// Bucket `n` is `items[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
}

impl<T: Copy + Zeroable> Buckets<T> {
    /// Sorts `(bucket, item)` pairs, which are walked twice. A bucket keeps the order of its items.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Counts sit two places up, so that filling each bucket leaves the next one's start behind.
        let mut starts = vec![0u32; count + 2];
        pairs.clone().for_each(|(bucket, _)| starts[bucket as usize + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![T::zeroed(); total as usize];
        pairs.for_each(|(bucket, item)| {
            let next = &mut starts[bucket as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { items, starts }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn get(&self, bucket: usize) -> &[T] {
        &self.items[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }

    pub fn for_each_mut(&mut self, mut visit: impl FnMut(&mut [T])) {
        for range in self.starts.windows(2) {
            visit(&mut self.items[range[0] as usize..range[1] as usize]);
        }
    }
}
