//! Closes the gaps that the grid leaves, on exact geometry.
//!
//! Every gap holds a spring, and a pressure swells all pieces about their centres, so they slide
//! and turn until they jam. The springs stiffen step by step until every gap is the margin. The
//! start may have gaps below the margin, so long as no two outlines cross.

mod bodies;
mod contacts;
mod relax;
mod springs;
#[cfg(test)]
mod tests;

use glam::DVec2;

pub use self::bodies::Bodies;
use self::contacts::{Contact, ContactFinder};
pub use self::relax::relaxed;
use self::springs::{Balance, Load, balance};
use super::partial::Partial;
use crate::problem::{Frame, Layout};
use crate::stop::Stop;

/// Squeezing needs about a kilobyte for each corner.
pub const MOST_SQUEEZED_CORNERS: usize = 1_500_000;
/// The last cushion, as a share of the frame's side. The gaps end about this much too wide.
const LAST_CUSHION: f64 = 2e-5;
/// Steps in which the cushion goes from its first size to its last.
const HARDENING_STEPS: u32 = 5;
/// Steps without pressure in which to meet the margin, before giving up.
const RELAXING_STEPS: u32 = 6;
/// How often wedged pieces are left out and the rest squeezed again: alone, and among obstacles.
const EVICTIONS: [u32; 2] = [2, 8];
/// Likewise, the share of the worst gap's shortfall at which a piece counts as wedged.
const WEDGED: [f32; 2] = [0.125, 0.5];
/// How far a piece may go in one step, in cushions.
const LEASH: f64 = 4.0;
/// How far ahead contacts are found, in leashes. Less is quicker, and holds pieces back.
const SKIN: f64 = 2.2;
/// The pieces have jammed when none moves more than this share of its leash.
const JAMMED: f64 = 0.03;
/// They have also jammed after this many steps in which the frame's side gains under this many cushions.
const PATIENCE: u32 = 8;
const PROGRESS: f64 = 0.1;
/// Of the solver, in each step.
const ITERATIONS: u32 = 24;

#[derive(Clone, Copy, Debug)]
pub struct Squeeze {
    /// The first cushion in pixels: about how far the springs are pressed in.
    pub cushion: f64,
    /// The most steps at that cushion. Long slides and turns need many.
    pub soft_steps: u32,
    pub may_turn: bool,
}

struct Press<'a> {
    bodies: &'a Bodies,
    frame: &'a Frame,
    plan: Squeeze,
    stop: Stop<'a>,
    layout: Layout,
    /// The layout before the last push.
    previous: Layout,
    /// The share of the leash allowed. It drops when outlines cross.
    daring: f64,
    finder: ContactFinder,
    /// The pressure over the cushion: about how many chains of contacts carry it.
    chains: f64,
    best: Option<Layout>,
}

impl Press<'_> {
    fn leash(&self, cushion: f64) -> f64 {
        (LEASH * (cushion * self.plan.cushion).sqrt()).min(self.frame.margin + cushion) * self.daring
    }

    /// Finds the contacts, keeps the layout if it is the best, and tells whether it meets the margin.
    fn look(&mut self, cushion: f64) -> bool {
        self.daring = (self.daring * 1.2).min(1.0);
        let skin = cushion + SKIN * self.leash(cushion);
        if self.finder.find(self.bodies, self.frame, &self.layout, skin).is_err() {
            self.layout.clone_from(&self.previous);
            self.daring /= 4.0;
            if self.finder.find(self.bodies, self.frame, &self.layout, skin).is_err() {
                return false;
            }
        }
        self.previous.clone_from(&self.layout);
        let is_valid = self.finder.contacts.iter().all(|contact| contact.slack >= 0.0);
        if is_valid && self.best.as_ref().is_none_or(|best| self.layout.scale > best.scale) {
            self.best = Some(self.layout.clone());
        }
        is_valid
    }

    /// Thins the cushion step by step, under pressure.
    fn harden(&mut self, mut cushion: f64, last_cushion: f64) {
        let thinning = libm::pow(last_cushion / cushion, 1.0 / f64::from(HARDENING_STEPS));
        for _ in (0..HARDENING_STEPS).filter(|_| thinning < 1.0) {
            if self.stop.is_overdue() {
                return;
            }
            cushion *= thinning;
            self.look(cushion);
            self.push(cushion);
        }
    }

    /// Lets the scale give way until the margin is met, and tells whether it is.
    fn relax(&mut self, mut cushion: f64) -> bool {
        for _ in 0..RELAXING_STEPS {
            if self.stop.is_overdue() {
                return false;
            }
            if self.look(cushion) {
                return true;
            }
            self.push(cushion);
            cushion *= 1.5;
        }
        self.look(cushion)
    }

    /// Leaves out the later piece of each of the pairs that are much too close.
    fn evict_wedged(&mut self) {
        let ContactFinder { contacts, absent, .. } = &mut self.finder;
        let (border, is_open) = (self.layout.placements.len() as u32, !self.bodies.has_obstacles);
        let share = WEDGED[usize::from(!is_open)];
        // Only among obstacles can a piece be wedged by what never moves.
        let pairs = || contacts.iter().filter(|contact| !is_open || contact.pieces[1] != border);
        let worst = pairs().map(|contact| contact.slack).fold(0.0, f32::min);
        for Contact { pieces, .. } in pairs().filter(|contact| contact.slack < worst * share) {
            if !pieces.iter().any(|piece| absent.contains(piece)) {
                absent.push(if pieces[1] == border { pieces[0] } else { pieces[0].max(pieces[1]) });
            }
        }
        absent.sort_unstable();
    }

    /// Balances the contacts last found, and returns the longest move as a share of the leash.
    fn push(&mut self, cushion: f64) -> f64 {
        let (pieces, side, margin) =
            (self.layout.placements.len(), self.frame.size.max_element(), self.frame.margin);
        let widest = (0..pieces).map(|piece| self.bodies.rim(piece, self.layout.scale)).fold(0.0, f64::max);
        let leash = self.leash(cushion);
        let depth = cushion.min(0.3 * (margin + cushion));
        let load = Load {
            cushion: cushion as f32,
            pressure: (self.chains * depth) as f32,
            leash: leash as f32,
            growth_leash: (leash * side / widest / 2.0) as f32,
            may_turn: self.plan.may_turn,
            iterations: ITERATIONS,
        };
        let found = balance(&self.finder.contacts, pieces, &load);
        // A piece that went further than half the reach could meet one that was out of sight.
        let longest = found.moves.iter().map(|step| f64::from(step.truncate().length())).fold(0.0, f64::max);
        let in_sight = (margin + cushion + SKIN * leash) / 2.0 / longest;
        let outline_margin = margin + 2.0 * self.bodies.error * self.layout.scale;
        let share = safe_share(&self.finder.contacts, &found, pieces, outline_margin, cushion).min(in_sight);
        apply(self.bodies, &mut self.layout, &found, share, side);
        self.chains *= (depth / typical_depth(&found.gaps)).clamp(0.5, 1.5);
        self.chains = self.chains.min(4.0 * pieces as f64);
        longest.max(found.growth.abs().into()) / leash
    }
}

