//! Which pieces must move. They are judged as leniently as a check does.

use std::cmp::Reverse;

use glam::DVec2;

use super::site::{Lodger, Site};
use crate::geometry::Outline;
use crate::geometry::tree::Tree;
use crate::limits::slack_px;
use crate::prepare::assembly::fitness::Fitness;
use crate::prepare::prepared::Prepared;
use crate::prepare::stacks::Region;

/// A piece's clashes are counted up to this many, so that a pile does not take quadratic time.
const MOST_CLASHES: usize = 64;

/// By lodger.
pub struct Culprits {
    pub is_loose: Vec<bool>,
    /// Whether it could stay, if all those that it `clashes` with did not.
    pub has_home: Vec<bool>,
    pub clashes: Vec<Vec<u32>>,
}

/// The lodgers of one bin, and then its obstacles.
struct Shapes {
    regions: Vec<Region>,
    tree: Tree,
    margin: f64,
    slack: f64,
}

impl Shapes {
    /// Up to `most` of the shapes that `count` and that clash with this one.
    fn clashing(&self, shape: usize, most: usize, counts: impl Fn(usize) -> bool) -> Vec<usize> {
        let (own, mut found) = (&self.regions[shape], Vec::new());
        self.tree.any_near(own.slant(), self.margin, |other| {
            let clashes = || match self.margin - self.slack {
                limit if limit > 0.0 => own.gap(&self.regions[other], limit).is_some(),
                _ => own.overlaps(&self.regions[other], self.slack),
            };
            found.extend((other != shape && counts(other) && clashes()).then_some(other));
            found.len() == most
        });
        found
    }
}

impl Culprits {
    pub fn of(prepared: &Prepared, site: &Site, fitness: &[Fitness]) -> Self {
        let count = site.lodgers.len();
        let mut culprits = Self {
            is_loose: vec![true; count],
            has_home: vec![false; count],
            clashes: vec![Vec::new(); count],
        };
        let mut of_bin = vec![Vec::new(); site.bins.len()];
        for (index, lodger) in site.lodgers.iter().enumerate() {
            lodger.bin.inspect(|&bin| of_bin[bin].push(index));
        }
        for (bin, lodgers) in of_bin.iter().enumerate().filter(|(_, lodgers)| !lodgers.is_empty()) {
            culprits.judge(prepared, site, bin, lodgers, fitness);
        }
        culprits
    }

    fn judge(
        &mut self,
        prepared: &Prepared,
        site: &Site,
        bin: usize,
        lodgers: &[usize],
        fitness: &[Fitness],
    ) {
        let (bin, pieces) = (site.space.asked(site.bins[bin].tile), &prepared.assembly.pieces);
        let lodger = |shape: usize| &site.lodgers[lodgers[shape]];
        let lying = (0..lodgers.len()).map(lodger).map(|it| (&pieces[it.piece].outline, it.offset));
        let regions: Vec<Region> = (lying.chain(bin.obstacles.iter().map(|outline| (outline, DVec2::ZERO))))
            .map(|(outline, offset): (&Outline, _)| Region::new(outline, offset))
            .collect();
        let slack = slack_px(site.space.size_px).max(site.space.hair_in(bin.tile));
        let tree = Tree::new(regions.iter().map(|region| *region.slant()).collect());
        let shapes = Shapes { regions, tree, margin: bin.frame.margin, slack };
        let is_inside = |&Lodger { piece, offset, .. }: &Lodger| {
            let bounds = pieces[piece].bounds(DVec2::X);
            (offset + bounds.min).min(bin.frame.size - offset - bounds.max).min_element()
                >= bin.frame.border - slack
        };

        let clashes: Vec<Vec<usize>> =
            (0..lodgers.len()).map(|shape| shapes.clashing(shape, MOST_CLASHES, |_| true)).collect();
        let mut order: Vec<usize> = (0..lodgers.len()).filter(|&shape| is_inside(lodger(shape))).collect();
        order.sort_by_key(|&shape| {
            let (piece, fitness) = (&pieces[lodger(shape).piece], &fitness[lodger(shape).piece]);
            (fitness.is_selected, fitness.oddness(), clashes[shape].len(), Reverse(piece.area.to_bits()))
        });
        let mut stays: Vec<bool> = (0..shapes.regions.len()).map(|shape| shape >= lodgers.len()).collect();
        for shape in order {
            let is_counted = clashes[shape].len() < MOST_CLASHES;
            stays[shape] = match is_counted {
                true => clashes[shape].iter().all(|&other| !stays[other]),
                false => shapes.clashing(shape, 1, |other| stays[other]).is_empty(),
            };
            let own = lodgers[shape];
            self.is_loose[own] = !stays[shape];
            self.has_home[own] =
                stays[shape] || (is_counted && clashes[shape].iter().all(|&other| other < lodgers.len()));
            if self.is_loose[own] && self.has_home[own] {
                for other in clashes[shape].iter().map(|&other| lodgers[other]) {
                    self.clashes[own].push(other as u32);
                    self.clashes[other].push(own as u32);
                }
            }
        }
        for &lodger in lodgers {
            self.clashes[lodger].sort_unstable();
            self.clashes[lodger].dedup();
        }
    }
}
