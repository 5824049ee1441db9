//! Next fit, decreasing height (Coffman, Garey, Johnson and Tarjan, 1980).

use super::item::in_height_order;
use super::{Size, StripPacking};

pub fn pack(sizes: &[Size], width: u32) -> StripPacking {
    let mut packing = StripPacking::for_boxes(sizes.len());
    let (mut used, mut floor) = (0, 0);
    for item in in_height_order(sizes) {
        if used + item.width > width {
            (used, floor) = (0, packing.height);
        }
        packing.place(item, used, floor);
        used += item.width;
    }
    packing
}
