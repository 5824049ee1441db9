//! Puts pieces into the room that a layout has left, at its scale and with exact margins.
//!
//! A large board is cut into regions, each with an attempt of its own, so that time grows in
//! step with the count of pieces and memory hardly grows at all.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::geometry::{Bounds, Outline};
use crate::parts;
use crate::problem::{Frame, Layout, Placement};
use crate::shape::context::Context;
use crate::shape::footprints::angles::Spread;
use crate::shape::footprints::drawn::Pen;
use crate::shape::grid::attempt::Attempt;
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::sheet::{Sheet, Spot};
use crate::shape::halt::Result;
use crate::shape::items::{Item, edges};
use crate::shape::partial::Partial;
use crate::shape::squeeze::{Bodies, relaxed};

/// A region size that leaves any board whole.
pub const ONE_REGION: i32 = i16::MAX as i32;
/// A wave of regions is filled together, and what it refuses goes on to the next. It has a third of the
/// regions that are left, within this range. Wider ones need more memory.
const WAVE_REGIONS: [usize; 2] = [2, 16];
/// Each region is offered this much more than its share, so that none is left slack.
const SURPLUS: f64 = 1.02;
/// A region that is mostly obstacles refuses the larger pieces, so it is offered this much more again.
const BLOCKED_SURPLUS: f64 = 0.7;
/// As a share of a piece's bulk.
const FAR_LESSER: f64 = 0.5;
/// Loose classes make the search of a crowded board quicker, and miss a few holes.
const FILL_CLASS_BITS: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Filling {
    /// The part of the texture to fill. The pieces' outlines stay inside it.
    pub area: Bounds,
    pub margin: f64,
    pub cell_px: f64,
    /// The longest side of a region, in cells.
    pub region_cells: i32,
    pub spread: Spread,
    /// In cells. Pieces are drawn this much too thin, and then parted on exact geometry.
    pub lean: f64,
}

impl Filling {
    /// For the whole frame, with `cells` along its longer side.
    pub fn of(frame: &Frame, cells: f64, region_cells: i32, spread: Spread) -> Self {
        let area = Bounds { min: DVec2::splat(frame.border), max: frame.size - frame.border };
        Self {
            area,
            margin: frame.margin,
            cell_px: frame.extent().max_element() / cells,
            region_cells,
            spread,
            lean: 0.0,
        }
    }
}

struct Region {
    corner: IVec2,
    size: IVec2,
    /// The placed pieces that reach into it.
    obstacles: Vec<usize>,
    free_cells: f64,
}

fn regions(board: IVec2, region_cells: i32, obstacles: &[(IVec2, Footprint)]) -> Vec<Region> {
    let count = (board + region_cells - 1) / region_cells;
    let mut regions = Vec::new();
    for index in (0..count.y).flat_map(|row| (0..count.x).map(move |column| IVec2::new(column, row))) {
        let (corner, end) = (board * index / count, board * (index + 1) / count);
        let mut region = Region { corner, size: end - corner, obstacles: Vec::new(), free_cells: 0.0 };
        let mut free = i64::from(region.size.element_product());
        for (piece, (at, footprint)) in obstacles.iter().enumerate() {
            if at.cmplt(end).all() && (at + footprint.size).cmpgt(corner).all() {
                region.obstacles.push(piece);
                for span in footprint
                    .rows
                    .iter()
                    .filter(|span| (corner.y..end.y).contains(&(at.y + i32::from(span.line))))
                {
                    let clipped = |x: u16| i64::from((at.x + i32::from(x)).clamp(corner.x, end.x));
                    free -= clipped(span.end) - clipped(span.start);
                }
            }
        }
        region.free_cells = free.max(1) as f64;
        regions.push(region);
    }
    // The emptiest come last, since they can take whatever the others refuse.
    regions.sort_by(|a, b| a.free_cells.total_cmp(&b.free_cells));
    regions
}

/// Deals `pool` into hands whose room is in proportion to `shares`. Each hand gets pieces of every size.
fn deal(pool: &[usize], room: impl Fn(usize) -> f64, shares: &[f64]) -> Vec<Vec<usize>> {
    let mut hands = vec![Vec::new(); shares.len()];
    let mut owed = vec![0.0; shares.len()];
    for &piece in pool {
        let room = room(piece);
        owed.iter_mut().zip(shares).for_each(|(owed, share)| *owed += share * room);
        let hand = (0..shares.len()).fold(0, |most, hand| if owed[hand] > owed[most] { hand } else { most });
        owed[hand] -= room;
        hands[hand].push(piece);
    }
    hands
}

