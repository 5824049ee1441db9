//! Sleator's packer (1980): a stack of the boxes wider than half the strip, one full row, and then
//! rows in whichever half is lower.

use super::item::in_height_order;
use super::{Size, StripPacking};

pub fn pack(sizes: &[Size], width: u32) -> StripPacking {
    let mut packing = StripPacking::for_boxes(sizes.len());
    let middle = width / 2;
    let items = in_height_order(sizes);
    for &item in items.iter().filter(|item| item.width > middle) {
        packing.place(item, 0, packing.height);
    }

    let mut rest = items.into_iter().filter(|item| item.width <= middle).peekable();
    let floor = packing.height;
    let mut tops = [floor; 2];
    let mut x = 0;
    while let Some(item) = rest.next_if(|item| x + item.width <= width) {
        let top = packing.place(item, x, floor);
        if x < middle {
            tops[0] = tops[0].max(top);
        }
        x += item.width;
        if x > middle {
            tops[1] = tops[1].max(top);
        }
    }

    while let Some(&tallest) = rest.peek() {
        let half = usize::from(tops[1] < tops[0]);
        let (mut x, end) = [(0, middle), (middle, width)][half];
        while let Some(item) = rest.next_if(|item| x + item.width <= end) {
            packing.place(item, x, tops[half]);
            x += item.width;
        }
        tops[half] += u64::from(tallest.height);
    }
    packing
}
