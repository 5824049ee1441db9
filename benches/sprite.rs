//! Sets the sprite packer beside the `guillotiere` crate: `cargo bench --bench sprite`.
//!
//! Both are offered the same sprites, whose area adds up to the atlas's, and carry on after a refusal.

use std::cmp::Reverse;
use std::time::Instant;

use guillotiere::{AtlasAllocator, SimpleAtlasAllocator, size2};
use skerry::SpritePacker;

const SIDE: u32 = 2048;
const SEEDS: u64 = 9;

/// A name, and the least and greatest width and height.
const KINDS: [(&str, [[u32; 2]; 2]); 4] = [
    ("glyphs", [[6, 24], [12, 28]]),
    ("icons", [[16, 64], [16, 64]]),
    ("mixed", [[4, 256], [4, 256]]),
    ("banners", [[64, 512], [8, 32]]),
];

fn sprites(ranges: [[u32; 2]; 2], seed: u64) -> Vec<[u32; 2]> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut sizes, mut area) = (Vec::new(), 0);
    while area < SIDE * SIDE {
        let size = ranges.map(|[least, most]| random.u32(least..=most));
        area += size[0] * size[1];
        sizes.push(size);
    }
    sizes
}

/// The mean fill, and the median time for one sprite.
fn measure<A>(
    sequences: &[Vec<[u32; 2]>],
    new: impl Fn() -> A,
    alloc: impl Fn(&mut A, u32, u32) -> bool,
) -> String {
    let (mut filled, mut times) = (0, Vec::new());
    for sizes in sequences {
        let started = Instant::now();
        let mut atlas = new();
        filled += sizes.iter().filter(|&&[w, h]| alloc(&mut atlas, w, h)).map(|[w, h]| w * h).sum::<u32>();
        times.push(started.elapsed().as_nanos() / sizes.len() as u128);
    }
    times.sort_unstable();
    let fill = f64::from(filled) / f64::from(SIDE * SIDE) / sequences.len() as f64;
    format!("{:.1}%, {} ns", 100.0 * fill, times[times.len() / 2])
}

fn main() {
    println!(
        "| Sprites | Order | Skerry | `AtlasAllocator` | `SimpleAtlasAllocator` |\n|---|---|---|---|---|"
    );
    let theirs = |width: u32, height: u32| size2(width as i32, height as i32);
    for (name, ranges) in KINDS {
        for order in ["as they come", "largest first"] {
            let mut sequences: Vec<_> = (0..SEEDS).map(|seed| sprites(ranges, seed)).collect();
            if order == "largest first" {
                sequences.iter_mut().for_each(|sizes| sizes.sort_by_key(|&[w, h]| Reverse((w + h, h))));
            }
            let cells = [
                measure(
                    &sequences,
                    || SpritePacker::new(SIDE, SIDE).unwrap(),
                    |atlas, w, h| atlas.alloc(w, h).unwrap().is_some(),
                ),
                measure(
                    &sequences,
                    || AtlasAllocator::new(theirs(SIDE, SIDE)),
                    |atlas, w, h| atlas.allocate(theirs(w, h)).is_some(),
                ),
                measure(
                    &sequences,
                    || SimpleAtlasAllocator::new(theirs(SIDE, SIDE)),
                    |atlas, w, h| atlas.allocate(theirs(w, h)).is_some(),
                ),
            ];
            println!("| {name} | {order} | {} |", cells.join(" | "));
        }
    }
}
