//! Puts one canvas and its culprits to the shape mode's mending.

use std::borrow::Cow;

use glam::DVec2;

use super::culprits::Culprits;
use super::site::{Lodger, Site};
use crate::bin_packer::Budget;
use crate::geometry::Outline;
use crate::options::{GroupLayout, Mode};
use crate::prepare::prepared::Prepared;
use crate::problem::{Frame, Piece, Turns};
use crate::shape::{Mending, Moves, Stuck, Tenant};
use crate::stop::Stop;

pub struct Fitting<'a> {
    pub prepared: &'a Prepared<'a>,
    pub site: &'a Site,
    pub culprits: &'a Culprits,
    /// By piece: whether it was resized or turned, and so no longer is what lies there.
    pub reshaped: &'a [bool],
    pub stop: Stop<'a>,
}

impl Fitting<'_> {
    /// By lodger, with the culprits at `share` of their size.
    pub fn solve(&self, share: f64, budget: Budget) -> Result<Moves, Stuck> {
        let (Self { site, culprits, .. }, options) = (self, self.prepared.options);
        if !culprits.is_loose.contains(&true) {
            return Ok(vec![None; site.lodgers.len()]);
        }
        let keeps_boxes = options.mode != Mode::Shape;
        let shape = |(lodger, &is_loose): (&Lodger, &bool)| {
            let piece = &self.prepared.assembly.pieces[lodger.piece];
            let share = if is_loose { share } else { 1.0 };
            if share == 1.0 && !keeps_boxes {
                return Cow::Borrowed(piece);
            }
            let outline = piece.outline.mapped(|point| point * share);
            let outline = if keeps_boxes { Outline::of_box(outline.bounds()) } else { outline };
            Cow::Owned(Piece { locked: piece.locked, ..Piece::new(outline, piece.area * share * share) })
        };
        let shapes: Vec<Cow<Piece>> = site.lodgers.iter().zip(&culprits.is_loose).map(shape).collect();
        let companions = self.companions();
        let tenant = |(index, lodger): (usize, &Lodger)| {
            let (bins, is_loose) = (&site.bins_of_claim[lodger.claim], culprits.is_loose[index]);
            let is_changed = self.reshaped[lodger.piece] || (is_loose && share < 1.0);
            let beside =
                companions[lodger.claim].filter(|_| is_loose && (is_changed || lodger.bin.is_none()));
            Tenant {
                piece: &shapes[index],
                bins,
                bin: beside.unwrap_or(lodger).bin.unwrap_or(bins[0]),
                offset: lodger.offset + beside.map_or(DVec2::ZERO, |it| (it.offset - lodger.offset).round()),
                has_home: culprits.has_home[index] && !is_changed,
                clashes: &culprits.clashes[index],
                is_loose,
            }
        };
        let tenants: Vec<Tenant> = site.lodgers.iter().enumerate().map(tenant).collect();
        let boxed = |outlines: &[Outline]| outlines.iter().map(|it| Outline::of_box(it.bounds())).collect();
        let obstacles: Vec<Cow<[Outline]>> = (site.bins.iter())
            .map(|bin| if keeps_boxes { boxed(&bin.obstacles) } else { Cow::Borrowed(&bin.obstacles[..]) })
            .collect();
        let quarters = [90.0, 180.0, 360.0].into_iter().find(|&step| options.turns().allows(step % 360.0));
        let mending = Mending {
            tenants: &tenants,
            frame: self.frame(),
            obstacles: &obstacles.iter().map(|outlines| &outlines[..]).collect::<Vec<_>>(),
            pixel_corner: -site.space.area.min,
            whole_pixels: options.snap_to_pixels,
            turns: quarters.filter(|_| keeps_boxes).map_or(options.turns(), Turns::Step),
            flips: options.allow_flip && !keeps_boxes && options.stack_offset == 0,
            stop: self.stop,
        };
        mending.solve(budget)
    }

    /// The strictest of the bins'. Whole pixels get a little slack instead, so that they can fit exactly.
    fn frame(&self) -> Frame {
        let (space, bins) = (&self.site.space, &self.site.bins);
        let strictest = bins.iter().map(|bin| bin.frame).max_by(|a, b| a.margin.total_cmp(&b.margin));
        let frame = strictest.expect("every group has a tile");
        if !self.prepared.options.snap_to_pixels {
            return frame;
        }
        let slack = space.margin.min(space.hair / 2.0);
        Frame { margin: space.margin - slack, border: space.border - slack / 2.0, ..frame }
    }

    /// For each group that is to stay together, its largest piece that stays. New parts go near it.
    fn companions(&self) -> Vec<Option<&Lodger>> {
        let mut largest: Vec<Option<&Lodger>> = vec![None; self.site.bins_of_claim.len()];
        let area = |lodger: &Lodger| self.prepared.assembly.pieces[lodger.piece].area;
        let has_regions = self.prepared.groups.layout == GroupLayout::Regions;
        for (lodger, &is_loose) in self.site.lodgers.iter().zip(&self.culprits.is_loose) {
            if has_regions
                && !is_loose
                && largest[lodger.claim].is_none_or(|other| area(lodger) > area(other))
            {
                largest[lodger.claim] = Some(lodger);
            }
        }
        largest
    }
}