/// The grid that lies over the area, and half a margin beyond it.
pub struct Grid {
    cell_px: f64,
    margin: f64,
    corner_px: DVec2,
    pub board: IVec2,
    pub pen: Pen,
}

impl Grid {
    pub fn new(Filling { area, margin, cell_px, lean, .. }: Filling, scale: f64) -> Self {
        let board = ((area.size() + margin) / cell_px + 1e-9).as_ivec2();
        let pen = Pen::sized(cell_px, scale, margin).safely_leaned(lean);
        Self { cell_px, margin, corner_px: area.min - margin / 2.0, board, pen }
    }

    /// The placed pieces that come near the board.
    pub fn near(&self, items: &[Item], layout: &Partial) -> Vec<(usize, Placement)> {
        let (min, max) = (self.corner_px, self.corner_px + self.board.as_dvec2() * self.cell_px);
        let is_near = |(index, placement): &(usize, Placement)| {
            let bounds = items[*index].piece.placed_bounds(placement, layout.scale);
            (bounds.min.cmplt(max + self.margin) & bounds.max.cmpgt(min - self.margin)).all()
        };
        layout.placed().filter(is_near).collect()
    }

    /// The footprints of the problem's obstacles and of the `placed` pieces, and where each lies.
    pub fn obstacles(
        &self,
        context: &Context,
        items: &[Item],
        placed: &[(usize, Placement)],
    ) -> Result<Vec<(IVec2, Footprint)>> {
        let fixed = context.problem.obstacles.iter().map(|outline| {
            (edges(outline, 1.0 / self.cell_px, false), Placement::new(DVec2::X, DVec2::ZERO))
        });
        let placed = placed.iter().map(|&(index, placement)| {
            (edges(&items[index].piece.outline, self.pen.scale, placement.mirrored), placement)
        });
        let in_cells = |(edges, placement): (_, Placement)| {
            (edges, Placement { offset: (placement.offset - self.corner_px) / self.cell_px, ..placement })
        };
        self.pen.draw_placed(context, &fixed.chain(placed).map(in_cells).collect::<Vec<_>>())
    }

    /// In pixels.
    pub fn placement(&self, sheet: &Sheet, spot: Spot) -> Placement {
        let in_cells = sheet.poses[spot.pose as usize].placement(spot.at);
        Placement { offset: in_cells.offset * self.cell_px + self.corner_px, ..in_cells }
    }

    /// `layout`, whose `items` lie in a box of cells among `obstacles`, less those that cannot be parted
    /// to the margin.
    pub fn relaxed(
        &self,
        (corner, size): (IVec2, IVec2),
        obstacles: impl Iterator<Item = Outline>,
        items: &[&Item],
        mut layout: Partial,
    ) -> Partial {
        if self.pen.lean.cells == 0.0 || layout.placed().next().is_none() {
            return layout;
        }
        let (min, size) = (corner.as_dvec2() * self.cell_px + self.corner_px, size.as_dvec2() * self.cell_px);
        let frame = Frame { size, margin: self.margin, border: self.margin / 2.0 };
        let window = Bounds { min: min - 2.0 * self.margin, max: min + size + 2.0 * self.margin };
        let obstacles: Vec<Outline> =
            obstacles.map(|outline| outline.clipped(window).mapped(|point| point - min)).collect();
        let moved =
            |placement: Placement, by: DVec2| Placement { offset: placement.offset + by, ..placement };
        let (placed, placements): (Vec<usize>, _) =
            layout.placed().map(|(index, placement)| (index, moved(placement, -min))).unzip();
        let bodies = Bodies::new(placed.iter().map(|&index| items[index].piece), &frame, layout.scale)
            .among(&obstacles);
        let parted = relaxed(&bodies, &frame, Layout { scale: layout.scale, placements }, self.cell_px);
        for (index, placement) in placed.into_iter().zip(parted.placements) {
            layout.placements[index] = placement.map(|placement| moved(placement, min));
        }
        layout
    }
}

