//! First fit, decreasing height (Coffman, Garey, Johnson and Tarjan, 1980).

use super::item::in_height_order;
use super::max_tree::MaxTree;
use super::{Size, StripPacking};

pub fn pack(sizes: &[Size], width: u32) -> StripPacking {
    let mut packing = StripPacking::for_boxes(sizes.len());
    let mut floors = Vec::new();
    let mut free = MaxTree::new(std::iter::empty());
    for item in in_height_order(sizes) {
        let (level, room) = match free.first(item.width) {
            Some(level) => (level, free.get(level)),
            None => {
                floors.push(packing.height);
                (floors.len() - 1, width)
            }
        };
        packing.place(item, width - room, floors[level]);
        free.set(level, room - item.width);
    }
    packing
}
