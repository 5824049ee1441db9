//! What keeps launches short, and lays out their arguments.

/// After this many clock cycles, about 30 ms, a block ends at its next chance and the host launches
/// again. A display on the same card freezes that long, and Windows resets it after 2 s.
pub const LAUNCH_CYCLES: u64 = 50_000_000;

/// Cuts `items` into runs whose `cost` is within `limit`. An item over the limit is a run of its own.
pub fn runs_within<T>(
    mut items: &[T],
    limit: usize,
    cost: impl Fn(&T) -> usize,
) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut total = 0;
        let fitting = items.iter().take_while(|item| {
            total += cost(item);
            total <= limit
        });
        let count = fitting.count().max(1);
        items.split_off(..count)
    })
}

/// Appends `more`, and tells where it lies as a kernel's `Range`.
pub fn append<T>(all: &mut Vec<T>, more: impl IntoIterator<Item = T>) -> [u32; 2] {
    let start = all.len();
    all.extend(more);
    [start, all.len()].map(|index| u32::try_from(index).expect("a batch has fewer than 2^32 entries"))
}
