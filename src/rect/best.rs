//! The lowest packing of all the methods, lowered further by a search.

use super::search::OrderSearch;
use super::skyline::{Priority, Skyline};
use super::{Size, StripPacking, area};
use crate::options::StripMethod;
use crate::random::Random;

/// Boxes offered to the skyline in all. The search's time is in proportion, whatever the input.
const BUDGET: usize = 4_000_000;

pub fn pack(sizes: &[Size], width: u32) -> StripPacking {
    let mut best = (StripMethod::CLASSIC.into_iter().chain([StripMethod::Skyline]))
        .map(|method| method.pack(sizes, width))
        .min_by_key(|packing| packing.height)
        .expect("there are methods");
    let least = least_height(sizes, width);
    if best.height == least || sizes.len() > BUDGET {
        return best;
    }

    let mut skyline = Skyline::new(sizes.to_vec(), sizes.len(), width);
    let mut as_won: Vec<u32> = (0..sizes.len() as u32).collect();
    as_won.sort_unstable_by_key(|&index| {
        let [x, y] = best.positions[index as usize];
        (y, x)
    });
    let order =
        (Priority::ALL.into_iter().map(|priority| priority.order(sizes, sizes.len())).chain([as_won]))
            .max_by_key(|order| skyline.fill(order, best.height - 1, 0))
            .expect("there are orders");
    let mut search = OrderSearch::new(order, Random::new(0), BUDGET);
    while best.height > least && search.fit(&mut skyline, best.height - 1) {
        best = skyline.packing();
    }
    best
}

/// No packing is lower: by area, by the tallest box, and by the boxes too wide to stand side by side.
fn least_height(sizes: &[Size], width: u32) -> u64 {
    let by_area = sizes.iter().map(|&size| area(size)).sum::<u128>().div_ceil(width.into()) as u64;
    let stacked = sizes.iter().filter(|size| size[0] > width / 2).map(|size| u64::from(size[1])).sum();
    sizes.iter().map(|size| u64::from(size[1])).fold(by_area.max(stacked), u64::max)
}