/// The densest layout met on the way that keeps the margin and the border. If none does, the
/// pieces that are wedged where they cannot keep them are left out.
pub fn squeeze(
    bodies: &Bodies,
    frame: &Frame,
    layout: Layout,
    mut plan: Squeeze,
    stop: Stop,
) -> Option<Partial> {
    let last_cushion = LAST_CUSHION * frame.size.max_element();
    plan.cushion = plan.cushion.max(last_cushion);
    let chains = (layout.placements.len() as f64).sqrt() / 2.0;
    let mut press = Press {
        bodies,
        frame,
        plan,
        stop,
        previous: layout.clone(),
        layout,
        daring: 1.0,
        finder: ContactFinder::default(),
        chains,
        best: None,
    };
    let cushion = plan.cushion;
    let (mut record, mut record_step) = (0.0, 0);
    for step in (0..plan.soft_steps).take_while(|_| !stop.is_due()) {
        press.look(cushion);
        if press.push(cushion) < JAMMED || step > record_step + PATIENCE {
            break;
        }
        if press.layout.scale > record * (1.0 + PROGRESS * cushion / frame.size.max_element()) {
            (record, record_step) = (press.layout.scale, step);
        }
    }

    for _ in 0..=EVICTIONS[usize::from(bodies.has_obstacles)] {
        let chains = press.chains;
        press.harden(plan.cushion, last_cushion);
        press.chains = 0.0;
        if press.relax(last_cushion) || press.best.is_some() || stop.is_overdue() {
            break;
        }
        press.evict_wedged();
        press.chains = chains;
    }
    let mut partial = Partial::from(press.best?);
    for piece in press.finder.absent {
        partial.placements[piece as usize] = None;
    }
    Some(partial)
}

/// How far the springs that carry the load are pressed in.
fn typical_depth(gaps: &[f32]) -> f64 {
    let depths = gaps.iter().map(|&gap| f64::from(-gap).max(0.0));
    let (cubes, squares) =
        depths.fold((0.0, 0.0), |sums, depth| (sums.0 + depth * depth * depth, sums.1 + depth * depth));
    if squares > 0.0 { cubes / squares } else { 0.0 }
}

/// The share of the moves that closes no gap by more than three quarters, so that outlines never cross.
fn safe_share(contacts: &[Contact], found: &Balance, pieces: usize, margin: f64, cushion: f64) -> f64 {
    let between_pieces =
        contacts.iter().zip(&found.gaps).filter(|(contact, _)| contact.pieces[1] as usize != pieces);
    between_pieces.fold(1.0, |share: f64, (contact, &gap)| {
        let (before, after) = (f64::from(contact.slack) + margin, f64::from(gap) + cushion + margin);
        if after < before / 4.0 { share.min(0.75 * before / (before - after)) } else { share }
    })
}

fn apply(bodies: &Bodies, layout: &mut Layout, found: &Balance, share: f64, side: f64) {
    for (piece, (placement, step)) in layout.placements.iter_mut().zip(&found.moves).enumerate() {
        let step = step.as_dvec4() * share;
        placement.offset += DVec2::new(step.x, step.y);
        if step.z != 0.0 {
            let angle = step.z / bodies.rim(piece, layout.scale);
            placement.turn = placement.turn.rotate(DVec2::new(1.0, angle)).normalize();
        }
    }
    layout.scale *= 1.0 + f64::from(found.growth) * share / side;
}
