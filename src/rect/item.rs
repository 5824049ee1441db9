//! A box that remembers its place in the input, and the two orders that the packers use.

use super::Size;

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub width: u32,
    pub height: u32,
    pub index: u32,
}

/// Tallest first, then widest, then as given.
pub fn in_height_order(sizes: &[Size]) -> Vec<Item> {
    sorted(sizes, |[width, height]| u64::from(height) << 32 | u64::from(width))
}

/// Widest first, then tallest, then as given.
pub fn in_width_order(sizes: &[Size]) -> Vec<Item> {
    sorted(sizes, |[width, height]| u64::from(width) << 32 | u64::from(height))
}

/// Greatest key first, then as given.
pub fn sorted(sizes: &[Size], key: impl Fn(Size) -> u64) -> Vec<Item> {
    let mut items: Vec<Item> =
        sizes.iter().zip(0..).map(|(&[width, height], index)| Item { width, height, index }).collect();
    items.sort_unstable_by_key(|item| {
        u128::from(!key([item.width, item.height])) << 32 | u128::from(item.index)
    });
    items
}
