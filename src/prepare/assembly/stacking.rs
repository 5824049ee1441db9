//! Merges the pieces of each stack into one.

use std::collections::BTreeMap;

use glam::{DAffine2, IVec2};
use rayon::prelude::*;

use super::{Assembly, Link};
use crate::geometry::udim;
use crate::limits::slack_px;
use crate::options::{GroupLayout, Options, Stacks};
use crate::prepare::groups::Groups;
use crate::prepare::stacks::{self, Lying, Rule};
use crate::problem::Piece;
use crate::stop::Stop;

/// Pieces, each with the map that lays it on the first.
type Stack = Vec<(usize, DAffine2)>;

impl Assembly<'_> {
    /// Merges islands that lie on each other. Each must still be a piece of its own.
    pub(super) fn stack_lying(&mut self, groups: &Groups, options: &Options) {
        if options.stacks == Stacks::Separate {
            return;
        }
        // Where several tiles are filled, each is a texture of its own, as on a UDIM material.
        let groups_have_tiles = groups.list.len() > 1 && groups.layout == GroupLayout::Tiles;
        let all_tiled = (options.tiles != 1 || groups_have_tiles) && options.stack_offset == 0;
        let mut merged: Vec<Stack> = Vec::new();
        let mut links: Vec<(usize, usize, IVec2)> = Vec::new();
        // Paint that is carried is kept however its islands overlap. Elsewhere, overlaps are mostly mistakes.
        let carried_paint = |island: usize| {
            let facts = &self.facts[island];
            facts
                .paint
                .filter(|_| options.stacks == Stacks::Auto && facts.source.is_some() && !options.keep_layout)
        };
        // In an update, overlapping is all that tells a new part, unless it is selected.
        let is_new = |island: usize| options.stacks == Stacks::Overlapping && self.facts[island].preferred;
        let kind = |island: usize| carried_paint(island).map_or(is_new(island).into(), |paint| paint + 1);
        for class in self.classes(|island| Some(kind(island))) {
            let overlapping = options.stacks == Stacks::Overlapping || carried_paint(class[0]).is_some();
            let size_px = self.sizes_px[class[0]];
            // What was offset for baking overlaps its stack again once it is moved back.
            let (offset, first_column) = (options.stack_offset as i32, udim::tile(options.first_tile).x);
            let back = |island: usize| {
                let is_offset = self.links[island].from_uv.x >= f64::from(first_column + offset);
                let goes_back = is_offset && overlapping && !self.facts[island].tiled;
                if goes_back { IVec2::new(offset, 0) } else { IVec2::ZERO }
            };
            let lying = |&island: &usize| Lying {
                piece: &self.pieces[island],
                centre_px: (self.links[island].from_uv - back(island).as_dvec2()) * size_px,
                class: 0,
                tiled: all_tiled || self.facts[island].tiled,
            };
            let lying: Vec<Lying> = class.iter().map(lying).collect();
            let tolerance = (options.stacks == Stacks::Similar).then_some(options.similar_tolerance);
            let rule = match options.keep_layout {
                true => Rule::after_packing(overlapping, tolerance, slack_px(size_px)),
                false => Rule::for_packing(overlapping),
            };
            let mut found = stacks::lying_by(&lying, size_px, rule);
            if options.stacks == Stacks::Auto {
                let ties = |(member, _): (usize, IVec2)| self.facts[class[member]].ties();
                found = found.iter().flat_map(|stack| stacks::meant(stack, ties)).collect();
            }
            for mut stack in found {
                stack.iter_mut().for_each(|(member, tiles)| *tiles += back(class[*member]));
                stack.sort_by_key(|&(member, _)| back(class[member]) != IVec2::ZERO);
                let (home, home_tiles) = (class[stack[0].0], stack[0].1);
                stack.iter_mut().for_each(|(_, tiles)| *tiles -= home_tiles);
                let laid = |&(member, tiles): &(usize, IVec2)| {
                    let apart =
                        self.links[class[member]].from_uv - tiles.as_dvec2() - self.links[home].from_uv;
                    (class[member], DAffine2::from_translation(apart * size_px))
                };
                merged.push(stack.iter().map(laid).collect());
                links.extend(stack.iter().map(|&(member, tiles)| (class[member], home, tiles)));
            }
        }
        self.merge(&merged);
        // With the very same map for a whole stack, equal UVs stay equal to the last bit.
        for (island, home, tiles) in links {
            let home = self.links[home];
            self.links[island] = Link { from_uv: home.from_uv + tiles.as_dvec2(), tiles, ..home };
        }
    }

    pub(super) fn stack_similar(&mut self, options: &Options, stop: Stop) {
        if options.stacks != Stacks::Similar {
            return;
        }
        let weight = |piece: usize| self.facts[self.traits[piece].island as usize].weight;
        let mut classes: Vec<u32> = (0..self.pieces.len() as u32).collect();
        for class in self.classes(|piece| (!self.traits[piece].pinned).then(|| weight(piece).to_bits())) {
            class.iter().for_each(|&piece| classes[piece] = class[0] as u32);
        }
        let found = stacks::similar(
            &self.pieces,
            &classes,
            options.turns(),
            options.allow_flip,
            options.similar_tolerance,
            stop,
        );
        self.may_lack_stacks = stop.is_due();
        let stacks = found.iter().map(|stack| {
            let laid = stack.iter().map(|&(piece, placement)| {
                let mut map = placement.affine(1.0);
                if options.snap_to_pixels {
                    let apart =
                        map.transform_point2(self.pixel_corner(piece, 1)) - self.pixel_corner(stack[0].0, 1);
                    map.translation += apart.round() - apart;
                }
                (piece, map)
            });
            laid.collect()
        });
        self.merge(&stacks.collect::<Vec<Stack>>());
    }

    /// Leaves one island of each stack in place, an unmirrored one if there is any.
    pub(super) fn offset_stacks(&mut self, tiles: u32) {
        if tiles == 0 {
            return;
        }
        let members = self.members();
        for piece in (0..self.pieces.len()).filter(|&piece| !self.traits[piece].stays) {
            let islands = members.get(piece).iter().map(|&island| island as usize);
            let kept = islands
                .clone()
                .min_by_key(|&island| (self.is_mirrored(island), self.links[island].tiles != IVec2::ZERO));
            // Mirroring the stack would turn the island that was chosen into a mirrored one.
            if islands.len() > 1 {
                self.pieces.to_mut()[piece].keeps_winding = true;
            }
            for island in islands {
                self.links[island].tiles = IVec2::X * if Some(island) == kept { 0 } else { tiles as i32 };
            }
        }
    }

    /// Whether an island is mirrored as it lies in its piece.
    fn is_mirrored(&self, island: usize) -> bool {
        self.facts[island].mirrored != (self.links[island].to_piece.matrix2.determinant() < 0.0)
    }

    /// The pieces that have a `kind`, in lists that may share texels: of one kind, group and source image.
    fn classes(&self, kind: impl Fn(usize) -> Option<u32>) -> Vec<Vec<usize>> {
        let mut classes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (piece, traits) in self.traits.iter().enumerate() {
            if let Some(kind) = kind(piece) {
                let facts = &self.facts[traits.island as usize];
                classes.entry((kind, traits.group, facts.source, facts.stack_class)).or_default().push(piece);
            }
        }
        classes.into_values().collect()
    }

    fn merge(&mut self, stacks: &[Stack]) {
        if stacks.is_empty() {
            return;
        }
        let unite = |stack: &Stack| {
            let (outline, area) = stacks::union(
                stack
                    .iter()
                    .map(|&(piece, map)| {
                        self.pieces[piece].outline.mapped(|point| map.transform_point2(point))
                    })
                    .collect(),
            );
            Piece {
                locked: stack.iter().any(|&(piece, _)| self.pieces[piece].locked),
                ..Piece::new(outline, area)
            }
        };
        let united: Vec<Piece> = stacks.par_iter().map(unite).collect();
        let mut homes: Vec<(usize, DAffine2)> =
            (0..self.pieces.len()).map(|piece| (piece, DAffine2::IDENTITY)).collect();
        for (stack, piece) in stacks.iter().zip(united) {
            let home = stack[0].0;
            self.pieces.to_mut()[home] = piece;
            let pinned = stack.iter().any(|&(piece, _)| self.traits[piece].pinned);
            (self.traits[home].pinned, self.traits[home].stays) = (pinned, pinned);
            stack[1..].iter().for_each(|&(piece, map)| homes[piece] = (home, map));
        }
        let kept: Vec<usize> = (0..homes.len()).filter(|&piece| homes[piece].0 == piece).collect();
        for link in &mut self.links {
            let (home, map) = homes[link.piece as usize];
            (link.piece, link.to_piece) =
                (kept.partition_point(|&piece| piece < home) as u32, map * link.to_piece);
        }
        self.traits = kept.iter().map(|&piece| self.traits[piece]).collect();
        let mut stays = homes.iter().enumerate().map(|(piece, &(home, _))| home == piece);
        self.pieces.to_mut().retain(|_| stays.next() == Some(true));
    }
}
