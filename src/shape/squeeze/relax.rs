//! Parts pieces that are a little too close, at the scale that they have.
//!
//! The springs are those of a squeeze, with no pressure. A piece that cannot be parted is left out.

use glam::DVec2;

use super::bodies::Bodies;
use super::contacts::{Contact, ContactFinder};
use super::springs::{Load, balance};
use crate::problem::{Frame, Layout};
use crate::shape::partial::Partial;

/// In cells: how far the springs are pressed in, and how far a piece may go each time they are balanced.
const CUSHION: f64 = 0.08;
const LEASH: f64 = 0.8;
/// In cells. After each balance, a pair that lacks more than this is wedged.
const WEDGED: f64 = 0.05;
const BALANCES: u32 = 3;
const ITERATIONS: u32 = 24;

/// `layout` comes from a grid with cells of `cell_px`, and no two of its outlines cross.
pub fn relaxed(bodies: &Bodies, frame: &Frame, mut layout: Layout, cell_px: f64) -> Partial {
    let (count, cushion, leash) = (layout.placements.len(), CUSHION * cell_px, LEASH * cell_px);
    let load = Load {
        cushion: cushion as f32,
        pressure: 0.0,
        leash: leash as f32,
        growth_leash: 0.0,
        may_turn: false,
        iterations: ITERATIONS,
    };
    let mut finder = ContactFinder::default();
    if finder.find(bodies, frame, &layout, cushion + 2.0 * leash).is_err() {
        return Partial::empty(layout.scale, count);
    }
    for _ in 0..BALANCES {
        let found = balance(&finder.contacts, count, &load);
        for (placement, step) in layout.placements.iter_mut().zip(found.moves) {
            placement.offset += DVec2::new(step.x.into(), step.y.into());
        }
        finder
            .contacts
            .iter_mut()
            .zip(found.gaps)
            .for_each(|(contact, gap)| contact.slack = gap + load.cushion);
        evict(&mut finder, count, (-WEDGED * cell_px) as f32);
    }
    if finder.find(bodies, frame, &layout, 0.0).is_err() {
        return Partial::empty(layout.scale, count);
    }
    while evict(&mut finder, count, 0.0) {}
    let mut partial = Partial::from(layout);
    finder.absent.iter().for_each(|&piece| partial.placements[piece as usize] = None);
    partial
}

/// Leaves out the later piece of the tightest pairs below `least_slack`, and tells whether there were any.
/// Its neighbours stay for now, since they gain its room.
fn evict(finder: &mut ContactFinder, count: usize, least_slack: f32) -> bool {
    let ContactFinder { contacts, absent, .. } = finder;
    let mut tight: Vec<&Contact> = contacts.iter().filter(|contact| contact.slack < least_slack).collect();
    tight.sort_by(|a, b| a.slack.total_cmp(&b.slack));
    let (mut is_near_tighter, mut is_absent) = (vec![false; count + 1], vec![false; count + 1]);
    for &&Contact { pieces, .. } in &tight {
        let movable = || pieces.into_iter().map(|piece| piece as usize).filter(|&piece| piece < count);
        if let Some(later) = movable().max().filter(|_| !movable().any(|piece| is_near_tighter[piece])) {
            is_absent[later] = true;
            absent.push(later as u32);
        }
        movable().for_each(|piece| is_near_tighter[piece] = true);
    }
    let has_evicted = !tight.is_empty();
    absent.sort_unstable();
    contacts.retain(|contact| !contact.pieces.iter().any(|&piece| is_absent[piece as usize]));
    has_evicted
}
