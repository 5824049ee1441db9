//! First fit, decreasing height (Coffman, Garey, Johnson and Tarjan, 1980).

use super::item::in_height_order;
use super::max_tree::MaxTree;
use super::{Size, StripPacking};

pub fn pack(sizes: &[Size], width: u32) -> StripPacking {
    let mut packing = StripPacking::for_boxes(sizes.len());
    let mut floors = Vec::new();
    let mut free = MaxTree::new(std::iter::empty());
    let mut items = in_height_order(sizes).into_iter().peekable();
    while let Some(&first) = items.peek() {
        let (level, mut room) = match free.first(first.width) {
            Some(level) => (level, free.get(level)),
            None => {
                floors.push(packing.height);
                (floors.len() - 1, width)
            }
        };
        // No lower level held the first box, so none holds one that is as wide.
        while let Some(item) = items.next_if(|item| (first.width..=room).contains(&item.width)) {
            packing.place(item, width - room, floors[level]);
            room -= item.width;
        }
        free.set(level, room);
    }
    packing
}
