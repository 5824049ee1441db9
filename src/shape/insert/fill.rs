//! Puts pieces into the room that a layout has left, at its scale and with exact margins.
//!
//! A large board is cut into regions, each with an attempt of its own, so that time grows in
//! step with the count of pieces and memory hardly grows at all.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::geometry::Bounds;
use crate::problem::{Frame, Placement};
use crate::shape::context::Context;
use crate::shape::footprints::angles::Spread;
use crate::shape::footprints::drawn::Pen;
use crate::shape::grid::attempt::Attempt;
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::sheet::{Sheet, Spot};
use crate::shape::halt::Result;
use crate::shape::items::{Item, edges};
use crate::shape::partial::Partial;

/// A region size that leaves any board whole.
pub const ONE_REGION: i32 = i16::MAX as i32;
/// Regions that are filled together. What they refuse goes on to the next wave.
const WAVE_REGIONS: usize = 4;
/// Each region is offered this much more than its share, so that none is left slack.
const SURPLUS: f64 = 1.02;
/// A region that is mostly obstacles refuses the larger pieces, so it is offered this much more again.
const BLOCKED_SURPLUS: f64 = 0.7;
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
    corner_px: DVec2,
    pub board: IVec2,
    pub pen: Pen,
}

impl Grid {
    pub fn new(Filling { area, margin, cell_px, .. }: Filling, scale: f64) -> Self {
        let board = ((area.size() + margin) / cell_px + 1e-9).as_ivec2();
        Self { cell_px, corner_px: area.min - margin / 2.0, board, pen: Pen::sized(cell_px, scale, margin) }
    }

    /// The footprints of the problem's obstacles and of the placed pieces, and where each lies.
    pub fn obstacles(
        &self,
        context: &Context,
        items: &[Item],
        layout: &Partial,
    ) -> Result<Vec<(IVec2, Footprint)>> {
        let fixed = context.problem.obstacles.iter().map(|outline| {
            (edges(outline, 1.0 / self.cell_px, false), Placement::new(DVec2::X, DVec2::ZERO))
        });
        let placed = layout.placed().map(|(index, placement)| {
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
    let obstacles = grid.obstacles(context, items, layout)?;
    let regions = regions(board, filling.region_cells, &obstacles);

    let mut spare = 0.0;
    let mut free_cells: f64 = regions.iter().map(|region| region.free_cells).sum();
    for wave in regions.chunks(WAVE_REGIONS) {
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

        for ((region, hand), outcome) in
            wave.iter().zip(&hands).zip(context.engine.attempt_all(&sheet, attempts, context.problem.stop)?)
        {
            spare += f64::from(region.size.x * (region.size.y - outcome.front))
                / board.as_dvec2().element_product();
            for (&piece, spot) in hand.iter().zip(outcome.spots) {
                layout.placements[piece] =
                    spot.map(|spot| grid.placement(&sheet, Spot { at: region.corner + spot.at, ..spot }));
            }
        }
        pool.retain(|&piece| layout.placements[piece].is_none());
    }
    Ok(spare)
}