/// Adds to `layout` those of the items in `pool` that find room, and returns the share of the board
/// that is left above the regions' fronts.
pub fn fill(
    context: &Context,
    items: &[Item],
    layout: &mut Partial,
    mut pool: Vec<usize>,
    filling: Filling,
) -> Result<f64> {
    if pool.is_empty() {
        return Ok(1.0);
    }
    let grid = Grid::new(filling, layout.scale);
    let Grid { board, pen, .. } = grid;
    if board.min_element() < 1 {
        return Ok(0.0);
    }
    let (scale, placed) = (layout.scale, grid.near(items, layout));
    let obstacles = grid.obstacles(context, items, &placed)?;
    let regions = regions(board, filling.region_cells, &obstacles);

    let outline = |obstacle: usize| match obstacle.checked_sub(context.problem.obstacles.len()) {
        None => context.problem.obstacles[obstacle].clone(),
        Some(at) => items[placed[at].0].piece.placed_outline(&placed[at].1, scale),
    };

    let mut spare = 0.0;
    let mut free_cells: f64 = regions.iter().map(|region| region.free_cells).sum();
    let (mut waiting, mut last_hand) = (&regions[..], Vec::new());
    while !waiting.is_empty() {
        let count = (waiting.len() / 3).clamp(WAVE_REGIONS[0], WAVE_REGIONS[1]) / 2 * 2;
        let count = count.min(waiting.len() - 1).max(1);
        let wave = waiting.split_off(..count).expect("so many are left");
        let wave_cells: f64 = wave.iter().map(|region| region.free_cells).sum();
        let blocked = 1.0
            - wave_cells / wave.iter().map(|region| f64::from(region.size.element_product())).sum::<f64>();
        let offered = ((SURPLUS + BLOCKED_SURPLUS * blocked) * wave_cells / free_cells).min(1.0);
        free_cells -= wave_cells;
        let shares: Vec<f64> = wave
            .iter()
            .map(|region| offered * region.free_cells / wave_cells)
            .chain([1.0 - offered])
            .collect();
        let hands = deal(&pool, |piece| items[piece].room(pen.scale, 2.0 * pen.radius + 1.0), &shares);

        let dealt: Vec<&Item> = hands[..wave.len()].iter().flatten().map(|&piece| &items[piece]).collect();
        let fixed = wave
            .iter()
            .flat_map(|region| &region.obstacles)
            .map(|&piece| vec![(DVec2::X, false, obstacles[piece].1.clone())]);
        let sheet = Arc::new(Sheet::new(
            fixed.chain(pen.draw(context, &dealt, |_| filling.spread)?),
            FILL_CLASS_BITS,
        ));
        let (mut fixed_poses, mut steps) =
            (0.., sheet.pieces[sheet.pieces.len() - dealt.len()..].iter().cloned());
        let attempts: Vec<Attempt> = (wave.iter().zip(&hands))
            .map(|(region, hand)| Attempt {
                size: region.size,
                obstacles: (region.obstacles.iter().zip(&mut fixed_poses))
                    .map(|(&piece, pose)| Spot { pose, at: obstacles[piece].0 - region.corner })
                    .collect(),
                steps: steps.by_ref().take(hand.len()).collect(),
                rules: context.rules(),
            })
            .collect();

        let outcomes = context.engine.attempt_all(&sheet, attempts, context.problem.stop)?;
        let filled: Vec<Partial> = parts::each((wave, &hands, &outcomes), |(region, hand, outcome)| {
            let placement = |spot: Spot| grid.placement(&sheet, Spot { at: region.corner + spot.at, ..spot });
            let found =
                Partial { scale, placements: outcome.spots.iter().map(|spot| spot.map(placement)).collect() };
            let obstacles = region.obstacles.iter().map(|&obstacle| outline(obstacle));
            let hand: Vec<&Item> = hand.iter().map(|&piece| &items[piece]).collect();
            grid.relaxed((region.corner, region.size), obstacles, &hand, found)
        });
        for (region, outcome) in wave.iter().zip(&outcomes) {
            spare += f64::from(region.size.x * (region.size.y - outcome.front))
                / board.as_dvec2().element_product();
        }
        for (hand, filled) in hands.iter().zip(filled) {
            hand.iter()
                .zip(filled.placements)
                .for_each(|(&piece, placement)| layout.placements[piece] = placement);
        }
        pool.retain(|&piece| layout.placements[piece].is_none());
        last_hand.clone_from(&hands[wave.len() - 1]);
    }
    if let Some(&first) = pool.first().filter(|_| pen.lean.cells > 0.0) {
        // What the last region could not part has nowhere to go on to. It takes the room of far lesser
        // pieces, which are cheaper to find room for.
        last_hand.retain(|&piece| items[piece].bulk < FAR_LESSER * items[first].bulk);
        pool.extend(last_hand.into_iter().filter(|&piece| layout.placements[piece].take().is_some()));
        pool.sort_unstable();
        let Region { corner, size, .. } = regions[regions.len() - 1];
        let min = filling.area.min + corner.as_dvec2() * grid.cell_px;
        let area = Bounds { min, max: min + size.as_dvec2() * grid.cell_px - filling.margin };
        fill(context, items, layout, pool, Filling { area, lean: 0.0, ..filling })?;
    }
    Ok(spare)
}
