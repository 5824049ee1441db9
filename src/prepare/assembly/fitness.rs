//! How well each piece suits the layout that it lies in, by its texel density.

use std::collections::BTreeMap;

use super::Assembly;
use super::density::{Areas, resting_density};
use crate::options::{Avoid, GroupBy, GroupLayout, Options};
use crate::prepare::groups::Groups;
use crate::prepare::pieces::Scene;

/// A density is odd at this many times the usual one, or this many times less. A curved surface that was
/// unwrapped with care differs by less than the first, and a hand seldom by more than the second.
const ODD: [f64; 2] = [1.25, 2.5];

#[derive(Clone, Copy)]
pub struct Fitness {
    /// In pixels for each metre, as it would be at weight 1.
    pub density: Option<f64>,
    /// That of the layout, or its own if nothing else has one.
    pub usual: f64,
    /// It is, and some other piece is not.
    pub is_selected: bool,
}

impl Fitness {
    pub fn oddness(&self) -> usize {
        self.density.map_or(0, |density| oddness(density / self.usual))
    }

    /// Whether it looks like a new part.
    pub fn is_suspect(&self) -> bool {
        self.is_selected || self.oddness() == ODD.len()
    }
}

/// From 0, for a density that is about the usual one.
pub fn oddness(ratio: f64) -> usize {
    ODD.iter().filter(|&&odd| !(1.0 / odd..=odd).contains(&ratio)).count()
}

/// Of values, each with its weight.
pub fn median(mut weighted: Vec<(f64, f64)>) -> Option<f64> {
    weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = weighted.iter().map(|&(_, weight)| weight).sum::<f64>() / 2.0;
    let middle = weighted.iter().find(|&&(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    middle.or(weighted.first()).map(|&(value, _)| value)
}

pub fn of_pieces(assembly: &Assembly, scene: &Scene, groups: &Groups, options: &Options) -> Vec<Fitness> {
    // Each piece's surface, its weight, and whether it is selected.
    let mut pieces = vec![(Areas::default(), 1.0, false); assembly.pieces.len()];
    for (link, facts) in assembly.links.iter().zip(&assembly.facts) {
        let (areas, weight, is_selected) = &mut pieces[link.piece as usize];
        *areas += Areas { px: facts.uv_area * link.to_piece.matrix2.determinant(), metres: facts.world_area };
        *weight = if *weight == 1.0 { facts.weight.into() } else { *weight };
        *is_selected |= facts.preferred;
    }
    let is_partial = pieces.iter().any(|&(_, _, is_selected)| !is_selected);
    let density = |&(areas, weight, _): &(Areas, f64, bool)| Some(areas.density()? / weight);

    // Tiles and texture sets that were filled one by one differ, whatever the options say.
    let is_shared =
        options.shared_scale && groups.by != GroupBy::Tile && groups.layout != GroupLayout::TextureSets;
    let kin = |piece: usize| if is_shared { 0 } else { assembly.traits[piece].group };
    let mut witnesses: BTreeMap<(u32, bool), Vec<(f64, f64)>> = BTreeMap::new();
    for (index, piece @ &(areas, _, is_selected)) in pieces.iter().enumerate() {
        // By its side and not its surface, so that one large new part does not outweigh the layout.
        let witness = density(piece).map(|density| (density, areas.metres.sqrt()));
        witnesses.entry((kin(index), is_selected && is_partial)).or_default().extend(witness);
    }
    let medians: BTreeMap<_, _> = witnesses.into_iter().map(|(key, all)| (key, median(all))).collect();
    let resting = (options.avoid != Avoid::None).then(|| resting_density(assembly, scene, options)).flatten();
    let fitness = |(index, piece): (usize, &(Areas, f64, bool))| {
        let usual =
            [false, true].into_iter().find_map(|is_selected| *medians.get(&(kin(index), is_selected))?);
        Fitness {
            density: density(piece),
            usual: resting.or(usual).unwrap_or(1.0),
            is_selected: piece.2 && is_partial,
        }
    };
    pieces.iter().enumerate().map(fitness).collect()
}
