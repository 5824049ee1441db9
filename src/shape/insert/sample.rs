//! What a sample of very many pieces tells: how thin they can be drawn, and how densely they then lie.

use glam::{DVec2, IVec2};

use super::fill::{Filling, Grid, ONE_REGION};
use crate::geometry::Bounds;
use crate::shape::footprints::family::Family;
use crate::shape::grid::attempt::Attempt;
use crate::shape::halt::Result;
use crate::shape::items::Item;
use crate::shape::partial::Partial;

/// More tell better, and take longer.
const SAMPLE_PIECES: usize = 1500;
/// Pieces longer than this share of the sample's board are left out of it: a few would decide its size.
const SAMPLE_LENGTH: f64 = 0.15;
/// In cells. Round pieces bear the first. Boxes lose less to rounding, and jam sooner.
const LEANS: [f64; 5] = [0.45, 0.36, 0.27, 0.15, 0.0];
/// A lean is borne if no more than this share of the pieces cannot be parted.
const MOST_WEDGED: f64 = 0.02;

pub struct Sampled {
    pub lean: f64,
    /// The gap in pixels that explains the room taken. Waste lies along outlines, so it holds for larger
    /// pieces too.
    pub gap: Option<f64>,
}

pub fn sampled(family: Family, items: &[Item], scale: f64, cells: f64) -> Result<Sampled> {
    let (context, frame) = (family.context, family.frame());
    let stride = (items.len() / SAMPLE_PIECES).max(1);
    let longest = SAMPLE_LENGTH * (frame.extent().element_product() / stride as f64).sqrt() / scale;
    let sample: Vec<Item> =
        items.iter().filter(|item| item.length < longest).step_by(stride).copied().collect();
    let whole = Filling::of(frame, cells, ONE_REGION, family.spread(1));
    let usual_gap = frame.margin + 3.0 * whole.cell_px;
    let room = |gap: f64| sample.iter().map(|item| item.room(scale, gap)).sum::<f64>();
    let width = room(usual_gap).sqrt().min(frame.extent().max_element());
    let area = Bounds { min: DVec2::ZERO, max: DVec2::new(width, 2.0 * width) };

    for lean in LEANS.into_iter().filter(|_| !sample.is_empty()) {
        let grid = Grid::new(Filling { area, lean, ..whole }, scale);
        let sheet = family.draw(&sample, grid.pen, 1)?.sheet;
        let attempt = Attempt {
            size: grid.board,
            obstacles: Vec::new(),
            steps: sheet.pieces.clone(),
            rules: context.rules(),
        };
        let (_, outcome) = context.engine.best_attempt(&sheet, vec![attempt], context.problem.stop)?;
        let placements = outcome.spots.iter().map(|spot| Some(grid.placement(&sheet, (*spot)?))).collect();
        let hand = Vec::from_iter(&sample);
        let parted =
            grid.relaxed((IVec2::ZERO, grid.board), [].into_iter(), &hand, Partial { scale, placements });
        let wedged = parted.loose().count() as f64 / sample.len() as f64;
        log::debug!("A lean of {lean} wedged {wedged:.4} of a sample");
        if wedged <= MOST_WEDGED {
            let taken = f64::from(grid.board.x * outcome.front) * whole.cell_px * whole.cell_px;
            let nearer = |gap: f64, _| gap * ((taken - room(0.0)) / (room(gap) - room(0.0))).sqrt();
            return Ok(Sampled {
                lean,
                gap: Some((0..20).fold(usual_gap, nearer)).filter(|gap| gap.is_normal()),
            });
        }
    }
    Ok(Sampled { lean: 0.0, gap: None })
}
