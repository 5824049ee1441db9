//! A late change: the islands that are valid where they lie stay, and the rest are fitted in.
//!
//! ```text
//! site:      the tiles that each group may use, and where each piece lies in them
//! culprits:  the pieces that lie outside, or clash with one that has more right to stay
//! fitting:   those take the layout's density, and the shape mode's mending finds them room
//! ```

mod culprits;
mod fitting;
mod refusal;
mod site;

use self::culprits::Culprits;
use self::fitting::Fitting;
use self::site::Site;
use crate::allocate::{Packing, Part};
use crate::bin_packer::Budget;
use crate::error::Error;
use crate::options::{Options, ScaleMode};
use crate::prepare::assembly::fitness::{self, Fitness};
use crate::prepare::prepared::Prepared;
use crate::problem::Layout;
use crate::refusal::Result;
use crate::shape::Moves;
use crate::stop::Stop;

/// The share of the work with which advice is tried. What is advised then fits with work to spare.
const TRIAL_SHARE: f64 = 0.04;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A refusal says how small the pieces would have to be.
    Update,
    /// A small part of the work, to see if some advice holds.
    Trial,
    /// A trial before a pack, which is of no use unless some piece is valid where it lies.
    Shortcut,
}

pub struct Updated {
    /// Of the pieces that move.
    pub packings: Vec<Packing>,
    /// The islands that were valid, and moved to make room.
    pub made_way: Vec<usize>,
}

/// Afterwards, `prepared` has every piece that stays as an obstacle.
pub fn update(prepared: &mut Prepared, stop: Stop, purpose: Purpose) -> Result<Updated> {
    let is_trial = purpose != Purpose::Update;
    let options = prepared.options;
    let fitness = fitness::of_pieces(&prepared.assembly, prepared.scene, &prepared.groups, options);
    let mut factors = vec![None; fitness.len()];
    let mut canvases = Vec::new();
    for canvas in 0..prepared.canvases.len() {
        let site = Site::of(prepared, canvas, &fitness)?;
        let culprits = Culprits::of(prepared, &site, &fitness);
        for (lodger, &is_loose) in site.lodgers.iter().zip(&culprits.is_loose) {
            factors[lodger.piece] = is_loose.then(|| factor(&fitness[lodger.piece], options));
        }
        canvases.push((site, culprits));
    }
    if purpose == Purpose::Shortcut
        && canvases.iter().all(|(_, culprits)| !culprits.is_loose.contains(&false))
    {
        return Err(Error::NothingToPack.into());
    }
    let reshaped = prepared.assembly.refit(&factors, prepared.scene, options.orient);

    let mut stays = vec![true; fitness.len()];
    let mut updated = Updated { packings: Vec::new(), made_way: Vec::new() };
    let budget = Budget::new(options.effort, if is_trial { TRIAL_SHARE } else { 1.0 }, options.seed.into());
    for (mut site, culprits) in canvases {
        let moves = loop {
            let fitting = Fitting { prepared, site: &site, culprits: &culprits, reshaped: &reshaped, stop };
            match fitting.solve(1.0, budget) {
                Ok(moves) => break moves,
                Err(_) if site.can_grow() && !stop.is_due() => site.grow(),
                Err(stuck) => {
                    let is_rescaled = factors.iter().flatten().any(|&factor| factor != 1.0);
                    return Err(refusal::of(
                        &fitting,
                        &stuck,
                        is_rescaled,
                        (!is_trial).then_some(Budget { share: TRIAL_SHARE, ..budget }),
                    ));
                }
            }
        };
        for ((lodger, motion), &is_loose) in site.lodgers.iter().zip(&moves).zip(&culprits.is_loose) {
            stays[lodger.piece] = motion.is_none();
            if motion.is_some() && !is_loose {
                updated
                    .made_way
                    .extend(prepared.members.get(lodger.piece).iter().map(|&island| island as usize));
            }
        }
        updated.packings.push(packing(&site, &moves));
    }
    updated.made_way.sort_unstable();
    prepared.leave(&stays)?;
    Ok(updated)
}

/// On the size of a piece that must move.
fn factor(fitness: &Fitness, options: &Options) -> f64 {
    let Some(density) = fitness.density else { return 1.0 };
    let wanted = if options.scale_mode == ScaleMode::Density { options.texel_density } else { fitness.usual };
    let is_resized = options.average_scale
        || (options.scale_mode != ScaleMode::Keep && fitness::oddness(density / wanted) > 0);
    if is_resized { wanted / density } else { 1.0 }
}

fn packing(site: &Site, moves: &Moves) -> Packing {
    let mut parts: Vec<Vec<Part>> = vec![Vec::new(); site.bins_of_claim.len()];
    for (lodger, &(bin, placement)) in
        site.lodgers.iter().zip(moves).filter_map(|(it, to)| Some((it, to.as_ref()?)))
    {
        let (parts, bin) = (&mut parts[lodger.claim], &site.bins[bin]);
        let at = parts.iter().position(|part| part.bin.tile == bin.tile).unwrap_or_else(|| {
            let layout = Layout { scale: 1.0, placements: Vec::new() };
            parts.push(Part { bin: bin.clone(), pieces: Vec::new(), layout, shortfall: None });
            parts.len() - 1
        });
        parts[at].pieces.push(lodger.piece as u32);
        parts[at].layout.placements.push(placement);
    }
    Packing { size_px: site.space.size_px, parts }
}
